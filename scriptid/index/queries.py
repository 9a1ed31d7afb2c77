"""Questions to an index, answered as Arrow data."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, get_args

import pyarrow as pa

from scriptid.errors import UsageError
from scriptid.index import sql
from scriptid.index.manifest import open_index
from scriptid.index.schema import SKIPPED, SKIPPED_FILE, from_parquet
from scriptid.index.store import Location
from scriptid.scripts import parse_script, with_variants

Level = Literal["document", "page", "block", "line", "word"]

# A digitiser's stamp on every page does not make a book Latin.
DOCUMENT_SHARE = 0.05
BATCH_ROWS = 10_000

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
        FROM shares WHERE share >= $min_share OR rank = 1 GROUP BY document
    ), counted AS (
        SELECT document, min(item) AS item, count(*) AS pages,
            count(*) FILTER (status = 'failed') AS pages_failed, max(script) AS fallback,
            avg(confidence) FILTER (len(scripts) > 0) AS on_text, avg(confidence) AS overall
        FROM {pages} GROUP BY document
    )
    SELECT document, item, pages, pages_failed, coalesce(scripts[1].script, fallback) AS script,
        round(coalesce(on_text, overall), 4) AS confidence, coalesce(scripts, []) AS scripts
    FROM counted LEFT JOIN listed USING (document)
"""


@contextmanager
def stream(
    index: Location,
    *,
    script: str | None = None,
    level: Level = "page",
    min_confidence: float | None = None,
    min_share: float | None = None,
    failed: bool = False,
) -> Iterator[pa.RecordBatchReader]:
    """Give the rows that match, in batches, so that a large result need not fit in memory.

    A page or document matches a script that is anywhere in its `scripts`, with at least
    `min_share`. `failed` keeps the failed pages, or the documents that have one.
    """
    if level not in get_args(Level):
        raise UsageError(f"There is no level {level!r}. Use one of: {', '.join(get_args(Level))}.")
    is_region = level not in {"document", "page"}
    if is_region and (failed or min_share is not None):
        raise UsageError("--failed and --min-share are for pages and documents, not for regions.")
    codes = list(with_variants(parse_script(script))) if script is not None else None
    store = open_index(index)[0]
    pages = sql.table(store, "pages")

    values: dict[str, Any] = {}
    conditions = ["true"]

    def where(condition: str, **more: Any) -> None:
        conditions.append(condition)
        values.update(more)

    if level == "document":
        rows, order = f"({_DOCUMENTS.format(pages=pages)})", "document"
        values["min_share"] = DOCUMENT_SHARE if min_share is None else min_share
    elif level == "page":
        rows, order = pages, "document, page, page_id"
    else:
        rows, order = sql.table(store, "regions"), 'document, page, page_id, "order"'
        where("level = $level", level=level)
    if codes and is_region:
        where("list_contains($codes, script)", codes=codes)
    elif codes:
        where(
            """(list_contains($codes, script) AND $floor = 0 OR
            list_sum([s.share FOR s IN scripts IF list_contains($codes, s.script)]) >= $floor)""",
            codes=codes,
            floor=min_share or 0.0,
        )
    if min_confidence is not None:
        where("confidence >= $min_confidence", min_confidence=min_confidence)
    if failed:
        where("status = 'failed'" if level == "page" else "pages_failed > 0")

    with sql.connect(store) as database:
        statement = f"SELECT * FROM {rows} WHERE {' AND '.join(conditions)} ORDER BY {order}"
        yield database.sql(statement, params=values).to_arrow_reader(BATCH_ROWS)


def query(
    index: Location,
    *,
    script: str | None = None,
    level: Level = "page",
    min_confidence: float | None = None,
    min_share: float | None = None,
    failed: bool = False,
) -> pa.Table:
    """Return the rows of `stream` as one table."""
    with stream(
        index,
        script=script,
        level=level,
        min_confidence=min_confidence,
        min_share=min_share,
        failed=failed,
    ) as batches:
        return batches.read_all()


def skipped(index: Location) -> pa.Table:
    """Return the files that gave no page in the last run, each with its reason."""
    data = open_index(index)[0].read(SKIPPED_FILE)
    return from_parquet(data, SKIPPED).drop_columns("origin")
