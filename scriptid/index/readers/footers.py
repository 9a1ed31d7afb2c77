"""Each file of `pages` names its scripts in its footer, so that a query can pass it over."""

from collections.abc import Iterable
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq

from scriptid.index.shards import SCRIPTS_KEY, file_name, shards_in
from scriptid.storage.store import S3Store, Store


def shards_with_any(store: Store, scripts: Iterable[str]) -> list[int] | None:
    """Return the shards in which a page may have one of these scripts, or None for all of them.

    On S3, asking for a footer takes about as long as reading the file.
    """
    if isinstance(store, S3Store):
        return None
    wanted = set(scripts)
    return [shard for shard in shards_in(store, "pages") if _may_have(store, shard, wanted)]


def _may_have(store: Store, shard: int, scripts: set[str]) -> bool:
    """An older file does not say. Nor does a damaged one, and the query then reports it."""
    with suppress(OSError, pa.ArrowException, KeyError):
        with pa.OSFile(store.path(file_name("pages", shard))) as file:
            footer = pq.read_metadata(file).metadata or {}
        return not scripts.isdisjoint(footer[SCRIPTS_KEY.encode()].decode().split())
    return True
