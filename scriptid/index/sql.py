"""DuckDB over an index's Parquet files, offline and within bounded memory."""

import glob
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from scriptid.errors import ScriptidError
from scriptid.patterns import matches
from scriptid.storage.store import S3Store, Store

Database = duckdb.DuckDBPyConnection
FEW_DOCUMENTS = 100


@contextmanager
def connect(store: Store, **settings: str | int) -> Iterator[Database]:
    """Open a scratch database, which spills to a temporary folder."""
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with (
        TemporaryDirectory(prefix="scriptid-") as scratch,
        duckdb.connect(Path(scratch, "scratch.db"), config={**offline, **settings}) as database,
    ):
        database.execute("SET enable_progress_bar = false")
        if isinstance(store, S3Store):
            database.register_filesystem(store.fs)
        try:
            yield database
        except (duckdb.IOException, duckdb.InvalidInputException) as error:
            raise ScriptidError(
                f"Cannot work on the index at {store.url}: {error}\nIf a run is writing to it, try "
                "again. Otherwise `scriptid verify` says what is wrong."
            ) from error
        except RuntimeError as error:
            if isinstance(error.__cause__, KeyboardInterrupt):  # DuckDB wraps a Ctrl-C
                raise error.__cause__ from None
            raise


def parquet(folder: str, pattern: str, with_names: bool = False) -> str:
    """Return the SQL that reads the files of a pattern, whatever the folder's name holds."""
    literal = f"{glob.escape(folder)}/{pattern}".replace("'", "''")
    return f"read_parquet('{literal}', hive_partitioning = false, filename = {with_names})"


def sharded(store: Store, name: str) -> str:
    """Return the SQL that reads a table or the state, with a `shard` column."""
    files = parquet(store.url, f"{name}/*.parquet", with_names=True)
    return f"(SELECT *, parse_filename(filename, true)::INTEGER AS shard FROM {files})"


def named(database: Database, rows: str, patterns: Iterable[str]) -> str:
    """Return the condition that a row's document is one that the patterns mean."""
    found = database.sql(f"SELECT DISTINCT document FROM {rows}").fetchall()
    wanted = [document for (document,) in found if matches(document, patterns)]
    if len(wanted) <= FEW_DOCUMENTS:
        return f"document IN {literals(wanted)}"
    database.execute("CREATE OR REPLACE TEMP TABLE named AS SELECT unnest(?) AS name", [wanted])
    return "document IN (FROM named)"


def literals(texts: Iterable[str]) -> str:
    """Return a list for IN. DuckDB skips files by constants, as it does not by a list's value."""
    return f"({', '.join(str(duckdb.ConstantExpression(text)) for text in texts) or 'NULL'})"


def table(store: Store, name: str) -> str:
    return parquet(store.url, f"{name}/*.parquet")
