"""The changes that only an option brings about: --moved and --prune."""

from collections.abc import Iterator

from scriptid.index.changes import Changes
from scriptid.index.corrections import log as corrections
from scriptid.pipeline.planning.relations import Relation, Scratch
from scriptid.storage.store import Store


def restamping(store: Store, moved: Relation) -> Iterator[tuple[int, Changes]]:
    corrected = set(corrections.load(store)["page_id"].to_pylist())
    rows = (row for row in moved.rows() if row["page_id"] in corrected)
    versions = {(row["page_id"], row["old"]): {"version": row["version"]} for row in rows}
    corrections.amend(
        store, lambda rows: [r | versions.get((r["page_id"], r["version"]), {}) for r in rows]
    )
    for shard in sorted(moved.shards()):
        yield shard, Changes(restamped=moved.in_shard(shard))


def pruning(scratch: Scratch, store: Store, stored: Relation) -> Iterator[tuple[int, Changes]]:
    """Call this last, when every page of the archive is in the tables."""
    gone = scratch.table(
        "gone",
        f"""SELECT page_id, min(shard) AS shard FROM {stored}
        GROUP BY page_id HAVING NOT bool_or(current) ORDER BY shard""",
    )
    ids = set(corrections.load(store)["page_id"].to_pylist())
    ids.intersection_update(row["page_id"] for row in gone.rows())
    corrections.amend(store, lambda rows: [row for row in rows if row["page_id"] not in ids])
    for shard in sorted(gone.shards()):
        yield shard, Changes(pruned=tuple(gone.in_shard(shard)["page_id"].to_pylist()))
