"""Where a page goes next, once this machine's own engines have had their turn."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from scriptid.exports.pages import IndexedPage
from scriptid.recognition import keys
from scriptid.recognition.passages import kind_of, passages_of
from scriptid.recognition.routes import Route, RouteTable
from scriptid.records import Region
from scriptid.scripts import NO_TEXT
from scriptid.transcripts import Transcript


@dataclass(frozen=True)
class Step:
    """Some lines of a page, with the route that they are to be sent to."""

    route: Route
    lines: tuple[Region, ...]  # in reading order


def steps_left(found: IndexedPage, transcript: Transcript, table: RouteTable) -> Iterator[Step]:
    """Yield the steps that a page has not taken. No route is asked about it twice."""
    if not table.sends_on or found.page.script == NO_TEXT:
        return
    taken = {attempt.reader for attempt in keys.attempts_for(found.page, transcript)}
    is_unreadable = transcript.status == "unreadable"
    for step in _steps(found, is_unreadable, table):
        if step.route.reader not in taken:
            yield step


def _steps(found: IndexedPage, is_unreadable: bool, table: RouteTable) -> Iterator[Step]:
    """Yield a step for each server that is some lines' own route, and then the fallbacks."""
    page = found.page
    passages = passages_of(page, found.blocks(), table.find_reader)
    by_reader = defaultdict(list)
    for passage in passages:
        if passage.route.is_server:
            by_reader[passage.route.reader].append(passage)
    for own in by_reader.values():
        lines = tuple(line for passage in own for line in passage.lines)
        # A page that is unreadable but for a few such lines goes whole, and so is paid for once.
        if not (is_unreadable and own[0].route.reader in _fallback_readers(found, table)):
            yield Step(own[0].route, lines)
    if is_unreadable:
        every_line = tuple(line for passage in passages for line in passage.lines)
        yield from (Step(route, every_line) for route in fallbacks(found, table))


def fallbacks(found: IndexedPage, table: RouteTable) -> list[Route]:
    """Return the routes that a page would take if it were unreadable."""
    page = found.page
    kinds = [kind_of(region) for region in found.regions if region.level == "line"]
    is_vertical = sum(kind.vertical for kind in kinds) > len(kinds) / 2
    return table.for_unreadable(page.script or "", bool(page.handwritten), is_vertical)


def _fallback_readers(found: IndexedPage, table: RouteTable) -> set[str]:
    return {route.reader for route in fallbacks(found, table)}
