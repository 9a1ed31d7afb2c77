"""`ocr --dry-run`: what a run would read and send away. It writes nothing, and opens no scan."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from scriptid.exports.pages import Indexed
from scriptid.recognition.deciding import Decision
from scriptid.recognition.options import Forecast, RouteForecast
from scriptid.recognition.passages import passages_of
from scriptid.recognition.routes import Route
from scriptid.recognition.sending.steps import fallbacks, steps_left
from scriptid.recognition.shard_pages import OcrShard, ShardPages

# Tesseract's CPU time for a piece of a line that is as long as the line is high, which holds about
# two letters. docs/report.md has the measurement.
SECONDS_A_SQUARE = 0.0025
# The shares of real pages that prove unreadable. docs/hard-pages.md has the measurement.
UNREADABLE_PRINT = 0.1
UNREADABLE_HANDWRITING = 0.95


def forecast_part(shard: OcrShard) -> Forecast:
    part = _PartForecast()
    for number in shard.part.shards:
        pages = ShardPages(shard, number)
        for _, found in pages.wanted():
            if found.page.status == "ok":
                part.add(found, pages.decide(found))
    return Forecast(part.pages_to_read, dict(part.routes))


def total(parts: Sequence[Forecast]) -> Forecast:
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

    def add(self, found: Indexed, decision: Decision) -> None:
        table = decision.settings.table
        for name in decision.left:
            self.routes[name].add(RouteForecast(kind="left out", pages=1))
        step = next(steps_left(found, decision.transcript, table), None)
        if step:
            self._add(step.route, RouteForecast(pages=1))
        self.pages_to_read += bool(step or decision.needs_reading)
        if not decision.needs_reading:
            return
        squares = Counter[Route]()
        for passage in passages_of(found.page, found.blocks(), table.find_reader):
            if not (passage.route.is_server or passage.route.list_name in decision.left):
                sides = (sorted((line.width, line.height)) for line in passage.lines)
                squares[passage.route] += round(sum(long / max(short, 1) for short, long in sides))
        seconds = defaultdict[str, float](float)
        for route, own in squares.items():
            seconds[route.list_name] += own * SECONDS_A_SQUARE * (route.runner == "tesseract")
        for name, own_seconds in seconds.items():
            self.routes[name].add(RouteForecast(pages=1, core_hours=own_seconds / 3600))
        if not step and (later := fallbacks(found, table)):
            share = UNREADABLE_HANDWRITING if found.page.handwritten else UNREADABLE_PRINT
            self._add(later[0], RouteForecast(more_expected=share))

    def _add(self, route: Route, pages: RouteForecast) -> None:
        pages.kind = "server" if route.is_server else "local"
        pages.max_pages = route.max_pages
        self.routes[route.list_name].add(pages)
