"""`ocr --dry-run`: what a run would read and send away. It writes nothing, and opens no scan."""

from collections import defaultdict
from collections.abc import Sequence

from scriptid.exports.pages import IndexedPage
from scriptid.recognition.deciding import Decision
from scriptid.recognition.options import Forecast, RouteForecast
from scriptid.recognition.passages import passages_of
from scriptid.recognition.routes import Route
from scriptid.recognition.sending.steps import fallbacks, steps_left
from scriptid.recognition.shard_pages import OcrShard, ShardPages

# Tesseract's CPU time for a piece of a line that is as long as the line is high, which holds about
# two letters. docs/report.md has the measurement.
SECONDS_A_SQUARE = 0.002
# The shares of real pages that prove unreadable. docs/hard-pages.md has the measurement.
UNREADABLE_PRINT = 0.1
UNREADABLE_HANDWRITING = 0.95


def forecast_part(shard: OcrShard) -> Forecast:
    """Return what a run would do with one part of the work."""
    part = _PartForecast()
    for number in shard.part.shards:
        pages = ShardPages(shard, number)
        for _, found in pages.wanted():
            if found.page.status == "ok":
                part.add(found, pages.decide(found))
    return Forecast(part.pages_to_read, dict(part.routes))


def total(parts: Sequence[Forecast]) -> Forecast:
    """Add up the parts' forecasts, with the busiest route first."""
    routes = defaultdict[str, RouteForecast](RouteForecast)
    for part in parts:
        for name, own in part.routes.items():
            routes[name].add(own)
    ranked = sorted(routes.items(), key=lambda pair: (-pair[1].pages, pair[0]))
    return Forecast(sum(part.pages_to_read for part in parts), dict(ranked))


class _PartForecast:
    def __init__(self) -> None:
        self.pages_to_read = 0
        self.routes = defaultdict[str, RouteForecast](RouteForecast)

    def add(self, found: IndexedPage, decision: Decision) -> None:
        """Count one page under each route that it would take."""
        table = decision.settings.table
        for name in decision.left:
            self.routes[name].add(RouteForecast(kind="left out", pages=1))
        step = next(steps_left(found, decision.transcript, table), None)
        if step:
            self._add(step.route, RouteForecast(pages=1))
        self.pages_to_read += bool(step or decision.needs_reading)
        if not decision.needs_reading:
            return
        for name, seconds in _seconds_by_list(found, decision).items():
            self.routes[name].add(RouteForecast(pages=1, core_hours=seconds / 3600))
        if not step and (later := fallbacks(found, table)):
            share = UNREADABLE_HANDWRITING if found.page.handwritten else UNREADABLE_PRINT
            self._add(later[0], RouteForecast(more_expected=share))

    def _add(self, route: Route, pages: RouteForecast) -> None:
        pages.kind = "server" if route.is_server else "local"
        pages.max_pages = route.max_pages
        self.routes[route.list_name].add(pages)


def _seconds_by_list(found: IndexedPage, decision: Decision) -> dict[str, float]:
    """Return the CPU time of each route that reads a page here. Only Tesseract's is known."""
    seconds = defaultdict[str, float](float)
    for passage in passages_of(found.page, found.blocks(), decision.settings.table.find_reader):
        route = passage.route
        if route.is_server or route.list_name in decision.left:
            continue
        sides = (sorted((line.width, line.height)) for line in passage.lines)
        squares = sum(length / max(height, 1) for height, length in sides)
        seconds[route.list_name] += squares * SECONDS_A_SQUARE if route.runner == "tesseract" else 0
    return seconds
