"""DuckDB over an index's Parquet files, offline and within bounded memory."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from scriptid.errors import ScriptidError
from scriptid.index.store import S3Store, Store

Database = duckdb.DuckDBPyConnection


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


def state(store: Store) -> str:
    """Return the SQL that reads every shard's state, with a `shard` column."""
    files = parquet(store.url, "state/*.parquet", with_names=True)
    return f"(SELECT *, parse_filename(filename, true)::INTEGER AS shard FROM {files})"


def table(store: Store, name: str) -> str:
    return parquet(store.url, f"{name}/*.parquet")
