"""Paths and URLs resolve here, and nowhere else."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

_PROTOCOL = re.compile(r"([a-z][a-z0-9+]+)://", re.IGNORECASE)


def protocol_of(url: str) -> str:
    found = _PROTOCOL.match(url)
    return found[1].lower() if found else ""


def absolute(place: str) -> str:
    return place.rstrip("/") if protocol_of(place) else str(Path(place).expanduser().resolve())


def is_folder(url: str) -> bool:
    return os.path.isdir(url)


def filesystem(url: str) -> tuple[Any, str]:
    """Return the fsspec file system of a path or URL, with no listings cache, and the path in it."""
    import fsspec

    return fsspec.core.url_to_fs(url, use_listings_cache=False)
