"""What a new model changed, on the pages for which an index holds both models' results."""

from collections import Counter
from dataclasses import dataclass

import pyarrow as pa

from scriptid.index import shards, sql
from scriptid.index.answers import answers_sql
from scriptid.storage.store import Store

SAME_LINE = 0.5  # intersection over union

_PAIRS = """
    CREATE OR REPLACE TEMP TABLE pairs AS
    WITH answers AS MATERIALIZED (
        SELECT page_id, document, page, source, model, script, confidence,
            [r FOR r IN regions IF r.level = 'line'] AS lines
        FROM {answers} WHERE model IN ($old, $new)
    )
    SELECT page_id, a.document, a.page, a.source, a.script AS old_script,
        a.confidence AS old_confidence, b.script AS new_script, b.confidence AS new_confidence,
        a.lines AS old, b.lines AS new
    FROM (FROM answers WHERE model = $old) AS a
    JOIN (FROM answers WHERE model = $new) AS b USING (page_id)
"""
_LINES = f"""
    WITH intersections AS (
        SELECT page_id, a, b, a.width::DOUBLE * a.height + b.width::DOUBLE * b.height AS both_areas,
            greatest(least(a.x + a.width, b.x + b.width) - greatest(a.x, b.x), 0)::DOUBLE
            * greatest(least(a.y + a.height, b.y + b.height) - greatest(a.y, b.y), 0) AS common
        FROM (SELECT page_id, unnest(old) AS a FROM pairs)
        JOIN (SELECT page_id, unnest(new) AS b FROM pairs) USING (page_id)
    ), matches AS (
        SELECT arg_max(a.script, common / both_areas) != any_value(b.script) AS is_changed
        FROM intersections WHERE common >= {SAME_LINE} * (both_areas - common)
        GROUP BY page_id, b.order
    )
    SELECT count(*) AS lines, count(*) FILTER (is_changed) AS lines_changed,
        (SELECT coalesce(sum(len(old)), 0) FROM pairs) AS old_lines,
        (SELECT coalesce(sum(len(new)), 0) FROM pairs) AS new_lines
    FROM matches
"""


@dataclass(frozen=True)
class Diff:
    old: str
    new: str
    pages: int  # that both models have analysed
    pages_changed: int  # in their main script
    lines: int  # that both have found
    lines_changed: int
    lines_lost: int  # that only the old one found
    lines_gained: int
    moves: pa.Table  # old_script, new_script and pages, the commonest first
    changed: pa.Table  # the changed pages, those of which the new model is surest first


def compare(store: Store, old: str, new: str) -> Diff:
    """Go shard by shard, since all the lines of an index do not fit in memory."""
    sums = Counter[str]()
    with sql.connect(store) as database:
        for shard in shards.all_shards(store) or [0]:
            pairs = _PAIRS.format(answers=answers_sql(store, [shard]))
            database.execute(pairs, {"old": old, "new": new})
            sums["pages"] += len(database.table("pairs"))
            sums.update(database.sql(_LINES).to_arrow_table().to_pylist()[0])
            database.execute("""
                CREATE TABLE IF NOT EXISTS changed AS
                SELECT * EXCLUDE (old, new) FROM pairs LIMIT 0;
                INSERT INTO changed
                SELECT * EXCLUDE (old, new) FROM pairs WHERE old_script != new_script
            """)
        moves = database.sql("""
            SELECT old_script, new_script, count(*) AS pages FROM changed
            GROUP BY ALL ORDER BY pages DESC, old_script, new_script
        """).to_arrow_table()
        order = "new_confidence DESC, document, page"
        changed = database.table("changed").order(order).to_arrow_table()
    lost, gained = (max(int(sums[side]) - sums["lines"], 0) for side in ("old_lines", "new_lines"))
    lines = sums["lines"], sums["lines_changed"], lost, gained
    return Diff(old, new, sums["pages"], len(changed), *lines, moves, changed)
