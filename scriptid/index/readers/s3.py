"""On S3, a replaced object is gone at once, so a read that meets a commit has to start again.

DuckDB cannot do that for one file. It says which columns and rows it wants, and Arrow reads them.
"""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.dataset as ds

from scriptid.errors import ScriptidError
from scriptid.index.shards import file_name, shards_in
from scriptid.storage.store import S3Store

FILES_AT_ONCE = 8
SMALL = 500_000  # bytes. Up to here, one request for the whole file beats several for its parts


class ShardDataset(ds.Dataset):
    """A table with a `shard` column. DuckDB calls `scanner` for each scan of it."""

    def __init__(self, store: S3Store, table: str, schema: pa.Schema) -> None:
        self._store, self._table = store, table
        self._schema = schema.append(pa.field("shard", pa.int32()))

    @property
    def schema(self) -> pa.Schema:
        return self._schema

    def scanner(self, columns: list[str] | None = None, filter: Any = None) -> ds.Scanner:
        wanted = pa.schema(map(self.schema.field, columns or self.schema.names))
        return ds.Scanner.from_batches(self._batches(wanted.names, filter), schema=wanted)

    def _batches(self, columns: list[str], filter: Any) -> Iterator[pa.RecordBatch]:
        sizes, reads = self._store.sizes(self._table), deque[Future[pa.Table]]()
        with ThreadPoolExecutor(FILES_AT_ONCE) as pool:
            for shard in sorted(shards_in(self._store, self._table)):
                size = sizes.get(file_name(self._table, shard).partition("/")[2], 0)
                reads.append(pool.submit(self._read, shard, size, columns, filter))
                if len(reads) == FILES_AT_ONCE:
                    yield from reads.popleft().result().to_batches()
            while reads:
                yield from reads.popleft().result().to_batches()

    def _read(self, shard: int, size: int, columns: list[str], filter: Any) -> pa.Table:
        name = file_name(self._table, shard)

        def rows(file: Any) -> pa.Table:
            fragment = ds.ParquetFileFormat().make_fragment(file, None, ds.field("shard") == shard)
            return fragment.to_table(self.schema, columns, filter, use_threads=False)

        if size > SMALL:
            # s3fs asks for each part with If-Match, so this fails if the object is replaced.
            with suppress(OSError, pa.ArrowException):
                return rows(self._store.fs.open(self._store.path(name)))
        try:
            return rows(pa.py_buffer(self._store.read(name) or b""))
        except (OSError, pa.ArrowException) as error:
            raise ScriptidError(f"{name} is damaged") from error
