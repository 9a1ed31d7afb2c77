"""How an index of an older format is read. Reading never rewrites it.

A column or nested field that an older file lacks reads as null, so an added one needs no code here.
The first writer brings the files up to date: see `writing`.
"""

from collections.abc import Callable
from typing import Any

from scriptid.index.schema import FORMAT

Fields = dict[str, Any]


def _from_1(manifest: Fields) -> Fields:
    """Format 1 knew no video, so its indexes do not start on any unless they are asked to."""
    return manifest | {"tables": 1, "settings": manifest["settings"] | {"video": False}}


# For each older format, what turns its manifest into that of the next.
MIGRATIONS: dict[int, Callable[[Fields], Fields]] = {1: _from_1}


def migrated(manifest: Fields) -> Fields:
    for older in range(manifest["format"], FORMAT):
        manifest = MIGRATIONS[older](manifest)
    return manifest | {"format": FORMAT}
