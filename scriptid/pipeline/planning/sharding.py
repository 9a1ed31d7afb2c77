"""Writes a plan's rows into a folder for each shard, and assigns new pages to shards."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, count
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from scriptid.index import shards
from scriptid.index.schema import with_column


def write_by_shard(
    batches: Iterable[pa.RecordBatch], folder: Path, name: str, sizes: Mapping[int, int]
) -> None:
    """Write rows to files `SHARD/NUMBER.name`. Those without a `shard` go where there is room.

    `sizes` says how many places each shard has.
    """
    for number, (shard, rows) in enumerate(_by_shard(batches, sizes)):
        (folder / str(shard)).mkdir(exist_ok=True)
        pq.write_table(rows, folder / f"{shard}/{number:09}.{name}")


def read_shard(folder: Path, name: str) -> pa.Table | None:
    """Return the rows that `write_by_shard` has put in a shard's folder."""
    files = sorted(folder.glob(f"*.{name}"))
    tables = [pq.ParquetFile(file).read(use_threads=False) for file in files]
    return pa.concat_tables(tables) if tables else None


def _by_shard(
    batches: Iterable[pa.RecordBatch], sizes: Mapping[int, int]
) -> Iterator[tuple[int, pa.Table]]:
    """Yield pairs of a shard and some of its rows. Rows without a `shard` are given one."""
    openings = room_in_shards(sizes)
    open_shard = room = 0
    for batch in batches:
        rows = pa.Table.from_batches([batch])
        for shard in pc.unique(rows["shard"]).drop_null():
            yield shard.as_py(), rows.filter(pc.equal(rows["shard"], shard))
        new = rows.filter(rows["shard"].is_null())
        while len(new):
            if not room:
                open_shard, room = next(openings)
            taken = new[:room]
            numbers = pa.repeat(pa.scalar(open_shard, pa.int32()), len(taken))
            yield open_shard, with_column(taken, "shard", numbers)
            new = new[room:]
            room -= len(taken)


def room_in_shards(sizes: Mapping[int, int]) -> Iterator[tuple[int, int]]:
    """Yield without end the shards that take new pages, each with how many it takes.

    The emptiest shards are topped up before any is started, so nothing ever needs compaction.
    """
    roomy = sorted((size, shard) for shard, size in sizes.items() if size < shards.SHARD_PAGES)
    unused = ((0, shard) for shard in count() if shard not in sizes)
    for size, shard in chain(roomy, unused):
        yield shard, shards.SHARD_PAGES - size
