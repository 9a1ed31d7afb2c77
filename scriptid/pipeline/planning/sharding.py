"""Gives each page that needs a result its shard, in the plan's table `homes`."""

from collections.abc import Iterator
from itertools import chain, count

import pyarrow as pa

from scriptid.index import shards, sql
from scriptid.storage.store import Store


def assign_shards(store: Store, database: sql.Database) -> None:
    [(new,)] = database.sql("SELECT count(*) FROM verdicts WHERE shard IS NULL").fetchall()
    sizes = dict.fromkeys(shards.shards_in(store, "state"), 0)
    if new:
        counted = "SELECT shard, count(DISTINCT hash(page_id)) FROM stored GROUP BY shard"
        sizes |= database.sql(counted).fetchall()
    rows = [{"first": first, "shard": shard} for first, shard in openings(sizes, new)]
    schema = pa.schema({"first": pa.int64(), "shard": pa.int32()})
    database.register("openings", pa.Table.from_pylist(rows, schema))
    database.execute("""
        CREATE TABLE homes AS
        SELECT page_id, shard FROM verdicts WHERE shard NOT NULL AND NOT done
        UNION ALL
        SELECT page_id, openings.shard FROM (
            SELECT page_id, row_number() OVER (ORDER BY origin, document, page) - 1 AS number
            FROM listing SEMI JOIN (FROM verdicts WHERE shard IS NULL) USING (page_id)
        ) ASOF JOIN openings ON number >= first
    """)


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
