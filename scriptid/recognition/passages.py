"""Cuts a page into passages, each of which one model reads."""

from dataclasses import dataclass, replace
from itertools import groupby

from scriptid.exports.pages import Node
from scriptid.recognition import routes
from scriptid.recognition.routes import Route, RouteTable
from scriptid.records import Page, Region
from scriptid.scripts import NO_SCRIPT, NO_TEXT


@dataclass(frozen=True)
class Passage:
    """Lines that follow each other in a block, and take the same route."""

    route: Route
    region: Region  # around them all
    lines: tuple[Region, ...]


def whole_page_route(page: Page, table: RouteTable) -> Route | None:
    """Return where a page goes that is not to be read, or else None."""
    if page.status == "failed":
        return routes.FAILED
    if (page.confidence or 0) < table.review_below:
        return routes.REVIEW
    return routes.NO_TEXT if page.script == NO_TEXT else None


def passages_of(page: Page, blocks: list[Node], table: RouteTable) -> list[Passage]:
    """Return them in reading order. A page in which no line was found is one passage."""

    def script_of(line: Region, block: Region) -> str:
        """Digits are read with the text around them."""
        known = (s for s in (line.script, block.script, page.script) if s and s != NO_SCRIPT)
        return next(known, NO_SCRIPT)

    found: list[Passage] = []
    for block in blocks or [_whole(page)]:
        lines = [
            replace(n.region, script=script_of(n.region, block.region)) for n in block.children
        ]
        for route, run in groupby(lines, lambda line: _route(line, table)):
            own = tuple(run)
            found.append(Passage(route, replace(around(own), order=len(found)), own))
    return found


def around(lines: tuple[Region, ...]) -> Region:
    """Return the block that holds some lines, with the angle and script of the longest."""
    x, y = min(line.x for line in lines), min(line.y for line in lines)
    right, bottom = max(r.x + r.width for r in lines), max(r.y + r.height for r in lines)
    longest = max(lines, key=lambda line: max(line.width, line.height))
    return replace(
        longest, level="block", x=x, y=y, width=right - x, height=bottom - y, parent=None
    )


def _route(line: Region, table: RouteTable) -> Route:
    return table.find(line.script, bool(line.handwritten), line.direction == "ttb")


def _whole(page: Page) -> Node:
    box = 0, 0, page.width or 1, page.height or 1
    label = page.script or NO_SCRIPT, page.confidence or 0
    line = Region("line", *box, page.rotation or 0, *label, False, "ltr", 0, None)
    return Node(line, [Node(line)])
