"""The table `documents` as one Parquet file, for tools that cannot work it out from the pages."""

from typing import BinaryIO

from scriptid.exports.format import IndexContent, IndexFormat
from scriptid.index.queries.rows import query
from scriptid.index.schema import to_parquet


def write_table(content: IndexContent, sink: BinaryIO) -> None:
    sink.write(to_parquet(query(content.index, level="document", document=content.patterns)))


FORMAT = IndexFormat("documents.parquet", write_table)
