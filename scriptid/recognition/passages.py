"""Cuts a page into passages, each of which takes one route."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from scriptid.exports.content import Node
from scriptid.recognition.routes import Route
from scriptid.records import Page, Region
from scriptid.scripts import NO_SCRIPT

# A page's second script needs one region this sure, or so many whose confidences add up to it.
CREDIBLE = 0.5
MANY = 8


class Kind(NamedTuple):
    """What a line's route is found by."""

    script: str
    handwritten: bool
    vertical: bool


@dataclass(frozen=True)
class Passage:
    """Lines that follow each other in a block, and take the same route."""

    route: Route
    region: Region  # around them all
    lines: tuple[Region, ...]


def credible_scripts(page: Page, regions: Iterable[Region]) -> set[str]:
    """Return the scripts that may choose a model. Digits and doubtful strays do not."""
    found = defaultdict[str, list[float]](list)
    for region in regions:
        found[region.script].append(region.confidence)
    credible = {page.script or NO_SCRIPT}
    for script, confidences in found.items():
        evidence = sum(confidences) if len(confidences) >= MANY else max(confidences)
        if evidence >= CREDIBLE and script != NO_SCRIPT:
            credible.add(script)
    return credible


def with_credible_script(line: Region, block: Region, page: Page, credible: set[str]) -> Region:
    """Return the line with the first script that is `credible`: its own, its block's or page's."""
    scripts = line.script, block.script, page.script
    return replace(line, script=next((s for s in scripts if s and s in credible), NO_SCRIPT))


def passages_of(
    page: Page, blocks: list[Node], find: Callable[[str, bool, bool], Route]
) -> list[Passage]:
    """Return a page's passages in reading order, with the routes that `find` gives their `Kind`.

    A page in which no line was found is one passage.
    """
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
    x = min(line.x for line in lines)
    y = min(line.y for line in lines)
    right = max(line.x + line.width for line in lines)
    bottom = max(line.y + line.height for line in lines)
    longest = max(lines, key=lambda line: max(line.width, line.height))
    return replace(
        longest, level="block", x=x, y=y, width=right - x, height=bottom - y, parent=None
    )


def kind_of(line: Region) -> Kind:
    return Kind(line.script, bool(line.handwritten), vertical=line.direction == "ttb")


def whole_page(page: Page) -> Region:
    """Return one line that covers the page."""
    return Region(
        level="line",
        x=0,
        y=0,
        width=page.width or 1,
        height=page.height or 1,
        angle=page.rotation or 0,
        script=page.script or NO_SCRIPT,
        confidence=page.confidence or 0,
        handwritten=bool(page.handwritten),
        direction="ltr",
        order=0,
        parent=None,
    )
