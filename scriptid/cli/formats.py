"""Writes a query's rows, batch by batch, in the format that the user chose."""

import csv
import json
import math
import sys
from contextlib import nullcontext
from io import TextIOWrapper
from itertools import chain
from pathlib import PurePath
from typing import Any, BinaryIO, get_args

import pyarrow as pa
import pyarrow.parquet as pq

from scriptid.cli.arguments import Format
from scriptid.cli.text import is_share, table
from scriptid.errors import UsageError
from scriptid.exports.output_file import output_file

# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_REGION = ("document", "page", "order", "x", "y", "width", "height")
_DOCUMENT = ("document", "item", "pages", "pages_failed")
# A table is for reading at a glance. The other formats have every column.
TABLE_COLUMNS = (
    ("document", "page", "source", "script", "confidence", "scripts", "error"),
    (*_REGION, "script", "language", "text"),
    (*_REGION, "script", "confidence", "handwritten"),
    (*_DOCUMENT, "script", "confidence", "scripts", "handwritten", "languages"),
)


def write_rows(
    batches: pa.RecordBatchReader,
    format: Format | None,
    output: str | None,
    index: str,
    *,
    abridge: bool = True,
) -> bool:
    """Write all rows, and say whether there were any. A table may `abridge` its columns."""
    ending = PurePath(output or "").suffix[1:].lower()
    chosen = format or (ending if ending in get_args(Format) else "table")
    if chosen == "parquet" and not output and sys.stdout.isatty():
        raise UsageError("Parquet is not for a terminal. Name a file with --output.")
    with output_file(output, index) if output else nullcontext(sys.stdout.buffer) as sink:
        return _write(batches, chosen, sink, abridge)


def _write(batches: pa.RecordBatchReader, format: str, sink: BinaryIO, abridge: bool) -> bool:
    filled = (batch for batch in batches if len(batch))
    first = next(filled, None)
    every = chain([] if first is None else [first], filled)
    if format == "parquet":
        with pq.ParquetWriter(sink, batches.schema, compression="zstd") as writer:
            for batch in every:
                writer.write_batch(batch)
        return first is not None

    names = batches.schema.names
    rows = (row for batch in every for row in batch.to_pylist())
    text = TextIOWrapper(sink, "utf-8", newline="")
    try:
        if format == "jsonl":
            text.writelines(map(_json_line, rows))
        elif format == "csv":
            cells = (map(_csv_cell, row.values()) for row in rows)
            csv.writer(text, lineterminator="\r\n").writerows(chain([map(_csv_cell, names)], cells))
        elif first is not None:
            shown = next((own for own in TABLE_COLUMNS if abridge and {*own} <= {*names}), names)
            lines = table(shown, ([_table_cell(row[name]) for name in shown] for row in rows))
            text.writelines(line + "\n" for line in lines)
    finally:
        text.detach()
    return first is not None


def _json_value(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    match value:
        case float() if not math.isfinite(value):
            return None
        case list() | tuple():
            return [*map(_json_value, value)]
        case dict():
            return {name: _json_value(part) for name, part in value.items()}
    return value


def _json_line(row: dict[str, Any]) -> str:
    try:
        return json.dumps(row, default=str, allow_nan=False) + "\n"
    except ValueError:
        return json.dumps(_json_value(row), default=str) + "\n"


def _table_cell(value: Any) -> Any:
    return _listed(value) if isinstance(value, list) and not all(map(is_share, value)) else value


def _listed(values: list[Any]) -> str:
    return " ".join(map(_item, values))


def _item(value: Any) -> str:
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
    if isinstance(value, list):
        value = _listed(value)
    if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS):
        return f"'{value}"
    return value
