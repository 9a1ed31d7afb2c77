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
Size = tuple[int, int]  # a page's width and height

BASELINE_DEPTH = 0.75  # of a line's height, from its top, where no baseline was traced
# In degrees. Towards 45, an upright box tells less and less about the turned rectangle inside it.
STEEPEST_SKEW = 30
THINNEST = 0.02  # the least thickness of a line's rectangle, as a share of its length
LEAST_CORNERS = 4  # that OCR-D accepts in an outline
_CORNERS = (-1, -1), (1, -1), (1, 1), (-1, 1)  # from a rectangle's middle, clockwise from top left


@dataclass(frozen=True)
class LineShape:
    """A line's valid outline, which lies on the page and holds the baseline."""

    outline: Polygon
    baseline: Points

    def word_outline(self, word: Region) -> Polygon:
        """Return a word's box, cut to the part of it that lies inside the line."""
        box = rectangle(word)
        if self.outline.covers(box):
            return box
        return _largest_polygon(shapely.intersection(box, self.outline, grid_size=1))


def line_shape(line: Node, page: Page) -> LineShape:
    """Return a line's baseline, and a valid outline that holds it and most of each word.

    The outline grows to take in whatever reaches out of it, because OCR-D rejects a part that is
    not inside its parent.
    """
    size = page_size(page)
    corners, baseline = _points_on_page(line.region, size)
    outline = shapely.polygons(corners)
    if not outline.is_valid:
        outline = _largest_polygon(shapely.make_valid(outline))

    word_boxes = [rectangle(word.region) for word in word_nodes(line)]
    outside = [box for box in word_boxes if box.intersection(outline).area < box.area / 2]
    path = shapely.linestrings(baseline)
    if not outline.covers(path):
        outside.append(path.buffer(1, cap_style="square", join_style="mitre"))

    corner_count = shapely.get_num_coordinates(outline) - 1  # a ring repeats its first point
    if outside or corner_count < LEAST_CORNERS:
        grown = shapely.union_all([outline, *outside], grid_size=1)
        if not isinstance(grown, Polygon):
            grown = grown.convex_hull
        outline = _largest_polygon(
            shapely.intersection(grown, shapely.box(0, 0, *size), grid_size=1)
        )
    return LineShape(outline, baseline)


def line_points(lines: Sequence[Node], page: Page) -> list[tuple[Points, Points]]:
    """Return each line's outline and baseline, for a format that needs only valid outlines.

    Nearly all are valid as they are. So all are checked in one call, which is quick, and only the
    invalid ones go through `line_shape`.
    """
    if not lines:
        return []
    size = page_size(page)
    shapes = [_points_on_page(line.region, size) for line in lines]
    outlines = [outline for outline, _ in shapes]
    coordinates = np.fromiter(chain.from_iterable(chain.from_iterable(outlines)), float)
    line_of_corner = np.repeat(np.arange(len(outlines)), [len(outline) for outline in outlines])
    rings = shapely.linearrings(coordinates.reshape(-1, 2), indices=line_of_corner)
    validity = shapely.is_valid(shapely.polygons(rings))
    return [
        shape if is_valid else _valid_points(line, page)
        for line, shape, is_valid in zip(lines, shapes, validity, strict=True)
    ]


def page_size(page: Page) -> Size:
    """Return a page's width and height. Each is at least 1, also for a page that failed."""
    return page.width or 1, page.height or 1


def _points_on_page(region: Region, size: Size) -> tuple[Points, Points]:
    """Return a line's outline and baseline, with every point moved onto the page.

    A line without traced ones, such as one that a person added, gets a rectangle and a straight
    baseline. A baseline that is a single point is made one pixel long.
    """
    outline = _clamped(region.polygon or _rounded(turned_corners(region)), size)
    baseline = _clamped(region.baseline or _straight_baseline(region), size)
    if len(set(baseline)) < 2:
        x, y = baseline[0]
        baseline = (max(x - 1, 0), y), (max(x, 1), y)
    return outline, baseline


def _valid_points(line: Node, page: Page) -> tuple[Points, Points]:
    shape = line_shape(line, page)
    return _corners_of(shape.outline), shape.baseline


def block_outline(block: Region, lines: list[LineShape]) -> Polygon:
    """Return a block's box, or the hull of its lines if they reach out of it, as when skewed."""
    box = rectangle(block)
    hull = shapely.MultiPolygon([line.outline for line in lines]).convex_hull
    return hull if lines and not box.covers(hull) else box


def rectangle(region: Region) -> Polygon:
    """Return a region's box as a polygon, at least one pixel wide and high."""
    x, y, width, height = region.box
    return shapely.box(x, y, x + max(width, 1), y + max(height, 1))


def points_text(shape: Polygon | Points) -> str:
    """Return "x,y x,y ...", as PAGE and ALTO write it."""
    points = _corners_of(shape) if isinstance(shape, Polygon) else shape
    return " ".join([f"{x},{y}" for x, y in points])


def _corners_of(polygon: Polygon) -> Points:
    """Return a polygon's corners. A triangle ends with its first again, to have enough of them."""
    closed_ring = shapely.get_coordinates(polygon).astype(int).tolist()
    return tuple(closed_ring[: max(len(closed_ring) - 1, LEAST_CORNERS)])


def turned_corners(region: Region) -> list[Point]:
    """Return the corners of a region's own rectangle, which is turned by the region's angle.

    Only the upright box around that rectangle is stored, so its sides are worked out from the box.
    The corners go clockwise from the top left, as the text stands.
    """
    x, y, width, height = region.box
    least_side = THINNEST * max(width, height)
    if region.angle == 0 and min(width, height) >= least_side:
        return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]

    quarter_turns, skew = split_angle(region.angle)
    tilt = radians(min(abs(skew), STEEPEST_SKEW))
    cosine, sine = cos(tilt), sin(tilt)
    # This solves: width = length * cos + depth * sin, and height = length * sin + depth * cos.
    determinant = cosine**2 - sine**2
    length = max((cosine * width - sine * height) / determinant, least_side)
    depth = max((cosine * height - sine * width) / determinant, least_side)
    if quarter_turns % 2:
        length, depth = depth, length

    # As complex numbers, points turn about the origin by multiplication.
    middle = complex(x + width / 2, y + height / 2)
    turn = cmath.rect(1, radians(region.angle))
    offsets = [complex(right * length, down * depth) / 2 for right, down in _CORNERS]
    corners = [middle + turn * offset for offset in offsets]
    return [(corner.real, corner.imag) for corner in corners]


def split_angle(degrees: float) -> tuple[float, float]:
    """Return the nearest whole number of quarter turns, and the rest, from -45 to 45 degrees."""
    quarter_turns, rest = divmod(degrees + 45, 90)
    return quarter_turns, rest - 45


def _straight_baseline(region: Region) -> Points:
    """Return a baseline for a line that has none traced. A vertical line's runs down its middle."""
    top_left, top_right, bottom_right, bottom_left = turned_corners(region)
    if region.direction == "ttb":
        return _between(top_left, top_right, 0.5), _between(bottom_left, bottom_right, 0.5)
    start = _between(top_left, bottom_left, BASELINE_DEPTH)
    end = _between(top_right, bottom_right, BASELINE_DEPTH)
    return start, end


def _rounded(points: Sequence[Point]) -> Points:
    return tuple([(round(x), round(y)) for x, y in points])


def _between(start: Point, end: Point, share: float) -> tuple[int, int]:
    """Return the pixel that lies `share` of the way from one point to another."""
    x, y = start
    end_x, end_y = end
    return round(x + share * (end_x - x)), round(y + share * (end_y - y))


def _clamped(points: Points, size: Size) -> Points:
    """Return the points, with any that lie outside the page moved to its edge."""
    right, bottom = size
    for x, y in points:  # nearly always all are inside, and then no copy is made
        if not (0 <= x <= right and 0 <= y <= bottom):
            return tuple((min(max(x, 0), right), min(max(y, 0), bottom)) for x, y in points)
    return points


def _largest_polygon(shape: shapely.Geometry) -> Polygon:
    """Return a shape's largest piece that has an area, without its holes and on whole pixels."""
    on_pixels = shapely.set_precision(shape, 1)
    pieces = shapely.get_parts(shapely.get_parts(on_pixels))  # a collection may hold multipolygons
    polygons = [Polygon(piece.exterior) for piece in pieces if isinstance(piece, Polygon)]
    return max(polygons, key=lambda polygon: polygon.area, default=Polygon())
