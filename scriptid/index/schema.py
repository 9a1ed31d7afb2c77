"""The columns of every table in an index. A change needs a new `FORMAT` and its migration."""

import pyarrow as pa
import pyarrow.parquet as pq

FORMAT = 2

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
_READING = {
    "reader": _TEXT,
    "key": _TEXT,
    "generation": _WHOLE,
    "digest": _TEXT,
    "status": _TEXT,
    "confidence": _REAL,
    "labels": _TEXT,
}
# A scan's shown transcript, and those that other engines made before it
TRANSCRIPT = pa.schema(
    {
        "text": pa.list_(TEXT_LINE),
        **{f"text_{name}": kind for name, kind in _READING.items()},
        "text_earlier": pa.list_(pa.struct({**_READING, "lines": pa.list_(TEXT_LINE)})),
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
    }
)
OWNER = ("page_id", "document", "page")
REGIONS = pa.schema([*map(PAGES.field, OWNER), *REGION, ("model", _TEXT), ("corrected", _FLAG)])
SKIPPED = pa.schema({"source": _TEXT, "reason": _TEXT, "origin": _TEXT})
SKIPPED_FILE = "skipped.parquet"

# What opening each origin gave. While its key and its rows stay the same, it is not opened again.
OPENED = pa.schema(
    {"origin": _TEXT, "key": _HASH, "documents": _WHOLE, "pages": _WHOLE, "digest": _HASH}
)
OPENED_FILE = "opened.parquet"

# What a run has read of changed pages so far. A page that was away has an `error` and no `content`.
DIGESTS = pa.schema(dict.fromkeys(("page_id", "version", "content", "error"), _TEXT))
DIGESTS_FOLDER = "digests"
SAMPLES = pa.schema({"content": _TEXT, "sample": pa.binary()})  # empty for a page with no lines

# Where the archive has a page. All of it can change without a new analysis.
PLACE = pa.schema(
    {
        **_NAME,
        "frame": _WHOLE,
        "size": pa.int64(),
        "version": _TEXT,  # when this changes, the page is read again for its `content`
        "route": _TEXT,
        "origin": _TEXT,  # the listed file or folder that led to this page
        "unopened": _FLAG,  # the row stands in for the pages of an origin that would not open
        "digest": _HASH,  # of all the above; null until the page has been read in this place
    }
)
# One row for each result that a page's scan has. A scan that has lost its name keeps its rows under
# the id `PAGE_ID~CONTENT`, until it turns up again or is pruned.
STATE = pa.schema(
    [
        *PLACE,
        *_ANSWER.items(),
        ("regions", pa.list_(REGION)),
        ("segmentation", pa.binary()),
        ("segmenter", _TEXT),  # the fingerprint of what made that
        ("recipe", _TEXT),  # the fingerprint of the model and settings that gave the result
        ("retry", _FLAG),  # a failure that may pass
        ("current", _FLAG),  # the row that the tables show. A removed page has none
        ("pin", _WHOLE),  # set by --only-*: stay shown while the manifest's `era` is this
        ("was_script", _TEXT),  # what the model that was shown before this one said
        ("was_model", _TEXT),
        ("removed", _FLAG),  # the page has no current row
        ("content", _TEXT),  # the scan's digest; null until it has been read, as in format 1
        ("replaces", pa.list_(_TEXT)),  # the scans of which this is a rescan, the oldest first
        *TRANSCRIPT,  # on one row of the page, which is the current one if it has any
    ]
)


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
