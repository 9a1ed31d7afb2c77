"""A DuckDB database for one step of a run, which keeps its tables on disk to save memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from scriptid.index import sql
from scriptid.pipeline.context import RunContext

# With these the driver stays under 1 GB at five million pages.
MEMORY = "400MB"
THREADS = 2
FETCH_ROWS = 5_000


@dataclass(frozen=True)
class Workspace:
    """Shorthands for the few kinds of statement that planning uses.

    Keyword `parameters` fill the `$name` placeholders of a query.
    """

    database: sql.Database

    def table(self, name: str, query: str, **parameters: object) -> None:
        """Store a query's rows as a table.

        Keep each query to one large join or sort, since DuckDB cannot spill several within its
        limit.
        """
        self.database.execute(f"CREATE TABLE {name} AS {query}", parameters)

    def view(self, name: str, query: str) -> None:
        self.database.execute(f"CREATE VIEW {name} AS {query}")

    def load(self, name: str, rows: pa.Table) -> None:
        """Make an Arrow table known by a name."""
        self.database.register(name, rows)

    def define(self, name: str, test: Callable[[str], bool]) -> None:
        """Let SQL call a Python function from a text to a boolean."""
        self.database.create_function(name, lambda text: test(text), ["VARCHAR"], "BOOLEAN")

    def value(self, query: str, **parameters: object) -> Any:
        """Return the first value of a query's first row."""
        return self.database.execute(query, parameters).fetchall()[0][0]

    def count(self, rows: str) -> int:
        """Count the rows of a table. A WHERE clause may follow its name."""
        return self.value(f"SELECT count(*) FROM {rows}")

    def sum(self, column: str, rows: str) -> int:
        return self.value(f"SELECT coalesce(sum({column}), 0) FROM {rows}")

    def column(self, query: str, **parameters: object) -> list[Any]:
        """Return the values of a query that has one column."""
        return [value for (value,) in self.database.execute(query, parameters).fetchall()]

    def arrow(self, query: str, **parameters: object) -> pa.Table:
        return self.database.sql(query, params=parameters).to_arrow_table()

    def batches(self, query: str) -> Iterator[pa.RecordBatch]:
        """Stream a query's rows. Other statements may run meanwhile."""
        with self.database.cursor() as cursor:
            yield from cursor.sql(query).to_arrow_reader(FETCH_ROWS)

    def save(self, query: str, file: Path) -> None:
        """Write a query's rows to a Parquet file."""
        self.database.sql(query).write_parquet(str(file), compression="zstd")


@contextmanager
def open_workspace(context: RunContext) -> Iterator[Workspace]:
    """Open a workspace that has the index's `places` as a view, adjusted to this run.

    An `override_version` that has expired reads as null. The added column `is_retried` marks the
    failed pages if the run has --retry-failed.
    """
    with sql.connect(context.store, memory_limit=MEMORY, threads=THREADS) as database:
        workspace = Workspace(database)
        workspace.view(
            "places",
            f"""SELECT * REPLACE (
                    if(override_version = {context.settings_version:d}, override_version, NULL)
                        AS override_version),
                {context.options.retry_failed} AND status = 'failed' AS is_retried
            FROM {sql.sharded(context.store, "places")}""",
        )
        yield workspace


def files_sql(folder: Path, pattern: str) -> str:
    """Return SQL that reads the Parquet files of a pattern in a scratch folder."""
    return sql.parquet(str(folder), pattern)
