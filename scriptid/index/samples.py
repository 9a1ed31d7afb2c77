"""Stores samples: a few small pictures of each scan's lines, on which --screen tries a new model.

They only save work, so a missing or damaged file is treated as empty.
"""

from collections.abc import Iterable
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from scriptid.index.schema import SAMPLES, from_parquet
from scriptid.index.shards import file_name
from scriptid.storage.store import Store, retry_on_conflict

FOLDER = "samples"


def read(store: Store, shard: int, contents: Iterable[str] | None = None) -> pa.Table:
    """Return a shard's samples, or only those of the scans with these digests."""
    samples = _parse(store.read(file_name(FOLDER, shard)))
    return samples if contents is None else samples.filter(_among(samples, contents))


def update(store: Store, shard: int, new: pa.Table, only: Iterable[str] | None = None) -> None:
    """Add samples to a shard, replacing any of the same scans.

    If `only` is given, the old samples of all scans that it does not name are deleted.
    """

    def attempt() -> None:
        data, tag = store.read_tagged(name := file_name(FOLDER, shard))
        old = _parse(data)
        kept = old if only is None else old.filter(_among(old, only))
        kept = kept.filter(pc.invert(_among(kept, new["content"].to_pylist())))
        if len(new) or len(kept) < len(old):
            sink = pa.BufferOutputStream()  # the pictures are compressed already
            rows = pa.concat_tables([kept, new])
            pq.write_table(
                rows, sink, compression="none", use_dictionary=False, write_statistics=False
            )
            store.replace(name, sink.getvalue().to_pybytes(), tag)

    retry_on_conflict(attempt)


def _among(samples: pa.Table, contents: Iterable[str]) -> pa.ChunkedArray:
    """Say of each sample whether its scan is one of these."""
    return pc.is_in(samples["content"], pa.array(contents, pa.string()))


def _parse(data: bytes | None) -> pa.Table:
    with suppress(pa.ArrowException, OSError, ValueError):
        return from_parquet(data, SAMPLES)
    return SAMPLES.empty_table()
