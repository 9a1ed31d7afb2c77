"""The columns of every table in an index. Changing a stored one needs a new `FORMAT`."""

import pyarrow as pa
import pyarrow.parquet as pq

FORMAT = 1

_TEXT, _WHOLE, _REAL, _FLAG = pa.string(), pa.int32(), pa.float64(), pa.bool_()

SHARE = pa.struct({"script": _TEXT, "share": _REAL})
REGION = pa.struct(
    {
        "level": _TEXT,
        "x": _WHOLE,
        "y": _WHOLE,
        "width": _WHOLE,
        "height": _WHOLE,
        "angle": _REAL,
        "script": _TEXT,
        "confidence": _REAL,
        "handwritten": _FLAG,
        "direction": _TEXT,
        "order": _WHOLE,
        "parent": _WHOLE,
    }
)

_NAME = {
    "page_id": _TEXT,
    "document": _TEXT,
    "page": _WHOLE,
    "item": _TEXT,
    "label": _TEXT,
    "source": _TEXT,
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
    "model": _TEXT,
}

PAGES = pa.schema({**_NAME, **_ANSWER, "corrected": _FLAG})
REGIONS = pa.schema([*map(PAGES.field, ("page_id", "document", "page")), *REGION, ("model", _TEXT)])
SKIPPED = pa.schema({"source": _TEXT, "reason": _TEXT})
SKIPPED_FILE = "skipped.parquet"

# Where the archive has a page. All of it but `version` can change without a new analysis.
PLACE = pa.schema(
    {
        **_NAME,
        "frame": _WHOLE,
        "size": pa.int64(),
        "version": _TEXT,
        "route": _TEXT,
        "origin": _TEXT,  # the listed file or folder that led to this page
        "unopened": _FLAG,  # the row stands in for the pages of an origin that would not open
    }
)
# One row for each result that a page has had with its present version.
STATE = pa.schema(
    [
        *PLACE,
        *_ANSWER.items(),
        ("regions", pa.list_(REGION)),
        ("recipe", _TEXT),  # the model and the settings behind the result
        ("retry", _FLAG),  # a failure that may pass
        ("current", _FLAG),  # the row that the tables show. A removed page has none
    ]
)


def to_parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd")
    return sink.getvalue().to_pybytes()


def from_parquet(data: bytes, schema: pa.Schema) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False).cast(schema)
