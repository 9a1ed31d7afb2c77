"""Mend traced lines: part them at gutters, join their pieces, and give marks back to them."""

from itertools import compress

import numpy as np

from scriptid.vision.boxes import Boxes, by_direction
from scriptid.vision.detection.gutters import split_at_gutters
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid
from scriptid.vision.spans import quantile

MOST_ROUNDS = 4  # of cutting, since each cut is evidence for the next
# All lengths are in heights of a line.
MARK_LENGTH, MARK_REACH = 4, 0.72  # of a mark, and from the middle of its line
DOUBLE_REACH = 0.45  # a shorter line this near to another's middle is the same line, found twice
WIDEST_SPACE, WIDEST_SPACE_IN_TEXT = 1.2, 3  # the second holds where a line above or below spans it
SPACE_REACH = 3.2  # above and below a space, where another gap would make it a gutter
LARGEST_STEP = 0.35  # up or down, between the pieces of one line
LARGEST_SIZE_RATIO = 1.5


def mend(page: Pyramid, lines: list[Line]) -> list[Line]:
    groups = by_direction(lines) if lines else []
    return [line for group in groups for line in _mend(page, [lines[n] for n in group])]


def _mend(page: Pyramid, lines: list[Line]) -> list[Line]:
    boxes = Boxes.of(lines)
    if (is_mark := _marks(boxes)).any():
        boxes = Boxes.of(lines := [*compress(lines, ~is_mark)])
    for _ in range(MOST_ROUNDS):
        if len(pieces := split_at_gutters(page, lines, boxes)) == len(lines):
            break
        boxes = Boxes.of(lines := pieces)
    return _joined(lines, _continuations(boxes))


def _marks(boxes: Boxes) -> np.ndarray:
    """Say which lines are only the accents, dots or vowel signs of a longer one."""
    centre = boxes.left + boxes.width / 2
    reach = np.maximum(boxes.height, quantile(boxes.height, 0.5))
    mark, host = boxes.touching(centre, centre, boxes.middle, reach)
    away = abs(boxes.middle[mark] - boxes.middle_at(host, centre[mark])) / boxes.height[host]
    width, height = boxes.width[mark], boxes.height[mark]
    is_small = (width < MARK_LENGTH * height) & (2 * width < boxes.width[host])
    belongs = (away < np.where(is_small, MARK_REACH, DOUBLE_REACH)) & (width < boxes.width[host])
    belongs &= height < 1.2 * boxes.height[host]
    return np.bincount(mark[belongs], minlength=len(centre)) > 0


def _continuations(boxes: Boxes) -> dict[int, int]:
    """Return the piece that goes on from a line, where only a wide space parts them."""
    a, b = boxes.gaps
    smaller, larger = np.sort([boxes.height[a], boxes.height[b]], axis=0)
    space = (boxes.left[b] - boxes.right[a]) / larger
    close = (space < WIDEST_SPACE_IN_TEXT) & (abs(boxes.step(a, b)) < LARGEST_STEP * larger)
    close &= larger < LARGEST_SIZE_RATIO * smaller
    close &= boxes.width[a] + boxes.width[b] > MARK_LENGTH * larger  # two specks make no line
    if not close.any():
        return {}
    next_starts = np.full(len(boxes.left), -np.inf)
    next_starts[a] = boxes.left[b]
    a, b, space, height = a[close], b[close], space[close], larger[close]
    start, end = boxes.right[a], boxes.left[b]
    gap, near = boxes.touching(
        start - 12 * height, end + 2 * height, boxes.middle[a], SPACE_REACH * height
    )
    other, slack = (near != a[gap]) & (near != b[gap]), height[gap] / 2
    spans = (boxes.left[near] < start[gap] - slack) & (boxes.right[near] > end[gap] + slack)
    parted = (boxes.right[near] < end[gap] + slack) & (next_starts[near] > start[gap] - slack)
    begins = boxes.left[near] > start[gap] - slack  # as the lines of a next column do
    spanning, *sides = (np.bincount(gap, other & each, len(a)) for each in (spans, parted, begins))
    gaps = np.maximum(*sides)
    joins = np.where(spanning > 0, spanning > gaps, (gaps == 0) & (space < WIDEST_SPACE))
    sources = dict(zip(b[joins].tolist(), a[joins].tolist(), strict=True))
    return {source: piece for piece, source in sources.items()}


def _joined(lines: list[Line], continuations: dict[int, int]) -> list[Line]:
    joined, later = [], set(continuations.values())
    for number, line in enumerate(lines):
        if number not in later:
            pieces = [line]
            while number in continuations:
                pieces.append(lines[number := continuations[number]])
            joined.append(Line.joining(pieces) if len(pieces) > 1 else line)
    return joined
