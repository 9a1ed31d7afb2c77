"""How many pages each route has, and how long OCR would take.

The pages are those of `scriptid route`, whose rules are in `recognition/passages.py`. They are
applied here in SQL, since a report cannot wait for Python to go through every line of an archive.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from scriptid.index import shards, sql
from scriptid.recognition.forecast import SECONDS_A_SQUARE
from scriptid.recognition.passages import CREDIBLE, MANY
from scriptid.recognition.routes import REVIEW, RouteTable
from scriptid.scripts import NO_SCRIPT, NO_TEXT
from scriptid.storage.store import Store

TIMED_ENGINE = "tesseract"  # the only one whose speed is known
SHARDS_AT_ONCE = 20  # which bounds the memory

# This reads the views `pages` and `regions`. A line's kind is what chooses its route: its script,
# and whether it is handwritten and vertical. Pages are grouped by the set of `kinds` that they
# have.
# There is a row for each `kind` in each set, with the number of pages and the length of those
# lines.
# A length is in squares, which are as wide as the line is high.
_KINDS_OF_LINES = f"""
    WITH line_groups AS MATERIALIZED (
        -- The lines of one kind in one block
        SELECT page_id, parent, script, coalesce(handwritten, false) AS handwritten,
            direction = 'ttb' AS vertical, count(*) AS lines,
            sum(confidence) AS summed, max(confidence) AS surest,
            sum(greatest(width, height) / greatest(least(width, height), 1)) AS squares
        FROM regions WHERE level = 'line' GROUP BY ALL
    ), credible AS MATERIALIZED (
        -- The scripts that are believed on each page, which always include its main one
        SELECT page_id, script FROM line_groups WHERE script != '{NO_SCRIPT}' GROUP BY ALL
        HAVING if(sum(lines) >= {MANY}, sum(summed), max(surest)) >= {CREDIBLE}
        UNION SELECT page_id, script FROM pages
    ), credible_blocks AS (
        SELECT page_id, "order" AS parent, script FROM regions
        SEMI JOIN credible USING (page_id, script) WHERE level = 'block'
    ), kinds AS (
        -- A line whose script is not believed takes that of its block, or else of its page.
        SELECT page_id, sum(coalesce(squares, 0)) AS squares, {{
            'script': coalesce(credible.script, credible_blocks.script, pages.script),
            'handwritten': coalesce(line_groups.handwritten, pages.handwritten, false),
            'vertical': coalesce(vertical, false)
        }} AS kind
        FROM pages LEFT JOIN line_groups USING (page_id)
        LEFT JOIN credible_blocks USING (page_id, parent)
        LEFT JOIN credible
            ON credible.page_id = line_groups.page_id AND credible.script = line_groups.script
        GROUP BY ALL
    )
    SELECT kinds, kind, count(*), sum(squares) FROM (
        SELECT *, list_sort(list(kind) OVER (PARTITION BY page_id)) AS kinds FROM kinds
    ) GROUP BY ALL
"""


@dataclass
class RouteEstimate:
    """The work that one route would get."""

    name: str = ""  # of its work list
    engine: str = ""
    is_vertical: bool = False  # it is only for vertical lines
    scripts: Counter[str] = field(default_factory=Counter)  # pages by the script of their lines
    pages: int = 0  # with text for this route
    seconds: float | None = None  # on one core; None where the engine's speed is not known


def estimate_routes(store: Store, table: RouteTable) -> list[RouteEstimate]:
    """Return the pages and time of each route that gets any, with the longest time first."""
    estimates = defaultdict[str, RouteEstimate](RouteEstimate)  # by the name of the work list
    every_shard = sorted(shards.shards_in(store, "pages"))
    with sql.connect(store) as database:
        for start in range(0, len(every_shard), SHARDS_AT_ONCE):
            some = every_shard[start : start + SHARDS_AT_ONCE]
            database.execute(f"""
                CREATE OR REPLACE TEMP VIEW regions AS FROM {sql.sharded(store, "regions", some)};
                CREATE OR REPLACE TEMP TABLE readable AS
                SELECT page_id, script, handwritten, confidence < {table.review_below} AS is_held
                FROM {sql.sharded(store, "pages", some)} WHERE status = 'ok';
                CREATE OR REPLACE TEMP VIEW pages AS
                FROM readable WHERE NOT is_held AND script != '{NO_TEXT}'
            """)
            _add_routed(estimates, database, table)
            _add_held_for_review(estimates, database)
    return sorted(
        estimates.values(), key=lambda each: (-(each.seconds or 0), -each.pages, each.name)
    )


def _add_held_for_review(
    estimates: defaultdict[str, RouteEstimate], database: sql.Database
) -> None:
    """Add the pages of the table `readable` that are too doubtful for any engine."""
    held = database.sql("SELECT script, count(*) FROM readable WHERE is_held GROUP BY script")
    for script, pages in held.fetchall():
        review = estimates[REVIEW.list_name]
        review.name = REVIEW.engine
        review.engine = REVIEW.engine
        review.scripts[script] += pages
        review.pages += pages


def _add_routed(
    estimates: defaultdict[str, RouteEstimate], database: sql.Database, table: RouteTable
) -> None:
    """Add the pages and lines of the views `pages` and `regions` to the routes that they take."""
    for kinds, kind, pages, squares in database.sql(_KINDS_OF_LINES).fetchall():
        route = table.find(**kind)
        estimate = estimates[route.list_name]
        estimate.name = route.list_name
        estimate.engine = route.engine
        estimate.is_vertical = bool(route.vertical)
        estimate.scripts[kind["script"]] += pages
        # A page counts once on a route, however many of its kinds of line take that.
        first = next(other for other in kinds if table.find(**other).list_name == estimate.name)
        if kind == first:
            estimate.pages += pages
        if route.engine == TIMED_ENGINE:
            estimate.seconds = (estimate.seconds or 0) + squares * SECONDS_A_SQUARE
