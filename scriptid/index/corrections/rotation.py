"""Updates a page's regions when a person corrects its rotation.

The lines stay where the model found them. Their angle, direction and order change.
"""

import math

from scriptid.index.schema import Row
from scriptid.records import Direction
from scriptid.scripts import is_right_to_left

WRITTEN_IN_COLUMNS = frozenset({"Hani", "Hans", "Hant", "Jpan", "Kore", "Mong"})
_PARENT_LEVEL = {"line": "block", "word": "line"}


def direction_of(script: str, is_column: bool) -> Direction:
    """Return a line's writing direction. Only scripts that are written in columns get "ttb"."""
    if is_column and script in WRITTEN_IN_COLUMNS:
        return "ttb"
    return "rtl" if is_right_to_left(script) else "ltr"


def rotate(page: Row, rotation: int) -> None:
    """Give a page a new rotation, in place, and turn its regions with it.

    If the text of most regions now runs the other way, their reading order is reversed too.
    """
    turn = (rotation - (page["rotation"] or 0)) % 360
    page["rotation"] = rotation
    if not turn:
        return
    regions = page["regions"]
    reversed_count = sum(_turn_region(region, turn) for region in regions)
    if reversed_count > len(regions) / 2:
        page["regions"] = _in_reverse_order(regions)


def _turn_region(region: Row, turn: int) -> bool:
    """Turn a region by 90, 180 or 270 degrees, and say whether its text now runs the other way."""
    was_column = region["direction"] == "ttb"
    if turn != 180:  # what was taken for a column is a line, and the reverse
        region["direction"] = direction_of(region["script"], is_column=not was_column)
    is_column = region["direction"] == "ttb"
    angle = (region["angle"] + turn + 45) % 360 - 45  # angles run from -45 to 315
    region.update(angle=round(angle, 1), corrected=True)
    # The text of a column runs a quarter turn clockwise from that of a line.
    turn_of_text = turn + (90 if is_column else 0) - (90 if was_column else 0)
    is_reversed = turn_of_text % 360 == 180
    if is_reversed and region.get("baseline"):
        region["baseline"] = _flipped_baseline(region)
    return is_reversed


def _flipped_baseline(line: Row) -> list[list[int]]:
    """Return the baseline of a line that is upside down: reversed, and across its box's middle."""
    points = line["baseline"]
    (first_x, first_y), (last_x, last_y) = points[0], points[-1]
    length = math.hypot(last_x - first_x, last_y - first_y) or 1
    normal_x = (first_y - last_y) / length  # a unit vector at right angles to the baseline
    normal_y = (last_x - first_x) / length
    to_middle_x = line["x"] + line["width"] / 2 - sum(x for x, _ in points) / len(points)
    to_middle_y = line["y"] + line["height"] / 2 - sum(y for _, y in points) / len(points)
    shift = 2 * (to_middle_x * normal_x + to_middle_y * normal_y)
    return [[round(x + shift * normal_x), round(y + shift * normal_y)] for x, y in points[::-1]]


def _in_reverse_order(regions: list[Row]) -> list[Row]:
    """Renumber the regions of each level from the other end, and return them in their new order."""
    last = {region["level"]: region["order"] for region in regions}
    for region in regions:
        region["order"] = last[region["level"]] - region["order"]
        if region["parent"] is not None:
            region["parent"] = last[_PARENT_LEVEL[region["level"]]] - region["parent"]
    return sorted(regions, key=lambda region: (region["level"], region["order"]))
