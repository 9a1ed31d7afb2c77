"""How long OCR would take, by route."""

from collections import defaultdict
from dataclasses import dataclass, field

import pyarrow as pa

from scriptid.index import shards, sql
from scriptid.index.schema import REGIONS, from_parquet
from scriptid.recognition.routes import RouteTable
from scriptid.reporting.figures import Row
from scriptid.storage.store import Store

TIMED_ENGINE = "tesseract"
# CPU time for a line, over its height: about one letter in two. docs/report.md has the measurement.
SECONDS_A_SQUARE = 0.0025
SAMPLED_SHARDS = 8  # whose lines are measured, as all of them would take too long
_MEASURED = pa.schema(map(REGIONS.field, ("page_id", "level", "script", "width", "height")))


@dataclass
class RouteEstimate:
    engine: str = ""
    scripts: list[str] = field(default_factory=list)
    pages: int = 0  # with text for this route
    seconds: float | None = None  # on one core; None where the engine's speed is not known


def estimate(
    database: sql.Database, store: Store, shares: list[Row], table: RouteTable
) -> list[RouteEstimate]:
    """Return the longest first."""
    lengths, usual = _text_on_a_page(database, store)
    routes = defaultdict[str, RouteEstimate](RouteEstimate)
    for row in sorted(shares, key=lambda row: -row["pages"]):
        route = table.find(row["script"], row["handwritten"], False)
        own = routes[route.list_name]
        own.engine = route.engine
        own.pages += row["pages"]
        own.scripts += [] if row["script"] in own.scripts else [row["script"]]
        if route.engine == TIMED_ENGINE:
            length = row["weight"] * lengths.get(row["script"], usual)
            own.seconds = (own.seconds or 0) + length * SECONDS_A_SQUARE
    return sorted(routes.values(), key=lambda one: (-(one.seconds or 0), -one.pages))


def _text_on_a_page(database: sql.Database, store: Store) -> tuple[dict[str, float], float]:
    """Return the length of a page's lines in line heights: by its main script, and over all."""
    every = sorted(shards.shards_in(store, "regions"))
    files = (shards.file_name("regions", n) for n in every[:: max(len(every) // SAMPLED_SHARDS, 1)])
    tables = [from_parquet(store.read(file), _MEASURED) for file in files]
    database.register("sampled", pa.concat_tables([_MEASURED.empty_table(), *tables]))
    lengths = database.sql("""
        SELECT script, avg(length) FROM (
            SELECT arg_max(script, squares) AS script, sum(squares) AS length FROM (
                SELECT page_id, script,
                    sum(greatest(width, height) / greatest(least(width, height), 1)) AS squares
                FROM sampled WHERE level = 'line' GROUP BY ALL
            ) GROUP BY page_id
        ) GROUP BY ROLLUP (script)
    """).fetchall()
    by_script = dict(lengths)
    return by_script, by_script.pop(None, None) or 0.0
