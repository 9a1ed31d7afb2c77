"""What a report shows beyond the counts of `stats`."""

from dataclasses import dataclass
from typing import Any

from scriptid.index import sql
from scriptid.index.queries.filters import DOUBTFUL_SCRIPT, SURE
from scriptid.index.queries.statistics import KINDS
from scriptid.storage.store import Store

BINS = 10  # of the histogram of confidence
MOST_LISTED = 8  # causes of failure, and doubtful or unreadable documents

Row = dict[str, Any]
Writing = tuple[str, bool]  # a script, and whether it is handwritten


@dataclass(frozen=True)
class Figures:
    """The report's histogram and lists, and where to find its examples."""

    confidence: list[int]  # pages, in equal bins from 0 to 1
    doubtful_documents: list[Row]  # those with the most such pages
    unreadable_documents: list[Row]
    failures: list[Row]  # by cause
    example_shards: dict[Writing, int]  # where its surest page is, for each that has a sure one


def count_figures(store: Store) -> Figures:
    """Work out the figures, mostly from one pass over the index's pages."""
    pages = sql.sharded(store, "pages")
    with sql.connect(store) as database:
        # The tiny addend keeps a confidence on the edge of a bin from being rounded into the lower.
        database.execute(f"""
            CREATE TEMP TABLE kinds AS
            SELECT document, shard, script, coalesce(handwritten, false) AS handwritten,
                {DOUBTFUL_SCRIPT} AS is_doubtful, {KINDS["unreadable"]} AS is_unreadable,
                least(floor(confidence * {BINS} + 1e-9), {BINS - 1})::INTEGER AS bin,
                count(*) AS pages, max(least(confidence, handwritten_confidence)) AS surest
            FROM {pages} GROUP BY ALL
        """)
        return Figures(
            confidence=_histogram(database),
            doubtful_documents=_documents_with_most(database, "doubtful"),
            unreadable_documents=_documents_with_most(database, "unreadable"),
            failures=_commonest_failures(database, pages),
            example_shards=_example_shards(database),
        )


def _histogram(database: sql.Database) -> list[int]:
    bins = database.sql(
        "SELECT bin, sum(pages)::BIGINT FROM kinds WHERE script NOT NULL GROUP BY bin"
    )
    pages_by_bin = dict(bins.fetchall())
    return [pages_by_bin.get(number, 0) for number in range(BINS)]


def _documents_with_most(database: sql.Database, kind: str) -> list[Row]:
    """Return the documents with the most "doubtful" or "unreadable" pages.

    A row has the `document`, its `total` of pages, and a column named after the kind.
    """
    documents = database.sql(f"""
        SELECT document, sum(if(is_{kind}, pages, 0))::BIGINT AS {kind}, sum(pages)::BIGINT AS total
        FROM kinds GROUP BY document HAVING {kind} > 0
        ORDER BY {kind} DESC, document LIMIT {MOST_LISTED}
    """)
    return documents.to_arrow_table().to_pylist()


def _commonest_failures(database: sql.Database, pages: str) -> list[Row]:
    """Return each `cause` with its `pages` and an `example`. Numbers in a cause are ignored."""
    failures = database.sql(f"""
        SELECT arg_min(error, source) AS cause, count(*) AS pages, min(source) AS example
        FROM {pages} WHERE status = 'failed' GROUP BY regexp_replace(error, '[0-9]+', '', 'g')
        ORDER BY pages DESC, cause LIMIT {MOST_LISTED}
    """)
    return failures.to_arrow_table().to_pylist()


def _example_shards(database: sql.Database) -> dict[Writing, int]:
    surest = database.sql(f"""
        SELECT script, handwritten, arg_max(shard, surest) FROM kinds
        WHERE surest >= {SURE} GROUP BY ALL
    """)
    return {(script, handwritten): shard for script, handwritten, shard in surest.fetchall()}
