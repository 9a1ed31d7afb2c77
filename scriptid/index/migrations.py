"""How an index of an older format is read. Reading never rewrites it.

A column or nested field that an older file lacks reads as null, so an added one needs no code here.
"""

from collections.abc import Callable
from typing import Any

from scriptid.index.schema import FORMAT

Fields = dict[str, Any]

# For each older format, what turns its manifest into that of the next.
MIGRATIONS: dict[int, Callable[[Fields], Fields]] = {}


def migrated(manifest: Fields) -> Fields:
    for older in range(manifest["format"], FORMAT):
        manifest = MIGRATIONS[older](manifest)
    return manifest
