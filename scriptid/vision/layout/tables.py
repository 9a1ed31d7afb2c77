"""Finds tables with a rule between their rows, and the lines of each cell."""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from scriptid.vision.boxes import Boxes
from scriptid.vision.pyramid import Pyramid

LINE_PIXELS = 10  # the height of a line, in the picture in which rules are sought
DARKER = 14  # gray levels than the paper above and below it, for a rule
# All lengths are in heights of a line.
SHORTEST_RULE = 8
SAME_END = 2  # by which the ends of one table's rules may differ
DEEPEST_ROW = 14
FEWEST_ROWS = 3  # with several cells. Two rules may only set off a head, a note or a table's head
MARGIN = 2


class Rule(NamedTuple):
    left: float
    right: float
    middle: float


def ruled_tables(page: Pyramid, boxes: Boxes) -> list[list[list[int]]]:
    """Return each table's cells in reading order, and each cell's lines."""
    if len(boxes.gaps[0]) < FEWEST_ROWS:
        return []
    height = float(np.median(boxes.height))
    tables = []
    is_taken = np.zeros(len(boxes), bool)
    for rules in _stacks(_rules(page, boxes, height), height):
        rows = [_row(boxes, above, below, height) for above, below in pairwise(rules)]
        cells = [cell for row in rows for cell in _read_across(row)]
        lines = [line for cell in cells for line in cell]
        if sum(len(row) > 1 for row in rows) >= FEWEST_ROWS and not is_taken[lines].any():
            is_taken[lines] = True
            tables.append(cells)
    return tables


def _rules(page: Pyramid, boxes: Boxes, height: float) -> list[Rule]:
    """Return the rules that run along the lines, from the top down."""
    corner = np.array([boxes.left.min(), boxes.middle.min()]) - MARGIN * height
    extent = np.array([boxes.right.max(), boxes.middle.max()]) + MARGIN * height - corner
    step = max(height / LINE_PIXELS, float(extent.prod()) ** 0.5 / 2000)
    pixels, *scales = page.near(1 / step)
    to_pixels = (
        np.array(scales)[:, None] * boxes.to_page @ np.column_stack([step * np.eye(2), corner])
    )
    size = np.ceil(extent / step).astype(int).tolist()
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    level = cv2.warpAffine(pixels, to_pixels, size, None, flags, cv2.BORDER_REPLICATE)
    is_thin = cv2.morphologyEx(level, cv2.MORPH_BLACKHAT, np.ones((5, 1), np.uint8)) > DARKER
    # Letters go first. Widening then bridges the upright rules that cross one, and lets it wander.
    marks = cv2.erode(is_thin.view(np.uint8), np.ones((1, 7), np.uint8))
    marks = cv2.dilate(marks, np.ones((2, 11), np.uint8))
    marks = cv2.morphologyEx(marks, cv2.MORPH_OPEN, np.ones((1, 3 * LINE_PIXELS + 1), np.uint8))
    found = []
    for outline in cv2.findContours(marks, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, depth = cv2.boundingRect(outline)
        left, middle = corner + step * np.array([x, y + depth / 2 - 1])
        if width * step > SHORTEST_RULE * height and depth < 1.5 * LINE_PIXELS:
            found.append(Rule(left, left + width * step, middle))
    return sorted(
        (rule for rule in found if not _is_text(boxes, rule)), key=lambda rule: rule.middle
    )


def _is_text(boxes: Boxes, rule: Rule) -> bool:
    """The tops and feet of a line's letters can run together like a rule."""
    is_on_it = abs(boxes.middle - rule.middle) < 0.4 * boxes.height
    shared = np.minimum(boxes.right, rule.right) - np.maximum(boxes.left, rule.left)
    return bool(np.maximum(shared[is_on_it], 0).sum() > (rule.right - rule.left) / 2)


def _stacks(rules: list[Rule], height: float) -> list[list[Rule]]:
    """Group the rules that lie close under each other, with the same ends."""
    stacks: list[list[Rule]] = []
    for rule in rules:
        for stack in stacks:
            last = stack[-1]
            shift = max(abs(rule.left - last.left), abs(rule.right - last.right))
            if shift < SAME_END * height and rule.middle - last.middle < DEEPEST_ROW * height:
                stack.append(rule)
                break
        else:
            stacks.append([rule])
    return [stack for stack in stacks if len(stack) > FEWEST_ROWS]


def _row(boxes: Boxes, above: Rule, below: Rule, height: float) -> list[list[int]]:
    """Return the cells between two rules: the sets of lines that lie over each other."""
    is_inside = (boxes.middle > above.middle) & (boxes.middle < below.middle)
    is_inside &= (boxes.left > above.left - height) & (boxes.right < above.right + height)
    cells: list[list[int]] = []
    for line in sorted(np.flatnonzero(is_inside).tolist(), key=lambda line: boxes.left[line]):
        if cells and boxes.left[line] < boxes.right[cells[-1]].max() - height / 2:
            cells[-1].append(line)
        else:
            cells.append([line])
    return [sorted(cell, key=lambda line: boxes.middle[line]) for cell in cells]


def _read_across(cells: list[list[int]]) -> list[list[int]]:
    """Cells that all have the same several lines are rows with no rule between them."""
    if len(cells) > 1 and {len(cell) for cell in cells} == {len(cells[0])} and len(cells[0]) > 2:
        return [[line] for row in zip(*cells, strict=True) for line in row]
    return cells
