"""Digests of what pages show. Indexes store them, so they must never change."""

from collections.abc import Iterable

import xxhash


def content_digest(parts: Iterable[object]) -> str:
    """Digest bytes as one stream however they are cut, and any other value by its `ascii`."""
    hashed = xxhash.xxh3_128()
    for part in parts:
        hashed.update(part if isinstance(part, bytes) else f"{part!a}\0".encode())
    return hashed.hexdigest()
