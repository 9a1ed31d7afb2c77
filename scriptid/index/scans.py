"""Which scan each page shows, and what has become of the scans that no page shows.

A scan is named by its content digest. One of format 1 may not have that yet, and is then named
after its place and version.
"""

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.index import shards, sql
from scriptid.index.schema import PLACE, STATE, from_parquet, to_parquet
from scriptid.storage.store import Store

PRUNED_FILE = "pruned.parquet"
PRUNED = pa.schema(
    {"scan": pa.string(), "document": pa.string(), "page": pa.int32(), "source": pa.string()}
)
_SCAN = "coalesce(content, page_id || '@' || version)"


def places(store: Store, shard: int) -> pa.Table:
    """Return a row for each page that a shard shows.

    It has `page_id`, the fields of its `PageRef` but `error`, `scan`, `content` (null where the
    digest is not known), `analysis` (names the model and settings) and `segmentation`.
    """
    more = ("current", "content", "recipe", "segmentation")
    data = store.read(shards.file_name("state", shard))
    state = from_parquet(data, pa.schema([*PLACE, *map(STATE.field, more)]))
    state = state.filter(state["current"])
    return state.append_column("scan", names_of(state)).rename_columns({"recipe": "analysis"})


def names_of(state: pa.Table) -> pa.ChunkedArray:
    by_place = pc.binary_join_element_wise(state["page_id"], state["version"], "@")
    return pc.coalesce(state["content"], by_place)


def shown_sql(store: Store) -> str:
    """Return SQL with a row for each page that is shown, which reads no regions and no text.

    It has `shard`, `page_id`, `document`, `page`, `source`, `scan`, `analysis`, and `transcript`,
    which is the digest of the transcript that is shown, or null.
    """
    return f"""(
        SELECT shard, page_id, document, page, source, {_SCAN} AS scan, recipe AS analysis,
            coalesce(text_digest, text_key) AS transcript
        FROM {sql.sharded(store, "state")} WHERE current
    )"""


def removed_sql(store: Store) -> str:
    """Return SQL for the scans that have left a place, and whose results and text are kept.

    It has the columns of `PRUNED`. Another page may show the same scan.
    """
    return f"""(
        SELECT DISTINCT {_SCAN} AS scan, document, page, source
        FROM {sql.sharded(store, "state")} WHERE removed
    )"""


def pruned(store: Store) -> pa.Table:
    """Return the scans that were ever pruned, and where they were. Some may have come back."""
    return from_parquet(store.read(PRUNED_FILE), PRUNED)


def note_pruned(store: Store, rows: pa.Table) -> None:
    """Call this before the scans are deleted, so that their files are removed from every OUT."""
    both = pa.concat_tables([pruned(store), rows.select(PRUNED.names).cast(PRUNED)])
    store.write(PRUNED_FILE, to_parquet(both.group_by(PRUNED.names).aggregate([])))
