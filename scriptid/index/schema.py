"""The columns of every table in an index. A change needs a new `FORMAT`: see `old_formats`.

`PAGES` and `REGIONS` are public. `PLACES` and `RESULTS` are the stored state that they are derived
from. The two tables of text are in `text/`.
"""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

FORMAT = 3

Row = dict[str, Any]  # one row of a table, by column name

_STRING = pa.string()
_INT = pa.int32()
_FLOAT = pa.float64()
_BOOL = pa.bool_()
_HASH = pa.int64()
_POINTS = pa.list_(pa.list_(_INT))  # pairs of x and y

BOX = ("x", "y", "width", "height")
_BOX = dict.fromkeys(BOX, _INT)
SHARE = pa.struct({"script": _STRING, "share": _FLOAT})
REGION = pa.struct(
    {
        "level": _STRING,
        **_BOX,
        "angle": _FLOAT,
        "script": _STRING,
        "confidence": _FLOAT,
        "handwritten": _BOOL,
        "direction": _STRING,
        "order": _INT,
        "parent": _INT,
        "baseline": _POINTS,
        "polygon": _POINTS,
    }
)
_WORD = {**_BOX, "script": _STRING, "language": _STRING, "text": _STRING, "confidence": _FLOAT}
TEXT_LINE = pa.struct(
    {
        "order": _INT,
        **_WORD,
        "angle": _FLOAT,
        "direction": _STRING,
        "engine": _STRING,
        "words": pa.list_(pa.struct(_WORD)),
    }
)

# The columns that say which page a row is about.
_NAME = {
    "page_id": _STRING,
    "document": _STRING,
    "page": _INT,
    "item": _STRING,
    "label": _STRING,
    "canvas": _STRING,
    "source": _STRING,
    "time": _FLOAT,
    "until": _FLOAT,
}
# The columns that say what a model found on it.
_ANSWER = {
    "status": _STRING,
    "error": _STRING,
    "width": _INT,
    "height": _INT,
    "dpi": _FLOAT,
    "rotation": _INT,
    "script": _STRING,
    "confidence": _FLOAT,
    "scripts": pa.list_(SHARE),
    "handwritten": _BOOL,
    "handwritten_confidence": _FLOAT,
    "model": _STRING,
}

_MEASURES = ("confidence", "amount", "apart", "share", "position")
_AMOUNT = pa.struct({"script": _STRING, "language": _STRING, **dict.fromkeys(_MEASURES, _FLOAT)})
PAGES = pa.schema(
    {
        **_NAME,
        **_ANSWER,
        "corrected": _BOOL,
        "source_changed": _BOOL,
        "content": _STRING,
        "revision": _STRING,  # names the corrections that are in effect
        "text_amounts": pa.list_(_AMOUNT),  # what the page adds to its document's scripts
        "text_status": _STRING,  # null until `ocr` has seen the page
        "text_confidence": _FLOAT,
    }
)
PAGE_KEY = ("page_id", "document", "page")  # by which a region or a line of text names its page
REGIONS = pa.schema(
    [*map(PAGES.field, PAGE_KEY), *REGION, ("model", _STRING), ("corrected", _BOOL)]
)

# A listed path is a file or folder as the listing shows it, such as a ZIP or a folder of images.
SKIPPED = pa.schema({"source": _STRING, "reason": _STRING, "listed_path": _STRING})
SKIPPED_FILE = "skipped.parquet"

# What was found when each listed path was last opened. A run does not open it again as long as its
# files have the same `files_hash`, and its places in the index have the same `places_hash`.
OPENED = pa.schema(
    {
        "listed_path": _STRING,
        "files_hash": _HASH,
        "documents": _INT,
        "pages": _INT,
        "places_hash": _HASH,  # the exclusive or of each page's `place_hash`
    }
)
OPENED_FILE = "opened.parquet"

# The digests of changed pages that a run has read so far. A page that was unavailable has an
# `error` and no `scan`.
DIGESTS = pa.schema(dict.fromkeys(("page_id", "version", "scan", "error"), _STRING))
DIGESTS_FOLDER = "digests"
SAMPLES = pa.schema({"content": _STRING, "sample": pa.binary()})  # empty for a page with no lines

# A place is where a page lies in the archive. All of it can change without a new analysis.
PLACE = pa.schema(
    {
        **_NAME,
        "frame": _INT,  # the page's number in a file of several pages, and otherwise 0 or less
        "size": pa.int64(),
        "version": _STRING,  # when this changes, the page is read again for its digest
        "route": _STRING,  # how to reach the source through its containers, as `PageRef` has it
        "listed_path": _STRING,
        "unopened": _BOOL,  # the row stands in for the pages of a listed path that would not open
        "place_hash": _HASH,  # of all the above
    }
)

# The values of `presence`.
PRESENT = "present"  # the page is in the archive, and the public tables show it
REMOVED = "removed"  # the page has gone, and this was the last scan under its name
FORMER = "former"  # the scan has moved to another name, or another scan has taken this one

# Which scan lies in each place, and which of that scan's results is shown. A page id has at most
# one row that is not FORMER. While a page that has changed waits to be read or analysed, it keeps
# its old scan with that scan's `size` and `version`, and has no `place_hash`.
PLACES = pa.schema(
    [
        *PLACE,
        ("presence", _STRING),
        ("scan", _STRING),  # the digest of its content; null if the page could never be read
        ("replaces", pa.list_(_STRING)),  # the scans of which this is a rescan, the oldest first
        ("analysis_key", _STRING),
        # Set by --only-* and --screen. While the index has this `settings_version`, the page keeps
        # its result although the index's own settings have another `analysis_key`.
        ("override_version", _INT),
        ("status", _STRING),  # of the result that is shown, so that planning need not look it up
        ("last_error", _STRING),  # a temporary failure, so the next run tries again
    ]
)

# What a model said of a scan. It lies in the shard of each place that has or had the scan.
RESULTS = pa.schema(
    {
        "scan": _STRING,
        "analysis_key": _STRING,  # a hash of the model and the settings
        **_ANSWER,
        "regions": pa.list_(REGION),
        "segmentation": pa.binary(),
        "segmenter": _STRING,  # the fingerprint of what made the segmentation
    }
)

# A scan whose digest is not known is named PAGE_ID@VERSION. Only format 1 stored such scans.
NO_DIGEST = "@"


def same_version(old: str | None, new: str | None) -> bool:
    """Compare two versions of a file up to the first `|`, which is all that format 1 stored."""
    return (old or "").partition("|")[0] == (new or "").partition("|")[0]


def to_parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd")
    return sink.getvalue().to_pybytes()


def from_parquet(data: bytes | None, schema: pa.Schema) -> pa.Table:
    """Read the columns of `schema` from a file's bytes. None stands for a file with no rows.

    A column that an older file lacks is null. A file that lacks the first column is not this table
    at all, and raises `ValueError`.
    """
    if data is None:
        return schema.empty_table()
    file = pq.ParquetFile(pa.BufferReader(data))
    if schema.names[0] not in (stored := file.schema_arrow.names):
        raise ValueError(f"it has no column {schema.names[0]}")
    table = file.read([name for name in schema.names if name in stored], use_threads=False)
    absent = pa.nulls(len(table))
    columns = [table[name] if name in stored else absent for name in schema.names]
    return pa.table(columns, schema.names).cast(schema)


def with_column(table: pa.Table, name: str, values: pa.Array | pa.ChunkedArray) -> pa.Table:
    """Return a table with new values in one of its columns."""
    return table.set_column(table.schema.get_field_index(name), table.field(name), values)


def only(schema: pa.Schema, names: Iterable[str] | None) -> pa.Schema:
    """Return the fields of a schema that have these names, or all of them for None."""
    if names is None:
        return schema
    wanted = set(names)
    return pa.schema(field for field in schema if field.name in wanted)


def first_of_each(rows: pa.Table, keys: pa.ChunkedArray) -> pa.Table:
    """Return the first row for each distinct key, in the order in which the keys appear."""
    return rows.take(pc.index_in(pc.unique(keys), keys))
