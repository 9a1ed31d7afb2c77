"""Cuts a page into passages, each of which takes one route."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from scriptid.exports.content import Node
from scriptid.recognition import routes
from scriptid.recognition.routes import Route, RouteTable
from scriptid.records import Page, Region
from scriptid.scripts import NO_SCRIPT, NO_TEXT

# A page's second script needs one region this sure, or so many whose confidences add up to it.
CREDIBLE, MANY = 0.5, 8


@dataclass(frozen=True)
class Passage:
    """Lines that follow each other in a block, and take the same route."""

    route: Route
    region: Region  # around them all
    lines: tuple[Region, ...]


def whole_page_route(page: Page, table: RouteTable) -> Route | None:
    """Return where a page is listed that takes no route, or else None."""
    if page.status == "failed":
        return routes.FAILED
    if (page.confidence or 0) < table.review_below:
        return routes.REVIEW
    return routes.NO_TEXT if page.script == NO_TEXT else None


def credible_scripts(page: Page, regions: Iterable[Region]) -> set[str]:
    """Return the scripts that may choose a model. Digits and doubtful strays do not."""
    found = defaultdict[str, list[float]](list)
    for region in regions:
        found[region.script].append(region.confidence)
    shown = {
        script
        for script, confidences in found.items()
        if (sum if len(confidences) >= MANY else max)(confidences) >= CREDIBLE
    }
    return shown - {NO_SCRIPT} | {page.script or NO_SCRIPT}


def with_credible_script(line: Region, block: Region, page: Page, credible: set[str]) -> Region:
    """A line that cannot choose a model is read with the text around it."""
    scripts = line.script, block.script, page.script
    return replace(line, script=next((s for s in scripts if s and s in credible), NO_SCRIPT))


def passages_of(
    page: Page, blocks: list[Node], find: Callable[[str, bool, bool], Route]
) -> list[Passage]:
    """Return them in reading order. A page in which no line was found is one passage."""
    credible = credible_scripts(page, (n.region for block in blocks for n in block.children))
    found: list[Passage] = []
    for block in blocks or [Node(whole_page(page), [Node(whole_page(page))])]:
        lines = [
            with_credible_script(n.region, block.region, page, credible) for n in block.children
        ]
        for route, run in groupby(lines, lambda line: find(*kind_of(line))):
            own = tuple(run)
            found.append(Passage(route, replace(_around(own), order=len(found)), own))
    return found


def _around(lines: tuple[Region, ...]) -> Region:
    """Return the block that holds some lines, with the angle and script of the longest."""
    x, y = min(line.x for line in lines), min(line.y for line in lines)
    right, bottom = max(r.x + r.width for r in lines), max(r.y + r.height for r in lines)
    longest = max(lines, key=lambda line: max(line.width, line.height))
    return replace(
        longest, level="block", x=x, y=y, width=right - x, height=bottom - y, parent=None
    )


def kind_of(line: Region) -> tuple[str, bool, bool]:
    """Return what a route is found by."""
    return line.script, bool(line.handwritten), line.direction == "ttb"


def whole_page(page: Page) -> Region:
    """Return one line that covers the page."""
    box = 0, 0, page.width or 1, page.height or 1
    label = page.script or NO_SCRIPT, page.confidence or 0
    return Region("line", *box, page.rotation or 0, *label, bool(page.handwritten), "ltr", 0, None)
