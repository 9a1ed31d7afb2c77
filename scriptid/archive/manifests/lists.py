"""Reads a list of paths and URLs: a text file with one a line, or a table."""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from scriptid import tables
from scriptid.errors import UnreadablePage

TEXTS, TABLES = frozenset({"txt", "lst", "list"}), frozenset({"csv", "tsv"})
PLACE_COLUMNS = ("file", "path", "url", "source", "filename", "filepath", "manifest", "image")
_LOOKS_LIKE_PLACE = re.compile(r"[/\\]|\.[a-z]\w{1,3}$", re.IGNORECASE)


class Row(NamedTuple):
    place: str
    item: str | None = None
    label: str | None = None
    line: int = 0  # in a table with a header


def rows(data: bytes, is_table: bool) -> Iterator[Row]:
    text = tables.text_of(data)
    if is_table:
        return _table(text)
    lines = (line.strip() for line in io.StringIO(text, newline=None))
    return (Row(line.strip('"')) for line in lines if line and not line.startswith("# "))


def _table(text: str) -> Iterator[Row]:
    if table := tables.under_header(text, lambda names: names & {*PLACE_COLUMNS}):
        for line, cells in table:
            place = next(filter(None, map(cells.get, PLACE_COLUMNS)), "")
            yield Row(place, cells.get("item") or None, cells.get("label") or None, line)
        return
    places = [[cell for cell in row if cell] for _, row in tables.cells(text, ",")]
    if not all(len(row) == 1 and _LOOKS_LIKE_PLACE.search(row[0]) for row in places if row):
        raise UnreadablePage("the table needs a header with a column named file, path or url")
    yield from (Row(row[0]) for row in places if row)
