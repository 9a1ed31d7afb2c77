"""Reads the tables that people type or save from a spreadsheet."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice

from scriptid.errors import UnreadablePage

Rows = Iterator[tuple[int, dict[str, str]]]  # each with the number of its line

ROWS_ABOVE_HEADER = 20  # a title, a date, blank rows
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_FENCE = re.compile(r"\A```\w*|^```\s*\Z", re.MULTILINE)  # around what was pasted from a chat
# Four accented letters in a row are a word in another code page, misread as Windows-1252.
_NOT_WESTERN = re.compile(r"[\xa1-\xff]{4}")
_BYTE_ORDER_MARK = "\ufeff"
_DOS_END_OF_FILE = "\x1a"


def text_of(data: bytes) -> str:
    """Decode a text file, and strip a byte order mark or a Markdown code fence around it.

    Raises `UnreadablePage` unless it is in UTF-8, UTF-16, UTF-32 or Windows-1252.
    """
    from charset_normalizer import CharsetMatch, from_bytes

    def is_not_utf_8(decoding: CharsetMatch) -> bool:
        # UTF-16 without a byte order mark can pass for UTF-8 that is full of NUL characters.
        return "utf_8" not in decoding.could_be_from_charset or "\0" in str(decoding)

    # File names and codes do not look like prose, so the threshold keeps every decoding that works.
    decodings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    best = min(decodings, key=is_not_utf_8, default=None)
    text = str(best)
    if best is None or "\0" in text or (best.encoding == "cp1252" and _NOT_WESTERN.search(text)):
        raise UnreadablePage(
            "it is not text in UTF-8, UTF-16 or Windows-1252: save the file as UTF-8"
        )
    return _FENCE.sub("", text.removeprefix(_BYTE_ORDER_MARK).rstrip(_DOS_END_OF_FILE))


def under_header(text: str, is_header: Callable[[set[str]], object]) -> Rows | None:
    """Return the rows below a table's header, or None if no header is found.

    Each usual delimiter is tried, and the header is the first row whose column names `is_header`
    accepts. Column names are given in lower case, without spaces or underscores.
    """
    for delimiter in ",;\t|":
        table = cells(text, delimiter)
        for _, row in islice(table, ROWS_ABOVE_HEADER):
            if is_header(set(_column_names(row))):
                return _rows_below(table, _column_names(row))
    return None


def cells(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the stripped cells of each row."""
    lines = io.StringIO(text, newline=None)
    table = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in table:
            yield table.line_num, [cell.strip() for cell in row]
    except csv.Error as error:
        raise UnreadablePage(f"line {table.line_num} is not a table's row: {error}") from error


def _column_names(row: list[str]) -> list[str]:
    return [re.sub(r"[\s_]", "", cell).lower() for cell in row]


def _rows_below(table: Iterator[tuple[int, list[str]]], names: list[str]) -> Rows:
    """Yield the rest of a table by column name, skipping empty rows and repeats of the header."""
    if twice := {name for name in names if name and names.count(name) > 1}:
        raise UnreadablePage(f"the header has the column {min(twice)} twice")
    for number, row in table:
        if any(row[len(names) :]):
            raise UnreadablePage(f"line {number} has more cells than the header: quote them")
        if any(row) and _column_names(row) != names:
            yield number, dict(zip(names, row, strict=False))
