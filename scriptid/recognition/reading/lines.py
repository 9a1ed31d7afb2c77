"""Joins a page's stored lines to their traced shapes, and to the scripts of their words."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from scriptid.exports.content import Node
from scriptid.exports.geometry import turned_corners
from scriptid.records import SAME_LINE, Analysis, Page, Region, intersection_over_union
from scriptid.vision.detection.segmentation import unpack
from scriptid.vision.lines import Line

FAINT_ROW = 0.05  # of the darkest row's ink: a row with less lies between lines
LOWEST_BAND = 8  # pixels


@dataclass(frozen=True)
class PageLine:
    """All that is needed to read one line."""

    region: Region
    shape: Line
    words: Sequence[Region]
    block: Region


def page_lines(
    page: Page, blocks: Sequence[Node], segmentation: bytes | None, analysis: Analysis | None
) -> list[PageLine]:
    """Return the blocks' lines in reading order.

    The stored `segmentation` has their shapes. A new `analysis` of the page supplies their words,
    if the index has none.
    """
    shapes = unpack(segmentation)[1] if segmentation else []
    shape_boxes = np.array([cv2.boundingRect(shape.outline().astype("f4")) for shape in shapes])
    new_words = _NewWords(page, analysis) if analysis else None
    lines = []
    for block in blocks:
        for node in block.children:
            line = node.region
            words = [word.region for word in node.children]
            if new_words and not words:
                words = new_words.of(line)
            traced = _same_line(line, shape_boxes)
            shape = _shape(line, None if traced is None else shapes[traced])
            lines.append(PageLine(line, shape, words, block.region))
    return lines


class _NewWords:
    """The words that a new analysis has found in each stored line."""

    def __init__(self, page: Page, analysis: Analysis) -> None:
        self._page = page
        self._main_script = analysis.script
        self._lines = [region for region in analysis.regions if region.level == "line"]
        self._boxes = np.array([line.box for line in self._lines])
        self._by_line = defaultdict(list)
        for region in analysis.regions:
            if region.level == "word":
                self._by_line[region.parent].append(region)

    def of(self, stored: Region) -> list[Region]:
        """A person's correction of the page's script, or of the line's, holds for its words too."""
        number = _same_line(stored, self._boxes)
        if number is None or not _runs_along(self._lines[number].angle, stored.angle):
            return []
        new = self._lines[number]
        corrected = {}  # the model's scripts, with what a person has put in their place
        if self._page.corrected:
            corrected[self._main_script] = self._page.script or ""
            if stored.confidence == 1:
                corrected[new.script] = stored.script
        return [
            replace(word, script=corrected[word.script], confidence=1.0)
            if word.script in corrected
            else word
            for word in self._by_line[new.order]
        ]


def bands(whole: Region, pixels: np.ndarray) -> list[Node]:
    """Return a block of the inked bands of a page that has a script, yet no lines in the index."""
    dark = cv2.threshold(pixels, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    if dark.mean() > 0.5:  # light letters on a dark page
        dark = 1 - dark
    is_sideways = whole.angle in (90, 270)
    if is_sideways:
        dark = dark.T
    row_ink = dark.sum(axis=1)
    edges = np.flatnonzero(np.diff(row_ink > FAINT_ROW * row_ink.max(), prepend=0, append=0))
    tops_and_bottoms = edges.reshape(-1, 2).tolist()
    if whole.angle in (90, 180):  # the first line is at the right or at the foot
        tops_and_bottoms.reverse()
    lines: list[Node] = []
    for top, bottom in tops_and_bottoms:
        if bottom - top < LOWEST_BAND:
            continue
        start, _, length, height = cv2.boundingRect(np.ascontiguousarray(dark[top:bottom]))
        if is_sideways:
            band = replace(whole, x=top, y=start, width=height, height=length)
        else:
            band = replace(whole, x=start, y=top, width=length, height=height)
        lines.append(Node(replace(band, order=len(lines))))
    return [Node(whole, lines)]


def _same_line(line: Region, boxes: np.ndarray) -> int | None:
    """Return the number of the box that is this line's, if any is."""
    if not len(boxes):
        return None
    nearest = int(abs(boxes - line.box).sum(axis=1).argmin())
    is_same = intersection_over_union(boxes[nearest].tolist(), line.box) >= SAME_LINE
    return nearest if is_same else None


def _runs_along(angle: float, other: float) -> bool:
    """Say whether two directions, in degrees, are within an eighth of a turn."""
    return abs((angle - other + 180) % 360 - 180) < 45


def _shape(line: Region, traced: Line | None) -> Line:
    """Return the line's shape, running as its letters do. A line that a person drew is straight."""
    is_column = line.direction == "ttb"
    direction = line.angle + 90 if is_column else line.angle
    for shape in (traced, traced.reversed()) if traced else ():
        if _runs_along(shape.angle, direction):
            return shape
    corners = np.array(turned_corners(line), float)  # clockwise from the letters' top left
    if is_column:
        corners = np.roll(corners, -1, axis=0)
    start_above, end_above, end_below, start_below = corners
    centerline = np.array([start_above + start_below, end_above + end_below]) / 2
    return Line(centerline, height=float(np.hypot(*(start_below - start_above))))
