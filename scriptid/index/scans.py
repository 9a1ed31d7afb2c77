"""Tells OCR and the exports which scan each page shows, and which scans have been removed.

A scan is named by its content digest. One from format 1 may not have a digest yet, and is then
named after its page id and version.
"""

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.index import shards, sql
from scriptid.index.answers import pages_sql
from scriptid.index.schema import PRESENT, from_parquet, to_parquet, with_column
from scriptid.index.state import shown_results
from scriptid.storage.store import Store

PRUNED_FILE = "pruned.parquet"
PRUNED = pa.schema(
    {"scan": pa.string(), "document": pa.string(), "page": pa.int32(), "source": pa.string()}
)


def places(store: Store, shard: int) -> pa.Table:
    """Return a row for each page that a shard shows.

    It has `page_id`, the fields of its `PageRef` but `error`, `scan`, `content` (null where the
    digest is not known), `analysis` (names the model and settings) and `segmentation`.
    """
    stored = shards.read(store, "places", shard)
    results = shards.read(store, "results", shard, ["scan", "analysis_key", "segmentation"])
    pages = shown_results(stored, results).rename_columns({"analysis_key": "analysis"})
    # A page that could never be read has no scan, and its id stands in.
    return with_column(pages, "scan", pc.coalesce(pages["scan"], pages["page_id"]))


def shown_sql(store: Store) -> str:
    """Return SQL with a row for each page that is shown, which reads no regions and no text.

    It has `shard`, `page_id`, `document`, `page`, `source`, `size`, `scan`, `analysis`, and
    `transcript`, which is the digest of the transcript that is shown, or null.
    """
    return f"""(
        SELECT shard, page_id, document, page, source, size, coalesce(scan, page_id) AS scan,
            analysis_key AS analysis, transcript
        FROM {pages_sql(store)} LEFT JOIN (
            SELECT shard, scan, arg_max(digest, generation) AS transcript
            FROM {sql.sharded(store, "transcripts")} GROUP BY shard, scan
        ) USING (shard, scan)
    )"""


def removed_sql(store: Store) -> str:
    """Return SQL for the scans that have left a place, and whose results and text are kept.

    It has the columns of `PRUNED`. Another page may show the same scan.
    """
    return f"""(
        SELECT DISTINCT scan, document, page, source
        FROM {sql.sharded(store, "places")} WHERE presence != '{PRESENT}' AND scan NOT NULL
    )"""


def pruned(store: Store) -> pa.Table:
    """Return the scans that were ever pruned, and where they were. Some may have come back."""
    return from_parquet(store.read(PRUNED_FILE), PRUNED)


def note_pruned(store: Store, rows: pa.Table) -> None:
    """Add scans to `pruned.parquet`, by which `ocr` and `export` later delete their files.

    Call this before the scans are deleted from the index, so that a kill loses none of them.
    """
    both = pa.concat_tables([pruned(store), rows.select(PRUNED.names).cast(PRUNED)])
    store.write(PRUNED_FILE, to_parquet(both.group_by(PRUNED.names).aggregate([])))
