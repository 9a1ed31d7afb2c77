"""Until an index is upgraded, each shard's state is converted as it is read."""

from typing import Any

import pyarrow as pa
import pyarrow.dataset as ds
from pyarrow.fs import LocalFileSystem

from scriptid.index import shards
from scriptid.index.readers.s3 import ShardDataset


class ConvertedDataset(ShardDataset):
    def scanner(self, columns: list[str] | None = None, filter: Any = None) -> ds.Scanner:
        wanted = pa.schema(map(self.schema.field, columns or self.schema.names))
        needed = ["scan", *wanted.names, *(n for n in self.schema.names if n in str(filter))]

        def rows(shard: int) -> pa.Table:
            table = shards.read(self._store, self._table, shard, needed)
            numbers = pa.repeat(pa.scalar(shard, pa.int32()), len(table))
            table = table.append_column("shard", numbers)
            return (table if filter is None else table.filter(filter)).select(wanted.names)

        tables = map(rows, self._shards_for(filter))
        batches = (batch for table in tables for batch in table.to_batches())
        return ds.Scanner.from_batches(batches, schema=wanted)

    def _shards_for(self, filter: Any) -> list[int]:
        """Return the shards that a filter may want. Arrow works that out, and opens no file."""
        numbers = shards.all_shards(self._store)
        files = ds.FileSystemDataset.from_paths(
            [*map(str, numbers)],
            schema=self.schema,
            format=ds.ParquetFileFormat(),
            filesystem=LocalFileSystem(),
            partitions=[ds.field("shard") == shard for shard in numbers],
        )
        return [int(fragment.path) for fragment in files.get_fragments(filter)]
