"""Joins a page's stored lines to their traced shapes, and to the scripts of their words."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from scriptid.exports.content import Node
from scriptid.exports.geometry import turned_corners
from scriptid.records import Analysis, Page, Region, overlap
from scriptid.vision.detection.segmentation import unpack
from scriptid.vision.lines import Line

SAME_LINE = 0.5  # of the larger box, that two boxes of one line share
FAINT_ROW = 0.05  # of the darkest row's ink: a row with less lies between lines
LOWEST_BAND = 8  # pixels


@dataclass(frozen=True)
class PageLine:
    region: Region
    shape: Line
    words: Sequence[Region]
    block: Region


def page_lines(
    page: Page, blocks: Sequence[Node], segmentation: bytes | None, analysis: Analysis | None
) -> list[PageLine]:
    """Return them in reading order. An `analysis` supplies the words that the index lacks."""
    shapes = unpack(segmentation)[1] if segmentation else []
    shape_boxes = np.array([cv2.boundingRect(shape.outline().astype("f4")) for shape in shapes])
    fresh = [region for region in analysis.regions if region.level == "line"] if analysis else []
    fresh_boxes, words = np.array([line.box for line in fresh]), defaultdict(list)
    for region in analysis.regions if analysis else ():
        if region.level == "word":
            words[region.parent].append(region)
    # A person's correction of the page's script or a line's holds for its words too.
    renamed = {analysis.script: page.script or ""} if analysis and page.corrected else {}

    found = []
    for block in blocks:
        for node in block.children:
            line, own = node.region, [word.region for word in node.children]
            same = _same_line(line, fresh_boxes)
            if not own and same is not None and _runs_along(fresh[same].angle, line.angle):
                is_corrected = page.corrected and line.confidence == 1
                names = renamed | ({fresh[same].script: line.script} if is_corrected else {})
                own = [_renamed(word, names) for word in words[fresh[same].order]]
            traced = _same_line(line, shape_boxes)
            shape = _shape(line, None if traced is None else shapes[traced])
            found.append(PageLine(line, shape, own, block.region))
    return found


def bands(whole: Region, pixels: np.ndarray) -> list[Node]:
    """Return a block of the inked bands of a page that has a script, yet no lines in the index."""
    dark = cv2.threshold(pixels, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    is_sideways = round(whole.angle / 90) % 2
    dark = (dark.T if is_sideways else dark) ^ (dark.mean() > 0.5)
    rows = dark.sum(axis=1)
    edges = np.flatnonzero(np.diff(rows > FAINT_ROW * rows.max(), prepend=False, append=False))
    lines = list[Node]()
    for top, bottom in edges.reshape(-1, 2).tolist()[:: -1 if whole.angle in (90, 180) else 1]:
        if bottom - top >= LOWEST_BAND:
            x, _, width, height = cv2.boundingRect(np.ascontiguousarray(dark[top:bottom]))
            x, y, width, height = (
                (top, x, height, width) if is_sideways else (x, top, width, height)
            )
            lines.append(
                Node(replace(whole, x=x, y=y, width=width, height=height, order=len(lines)))
            )
    return [Node(whole, lines)]


def _renamed(word: Region, names: dict[str, str]) -> Region:
    return (
        replace(word, script=names[word.script], confidence=1.0) if word.script in names else word
    )


def _same_line(line: Region, boxes: np.ndarray) -> int | None:
    if not len(boxes):
        return None
    number = int(abs(boxes - line.box).sum(axis=1).argmin())
    box = boxes[number].tolist()
    larger = max(box[2] * box[3], line.width * line.height)
    return number if overlap(box, line.box) >= SAME_LINE * larger else None


def _runs_along(angle: float, other: float) -> bool:
    return abs((angle - other + 180) % 360 - 180) < 45


def _shape(line: Region, traced: Line | None) -> Line:
    """Return the line's shape, running as its letters do. A line that a person drew is straight."""
    is_column = line.direction == "ttb"
    for shape in (traced, traced.reversed()) if traced else ():
        if _runs_along(shape.angle, line.angle + 90 * is_column):
            return shape
    a, b, c, d = np.roll(np.array(turned_corners(line), float), -is_column, axis=0)
    return Line(np.array([a + d, b + c]) / 2, float(np.hypot(*(d - a))))
