"""Writes a query's rows, batch by batch, in the format that the user chose."""

import csv
import json
import math
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from io import TextIOWrapper
from itertools import chain
from pathlib import PurePath
from typing import Any, BinaryIO, get_args

import pyarrow as pa
import pyarrow.parquet as pq

from scriptid.cli.arguments import Format
from scriptid.cli.text import is_share, say, table
from scriptid.errors import UsageError
from scriptid.exports.output_file import output_file

# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_REGION = ("document", "page", "order", "x", "y", "width", "height")
_DOCUMENT = ("document", "item", "pages", "pages_failed")
ColumnSets = Sequence[Sequence[str]]
# A table is for reading at a glance, so it shows the first of these sets of columns that the rows
# have: for pages, lines of text, regions or documents. The other formats have every column.
TABLE_COLUMNS = (
    ("document", "page", "source", "script", "confidence", "scripts", "error"),
    (*_REGION, "script", "language", "text"),
    (*_REGION, "script", "confidence", "handwritten"),
    (*_DOCUMENT, "script", "confidence", "scripts", "handwritten", "languages"),
)
UNREADABLE_COLUMNS = ("document", "page", "source", "script", "handwritten", "text_confidence")


def write_rows(
    batches: pa.RecordBatchReader,
    format: Format | None,
    output: str | None,
    index: str,
    *,
    column_sets: ColumnSets = TABLE_COLUMNS,
) -> bool:
    """Write all rows to `output` or else to standard output, and say whether there were any.

    An `output` inside `index` is refused. The table format shows the first of `column_sets` that
    the rows have, or else all columns.
    """
    ending = PurePath(output or "").suffix[1:].lower()
    chosen = format or (ending if ending in get_args(Format) else "table")
    if chosen == "parquet" and not output and sys.stdout.isatty():
        raise UsageError("Parquet is not for a terminal. Name a file with --output.")
    with output_file(output, index) if output else nullcontext(sys.stdout.buffer) as sink:
        has_rows = _write(batches, chosen, sink, column_sets)
    if output:
        say(f"Wrote {output}.")
    return has_rows


def _write(
    batches: pa.RecordBatchReader, format: str, sink: BinaryIO, column_sets: ColumnSets
) -> bool:
    """Write all rows to an open file, and say whether there were any."""
    non_empty = (batch for batch in batches if len(batch))
    first = next(non_empty, None)
    has_rows = first is not None
    all_batches = chain([] if first is None else [first], non_empty)
    if format == "parquet":
        with pq.ParquetWriter(sink, batches.schema, compression="zstd") as writer:
            for batch in all_batches:
                writer.write_batch(batch)
        return has_rows

    names = batches.schema.names
    rows = (row for batch in all_batches for row in batch.to_pylist())
    text = TextIOWrapper(sink, "utf-8", newline="")
    try:
        if format == "jsonl":
            text.writelines(map(_json_line, rows))
        elif format == "csv":
            cells = (map(_csv_cell, row.values()) for row in rows)
            csv.writer(text, lineterminator="\r\n").writerows(chain([map(_csv_cell, names)], cells))
        elif has_rows:
            shown = next((each for each in column_sets if set(each) <= set(names)), names)
            lines = table(shown, ([_table_cell(row[name]) for name in shown] for row in rows))
            text.writelines(line + "\n" for line in lines)
    finally:
        text.detach()  # otherwise it would close the sink, which may be standard output
    return has_rows


def _json_value(value: Any) -> Any:
    """Replace NaN and infinity, which JSON lacks, by None at any depth."""
    match value:
        case float() if not math.isfinite(value):
            return None
        case list() | tuple():
            return [*map(_json_value, value)]
        case dict():
            return {name: _json_value(part) for name, part in value.items()}
    return value


def _json_line(row: dict[str, Any]) -> str:
    """Return a row as a line of JSON. Only the rare row with a NaN goes through `_json_value`."""
    try:
        return json.dumps(row, default=str, allow_nan=False) + "\n"
    except ValueError:
        return json.dumps(_json_value(row), default=str) + "\n"


def _table_cell(value: Any) -> Any:
    """Turn a list into text, unless it holds scripts' shares, which `table` formats itself."""
    return (
        _list_as_text(value) if isinstance(value, list) and not all(map(is_share, value)) else value
    )


def _list_as_text(values: list[Any]) -> str:
    return " ".join(map(_item_as_text, values))


def _item_as_text(value: Any) -> str:
    """Return the short form of a page range, a script's amount or share, a word, or a point."""
    match value:
        case {"script": script, "first": first, "last": last}:
            return f"{script}:{first}-{last}"
        case {"script": script, "amount": number} | {"script": script, "share": number}:
            return f"{script}:{number}"
        case {"text": text}:
            return str(text)
        case [*point]:
            return ",".join(map(str, point))
    return str(value)


def _csv_cell(value: Any) -> Any:
    """Turn a list into text, and put an apostrophe before what a spreadsheet would run."""
    if isinstance(value, list):
        value = _list_as_text(value)
    if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS):
        return f"'{value}"
    return value
