"""Lists and counts an index's documents, pages and regions, as Arrow data."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Unpack, get_args

import duckdb
import pyarrow as pa

from scriptid.errors import UsageError
from scriptid.index import shards, sql
from scriptid.index.manifest import open_index
from scriptid.index.queries.documents import documents
from scriptid.index.queries.filters import Filters, RowLevel, conditions, has_any
from scriptid.index.schema import SKIPPED, SKIPPED_FILE, from_parquet
from scriptid.index.script_counts import shards_with_any, totals
from scriptid.scripts import parse_scripts, variants_of
from scriptid.storage.store import Location, Store

_SORT_ORDERS = {"document": "document", "page": "document, page, page_id"}
_READING_ORDER = 'document, page, page_id, "order"'  # for regions
_QUERY_STARTS = (b"pivot", b"select", b"from", b"with", b"(")


@contextmanager
def stream(
    index: Location, *, level: RowLevel = "page", **filters: Unpack[Filters]
) -> Iterator[pa.RecordBatchReader]:
    """Give the rows that match, in batches, so that a large result need not fit in memory."""
    store = open_index(index)[0]
    with sql.connect(store) as database:
        rows = select(database, store, level, filters)
        yield database.sql(
            f"FROM {rows} ORDER BY {_SORT_ORDERS.get(level, _READING_ORDER)}"
        ).to_arrow_reader(sql.BATCH_ROWS)


def query(index: Location, *, level: RowLevel = "page", **filters: Unpack[Filters]) -> pa.Table:
    """Return the rows of `stream` as one table."""
    with stream(index, level=level, **filters) as batches:
        return batches.read_all()


def count(
    index: Location, *, level: RowLevel = "page", by: str | None = None, **filters: Unpack[Filters]
) -> pa.Table:
    """Count the rows that match: all together, or for each value of the column `by`."""
    store = open_index(index)[0]

    with sql.connect(store) as database:
        if level == "page" and by == "script" and not has_any(filters):
            return _count_by_script(database, store)
        rows = select(database, store, level, filters)
        if by is not None and by not in (columns := database.sql(f"FROM {rows}").columns):
            raise UsageError(f"A {level} has no column {by!r}. It has {', '.join(columns)}.")
        group = f'"{by}", ' if by else ""
        counted = f"SELECT {group}count(*) AS count FROM {rows} GROUP BY ALL ORDER BY count DESC, 1"
        return database.sql(counted).to_arrow_table()


def _count_by_script(database: sql.Database, store: Store) -> pa.Table:
    """Count all pages by main script, from the cached counts. Failed pages have no script.

    DuckDB makes the table, because making an array with Arrow imports pandas if it is installed,
    which takes longer than the count.
    """
    counts = totals(store)
    rows = [f"({sql.literals([script])}, {pages:d})" for script, pages in counts.scripts.items()]
    return database.sql(f"""
        SELECT script::VARCHAR AS script, count::BIGINT AS count
        FROM (VALUES {", ".join([*rows, f"(NULL, {counts.failed:d})"])}) AS counts(script, count)
        WHERE count > 0 ORDER BY count DESC, script
    """).to_arrow_table()


@contextmanager
def stream_sql(index: Location, statement: str) -> Iterator[pa.RecordBatchReader]:
    """Give the rows of a DuckDB query on `documents`, `pages`, `regions` and `text`."""
    store = open_index(index)[0]
    # Even a SELECT can change a whole database, as `FROM enable_logging()` does.
    with sql.connect(store, is_private=True) as database:
        tables = {name: sql.table(store, name) for name in shards.PUBLIC}
        for name, rows in (tables | {"documents": documents(tables["pages"])}).items():
            database.execute(f"CREATE TEMP VIEW {name} AS FROM {rows}")
        try:
            if not _is_one_query(database, statement):
                raise UsageError("--sql takes one SELECT statement.")
            yield _with_distinct_names(database.sql(statement).to_arrow_reader(sql.BATCH_ROWS))
        except (duckdb.ProgrammingError, duckdb.DataError) as error:
            raise UsageError(f"The SQL does not run: {error}") from error


def _is_one_query(database: sql.Database, statement: str) -> bool:
    """Say whether a text is a single statement that only reads.

    DuckDB gives any statement with a PIVOT the type MULTI, so there its first word has to decide.
    """
    kinds = [parsed.type.name for parsed in database.extract_statements(statement)]
    if kinds != ["MULTI"]:
        return kinds == ["SELECT"]
    start = next(at for at, kind in duckdb.tokenize(statement) if kind.name != "comment")
    return statement.encode()[start:].lower().startswith(_QUERY_STARTS)


def _with_distinct_names(batches: pa.RecordBatchReader) -> pa.RecordBatchReader:
    """Number the columns that repeat a name, as a join's do: `page`, `page_1` and so on."""
    given = batches.schema.names
    names: list[str] = []
    for name in given:
        others = (f"{name}_{number}" for number in range(1, len(given) + 1))
        free = (other for other in others if other not in given and other not in names)
        names.append(next(free) if name in names else name)
    schema = pa.schema(map(pa.Field.with_name, batches.schema, names))
    renamed = (batch.rename_columns(names) for batch in batches)
    return batches if names == given else pa.RecordBatchReader.from_batches(schema, renamed)


def select(database: sql.Database, store: Store, level: RowLevel, filters: Filters) -> str:
    """Return SQL for the rows of a level that pass the filters, in no particular order."""
    if level not in get_args(RowLevel):
        raise UsageError(
            f"There is no level {level!r}. Use one of: {', '.join(get_args(RowLevel))}."
        )
    pages = sql.table(store, "pages")
    wanted = conditions(level, filters, pages)
    if level == "page" and (codes := parse_scripts(filters.get("script") or ())):
        pages = sql.table(store, "pages", shards_with_any(store, variants_of(codes)))
    if (patterns := filters.get("document")) is not None:
        named = sql.named(database, pages, [patterns] if isinstance(patterns, str) else [*patterns])
        wanted.append(named)
        pages = f"(FROM {pages} WHERE {named})"
    if level == "document":
        rows = documents(pages, filters.get("min_share"))
    else:
        rows = pages if level == "page" else sql.table(store, "regions")
    return f"(FROM {rows} WHERE {' AND '.join(wanted) or 'true'})"


def skipped(index: Location) -> pa.Table:
    """Return the files that gave no page in the last run, each with its reason."""
    data = open_index(index)[0].read(SKIPPED_FILE)
    return from_parquet(data, SKIPPED).drop_columns("listed_path")
