"""Lets DuckDB read the state of an index that is not upgraded, by converting each shard."""

from typing import Any

import pyarrow as pa
import pyarrow.dataset as ds
from pyarrow.fs import LocalFileSystem

from scriptid.index import shards
from scriptid.index.readers.s3 import ShardDataset


class ConvertedDataset(ShardDataset):
    """One of the stored tables, read from shards in the current format or in an older one."""

    def scanner(self, columns: list[str] | None = None, filter: Any = None) -> ds.Scanner:
        """Return these columns of the rows that pass an Arrow filter, one shard at a time."""
        wanted = pa.schema(map(self.schema.field, columns or self.schema.names))
        # An Arrow expression does not list its columns, so they are looked for in its text.
        in_filter = [name for name in self.schema.names if name in str(filter)]
        needed = ["scan", *wanted.names, *in_filter]

        def rows(shard: int) -> pa.Table:
            table = shards.read(self._store, self._table, shard, needed)
            numbers = pa.repeat(pa.scalar(shard, pa.int32()), len(table))
            table = table.append_column("shard", numbers)
            return (table if filter is None else table.filter(filter)).select(wanted.names)

        tables = map(rows, self._shards_for(filter))
        batches = (batch for table in tables for batch in table.to_batches())
        return ds.Scanner.from_batches(batches, schema=wanted)

    def _shards_for(self, filter: Any) -> list[int]:
        """Return the shards that may have rows for a filter such as `shard IN (1, 5)`.

        Arrow works that out from a dataset with a made-up path for each shard, and opens no file.
        """
        numbers = shards.all_shards(self._store)
        files = ds.FileSystemDataset.from_paths(
            [*map(str, numbers)],
            schema=self.schema,
            format=ds.ParquetFileFormat(),
            filesystem=LocalFileSystem(),
            partitions=[ds.field("shard") == shard for shard in numbers],
        )
        return [int(fragment.path) for fragment in files.get_fragments(filter)]
