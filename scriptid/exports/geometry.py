"""Outlines and baselines as other tools need them: valid, on the page, and each in its parent."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from math import cos, radians, sin

import numpy as np
import shapely
from shapely import Polygon

from scriptid.exports.content import Node, word_nodes
from scriptid.records import Page, Points, Region

Point = tuple[float, float]

BASELINE_DEPTH = 0.75  # of a line's height, from its top, where no baseline was traced
STEEPEST_SKEW = 30  # degrees. Nearer 45, a box says ever less of the rectangle inside it
THINNEST = 0.02  # of a rectangle's length
_CORNERS = (-1, -1), (1, -1), (1, 1), (-1, 1)


@dataclass(frozen=True)
class LineShape:
    outline: Polygon
    baseline: Points

    def word_outline(self, word: Region) -> Polygon:
        if self.outline.covers(box := rectangle(word)):
            return box
        return _largest(shapely.intersection(box, self.outline, grid_size=1))


def line_shape(line: Node, page: Page) -> LineShape:
    """A line with no traced shape, from a person or an earlier release, gets a plain one."""
    size = page.width or 1, page.height or 1
    corners, baseline = _points_on_page(line.region, size)
    outline = shapely.polygons(corners)
    if not outline.is_valid:
        outline = _largest(shapely.make_valid(outline))
    boxes = [rectangle(word.region) for word in word_nodes(line)]
    outside = [box for box in boxes if box.intersection(outline).area < box.area / 2]
    if not outline.covers(path := shapely.linestrings(baseline)):
        outside.append(path.buffer(1, cap_style="square", join_style="mitre"))
    if outside or shapely.get_num_coordinates(outline) < 5:
        whole = shapely.union_all([outline, *outside], grid_size=1)
        whole = whole if isinstance(whole, Polygon) else whole.convex_hull
        outline = _largest(shapely.intersection(whole, shapely.box(0, 0, *size), grid_size=1))
    return LineShape(outline, baseline)


def line_points(lines: Sequence[Node], page: Page) -> list[tuple[Points, Points]]:
    """Return each line's outline and baseline, for a format that needs only valid outlines.

    Nearly all are valid as they are, and they are checked together, which is quick.
    """
    if not lines:
        return []
    size = page.width or 1, page.height or 1
    shapes = [_points_on_page(line.region, size) for line in lines]
    corners = np.fromiter(chain.from_iterable(p for outline, _ in shapes for p in outline), float)
    owners = np.repeat(np.arange(len(shapes)), [len(outline) for outline, _ in shapes])
    outlines = shapely.polygons(shapely.linearrings(corners.reshape(-1, 2), indices=owners))
    return [
        shape if is_valid else _mended(line, page)
        for line, shape, is_valid in zip(lines, shapes, shapely.is_valid(outlines), strict=True)
    ]


def _points_on_page(region: Region, size: tuple[int, int]) -> tuple[Points, Points]:
    """Return a line's outline, and a baseline that has a length."""
    outline = _on_page(region.polygon or _rounded(turned_corners(region)), size)
    baseline = _on_page(region.baseline or _straight_baseline(region), size)
    if len(set(baseline)) < 2:
        x, y = baseline[0]
        baseline = (max(x - 1, 0), y), (max(x, 1), y)
    return outline, baseline


def _mended(line: Node, page: Page) -> tuple[Points, Points]:
    shape = line_shape(line, page)
    return _ring(shape.outline), shape.baseline


def block_outline(block: Region, lines: list[LineShape]) -> Polygon:
    """On a skewed page, lines may reach out of their block's box."""
    hull = shapely.MultiPolygon([line.outline for line in lines]).convex_hull
    return hull if lines and not rectangle(block).covers(hull) else rectangle(block)


def rectangle(region: Region) -> Polygon:
    x, y, width, height = region.box
    return shapely.box(x, y, x + max(width, 1), y + max(height, 1))


def points_text(shape: Polygon | Points) -> str:
    """Return "x,y x,y ...", as PAGE and ALTO write it."""
    points = _ring(shape) if isinstance(shape, Polygon) else shape
    return " ".join([f"{x},{y}" for x, y in points])


def _ring(polygon: Polygon) -> Points:
    """Return a polygon's corners. OCR-D wants four, so a triangle ends with its first again."""
    ring = shapely.get_coordinates(polygon).astype(int).tolist()
    return tuple(ring[: max(len(ring) - 1, 4)])


def turned_corners(region: Region) -> list[Point]:
    """Return the rectangle that a region's box was drawn around, clockwise from its top left."""
    x, y, width, height = region.box
    least = THINNEST * max(width, height)
    if region.angle == 0 and min(width, height) >= least:
        return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
    quarters, skew = divmod(region.angle + 45, 90)
    steepness = radians(min(abs(skew - 45), STEEPEST_SKEW))
    along, across = cos(steepness), sin(steepness)
    shrink = along**2 - across**2
    length = max((along * width - across * height) / shrink, least)
    depth = max((along * height - across * width) / shrink, least)
    if quarters % 2:
        length, depth = depth, length
    middle = complex(x + width / 2, y + height / 2)
    turn = cmath.rect(1, radians(region.angle))
    upright = (complex(right * length, down * depth) / 2 for right, down in _CORNERS)
    return [(at.real, at.imag) for at in (middle + turn * corner for corner in upright)]


def _straight_baseline(region: Region) -> Points:
    """That of a vertical line runs down its middle."""
    top_left, top_right, bottom_right, bottom_left = turned_corners(region)
    if region.direction == "ttb":
        return _between(top_left, top_right, 0.5), _between(bottom_left, bottom_right, 0.5)
    start = _between(top_left, bottom_left, BASELINE_DEPTH)
    return start, _between(top_right, bottom_right, BASELINE_DEPTH)


def _rounded(points: Sequence[Point]) -> Points:
    return tuple([(round(x), round(y)) for x, y in points])


def _between(start: Point, end: Point, share: float) -> tuple[int, int]:
    (x, y), (end_x, end_y) = start, end
    return round(x + share * (end_x - x)), round(y + share * (end_y - y))


def _on_page(points: Points, size: tuple[int, int]) -> Points:
    right, bottom = size
    for x, y in points:
        if not (0 <= x <= right and 0 <= y <= bottom):
            return tuple((min(max(x, 0), right), min(max(y, 0), bottom)) for x, y in points)
    return points


def _largest(shape: shapely.Geometry) -> Polygon:
    """Return the largest piece that has an area, without its holes and on whole pixels."""
    pieces = shapely.get_parts(shapely.get_parts(shapely.set_precision(shape, 1)))
    polygons = [Polygon(piece.exterior) for piece in pieces if isinstance(piece, Polygon)]
    return max(polygons, key=lambda polygon: polygon.area, default=Polygon())
