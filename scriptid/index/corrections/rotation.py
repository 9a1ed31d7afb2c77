"""What follows for a page's regions when a person says which way up it is.

The lines stay where the model found them. Their angle, direction and order change.
"""

import math

from scriptid.index.corrections.log import Row
from scriptid.records import Direction
from scriptid.scripts import is_right_to_left

WRITTEN_IN_COLUMNS = frozenset({"Hani", "Hans", "Hant", "Jpan", "Kore", "Mong"})
_ABOVE = {"line": "block", "word": "line"}


def direction_of(script: str, is_column: bool) -> Direction:
    if is_column and script in WRITTEN_IN_COLUMNS:
        return "ttb"
    return "rtl" if is_right_to_left(script) else "ltr"


def rotate(page: Row, rotation: int) -> None:
    turn, regions = (rotation - (page["rotation"] or 0)) % 360, page["regions"]
    page["rotation"] = rotation
    backwards = 0
    for region in regions if turn else ():
        was_column = region["direction"] == "ttb"
        if turn != 180:  # what was taken for a column is a line, and the reverse
            region["direction"] = direction_of(region["script"], not was_column)
        region.update(angle=round((region["angle"] + turn + 45) % 360 - 45, 1), corrected=True)
        # A column runs a quarter turn clockwise from a line.
        is_reversed = (turn + 90 * ((region["direction"] == "ttb") - was_column)) % 360 == 180
        backwards += is_reversed
        if is_reversed and region.get("baseline"):
            region["baseline"] = _on_the_other_side(region)
    if 2 * backwards > len(regions):
        page["regions"] = _reversed(regions)


def _on_the_other_side(line: Row) -> list[list[int]]:
    """Move a baseline across the middle of its line's ink, and reverse it."""
    points = line["baseline"]
    (x0, y0), (x1, y1) = points[0], points[-1]
    length = math.hypot(x1 - x0, y1 - y0) or 1
    across = (y0 - y1) / length, (x1 - x0) / length
    middle = line["x"] + line["width"] / 2, line["y"] + line["height"] / 2
    centre = [sum(values) / len(points) for values in zip(*points, strict=True)]
    shift = 2 * sum((m - c) * a for m, c, a in zip(middle, centre, across, strict=True))
    return [[round(x + shift * across[0]), round(y + shift * across[1])] for x, y in points[::-1]]


def _reversed(regions: list[Row]) -> list[Row]:
    last = {region["level"]: region["order"] for region in regions}
    for region in regions:
        region["order"] = last[region["level"]] - region["order"]
        if region["parent"] is not None:
            region["parent"] = last[_ABOVE[region["level"]]] - region["parent"]
    return sorted(regions, key=lambda region: (region["level"], region["order"]))
