"""Reads a list of paths and URLs: a text file with one a line, or a table."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from scriptid.errors import UnreadablePage

TEXTS, TABLES = frozenset({"txt", "lst", "list"}), frozenset({"csv", "tsv"})
PLACE_COLUMNS = ("file", "path", "url", "source", "filename", "filepath", "manifest", "image")
_ROWS_ABOVE_HEADER = 20  # a title, a date, blank rows
_LOOKS_LIKE_PLACE = re.compile(r"[/\\]|\.[a-z]\w{1,3}$", re.IGNORECASE)


class Row(NamedTuple):
    place: str
    item: str | None = None
    label: str | None = None


def rows(data: bytes, is_table: bool) -> Iterator[Row]:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnreadablePage(f"line {line} is not UTF-8: save the list as UTF-8") from error
    if "\0" in text:
        raise UnreadablePage("the list is not UTF-8 text: save it as UTF-8")
    text = text.rstrip("\x1a")
    if is_table:
        return _table(text)
    lines = (line.strip() for line in io.StringIO(text, newline=None))
    return (Row(line.strip('"')) for line in lines if line and not line.startswith("# "))


def _table(text: str) -> Iterator[Row]:
    for delimiter in ",;\t|":
        table = _cells(text, delimiter)
        for _, row in zip(range(_ROWS_ABOVE_HEADER), table, strict=False):
            names = [re.sub(r"[\s_]", "", cell).lower() for cell in row]
            if column := next((name for name in PLACE_COLUMNS if name in names), None):
                return _below_header(table, names, column)
    table = _cells(text, ",")
    places = [[cell for cell in row if cell] for row in table]
    if all(len(row) == 1 and _LOOKS_LIKE_PLACE.search(row[0]) for row in places if row):
        return (Row(row[0]) for row in places if row)
    raise UnreadablePage("the table needs a header with a column named file, path or url")


def _below_header(table: Iterator[list[str]], names: list[str], column: str) -> Iterator[Row]:
    for row in table:
        cells = dict(zip(names, row, strict=False))
        if any(row[len(names) :]):
            raise UnreadablePage(f"the row of {row[0]!r} has more cells than the header: quote it")
        if cells.get(column) and cells[column].lower() != column:
            yield Row(cells[column], cells.get("item") or None, cells.get("label") or None)


def _cells(text: str, delimiter: str) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline=None)
    table = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return ([cell.strip() for cell in row] for row in table)
