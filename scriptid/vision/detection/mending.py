"""Mend traced lines: drop mere marks, cut lines at gutters and side notes, and join pieces."""

from itertools import compress

import numpy as np

from scriptid.vision.boxes import Boxes, by_direction
from scriptid.vision.detection.gutters import split_at_gutters
from scriptid.vision.detection.side_notes import split_off_notes
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid
from scriptid.vision.spans import quantile

MOST_ROUNDS = 4  # of cutting, since each cut is evidence for the next
# All lengths are in heights of a line.
MARK_LENGTH = 4
MARK_REACH = 0.72  # from the middle of the line that a mark belongs to
DOUBLE_REACH = 0.45  # a shorter line this near to another's middle is the same line, found twice
TOUCHING = 0.15  # pieces this close are one line, whatever the lines near them do
WIDEST_SPACE = 1.2
WIDEST_SPANNED_SPACE = 3  # where a line above or below runs past it
SPACE_REACH = 3.2  # above and below a space, where another gap would make it a gutter
LARGEST_STEP = 0.35  # up or down, between the pieces of one line
LARGEST_SIZE_RATIO = 1.5


def mend(page: Pyramid, lines: list[Line]) -> list[Line]:
    groups = by_direction(lines)
    return [line for group in groups for line in _mend(page, [lines[n] for n in group])]


def _mend(page: Pyramid, lines: list[Line]) -> list[Line]:
    """Mend lines that all run the same way."""
    boxes = Boxes.of(lines)
    is_mark = _marks(boxes)
    if is_mark.any():
        lines = [*compress(lines, ~is_mark)]
        boxes = Boxes.of(lines)
    for _ in range(MOST_ROUNDS):
        pieces = split_at_gutters(page, lines, boxes)
        if len(pieces) == len(lines):
            break
        lines = pieces
        boxes = Boxes.of(lines)
    pieces = split_off_notes(page, lines, boxes)
    if len(pieces) > len(lines):
        lines = pieces
        boxes = Boxes.of(lines)
    return _joined(lines, _continuations(boxes))


def _marks(boxes: Boxes) -> np.ndarray:
    """Say which lines are only the accents, dots or vowel signs of a longer one, their host."""
    centres = boxes.left + boxes.width / 2
    reach = np.maximum(boxes.height, quantile(boxes.height, 0.5))
    mark, host = boxes.touching(centres, centres, boxes.middle, reach)
    distance = abs(boxes.middle[mark] - boxes.middle_at(host, centres[mark])) / boxes.height[host]
    width = boxes.width[mark]
    height = boxes.height[mark]
    is_small = (width < MARK_LENGTH * height) & (width < boxes.width[host] / 2)
    is_near = distance < np.where(is_small, MARK_REACH, DOUBLE_REACH)
    is_lesser = (width < boxes.width[host]) & (height < 1.2 * boxes.height[host])
    return np.bincount(mark[is_near & is_lesser], minlength=len(centres)) > 0


def _continuations(boxes: Boxes) -> dict[int, int]:
    """Return the piece that goes on from each line, where only a wide space parts the two."""
    before, after = boxes.gaps
    smaller, larger = np.sort([boxes.height[before], boxes.height[after]], axis=0)
    spaces = (boxes.left[after] - boxes.right[before]) / larger
    may_join = spaces < WIDEST_SPANNED_SPACE
    may_join &= abs(boxes.step(before, after)) < LARGEST_STEP * larger
    may_join &= larger < LARGEST_SIZE_RATIO * smaller
    may_join &= boxes.width[before] + boxes.width[after] > MARK_LENGTH * larger  # not two specks
    if not may_join.any():
        return {}
    before = before[may_join]
    after = after[may_join]
    spanning, parted = _evidence_nearby(boxes, before, after, larger[may_join])
    is_narrow = spaces[may_join] < WIDEST_SPACE
    joins = np.where(spanning > 0, spanning > parted, (parted == 0) & is_narrow)
    joins |= spaces[may_join] < TOUCHING
    # Several lines may lead to one piece, which can continue only one of them.
    predecessors = dict(zip(after[joins].tolist(), before[joins].tolist(), strict=True))
    return {line: piece for piece, line in predecessors.items()}


def _evidence_nearby(
    boxes: Boxes, before: np.ndarray, after: np.ndarray, heights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Count the lines near each gap that run past it, and those that are parted there too."""
    starts = boxes.right[before]
    ends = boxes.left[after]
    gap, near = boxes.touching(
        left=starts - 12 * heights,  # a paragraph's last line may end well before a gutter
        right=ends + 2 * heights,
        middle=boxes.middle[before],
        reach=SPACE_REACH * heights,
    )
    is_other = (near != before[gap]) & (near != after[gap])
    start = starts[gap] - heights[gap] / 2
    end = ends[gap] + heights[gap] / 2
    next_starts = np.full(len(boxes), -np.inf)
    next_starts[boxes.gaps[0]] = boxes.left[boxes.gaps[1]]

    def count(is_such: np.ndarray) -> np.ndarray:
        return np.bincount(gap, is_other & is_such, len(before))

    spanning = count((boxes.left[near] < start) & (boxes.right[near] > end))
    ending = count((boxes.right[near] < end) & (next_starts[near] > start))
    beginning = count(boxes.left[near] > start)  # as the lines of a next column do
    return spanning, np.maximum(ending, beginning)


def _joined(lines: list[Line], continuations: dict[int, int]) -> list[Line]:
    """Join each chain of pieces into one line. `continuations` gives each piece's next one."""
    joined = []
    later_pieces = set(continuations.values())
    for first in range(len(lines)):
        if first in later_pieces:
            continue
        numbers = [first]
        while numbers[-1] in continuations:
            numbers.append(continuations[numbers[-1]])
        pieces = [lines[number] for number in numbers]
        joined.append(Line.joining(pieces) if len(pieces) > 1 else pieces[0])
    return joined
