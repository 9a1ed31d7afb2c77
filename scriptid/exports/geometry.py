"""Outlines and baselines as other tools need them: valid, on the page, and each in its parent."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, compress

import numpy as np
import shapely
from shapely import Polygon

from scriptid.exports.content import Node, word_nodes
from scriptid.records import Page, Points, Region

BASELINE_DEPTH = 0.75  # of a line's height, from its top, where no baseline was traced
STEEPEST_SKEW = 30  # degrees. Nearer 45, a box says ever less of the rectangle inside it
THINNEST = 0.02  # of a rectangle's length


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
    region, size = line.region, (page.width or 1, page.height or 1)
    baseline = _on_page(region.baseline or _straight_baseline(region), size)
    if len(set(baseline)) < 2:
        x, y = baseline[0]
        baseline = (max(x - 1, 0), y), (max(x, 1), y)
    outline = shapely.polygons(_on_page(region.polygon or turned_corners(region), size))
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
    """Return each line's outline and baseline, for a format whose words may reach out of a line.

    Nearly all traced shapes are sound as they are, and are checked together, which is quick.
    """
    traced = {
        number: (line.region.polygon, line.region.baseline)
        for number, line in enumerate(lines)
        if line.region.polygon and line.region.baseline
        if len(line.region.polygon) >= 4 and line.region.baseline[0] != line.region.baseline[-1]
    }
    if traced:
        polygons, baselines = zip(*traced.values(), strict=True)
        is_sound = _are_sound(polygons, baselines, page)
        traced = {number: traced[number] for number in compress(traced, is_sound)}
    return [traced.get(number) or _mended(line, page) for number, line in enumerate(lines)]


def _are_sound(polygons: Sequence[Points], baselines: Sequence[Points], page: Page) -> list[bool]:
    outlines = shapely.polygons(shapely.linearrings(**_ragged(polygons)))
    paths = shapely.linestrings(**_ragged(baselines))
    left, top, right, bottom = shapely.bounds(outlines).T
    is_sound = (left >= 0) & (top >= 0) & (right <= page.width) & (bottom <= page.height)
    is_sound &= shapely.is_valid(outlines)
    shapely.prepare(outlines)
    is_sound[is_sound] = shapely.covers(outlines[is_sound], paths[is_sound])
    return [*is_sound.tolist()]


def _ragged(shapes: Sequence[Points]) -> dict[str, np.ndarray]:
    """Return the arguments with which Shapely makes many shapes at once."""
    numbers = np.fromiter(chain.from_iterable(chain.from_iterable(shapes)), float)
    owners = np.repeat(np.arange(len(shapes)), [len(shape) for shape in shapes])
    return {"coords": numbers.reshape(-1, 2), "indices": owners}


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


def turned_corners(region: Region) -> np.ndarray:
    """Return the rectangle that a region's box was drawn around, clockwise from its top left."""
    quarters, skew = divmod(region.angle + 45, 90)
    steepness = np.radians(min(abs(skew - 45), STEEPEST_SKEW))
    cos, sin = np.cos(steepness), np.sin(steepness)
    box = np.array([region.width, region.height])
    sides = np.maximum((cos * box - sin * box[::-1]) / (cos**2 - sin**2), THINNEST * box.max())
    upright = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * np.roll(sides, int(quarters)) / 2
    cos, sin = np.cos(np.radians(region.angle)), np.sin(np.radians(region.angle))
    return upright @ [(cos, sin), (-sin, cos)] + box / 2 + (region.x, region.y)


def _straight_baseline(region: Region) -> np.ndarray:
    """That of a vertical line runs down its middle."""
    corners = turned_corners(region)
    if region.direction == "ttb":
        return (corners[[0, 3]] + corners[[1, 2]]) / 2
    return corners[[0, 1]] + BASELINE_DEPTH * (corners[[3, 2]] - corners[[0, 1]])


def _on_page(points: Points | np.ndarray, size: tuple[int, int]) -> Points:
    right, bottom = size
    return tuple((min(max(round(x), 0), right), min(max(round(y), 0), bottom)) for x, y in points)


def _largest(shape: shapely.Geometry) -> Polygon:
    """Return the largest piece that has an area, without its holes and on whole pixels."""
    pieces = shapely.get_parts(shapely.get_parts(shapely.set_precision(shape, 1)))
    polygons = [Polygon(piece.exterior) for piece in pieces if isinstance(piece, Polygon)]
    return max(polygons, key=lambda polygon: polygon.area, default=Polygon())
