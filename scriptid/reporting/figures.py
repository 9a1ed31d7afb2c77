"""What a report shows beyond the counts of `stats`."""

from dataclasses import dataclass
from typing import Any

from scriptid.index import sql
from scriptid.index.queries.filters import DOUBTFUL_SCRIPT, SURE
from scriptid.index.queries.statistics import KINDS
from scriptid.storage.store import Store

BINS = 10
LISTED = 8  # causes of failure, and doubtful or unreadable documents

Row = dict[str, Any]


@dataclass(frozen=True)
class Figures:
    confidence: list[int]  # pages, in equal bins from 0 to 1
    doubtful_documents: list[Row]
    unreadable_documents: list[Row]
    failures: list[Row]  # by cause
    # For each script, printed and handwritten: the shard with its surest page, if that is sure
    surest: dict[tuple[str, bool], int]


def count(store: Store) -> Figures:
    with sql.connect(store) as database:

        def rows(statement: str) -> list[Row]:
            return database.sql(statement).to_arrow_table().to_pylist()

        pages = sql.sharded(store, "pages")
        database.execute(f"""
            CREATE TEMP TABLE kinds AS
            SELECT document, shard, script, coalesce(handwritten, false) AS handwritten,
                {DOUBTFUL_SCRIPT} AS is_doubtful, {KINDS["unreadable"]} AS is_unreadable,
                least(floor(confidence * {BINS} + 1e-9), {BINS - 1})::INTEGER AS bin,
                count(*) AS pages, max(least(confidence, handwritten_confidence)) AS surest
            FROM {pages} GROUP BY ALL
        """)
        bins = rows(
            "SELECT bin, sum(pages)::BIGINT AS pages FROM kinds WHERE script NOT NULL GROUP BY 1"
        )
        doubtful, unreadable = (
            rows(f"""
                SELECT document, sum(if(is_{kind}, pages, 0))::BIGINT AS {kind},
                    sum(pages)::BIGINT AS total
                FROM kinds GROUP BY document HAVING {kind} > 0
                ORDER BY {kind} DESC, document LIMIT {LISTED}
            """)
            for kind in ("doubtful", "unreadable")
        )
        # Causes that differ only in their numbers are one.
        failures = rows(f"""
            SELECT arg_min(error, source) AS cause, count(*) AS pages, min(source) AS example
            FROM {pages} WHERE status = 'failed' GROUP BY regexp_replace(error, '[0-9]+', '', 'g')
            ORDER BY pages DESC, cause LIMIT {LISTED}
        """)
        examples = rows(f"""
            SELECT script, handwritten, arg_max(shard, surest) AS shard FROM kinds
            WHERE surest >= {SURE} GROUP BY ALL
        """)
    by_bin = {row["bin"]: row["pages"] for row in bins}
    return Figures(
        confidence=[by_bin.get(number, 0) for number in range(BINS)],
        doubtful_documents=doubtful,
        unreadable_documents=unreadable,
        failures=failures,
        surest={(row["script"], row["handwritten"]): row["shard"] for row in examples},
    )
