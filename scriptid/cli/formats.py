"""Writes a query's rows, batch by batch, in the format that the user chose."""

import csv
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from io import TextIOWrapper
from itertools import chain
from pathlib import PurePath
from typing import Any, BinaryIO, get_args

import pyarrow as pa
import pyarrow.parquet as pq

from scriptid.cli.arguments import Format
from scriptid.cli.text import is_share, table
from scriptid.errors import ScriptidError, UsageError
from scriptid.storage import filesystem
from scriptid.storage.store import open_store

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
    batches: pa.RecordBatchReader, format: Format | None, output: str | None, index: str
) -> bool:
    """Write all rows, and say whether there were any."""
    ending = PurePath(output or "").suffix[1:].lower()
    chosen = format or (ending if ending in get_args(Format) else "table")
    if chosen == "parquet" and not output and sys.stdout.isatty():
        raise UsageError("Parquet is not for a terminal. Name a file with --output.")
    with _output_file(output, index) if output else nullcontext(sys.stdout.buffer) as sink:
        return _write(batches, chosen, sink)


def _write(batches: pa.RecordBatchReader, format: str, sink: BinaryIO) -> bool:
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
            text.writelines(json.dumps(row, default=str) + "\n" for row in rows)
        elif format == "csv":
            cells = (map(_csv_cell, row.values()) for row in rows)
            csv.writer(text, lineterminator="\r\n").writerows(chain([map(_csv_cell, names)], cells))
        elif first is not None:
            shown = next((own for own in TABLE_COLUMNS if {*own} <= {*names}), names)
            lines = table(shown, ([_table_cell(row[name]) for name in shown] for row in rows))
            text.writelines(line + "\n" for line in lines)
    finally:
        text.detach()
    return first is not None


@contextmanager
def _output_file(output: str, index: str) -> Iterator[BinaryIO]:
    fs, path = filesystem(output)
    if path.startswith(open_store(index).path("")):
        raise UsageError(f"{output} would become part of the index. Write it elsewhere.")
    try:
        with fs.open(path, "wb") as file:
            yield file
    except OSError as error:
        raise ScriptidError(
            f"Cannot write {output} ({error.strerror or error}). Give --output another place."
        ) from error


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
