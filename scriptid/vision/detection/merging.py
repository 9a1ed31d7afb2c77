"""Put together the lines that were found in several views of one page."""

import shapely

from scriptid.vision.lines import Line

LONG_LINE = 6  # heights. Shorter lines may be specks, and say little about the text's direction
FOUND_SHARE = 0.7  # of a large line's length, which smaller ones must cover to stand in its place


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
    """Put each large line in the place of those inside it, where they were only scraps of it."""
    for large in large_lines:
        if large.length > 2 * large.height:
            # It may lie between two lines that it was mistaken for, so the search is wider.
            beyond = outside(lines, [Line(large.centerline, 2 * large.height)])
            covered = sum(line.length for line in {*lines} - {*beyond})
            if covered < FOUND_SHARE * large.length:
                lines = [*outside(lines, [large]), large]
    return lines
