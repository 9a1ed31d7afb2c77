"""The columns of every table in an index. A change needs a new `FORMAT`: see `old_formats`."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.parquet as pq

FORMAT = 3

_TEXT, _WHOLE, _REAL, _FLAG = pa.string(), pa.int32(), pa.float64(), pa.bool_()
_HASH = pa.int64()
_POINTS = pa.list_(pa.list_(_WHOLE))  # pairs of x and y

BOX = ("x", "y", "width", "height")
_BOX = dict.fromkeys(BOX, _WHOLE)
SHARE = pa.struct({"script": _TEXT, "share": _REAL})
REGION = pa.struct(
    {
        "level": _TEXT,
        **_BOX,
        "angle": _REAL,
        "script": _TEXT,
        "confidence": _REAL,
        "handwritten": _FLAG,
        "direction": _TEXT,
        "order": _WHOLE,
        "parent": _WHOLE,
        "baseline": _POINTS,
        "polygon": _POINTS,
    }
)
_READ = {**_BOX, "script": _TEXT, "language": _TEXT, "text": _TEXT, "confidence": _REAL}
TEXT_LINE = pa.struct(
    {
        "order": _WHOLE,
        **_READ,
        "angle": _REAL,
        "direction": _TEXT,
        "engine": _TEXT,
        "words": pa.list_(pa.struct(_READ)),
    }
)

_NAME = {
    "page_id": _TEXT,
    "document": _TEXT,
    "page": _WHOLE,
    "item": _TEXT,
    "label": _TEXT,
    "canvas": _TEXT,
    "source": _TEXT,
    "time": _REAL,
    "until": _REAL,
}
_ANSWER = {
    "status": _TEXT,
    "error": _TEXT,
    "width": _WHOLE,
    "height": _WHOLE,
    "dpi": _REAL,
    "rotation": _WHOLE,
    "script": _TEXT,
    "confidence": _REAL,
    "scripts": pa.list_(SHARE),
    "handwritten": _FLAG,
    "handwritten_confidence": _REAL,
    "model": _TEXT,
}

_MEASURES = ("confidence", "amount", "apart", "share", "position")
_AMOUNT = pa.struct({"script": _TEXT, "language": _TEXT, **dict.fromkeys(_MEASURES, _REAL)})
PAGES = pa.schema(
    {
        **_NAME,
        **_ANSWER,
        "corrected": _FLAG,
        "source_changed": _FLAG,
        "content": _TEXT,
        "revision": _TEXT,  # names the corrections that are in effect
        "text_amounts": pa.list_(_AMOUNT),  # what the page adds to its document's scripts
        "text_status": _TEXT,  # null until `ocr` has seen the page
        "text_confidence": _REAL,
    }
)
OWNER = ("page_id", "document", "page")
REGIONS = pa.schema([*map(PAGES.field, OWNER), *REGION, ("model", _TEXT), ("corrected", _FLAG)])

# A listed path is a file or folder as the listing shows it, such as a ZIP or a folder of images.
SKIPPED = pa.schema({"source": _TEXT, "reason": _TEXT, "listed_path": _TEXT})
SKIPPED_FILE = "skipped.parquet"

# What opening each listed path gave. It is not opened again while its files are as they were and
# the index has just these places for it.
OPENED = pa.schema(
    {
        "listed_path": _TEXT,
        "files_hash": _HASH,
        "documents": _WHOLE,
        "pages": _WHOLE,
        "places_hash": _HASH,  # the exclusive or of each page's `place_hash`
    }
)
OPENED_FILE = "opened.parquet"

# What a run has read of changed pages so far. A page that was away has an `error` and no `scan`.
DIGESTS = pa.schema(dict.fromkeys(("page_id", "version", "scan", "error"), _TEXT))
DIGESTS_FOLDER = "digests"
SAMPLES = pa.schema({"content": _TEXT, "sample": pa.binary()})  # empty for a page with no lines

# Where the archive has a page. All of it can change without a new analysis.
PLACE = pa.schema(
    {
        **_NAME,
        "frame": _WHOLE,
        "size": pa.int64(),
        "version": _TEXT,  # when this changes, the page is read again for its digest
        "route": _TEXT,
        "listed_path": _TEXT,
        "unopened": _FLAG,  # the row stands in for the pages of a listed path that would not open
        "place_hash": _HASH,  # of all the above
    }
)

PRESENT = "present"  # the page is in the archive, and the public tables show it
REMOVED = "removed"  # the page has gone, and this was the last scan under its name
FORMER = "former"  # the scan has moved to another name, or another scan has taken this one

# Which scan lies in each place, and which of that scan's results is shown. A page id has at most
# one row that is not FORMER. While a page that has changed waits to be read or analysed, it keeps
# its old scan with that scan's `size` and `version`, and has no `place_hash`.
PLACES = pa.schema(
    [
        *PLACE,
        ("presence", _TEXT),
        ("scan", _TEXT),  # the digest of its content; null if the page could never be read
        ("replaces", pa.list_(_TEXT)),  # the scans of which this is a rescan, the oldest first
        ("analysis_key", _TEXT),
        # Set by --only-* and --screen. While the index has this `settings_version`, the page keeps
        # its result although the index's own settings have another `analysis_key`.
        ("override_version", _WHOLE),
        ("status", _TEXT),  # of the result that is shown, so that planning need not look it up
        ("last_error", _TEXT),  # a failure that may pass, so the next run tries again
    ]
)

# What a model said of a scan. It lies in the shard of each place that has or had the scan.
RESULTS = pa.schema(
    {
        "scan": _TEXT,
        "analysis_key": _TEXT,  # the fingerprint of the model and the settings
        **_ANSWER,
        "regions": pa.list_(REGION),
        "segmentation": pa.binary(),
        "segmenter": _TEXT,  # the fingerprint of what made the segmentation
    }
)

# A scan whose digest is not known is named PAGE_ID@VERSION. Only format 1 stored such scans.
NO_DIGEST = "@"


def same_version(old: str | None, new: str | None) -> bool:
    """Compare versions by the part that format 1 stored, which ends at any bar."""
    return (old or "").partition("|")[0] == (new or "").partition("|")[0]


def to_parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd")
    return sink.getvalue().to_pybytes()


def from_parquet(data: bytes | None, schema: pa.Schema) -> pa.Table:
    """Read the columns of `schema`. What an older file lacks is null, and no file has no rows."""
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
    return table.set_column(table.schema.get_field_index(name), table.field(name), values)


def only(schema: pa.Schema, names: Iterable[str] | None) -> pa.Schema:
    """Return the part of a schema that has these names, or all of it."""
    if names is None:
        return schema
    wanted = set(names)
    return pa.schema(field for field in schema if field.name in wanted)
