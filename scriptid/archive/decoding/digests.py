"""Digests of what pages show. Indexes store them, so they must never change."""

from collections.abc import Iterable

import xxhash


def content_digest(parts: Iterable[object]) -> str:
    """Return 32 hexadecimal digits for a sequence of values.

    Bytes are hashed as they are, so it does not matter how they are cut into parts. Any other value
    is hashed by its `ascii()`, so its type matters: a list and a tuple give different digests.
    """
    hashed = xxhash.xxh3_128()
    for part in parts:
        hashed.update(part if isinstance(part, bytes) else f"{part!a}\0".encode())
    return hashed.hexdigest()
