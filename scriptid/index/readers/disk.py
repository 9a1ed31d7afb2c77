"""On a disk, an open file outlives its replacement.

But DuckDB opens a file once for its footer and again for its columns. Here both share one
descriptor, which closes with the last of them, so a thousand shards need only a few.
"""

import os
import weakref
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import count
from typing import Any

import pyarrow as pa
from fsspec import AbstractFileSystem

from scriptid.index.schema import to_parquet
from scriptid.index.shards import file_name, shards_in
from scriptid.storage.store import Store


class _Version:
    def __init__(self, path: str) -> None:
        self.descriptor = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self.descriptor)
        self.size = os.fstat(self.descriptor).st_size


@dataclass
class _Handle:
    version: _Version
    position: int = 0

    def seek(self, position: int) -> None:
        self.position = position

    def read(self, size: int) -> bytes:
        data = os.pread(self.version.descriptor, size, self.position)
        self.position += len(data)
        return data

    def close(self) -> None:
        del self.version


class ShardFiles(AbstractFileSystem):
    """Expands `index://TABLE/*` to `index://SCAN/TABLE/FILE`, so that each scan starts afresh.

    Shards' numbers may stand before the star.
    """

    protocol, cachable = "index", False

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.failure: OSError | None = None  # DuckDB would report it only as a traceback
        self._store = store
        self._scans = count()
        self._versions = weakref.WeakValueDictionary[str, _Version]()

    @cached_property
    def _no_rows(self) -> bytes:
        """Made late, since Arrow's first array imports pandas, where that is installed."""
        return to_parquet(pa.table({"page_id": pa.array([], pa.string())}))

    def glob(self, path: str, **_: Any) -> list[str]:
        (table, chosen), scan = path.removesuffix("*").split("/")[2:], next(self._scans)
        present = shards_in(self._store, table)
        shards = sorted(present & {*map(int, chosen.split(","))} if chosen else present)
        # DuckDB takes a table's columns from its files, so one without any gets an empty file.
        return [f"{scan}/{file_name(table, shard)}" for shard in shards] or ["empty"]

    def open(self, path: str, *_: Any, **__: Any) -> _Handle | pa.BufferReader:
        if path == "index://empty":
            return pa.BufferReader(self._no_rows)
        if not (version := self._versions.get(path)):
            try:
                version = self._versions[path] = _Version(self._store.path(path.split("/", 3)[3]))
            except OSError as error:
                self.failure = error
                raise
        return _Handle(version)

    def size(self, path: str) -> int:
        return len(self._no_rows) if path == "index://empty" else self._versions[path].size

    def modified(self, path: str) -> datetime:
        """Only DuckDB's file cache asks, and that is off."""
        return datetime.now(UTC)
