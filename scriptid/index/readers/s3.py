"""Lets DuckDB read an index on S3.

A replaced object is gone at once, so a read that meets a commit has to start that file again.
DuckDB cannot do that, so it only says which columns and rows it wants, and Arrow reads them.
"""

from typing import Any

import pyarrow as pa
import pyarrow.dataset as ds

from scriptid.index.readers.parts import read_each
from scriptid.storage.store import Store


class ShardDataset(ds.Dataset):
    """One of an index's tables as an Arrow dataset, with an added `shard` column."""

    def __init__(self, store: Store, table: str, schema: pa.Schema) -> None:
        self._store = store
        self._table = table
        self._schema = schema.append(pa.field("shard", pa.int32()))

    @property
    def schema(self) -> pa.Schema:
        return self._schema

    def scanner(self, columns: list[str] | None = None, filter: Any = None) -> ds.Scanner:
        """Return these columns of the rows that pass a filter. DuckDB calls this for each read."""
        wanted = pa.schema(map(self.schema.field, columns or self.schema.names))

        def rows(shard: int, file: Any) -> pa.Table:
            # The file has no column `shard`. Arrow fills one in from this expression.
            in_shard = ds.field("shard") == shard
            fragment = ds.ParquetFileFormat().make_fragment(file, partition_expression=in_shard)
            return fragment.to_table(self.schema, wanted.names, filter, use_threads=False)

        tables = read_each(self._store, self._table, rows)
        batches = (batch for table in tables for batch in table.to_batches())
        return ds.Scanner.from_batches(batches, schema=wanted)
