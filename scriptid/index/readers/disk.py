"""A file system through which DuckDB reads an index on a disk.

DuckDB opens a file once for its footer and again for its columns, and a commit may replace the file
in between. Here both share one descriptor, which goes on reading the old file. It closes with its
last user, so a thousand shards need only a few descriptors.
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


class _OpenFile:
    """A descriptor that is closed when nothing refers to this object any more."""

    def __init__(self, path: str) -> None:
        self.descriptor = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self.descriptor)
        self.size = os.fstat(self.descriptor).st_size


@dataclass
class _Handle:
    """What DuckDB gets for an open file: a position of its own on a shared descriptor."""

    file: _OpenFile
    position: int = 0

    def seek(self, position: int) -> None:
        self.position = position

    def read(self, size: int) -> bytes:
        data = os.pread(self.file.descriptor, size, self.position)
        self.position += len(data)
        return data

    def close(self) -> None:
        del self.file


class ShardFiles(AbstractFileSystem):
    """The file system `index://`, which DuckDB reads as `index://TABLE/*` or `index://TABLE/1,5*`.

    The numbers choose shards. Each such pattern expands to paths `index://READ/TABLE/FILE` with a
    new number for READ, so that descriptors are shared within one read of a table, and the next
    read sees the newest files.
    """

    protocol = "index"
    cachable = False  # or fsspec would reuse an instance

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.failure: OSError | None = None  # DuckDB would report it only as a traceback
        self._store = store
        self._reads = count()
        self._open_files = weakref.WeakValueDictionary[str, _OpenFile]()

    @cached_property
    def _no_rows(self) -> bytes:
        """An empty Parquet file. It is made on demand, since Arrow's first array imports pandas."""
        return to_parquet(pa.table({"page_id": pa.array([], pa.string())}))

    def glob(self, path: str, **_: Any) -> list[str]:
        """Expand a pattern to the files of the chosen shards, under a new number for READ."""
        table, chosen = path.removeprefix("index://").removesuffix("*").split("/")
        shards = shards_in(self._store, table)
        if chosen:
            shards &= set(map(int, chosen.split(",")))
        read = next(self._reads)
        # DuckDB takes a table's columns from its files, so one without any gets an empty file.
        return [f"{read}/{file_name(table, shard)}" for shard in sorted(shards)] or ["empty"]

    def open(self, path: str, *_: Any, **__: Any) -> _Handle | pa.BufferReader:
        """Return a handle on a file, with the same descriptor as any other handle on this path."""
        if path == "index://empty":
            return pa.BufferReader(self._no_rows)
        if not (file := self._open_files.get(path)):
            name = path.removeprefix("index://").partition("/")[2]  # without READ
            try:
                file = self._open_files[path] = _OpenFile(self._store.path(name))
            except OSError as error:
                self.failure = error
                raise
        return _Handle(file)

    def size(self, path: str) -> int:
        return len(self._no_rows) if path == "index://empty" else self._open_files[path].size

    def modified(self, path: str) -> datetime:
        """Return the present time. Only DuckDB's file cache uses this, and that is switched off."""
        return datetime.now(UTC)
