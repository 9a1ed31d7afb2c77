"""Reads the tables that people type or save from a spreadsheet."""

import csv
import io
import re
from collections.abc import Callable, Iterator

from scriptid.errors import UnreadablePage

Rows = Iterator[tuple[int, dict[str, str]]]  # each with the number of its line

ROWS_ABOVE_HEADER = 20  # a title, a date, blank rows
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_FENCE = re.compile(r"\A```\w*|^```\s*\Z", re.MULTILINE)  # around what was pasted from a chat
_NOT_WESTERN = re.compile(r"[\xa1-\xff]{4}")  # a word of another code page


def text_of(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Names and codes are no prose, so no reading is dropped for looking odd, and UTF-8 comes first.
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    best = min(
        readings,
        key=lambda each: "utf_8" not in each.could_be_from_charset or "\0" in str(each),
        default=None,
    )
    if (
        best is None
        or "\0" in (text := str(best))
        or (best.encoding == "cp1252" and _NOT_WESTERN.search(text))
    ):
        raise UnreadablePage(
            "it is not text in UTF-8, UTF-16 or Windows-1252: save the file as UTF-8"
        )
    return _FENCE.sub("", text.removeprefix("\ufeff").rstrip("\x1a"))


def under_header(text: str, is_header: Callable[[set[str]], object]) -> Rows | None:
    """Return the rows below the first header. Columns are named in lower case, without spaces."""
    for delimiter in ",;\t|":
        table = cells(text, delimiter)
        for _, (_, row) in zip(range(ROWS_ABOVE_HEADER), table, strict=False):
            if is_header({*_names(row)}):
                return _below(table, _names(row))
    return None


def cells(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text, newline=None)
    table = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in table:
            yield table.line_num, [cell.strip() for cell in row]
    except csv.Error as error:
        raise UnreadablePage(f"line {table.line_num} is not a table's row: {error}") from error


def _names(row: list[str]) -> list[str]:
    return [re.sub(r"[\s_]", "", cell).lower() for cell in row]


def _below(table: Iterator[tuple[int, list[str]]], names: list[str]) -> Rows:
    if twice := {name for name in names if name and names.count(name) > 1}:
        raise UnreadablePage(f"the header has the column {min(twice)} twice")
    for number, row in table:
        if any(row[len(names) :]):
            raise UnreadablePage(f"line {number} has more cells than the header: quote them")
        if any(row) and _names(row) != names:
            yield number, dict(zip(names, row, strict=False))
