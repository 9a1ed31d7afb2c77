"""Questions to an index, answered as Arrow data."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Unpack, get_args

import duckdb
import pyarrow as pa

from scriptid.errors import UsageError
from scriptid.index import sql
from scriptid.index.manifest import open_index
from scriptid.index.queries.filters import Filters, Level, conditions
from scriptid.index.schema import SKIPPED, SKIPPED_FILE, from_parquet
from scriptid.storage.store import Location, Store

# A digitiser's stamp on every page does not make a book Latin.
DOCUMENT_SHARE = 0.05
BATCH_ROWS = 10_000
_ORDERS = {"document": "document", "page": "document, page, page_id"}
_READING_ORDER = 'document, page, page_id, "order"'

# Each page with text has the same weight in its document, however many lines it holds.
_DOCUMENTS = """
    WITH sums AS (
        SELECT document, found.script, sum(found.share) AS weight
        FROM (SELECT document, unnest(scripts) AS found FROM {pages}) GROUP BY ALL
    ), shares AS (
        SELECT *, round(weight / sum(weight) OVER (PARTITION BY document), 4) AS share,
            row_number() OVER (PARTITION BY document ORDER BY weight DESC, script) AS rank
        FROM sums
    ), listed AS (
        SELECT document, list({{'script': script, 'share': share}} ORDER BY rank) AS scripts
        FROM shares WHERE share >= {share} OR rank = 1 GROUP BY document
    ), counted AS (
        SELECT document, min(item) AS item, count(*) AS pages,
            count(*) FILTER (status = 'failed') AS pages_failed, max(script) AS fallback,
            avg(confidence) FILTER (len(scripts) > 0) AS on_text, avg(confidence) AS overall,
            avg(handwritten::INTEGER) FILTER (len(scripts) > 0) AS handwritten_share
        FROM {pages} GROUP BY document
    )
    SELECT document, item, pages, pages_failed, coalesce(scripts[1].script, fallback) AS script,
        round(coalesce(on_text, overall), 4) AS confidence, coalesce(scripts, []) AS scripts,
        coalesce(handwritten_share > 0.5, false) AS handwritten
    FROM counted LEFT JOIN listed USING (document)
"""


@contextmanager
def stream(
    index: Location, *, level: Level = "page", **filters: Unpack[Filters]
) -> Iterator[pa.RecordBatchReader]:
    """Give the rows that match, in batches, so that a large result need not fit in memory."""
    store = open_index(index)[0]
    with sql.connect(store) as database:
        rows = select(database, store, level, filters)
        yield database.sql(
            f"FROM {rows} ORDER BY {_ORDERS.get(level, _READING_ORDER)}"
        ).to_arrow_reader(BATCH_ROWS)


def query(index: Location, *, level: Level = "page", **filters: Unpack[Filters]) -> pa.Table:
    """Return the rows of `stream` as one table."""
    with stream(index, level=level, **filters) as batches:
        return batches.read_all()


def count(
    index: Location, *, level: Level = "page", by: str | None = None, **filters: Unpack[Filters]
) -> pa.Table:
    """Count the rows that match: all together, or for each value of the column `by`."""
    store = open_index(index)[0]
    with sql.connect(store) as database:
        rows = select(database, store, level, filters)
        if by is not None and by not in (columns := database.sql(f"FROM {rows}").columns):
            raise UsageError(f"A {level} has no column {by!r}. It has {', '.join(columns)}.")
        group = f'"{by}", ' if by else ""
        counted = f"SELECT {group}count(*) AS count FROM {rows} GROUP BY ALL ORDER BY count DESC, 1"
        return database.sql(counted).to_arrow_table()


@contextmanager
def stream_sql(index: Location, statement: str) -> Iterator[pa.RecordBatchReader]:
    """Give the rows of a DuckDB query on the tables `documents`, `pages` and `regions`."""
    store = open_index(index)[0]
    with sql.connect(store) as database:
        tables = {name: sql.table(store, name) for name in ("pages", "regions")}
        for name, rows in (tables | {"documents": _documents(store, DOCUMENT_SHARE)}).items():
            database.execute(f"CREATE TEMP VIEW {name} AS FROM {rows}")
        try:
            kinds = [found.type for found in database.extract_statements(statement)]
            if kinds != [duckdb.StatementType.SELECT]:
                raise UsageError("--sql takes one SELECT statement.")
            yield database.sql(statement).to_arrow_reader(BATCH_ROWS)
        except (duckdb.ProgrammingError, duckdb.DataError) as error:
            raise UsageError(f"The SQL does not run: {error}") from error


def select(database: sql.Database, store: Store, level: Level, filters: Filters) -> str:
    """Return the SQL of the rows that match."""
    if level not in get_args(Level):
        raise UsageError(f"There is no level {level!r}. Use one of: {', '.join(get_args(Level))}.")
    pages = sql.table(store, "pages")
    found = conditions(level, filters, pages)
    if (patterns := filters.get("document")) is not None:
        found.append(
            sql.named(database, pages, [patterns] if isinstance(patterns, str) else [*patterns])
        )
    if level == "document":
        share = filters.get("min_share")
        rows = _documents(store, DOCUMENT_SHARE if share is None else share)
    else:
        rows = pages if level == "page" else sql.table(store, "regions")
    return f"(FROM {rows} WHERE {' AND '.join(found) or 'true'})"


def _documents(store: Store, share: float) -> str:
    return f"({_DOCUMENTS.format(pages=sql.table(store, 'pages'), share=float(share))})"


def skipped(index: Location) -> pa.Table:
    """Return the files that gave no page in the last run, each with its reason."""
    data = open_index(index)[0].read(SKIPPED_FILE)
    return from_parquet(data, SKIPPED).drop_columns("origin")
