"""Remembers the route tables that this user has named on this machine.

An index may come from anybody, so a table that it remembers must not run a program, or send a page
away, unless the user has named the same table before. Tables are given by their text.
"""

import os
from contextlib import suppress
from pathlib import Path

from scriptid.archive.references import digest
from scriptid.recognition.routes import RouteTable


def is_trusted(table: str) -> bool:
    return not _reaches_out(table) or _mark(table).exists()


def grant(table: str) -> None:
    """Without a folder to write in, the user has to name the table again."""
    if _reaches_out(table):
        with suppress(OSError):
            _mark(table).parent.mkdir(parents=True, exist_ok=True)
            _mark(table).touch()


def _reaches_out(table: str) -> bool:
    return any(route.reaches_out for route in RouteTable.parse(table).routes)


def _mark(table: str) -> Path:
    """Return the empty file that stands for the user's trust in a table."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(cache, "scriptid", "routes", digest([table]))
