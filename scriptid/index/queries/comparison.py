"""What a new model changed, on the pages for which an index holds both models' results."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.index import shards, sql
from scriptid.index.answers import answers_sql
from scriptid.records import SAME_LINE
from scriptid.storage.store import Store

SHARDS_AT_ONCE = 4  # since all the lines of an index do not fit in memory

# The ways in which a page can change, each with its condition on a row of `pairs_sql`
CHANGES = {
    "script": "old_script != new_script",
    "second scripts": "old_script = new_script AND old_second_scripts != new_second_scripts",
    "handwriting": "old_handwritten != new_handwritten",
}
# Counts the lines of the table `pairs`. Each new line `b` is matched with the old line `a` that it
# overlaps most, if their intersection over union makes them the same line.
_LINE_COUNTS = f"""
    WITH intersections AS (
        SELECT page_id, a, b, a.width::DOUBLE * a.height + b.width::DOUBLE * b.height AS both_areas,
            greatest(least(a.x + a.width, b.x + b.width) - greatest(a.x, b.x), 0)::DOUBLE
            * greatest(least(a.y + a.height, b.y + b.height) - greatest(a.y, b.y), 0) AS common
        FROM (SELECT page_id, unnest(old_lines) AS a FROM pairs)
        JOIN (SELECT page_id, unnest(new_lines) AS b FROM pairs) USING (page_id)
    ), matches AS (
        SELECT arg_max(a.script, common / both_areas) != any_value(b.script) AS is_changed
        FROM intersections WHERE common >= {SAME_LINE} * (both_areas - common)
        GROUP BY page_id, b.order
    )
    SELECT count(*) AS lines, count(*) FILTER (is_changed) AS lines_changed,
        (SELECT count(*) FROM pairs) AS pages,
        (SELECT coalesce(sum(len(old_lines)), 0)::BIGINT FROM pairs) AS old_lines,
        (SELECT coalesce(sum(len(new_lines)), 0)::BIGINT FROM pairs) AS new_lines
    FROM matches
"""


@dataclass(frozen=True)
class Changes:
    """How the answers of the models with the fingerprints `old` and `new` differ."""

    old: str
    new: str
    pages: int  # that both models have analysed
    pages_changed: int  # in their main script
    second_scripts_changed: int  # pages that kept their main script, but not their other ones
    handwriting_changed: int
    lines: int  # that both have found
    lines_changed: int
    lines_lost: int  # that only the old one found
    lines_gained: int  # that only the new one found
    moves: pa.Table  # old_script, new_script and pages, the commonest first
    # The pages with any of the three changes. Those of the main script come first, and among them
    # those of which the new model is surest.
    changed: pa.Table


def pairs_sql(store: Store, old: str, new: str, some_shards: Iterable[int]) -> str:
    """Return SQL for both models' answers side by side, with a list of the page's `changes`."""
    answers = answers_sql(store, [*some_shards])

    def side(name: str, model: str) -> str:
        """Return SQL for one model's answers, in columns that start with `name`."""
        return f"""(
            SELECT shard, page_id, document, page, source, script AS {name}_script,
                confidence AS {name}_confidence,
                list_sort([part.script FOR part IN coalesce(scripts[2:], [])])
                    AS {name}_second_scripts,
                coalesce(handwritten, false) AS {name}_handwritten,
                [region FOR region IN regions IF region.level = 'line'] AS {name}_lines
            FROM {answers} WHERE model IN {sql.literals([model])}
        )"""

    named = ", ".join(f"if({condition}, '{name}', NULL)" for name, condition in CHANGES.items())
    return f"""(
        SELECT *, [name FOR name IN [{named}] IF name NOT NULL] AS changes
        FROM {side("old", old)} JOIN {side("new", new)}
        USING (shard, page_id, document, page, source)
    )"""


def compare(store: Store, old: str, new: str) -> Changes:
    """Compare two models, given by their fingerprints, on all pages that both have analysed."""
    every_shard = sorted(shards.shards_in(store, "pages") | {0})
    sums = Counter[str]()
    parts = []
    with sql.connect(store) as database:
        for start in range(0, len(every_shard), SHARDS_AT_ONCE):
            pairs = pairs_sql(store, old, new, every_shard[start : start + SHARDS_AT_ONCE])
            database.execute(f"CREATE OR REPLACE TEMP TABLE pairs AS FROM {pairs}")
            sums.update(database.sql(_LINE_COUNTS).to_arrow_table().to_pylist()[0])
            rows = database.sql("""
                SELECT page_id, document, page, source, old_script, old_confidence, new_script,
                    new_confidence, changes, old_second_scripts, new_second_scripts,
                    old_handwritten, new_handwritten
                FROM pairs WHERE len(changes) > 0
            """)
            parts.append(rows.to_arrow_table())
        database.register("changed", pa.concat_tables(parts))
        moves = database.sql(f"""
            SELECT old_script, new_script, count(*) AS pages FROM changed WHERE {CHANGES["script"]}
            GROUP BY ALL ORDER BY pages DESC, old_script, new_script
        """).to_arrow_table()
        changed = database.sql(f"""
            FROM changed ORDER BY {CHANGES["script"]} DESC, new_confidence DESC, document, page
        """).to_arrow_table()
    counts = Counter(pc.list_flatten(changed["changes"]).to_pylist())
    return Changes(
        old=old,
        new=new,
        pages=sums["pages"],
        pages_changed=counts["script"],
        second_scripts_changed=counts["second scripts"],
        handwriting_changed=counts["handwriting"],
        lines=sums["lines"],
        lines_changed=sums["lines_changed"],
        lines_lost=max(sums["old_lines"] - sums["lines"], 0),
        lines_gained=max(sums["new_lines"] - sums["lines"], 0),
        moves=moves,
        changed=changed,
    )
