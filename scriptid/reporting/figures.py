"""The counts in a report. Each table of the index is scanned as few times as can be."""

from dataclasses import dataclass
from typing import Any

from scriptid.index import sql
from scriptid.index.queries.filters import SURE
from scriptid.index.queries.rows import select
from scriptid.scripts import NO_SCRIPT, NO_TEXT
from scriptid.storage.store import Store

BINS = 10
LISTED = 8  # causes of failure, and doubtful documents

Row = dict[str, Any]


@dataclass(frozen=True)
class Figures:
    totals: Row
    scripts: list[Row]  # the commonest first
    confidence: list[int]  # pages with text, in equal bins from 0 to 1
    doubtful_documents: list[Row]
    failures: list[Row]  # by cause
    shares: list[Row]  # how many pages' worth of text each script has, printed and by hand
    surest: dict[tuple[str, bool], int]  # for each of those, the shard with its surest page


def count(database: sql.Database, store: Store) -> Figures:
    def rows(statement: str) -> list[Row]:
        found: list[Row] = database.sql(statement).to_arrow_table().to_pylist()
        return found

    pages = sql.table(store, "pages")
    database.execute(f"""
        CREATE TEMP TABLE kinds AS
        SELECT document, shard, script, status = 'failed' AS is_failed,
            status = 'ok' AND script != '{NO_TEXT}' AS has_text,
            coalesce(handwritten, false) AS handwritten,
            confidence < {SURE} AS is_doubtful,
            least(floor(confidence * {BINS} + 1e-9), {BINS - 1})::INTEGER AS bin,
            count(*) AS pages, max(confidence) AS surest
        FROM {sql.sharded(store, "pages")} GROUP BY ALL;
        CREATE TEMP TABLE shares AS
        SELECT part.script, handwritten, count(*) AS pages, sum(part.share) AS weight,
            count(*) FILTER (part.script != main) AS as_second
        FROM (
            SELECT unnest(scripts) AS part, script AS main,
                coalesce(handwritten, false) AS handwritten
            FROM {pages}
        ) GROUP BY ALL;
        CREATE TEMP TABLE answers AS
        SELECT script, scripts, handwritten FROM {select(database, store, "document", {})}
    """)
    [totals] = rows(f"""
        FROM (
            SELECT {_pages("true")} AS pages, {_pages("has_text")} AS with_text,
                {_pages("script = '" + NO_TEXT + "'")} AS blank, {_pages("is_failed")} AS failed,
                {_pages("has_text AND handwritten")} AS handwritten,
                {_pages("is_doubtful")} AS doubtful
            FROM kinds
        ), (
            SELECT count(*) AS documents, count(*) FILTER (handwritten) AS handwritten_documents,
                count(*) FILTER (len(list_filter(scripts, lambda s: s.script != '{NO_SCRIPT}')) > 1)
                    AS mixed_documents
            FROM answers
        )
    """)
    scripts = rows(f"""
        SELECT script, coalesce(COLUMNS(* EXCLUDE script), 0) FROM (
            SELECT script, {_pages("true")} AS pages, {_pages("handwritten")} AS handwritten,
                {_pages("is_doubtful")} AS doubtful
            FROM kinds WHERE has_text GROUP BY script
        ) FULL JOIN (
            SELECT script, sum(as_second)::BIGINT AS as_second FROM shares GROUP BY script
        ) USING (script) LEFT JOIN (
            SELECT script, count(*) AS documents,
                count(*) FILTER (handwritten) AS handwritten_documents
            FROM answers GROUP BY script
        ) USING (script)
        ORDER BY pages DESC, as_second DESC, script
    """)
    bins = rows(f"SELECT bin, {_pages('true')} AS pages FROM kinds WHERE bin NOT NULL GROUP BY bin")
    by_bin = {row["bin"]: row["pages"] for row in bins}
    doubtful = rows(f"""
        SELECT document, {_pages("is_doubtful")} AS doubtful, {_pages("true")} AS total FROM kinds
        GROUP BY document HAVING doubtful > 0 ORDER BY doubtful DESC, document LIMIT {LISTED}
    """)
    # Causes that differ only in their numbers are one.
    failures = rows(f"""
        SELECT arg_min(error, source) AS cause, count(*) AS pages, min(source) AS example
        FROM {pages} WHERE status = 'failed' AND {totals["failed"] > 0}
        GROUP BY regexp_replace(error, '[0-9]+', '', 'g')
        ORDER BY pages DESC, cause LIMIT {LISTED}
    """)
    confidence = [by_bin.get(number, 0) for number in range(BINS)]
    places = rows(
        "SELECT script, handwritten, arg_max(shard, surest) AS shard FROM kinds GROUP BY ALL"
    )
    surest = {(row["script"], row["handwritten"]): row["shard"] for row in places}
    return Figures(totals, scripts, confidence, doubtful, failures, rows("FROM shares"), surest)


def _pages(condition: str) -> str:
    return f"coalesce(sum(pages) FILTER ({condition}), 0)::BIGINT"
