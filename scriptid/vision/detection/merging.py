"""Put together the lines that were found in several views of one page."""

import shapely

from scriptid.vision.lines import Line

LONG_LINE = 6  # heights. Shorter lines may be specks, and say little about the text's direction
FOUND_SHARE = 0.7  # of a large line's length, which smaller ones must cover to stand in its place
SHORTEST_LARGE_LINE = 2  # in its own heights
BAND_HEIGHT = 2  # in a large line's heights: where those smaller ones are looked for


def is_long(line: Line, times: float = 1) -> bool:
    return line.length > times * LONG_LINE * line.height


def outside(lines: list[Line], others: list[Line]) -> list[Line]:
    """Return the lines whose middles lie in none of `others`."""
    if not (lines and others):
        return lines
    middles = shapely.points([line.at(line.length / 2) for line in lines])
    outlines = [shapely.Polygon(other.outline()) for other in others]
    covered = set(shapely.STRtree(middles).query(outlines, "intersects")[1].tolist())
    return [line for number, line in enumerate(lines) if number not in covered]


def with_large_lettering(lines: list[Line], large_lines: list[Line]) -> list[Line]:
    """Return `lines`, with each large line in the place of those that were only scraps of it.

    This is for pages with little text, such as signs and title pages. `large_lines` were found in a
    very coarse view. In a finer one, such letters are missed, or their parts are taken for lines.
    """
    for large in large_lines:
        if large.length <= SHORTEST_LARGE_LINE * large.height:
            continue
        # A coarse view may also blur two true lines into one that runs between them. The band is
        # tall enough to hold both, and they then cover its length and stay.
        band = Line(large.centerline, BAND_HEIGHT * large.height)
        if _length_inside(lines, band) < FOUND_SHARE * large.length:
            lines = [*outside(lines, [large]), large]
    return lines


def _length_inside(lines: list[Line], other: Line) -> float:
    """Return how much of the lines' centerlines runs inside the outline of another line."""
    outline = shapely.make_valid(shapely.Polygon(other.outline()))
    return sum(outline.intersection(shapely.LineString(line.points)).length for line in lines)
