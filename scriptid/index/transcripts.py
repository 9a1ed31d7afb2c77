"""The index's transcripts. OCR and the exports read and store them through this module alone.

Rows have the columns of `text.rows.TRANSCRIPTS`.
"""

import threading
import uuid

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.index import scans, shards
from scriptid.index.changes import Changes
from scriptid.index.schema import STATE, TRANSCRIPT, from_parquet
from scriptid.index.text.rows import TRANSCRIPTS, WITHOUT_LINES, merged, shown
from scriptid.index.writing import writing
from scriptid.storage.store import Store

# The state's columns for a page's shown transcript. Its others lie in `text_earlier`.
_COLUMNS = {name: f"text_{name}" for name in WITHOUT_LINES.names[1:]} | {"lines": "text"}
_committing = threading.Lock()


def read(store: Store, shard: int) -> pa.Table:
    """Return every transcript of the scans that a shard shows, in the order of `merged`."""
    columns = pa.schema([*map(STATE.field, ("page_id", "version", "content", "current"))])
    data = store.read(shards.file_name("state", shard))
    state = from_parquet(data, pa.schema([*columns, *TRANSCRIPT]))
    state = state.filter(pc.and_(state["current"], state["text_key"].is_valid()))
    names = scans.names_of(state)
    rows = {"scan": names} | {name: state[column] for name, column in _COLUMNS.items()}
    rows["generation"] = rows["generation"].fill_null(0)
    rows["digest"] = pc.coalesce(rows["digest"], rows["key"])
    rows["status"] = rows["status"].fill_null("read")
    earlier = state["text_earlier"].combine_chunks()
    others = pa.Table.from_struct_array(earlier.flatten())
    others = others.add_column(0, "scan", names.take(pc.list_parent_indices(earlier)))
    return merged(pa.table(rows, TRANSCRIPTS), others.cast(TRANSCRIPTS))


def commit(store: Store, shard: int, rows: pa.Table) -> None:
    """Merge transcripts into those of the scans that a shard shows, and publish its `text`.

    Raises `ScriptidError` or `OSError` if the index is read-only, or another run has it.
    """
    with _committing, writing(store, f"ocr-{uuid.uuid4().hex[:8]}") as lease:
        names = pc.unique(rows["scan"])
        known = read(store, shard)
        kept = merged(rows, known.filter(pc.is_in(known["scan"], names)))
        first = shown(kept)
        is_first = pc.is_in(pa.arange(0, len(kept)), pc.index_in(first["scan"], kept["scan"]))
        earlier: dict[str, list[object]] = {}
        for row in kept.filter(pc.invert(is_first)).to_pylist():
            earlier.setdefault(row.pop("scan"), []).append(row)
        places = scans.places(store, shard).select(["page_id", "content", "scan"])
        places = places.filter(pc.is_in(places["scan"], names))
        own = first.take(pc.index_in(places["scan"], first["scan"]))
        texts = {name: places[name] for name in ("page_id", "content")}
        texts |= {column: own[name] for name, column in _COLUMNS.items()}
        texts["text_earlier"] = pa.array(
            map(earlier.get, places["scan"].to_pylist()), TRANSCRIPT.field("text_earlier").type
        )
        shards.commit_here(lease, shard, Changes(texts=pa.table(texts)))
