"""Queries an index's Parquet files with DuckDB, offline and within bounded memory.

Open a database with `connect`, and put what `table` or `sharded` returns in a FROM clause.
"""

import glob
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache

import duckdb
import pyarrow as pa

from scriptid.errors import ScriptidError
from scriptid.index import databases, old_formats
from scriptid.index.shards import SCHEMAS, STATE, shards_in
from scriptid.patterns import matches
from scriptid.storage.store import S3Store, Store

Database = duckdb.DuckDBPyConnection
FEW_DOCUMENTS = 100  # up to this many names are written into a query, and more go in a table
BATCH_ROWS = 10_000  # in each batch of a streamed result


@contextmanager
def connect(store: Store, *, is_private: bool = False, **settings: str | int) -> Iterator[Database]:
    """Open a database that can read the index's tables, and spills to a temporary folder.

    Unless it `is_private` or has DuckDB `settings` of its own, it may be used again later, so make
    only TEMP tables in it. With a `memory_limit`, its own tables lie in a file in that folder.
    """
    # An idle database for S3 would keep the store's credentials, which the user may have changed.
    if is_private or settings or isinstance(store, S3Store):
        opened = databases.private(store, settings)
    else:
        opened = databases.borrowed(store)
    with opened as instance, instance.database.cursor() as database:
        database.execute("SET enable_progress_bar = false")
        _register_tables(database, store)
        try:
            yield database
        except duckdb.Error as error:
            if failure := instance.files.failure:
                raise ScriptidError(f"Cannot read the index: {failure}") from error
            if not isinstance(error, duckdb.IOException | duckdb.InvalidInputException):
                raise
            raise ScriptidError(
                f"Cannot work on the index at {store.url}: {error}\n"
                "`scriptid verify` says what is wrong."
            ) from error
        except RuntimeError as error:
            if isinstance(error.__cause__, KeyboardInterrupt):  # DuckDB wraps a Ctrl-C
                raise error.__cause__ from None
            raise


def _register_tables(database: Database, store: Store) -> None:
    """Give DuckDB the readers that the SQL of `sharded` refers to.

    Arrow's datasets are slow to import, so only an index on S3 or in an older format loads them.
    """
    if isinstance(store, S3Store):
        from scriptid.index.readers.s3 import ShardDataset

        for name, schema in SCHEMAS.items():
            database.register(f"index_{name}", ShardDataset(store, name, schema))
    if shards_in(store, old_formats.FOLDER):
        from scriptid.index.readers.old import ConvertedDataset

        for name, schema in STATE.items():
            database.register(f"index_{name}", ConvertedDataset(store, name, schema))


def parquet(folder: str, pattern: str) -> str:
    """Return SQL that reads the local files of a pattern. They must not be replaced meanwhile."""
    literal = f"{glob.escape(folder)}/{pattern}".replace("'", "''")
    return f"read_parquet('{literal}', hive_partitioning = false)"


def table(store: Store, name: str, shards: Iterable[int] | None = None) -> str:
    """Return the SQL that reads a table, or some `shards` of it. What a file lacks is null."""
    return f"(SELECT * EXCLUDE shard FROM {sharded(store, name, shards)})"


def sharded(store: Store, name: str, shards: Iterable[int] | None = None) -> str:
    """Return the SQL of `table`, with a `shard` column."""
    chosen = ""  # all of them
    if shards is not None:
        chosen = ",".join(map(str, sorted(set(shards)))) or "-1"  # no shard has the number -1
    if isinstance(store, S3Store) or (name in STATE and shards_in(store, old_formats.FOLDER)):
        return (
            f"(FROM index_{name} WHERE shard IN ({chosen}))" if chosen else f"(FROM index_{name})"
        )
    options = f"hive_partitioning = false, schema = {_schemas_sql()[name]}"
    files = f"read_parquet('index://{name}/{chosen}*', {options})"
    return f"(SELECT *, parse_filename(filename, true)::INTEGER AS shard FROM {files})"


@cache
def _schemas_sql() -> dict[str, str]:
    """Return each table's `schema` for `read_parquet`, by which a missing column reads as null."""
    with duckdb.connect(config=databases.SETTINGS) as database:
        return {name: _schema_sql(database, schema) for name, schema in SCHEMAS.items()}


def _schema_sql(database: Database, schema: pa.Schema) -> str:
    empty = database.from_arrow(pa.Table.from_batches([], schema))
    columns = [
        f"'{column}': {{name: '{column}', type: '{kind}', default_value: NULL}}"
        for column, kind in zip(empty.columns, empty.types, strict=True)
    ]
    return f"MAP {{{', '.join(columns)}}}"


def named(database: Database, rows: str, patterns: Iterable[str]) -> str:
    """Return a SQL condition for the rows whose `document` matches one of these shell patterns.

    `rows` is the SQL of a table, whose documents are matched in Python.
    """
    found = database.sql(f"SELECT DISTINCT document FROM {rows}").fetchall()
    wanted = [document for (document,) in found if matches(document, patterns)]
    if len(wanted) <= FEW_DOCUMENTS:
        return f"document IN {literals(wanted)}"
    database.execute("CREATE OR REPLACE TEMP TABLE named AS SELECT unnest(?) AS name", [wanted])
    return "document IN (FROM named)"


def literals(texts: Iterable[str]) -> str:
    """Return quoted texts in brackets, for use after IN.

    DuckDB can skip files by constants like these, but not by a list that is passed as a parameter.
    """
    return f"({', '.join(str(duckdb.ConstantExpression(text)) for text in texts) or 'NULL'})"
