"""Reads a list of paths and URLs: a text file with one a line, or a table."""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from scriptid import tables
from scriptid.errors import UnreadablePage

TEXT_SUFFIXES = frozenset({"txt", "lst", "list"})
TABLE_SUFFIXES = frozenset({"csv", "tsv"})
# The first of these that a row fills gives its location.
LOCATION_COLUMNS = ("file", "path", "url", "source", "filename", "filepath", "manifest", "image")
_LOOKS_LIKE_LOCATION = re.compile(r"[/\\]|\.[a-z]\w{1,3}$", re.IGNORECASE)  # a slash or a suffix


class ListRow(NamedTuple):
    location: str  # a path or a URL; empty if a table's row has none
    item: str | None = None
    label: str | None = None
    line: int = 0  # its number in a table that has a header


def rows(data: bytes, is_table: bool) -> Iterator[ListRow]:
    """Return a list's rows. In a text file, blank lines and comments are left out."""
    text = tables.text_of(data)
    if is_table:
        return _table_rows(text)
    lines = (line.strip() for line in io.StringIO(text, newline=None))
    return (ListRow(line.strip('"')) for line in lines if line and not line.startswith("# "))


def _table_rows(text: str) -> Iterator[ListRow]:
    """Yield the rows of a table that has a header, or of one that has only a column of paths."""
    if table := tables.under_header(text, lambda names: names & set(LOCATION_COLUMNS)):
        for line, cells in table:
            yield ListRow(
                location=next((cells[name] for name in LOCATION_COLUMNS if cells.get(name)), ""),
                item=cells.get("item") or None,
                label=cells.get("label") or None,
                line=line,
            )
        return
    for _, row in tables.cells(text, ","):
        filled = [cell for cell in row if cell]
        if len(filled) == 1 and _LOOKS_LIKE_LOCATION.search(filled[0]):
            yield ListRow(filled[0])
        elif filled:
            raise UnreadablePage("the table needs a header with a column named file, path or url")
