"""Converts the files of formats 1 and 2 to the current format, in memory.

Readers convert an old file each time that they read it, and `upgrade` stores the conversion. A
column or nested field that an older file lacks reads as null, so an added one needs no code here.

Both formats kept one file for each shard in the folder `state`, with a row for each result of each
page. These old names are used below:

- `current` marked the row that was shown, and `retry` a temporary failure.
- `content` was the scan's digest. Format 1 did not have it.
- `recipe` is now `analysis_key`, `pin` is `override_version`, and `era` is `settings_version`.
- `origin` is now `listed_path`, and `digest` is `place_hash`.
- A scan that had moved or been replaced lay under the page id PAGE_ID~CONTENT.
"""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from scriptid.index.schema import (
    FORMAT,
    FORMER,
    NO_DIGEST,
    PLACE,
    PLACES,
    PRESENT,
    REMOVED,
    RESULTS,
    TEXT_LINE,
    first_of_each,
    from_parquet,
    only,
)
from scriptid.index.state import PAGE_ORDER, distinct_results
from scriptid.index.text.rows import TRANSCRIPTS, merged

FOLDER = "state"

_RENAMED_IN_LISTING = {"origin": "listed_path", "key": "files_hash", "digest": "places_hash"}
_EVERY_ROW = pa.schema(
    {
        "page_id": pa.string(),
        "version": pa.string(),
        "content": pa.string(),
        "recipe": pa.string(),
        "status": pa.string(),
        "retry": pa.bool_(),
    }
)
_PLACE = pa.schema(
    [
        *only(PLACE, set(PLACE.names) - {"listed_path", "place_hash"}),
        ("origin", pa.string()),
        ("digest", pa.int64()),
        ("current", pa.bool_()),
        ("pin", pa.int32()),
        ("error", pa.string()),
        PLACES.field("replaces"),
    ]
)
_TEXT = pa.schema(
    {"text": pa.list_(TEXT_LINE), "text_key": pa.string(), "text_labels": pa.string()}
)


def current_manifest(fields: dict[str, Any]) -> dict[str, Any]:
    """Return a manifest's fields under today's names. `format` stays as it is stored."""
    if fields["format"] == FORMAT:
        return fields
    settings = dict(fields["settings"])
    if fields["format"] == 1:
        settings["video"] = False  # format 1 ignored videos, and an upgrade must not add them
    if fields["archive"] is None:
        settings["samples"] = None  # no run has chosen any setting yet
    kept = {name: value for name, value in fields.items() if name not in ("tables", "era")}
    return kept | {"settings": settings, "settings_version": fields["era"]}


def current_listing(data: bytes) -> pa.Table:
    """Convert `opened.parquet` or `skipped.parquet`, whose columns had other names."""
    rows = pq.ParquetFile(pa.BufferReader(data)).read()
    return rows.rename_columns([_RENAMED_IN_LISTING.get(name, name) for name in rows.column_names])


def current_table(data: bytes, table: str, columns: pa.Schema) -> pa.Table:
    """Return some columns of the `places`, `results` or `transcripts` that an old state holds."""
    if table == "places":
        rows = _places(_read(data, _PLACE))
    elif table == "results":
        stored_names = set(RESULTS.names) - {"scan", "analysis_key"}  # `_read` adds these two
        rows = _results(_read(data, only(columns, stored_names)))
    else:
        rows = _transcripts(_read(data, _TEXT))
    return rows.select(columns.names).cast(columns)


def _read(data: bytes, columns: pa.Schema) -> pa.Table:
    """Read some columns of an old state, and add `scan` and `analysis_key`.

    A temporary failure gets no scan, and a scan without a digest is named PAGE_ID@VERSION.
    """
    rows = from_parquet(data, pa.unify_schemas([_EVERY_ROW, columns]))
    by_place = pc.binary_join_element_wise(rows["page_id"], rows["version"], NO_DIGEST)
    scans = pc.if_else(rows["retry"], None, pc.coalesce(rows["content"], by_place))
    return rows.append_column("scan", scans).rename_columns({"recipe": "analysis_key"})


def _places(rows: pa.Table) -> pa.Table:
    """Return one row of `places` for each page id of an old state."""
    failures = rows.filter(rows["retry"])
    present = rows["page_id"].filter(rows["current"])
    # Of a page's rows, take the result that is shown, or else the one that was shown last.
    order = [("retry", "ascending"), ("current", "descending"), ("pin", "ascending")]
    rows = rows.sort_by(order)
    rows = first_of_each(rows, rows["page_id"])
    ids = rows["page_id"]
    absence = pc.if_else(pc.match_substring(ids, "~"), FORMER, REMOVED)
    columns = {name: rows[name] for name in rows.column_names} | {
        "page_id": pc.replace_substring_regex(ids, "~.*", ""),
        "listed_path": rows["origin"],
        "place_hash": pc.if_else(rows["content"].is_valid(), rows["digest"], None),
        "presence": pc.if_else(pc.is_in(ids, present), PRESENT, absence),
        "override_version": rows["pin"],
        "last_error": failures["error"].take(pc.index_in(ids, failures["page_id"])),
    }
    return pa.table(columns).sort_by(PAGE_ORDER)


def _results(rows: pa.Table) -> pa.Table:
    """Return the rows that are results, which are all but the temporary failures."""
    return distinct_results(rows.filter(pc.invert(rows["retry"])))


def _transcripts(rows: pa.Table) -> pa.Table:
    """Return a row of `transcripts` for each old row that has text."""
    rows = rows.filter(pc.and_(rows["text_key"].is_valid(), rows["scan"].is_valid()))
    columns = {name: pa.nulls(len(rows)) for name in TRANSCRIPTS.names} | {
        "scan": rows["scan"],
        "key": rows["text_key"],
        "generation": pa.repeat(0, len(rows)),
        "digest": rows["text_key"],
        "status": pa.repeat("read", len(rows)),
        "labels": rows["text_labels"],
        "lines": rows["text"],
    }
    return merged(pa.table(columns).cast(TRANSCRIPTS))
