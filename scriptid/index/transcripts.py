"""The index's transcripts. OCR and the exports read and store them through this module alone.

Rows have the columns of `text.rows.TRANSCRIPTS`.
"""

import threading
import uuid
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.index import shards
from scriptid.index.schema import PRESENT
from scriptid.index.state import State, with_transcripts
from scriptid.index.writing import writing
from scriptid.storage.store import Store

_committing = threading.Lock()  # the threads of one process need not queue at the index's lock


def read(store: Store, shard: int) -> pa.Table:
    """Return the transcripts of the scans that a shard shows, with each scan's newest first."""
    places = shards.read(store, "places", shard, ["page_id", "presence", "scan"])
    present = places.filter(pc.equal(places["presence"], PRESENT))
    return _of_places(shards.read(store, "transcripts", shard), present)


def commit(store: Store, shard: int, rows: pa.Table) -> None:
    """Merge transcripts into those of a shard's scans, and publish its `text`.

    Raises `ScriptidError` or `OSError` if the index is read-only, or `index` is running.
    """
    with _committing, writing(store, f"ocr-{uuid.uuid4().hex[:8]}") as lease:
        shards.commit_here(lease, shard, partial(_added, rows))


def _added(rows: pa.Table, state: State) -> State:
    """Add transcripts to a state, except those of scans that were pruned while OCR read them."""
    return with_transcripts(state, _of_places(rows, state.places))


def _of_places(transcripts: pa.Table, places: pa.Table) -> pa.Table:
    """Return the transcripts whose scan lies in one of these places."""
    return transcripts.filter(pc.is_in(transcripts["scan"], places["scan"]))
