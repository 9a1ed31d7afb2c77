"""Gives each listed page its shard."""

from collections.abc import Iterator
from itertools import chain, count

import pyarrow as pa

from scriptid.index import shards
from scriptid.pipeline.planning.relations import Relation, Scratch
from scriptid.storage.store import Store


def assign_shards(
    scratch: Scratch, store: Store, stored: Relation, listed: Relation, decisions: Relation
) -> Relation:
    """Keep each `shard` that is decided, and give the other pages theirs in the archive's order."""
    sizes = dict.fromkeys(shards.shards_in(store, "state"), 0)
    if new := decisions.value("count(*) FILTER (shard IS NULL)"):
        counted = stored.arrow("shard, count(DISTINCT hash(page_id)) AS size", "GROUP BY shard")
        sizes |= {row["shard"]: row["size"] for row in counted.to_pylist()}
    rows = [{"first": first, "shard": shard} for first, shard in openings(sizes, new)]
    schema = pa.schema({"first": pa.int64(), "shard": pa.int32()})
    starts = scratch.of("openings", pa.Table.from_pylist(rows, schema))
    return scratch.table(
        "homes",
        f"""SELECT page_id, shard FROM {decisions} WHERE shard NOT NULL
        UNION ALL
        SELECT page_id, shard FROM (
            SELECT page_id, row_number() OVER (ORDER BY origin, document, page) - 1 AS number
            FROM {listed} SEMI JOIN (FROM {decisions} WHERE shard IS NULL) USING (page_id)
        ) ASOF JOIN {starts} ON number >= first""",
    )


def openings(sizes: dict[int, int], new: int) -> Iterator[tuple[int, int]]:
    """Yield the number of the first new page that each shard takes, and that shard.

    The emptiest shards are topped up before any is started, so nothing ever needs compaction.
    """
    roomy = sorted((size, shard) for shard, size in sizes.items() if size < shards.SHARD_PAGES)
    unused = ((0, shard) for shard in count() if shard not in sizes)
    first = 0
    for size, shard in chain(roomy, unused):
        if first >= new:
            return
        yield first, shard
        first += shards.SHARD_PAGES - size
