"""Tables that may hold millions of rows. DuckDB keeps them, and spills to disk."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa

from scriptid.index import sql
from scriptid.storage.store import Store

Row = dict[str, Any]

# With these the driver stays under 1 GB at five million pages.
MEMORY, THREADS = "400MB", 2
FETCH_ROWS = 2_000


@dataclass(frozen=True)
class Relation:
    """A table or view that never changes. In an f-string it is its name in SQL."""

    database: sql.Database
    name: str

    def __str__(self) -> str:
        return self.name

    def __len__(self) -> int:
        return self.value("count(*)")

    def value(self, expression: str) -> Any:
        return self.database.execute(f"SELECT {expression} FROM {self}").fetchall()[0][0]

    def arrow(self, columns: str = "*", clauses: str = "") -> pa.Table:
        return self.database.sql(f"SELECT {columns} FROM {self} {clauses}").to_arrow_table()

    def rows(self, clauses: str = "") -> Iterator[Row]:
        return chain.from_iterable(self.batches(clauses))

    def batches(self, clauses: str = "") -> Iterator[list[Row]]:
        reader = self.database.cursor().sql(f"FROM {self} {clauses}").to_arrow_reader(FETCH_ROWS)
        for batch in reader:
            yield batch.to_pylist()

    def shards(self) -> set[int]:
        return set(self.value("list(DISTINCT shard)") or ())

    def ids(self, condition: str) -> tuple[str, ...]:
        return tuple(self.arrow("page_id", f"WHERE {condition}")["page_id"].to_pylist())

    def in_shard(self, shard: int) -> pa.Table:
        return self.arrow("* EXCLUDE shard", f"WHERE shard = {shard}")


@dataclass(frozen=True)
class Scratch:
    """Makes relations, which live as long as it is open."""

    database: sql.Database
    folder: Path  # for files on their way in or out
    _numbers: Iterator[int] = field(default_factory=count)

    def table(self, name: str, query: str, **parameters: object) -> Relation:
        self.database.execute(f"CREATE TABLE {name} AS {query}", parameters)
        return Relation(self.database, name)

    def view(self, name: str, query: str) -> Relation:
        self.database.execute(f"CREATE VIEW {name} AS {query}")
        return Relation(self.database, name)

    def of(self, name: str, rows: pa.Table) -> Relation:
        self.database.from_arrow(rows).create(name)
        return Relation(self.database, name)

    def define(self, name: str, test: Callable[..., bool]) -> None:
        """Give SQL a function that tests a text."""
        self.database.create_function(name, lambda text: test(text), ["VARCHAR"], "BOOLEAN")

    def add_file(self, name: str, data: bytes) -> None:
        """Keep some rows, as Parquet, for the relation that `of_files` will make."""
        (self.folder / f"{next(self._numbers):09}.{name}").write_bytes(data)

    def of_files(self, name: str, columns: Iterable[str] = "*") -> Relation:
        files = sql.parquet(str(self.folder), f"*.{name}")
        return self.table(name, f"SELECT {', '.join(columns)} FROM {files}")

    def to_parquet(self, rows: Relation) -> bytes:
        file = self.folder / "out.parquet"
        self.database.sql(f"FROM {rows} ORDER BY ALL").write_parquet(str(file), compression="zstd")
        return file.read_bytes()


@contextmanager
def open_scratch(store: Store) -> Iterator[Scratch]:
    with (
        sql.connect(store, memory_limit=MEMORY, threads=THREADS) as database,
        TemporaryDirectory(prefix="scriptid-") as folder,
    ):
        yield Scratch(database, Path(folder))
