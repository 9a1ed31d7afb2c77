"""Reads a table's files with Arrow in a few threads, taking each from a single version."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

import pyarrow as pa

from scriptid.errors import ScriptidError
from scriptid.index.shards import file_name, shards_in
from scriptid.storage.store import S3Store, Store

T = TypeVar("T")

MOST_THREADS = 8
SMALL = 500_000  # bytes. Up to here, one request for the whole file beats several for its parts


def read_each(store: Store, table: str, read: Callable[[int, Any], T]) -> Iterator[T]:
    """Call `read` with each shard's number and open file, and yield the results in shard order.

    On S3, `read` is called again for a shard whose file is replaced while it is being read.
    """
    sizes = store.sizes(table) if isinstance(store, S3Store) else {}

    def read_shard(shard: int) -> T:
        name = file_name(table, shard)
        try:
            if not isinstance(store, S3Store):
                with pa.OSFile(store.path(name)) as file:
                    return read(shard, file)
            if sizes.get(name.partition("/")[2], 0) > SMALL:
                # s3fs asks for each part with If-Match, so this fails if the object is replaced.
                with suppress(OSError, pa.ArrowException):
                    return read(shard, store.fs.open(store.path(name)))
            return read(shard, pa.BufferReader(store.read(name) or b""))
        except (OSError, pa.ArrowException) as error:
            raise ScriptidError(
                f"Cannot read {store.url}/{name} ({error}). `scriptid verify` says what is wrong."
            ) from error

    threads = MOST_THREADS if isinstance(store, S3Store) else min(os.cpu_count() or 1, MOST_THREADS)
    return _in_threads(read_shard, sorted(shards_in(store, table)), threads)


def _in_threads(work: Callable[[int], T], shards: Iterable[int], threads: int) -> Iterator[T]:
    """Like `Executor.map`, but work only a few shards ahead, so that results do not pile up."""
    with ThreadPoolExecutor(threads) as pool:
        started = deque[Future[T]]()
        for shard in shards:
            started.append(pool.submit(work, shard))
            if len(started) > threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
