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

TIMED_ENGINE = "tesseract"
SHARDS_AT_ONCE = 20

# A row for each set of kinds of line that a page has, with its pages and its lines' lengths. A
# length is in squares, which are as wide as the line is high.
_KINDS = f"""
    WITH runs AS MATERIALIZED (
        SELECT page_id, parent, script, coalesce(handwritten, false) AS handwritten,
            direction = 'ttb' AS vertical, count(*) AS lines,
            sum(confidence) AS summed, max(confidence) AS surest,
            sum(greatest(width, height) / greatest(least(width, height), 1)) AS squares
        FROM regions WHERE level = 'line' GROUP BY ALL
    ), credible AS MATERIALIZED (
        SELECT page_id, script FROM runs WHERE script != '{NO_SCRIPT}' GROUP BY ALL
        HAVING if(sum(lines) >= {MANY}, sum(summed), max(surest)) >= {CREDIBLE}
        UNION SELECT page_id, script FROM pages
    ), credible_blocks AS (
        SELECT page_id, "order" AS parent, script FROM regions
        SEMI JOIN credible USING (page_id, script) WHERE level = 'block'
    ), kinds AS (
        SELECT page_id, sum(coalesce(squares, 0)) AS squares, {{
            'script': coalesce(credible.script, credible_blocks.script, pages.script),
            'handwritten': coalesce(runs.handwritten, pages.handwritten, false),
            'vertical': coalesce(vertical, false)
        }} AS kind
        FROM pages LEFT JOIN runs USING (page_id)
        LEFT JOIN credible_blocks USING (page_id, parent)
        LEFT JOIN credible ON credible.page_id = runs.page_id AND credible.script = runs.script
        GROUP BY ALL
    )
    SELECT kinds, kind, count(*), sum(squares) FROM (
        SELECT *, list_sort(list(kind) OVER (PARTITION BY page_id)) AS kinds FROM kinds
    ) GROUP BY ALL
"""


@dataclass
class RouteEstimate:
    name: str = ""  # of its work list
    engine: str = ""
    scripts: Counter[str] = field(default_factory=Counter)  # pages by the script of their lines
    pages: int = 0  # with text for this route
    seconds: float | None = None  # on one core; None where the engine's speed is not known


def estimate(store: Store, table: RouteTable) -> list[RouteEstimate]:
    """Return the longest first."""
    estimates = defaultdict[str, RouteEstimate](RouteEstimate)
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
            held = database.sql("SELECT script, count(*) FROM readable WHERE is_held GROUP BY 1")
            for script, pages in held.fetchall():
                review = estimates[REVIEW.list_name]
                review.name = review.engine = REVIEW.engine
                review.scripts[script] += pages
                review.pages += pages
    return sorted(estimates.values(), key=lambda one: (-(one.seconds or 0), -one.pages, one.name))


def _add_routed(
    estimates: defaultdict[str, RouteEstimate], database: sql.Database, table: RouteTable
) -> None:
    for kinds, kind, pages, squares in database.sql(_KINDS).fetchall():
        route = table.find(**kind)
        own = estimates[route.list_name]
        own.name = route.list_name
        own.engine = route.engine
        own.scripts[kind["script"]] += pages
        # A page counts once on a route, however many of its kinds of line take that.
        first = next(other for other in kinds if table.find(**other).list_name == own.name)
        if kind == first:
            own.pages += pages
        if route.engine == TIMED_ENGINE:
            own.seconds = (own.seconds or 0) + squares * SECONDS_A_SQUARE
