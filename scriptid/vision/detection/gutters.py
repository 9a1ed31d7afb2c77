"""Cut the lines that the detector drew across a gutter, by the evidence of the lines near them."""

from collections.abc import Iterator

import cv2
import numpy as np

from scriptid.vision.boxes import Boxes
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid
from scriptid.vision.spans import quantile

LEAST_GAPS = 3  # between other lines, that can show a gutter
ROWS = 16  # to a height, in the strip where ink is looked for
CLEARLY_NEARER = 1.5  # a ratio of two distances
# These are in heights of a line.
REACH = 7  # above and below a line, in which the gaps between other lines speak for a gutter
SLACK = 0.35  # by which the detector may misplace a line's end
NARROWEST = 0.25  # of a gutter
STRIP_MARGIN = 1.5  # on each side of the gutter


def split_at_gutters(page: Pyramid, lines: list[Line], boxes: Boxes) -> list[Line]:
    """Cut each line at most once: where most rows near it have a gap, and it has no ink.

    `boxes` holds the same lines in the same order, as they would lie on a level page.
    """
    pieces = [[line] for line in lines]
    for number, start, end in _crossed_gutters(boxes):
        line = lines[number]
        if space := blank_stretch(page, line, start, end):
            pieces[number] = [line.between(0, space[0]), line.between(space[1], line.length)]
    return [piece for own in pieces for piece in own]


def _crossed_gutters(boxes: Boxes) -> Iterator[tuple[int, float, float]]:
    """Yield each line that seems to cross a gutter, and how far along it that starts and ends."""
    before, after = boxes.gaps
    if len(before) < LEAST_GAPS:
        return
    starts = boxes.right[before]
    ends = boxes.left[after]
    # Pairs of a gap and a line nearby that runs past both its sides
    gaps, lines = boxes.touching(ends, ends, boxes.middle[after], REACH * boxes.height[after])
    crosses = boxes.left[lines] < starts[gaps] - boxes.height[lines]
    crosses &= boxes.right[lines] > ends[gaps] + boxes.height[lines]
    gaps = gaps[crosses]
    lines = lines[crosses]
    crossings = np.bincount(gaps, minlength=len(before))  # of each gap
    gap_counts = np.bincount(lines)  # of each line
    # In a paragraph that is set across the page, a line's gaps are each crossed by many like it.
    is_alone = gap_counts**2 > np.bincount(lines, crossings[gaps])
    for line in np.flatnonzero((gap_counts >= LEAST_GAPS) & is_alone).tolist():
        near = gaps[lines == line]
        # Take the most gaps that lie under each other: those that share the end of one of them.
        slack = SLACK * boxes.height[line]
        shares_end = starts[near] - slack < ends[near, None]
        shares_end &= ends[near, None] < ends[near] + slack
        # Each counts by the text beside it, so that the gaps in a running head count for little.
        weights = boxes.width[before[near]] + boxes.width[after[near]]
        near = near[shares_end[(shares_end @ weights).argmax()]]
        if len(near) < LEAST_GAPS or len(near) <= crossings[near].max():
            continue
        also_crossing = lines[np.isin(gaps, near) & (lines != line)]
        if not _is_in_paragraph(boxes, line, also_crossing, parted=after[near]):
            start, end = sorted((starts[near].max(), ends[near].min()))
            yield line, start - boxes.left[line], end - boxes.left[line]


def _is_in_paragraph(boxes: Boxes, line: int, crossing: np.ndarray, parted: np.ndarray) -> bool:
    """Say whether a line lies clearly nearer to others that cross a gutter than to the columns."""
    to_crossing = abs(boxes.middle[crossing] - boxes.middle[line]).min(initial=np.inf)
    to_parted = abs(boxes.middle[parted] - boxes.middle[line]).min()
    return bool(to_parted > CLEARLY_NEARER * to_crossing)


def blank_stretch(
    page: Pyramid, line: Line, start: float, end: float
) -> tuple[float, float] | None:
    """Return the widest part of a line without ink that lies about from `start` to `end`."""
    height = line.height
    step = height / ROWS
    origin = start - STRIP_MARGIN * height
    columns = round((end - start) / step + 2 * STRIP_MARGIN * ROWS)
    is_blank = _blank_columns(line.cut(page, origin, step, (3 * ROWS, columns)))
    edges = origin + step * np.flatnonzero(np.diff(is_blank, prepend=False, append=False))

    least_width = np.clip(0.55 * (end - start), NARROWEST * height, height)
    middle = (start + end) / 2
    latest_left = max(end, middle + SLACK * height)
    earliest_right = min(start, middle - SLACK * height)
    stretches = [
        (left, right)
        for left, right in edges.reshape(-1, 2).tolist()
        if right - left >= least_width
        and height / 2 < left < latest_left
        and earliest_right < right < line.length - height / 2
    ]
    return max(stretches, key=lambda stretch: stretch[1] - stretch[0], default=None)


def _blank_columns(strip: np.ndarray) -> np.ndarray:
    """Say which columns of a line have no letters. An upright rule may stand in them.

    The line fills the middle third of the `strip`.
    """
    ink = abs(strip - quantile(strip, 0.5)).astype(np.float32)
    is_inked = cv2.dilate(ink, np.ones((1, 3))) > 0.25 * ink.max()
    # A rule runs right through the line, or ends in it at the top or foot of the columns.
    above, below = np.split(is_inked, 2)
    through = is_inked[ROWS * 3 // 4 : -ROWS * 3 // 4]
    is_rule = np.any([rows.mean(axis=0) > 0.9 for rows in (above, through, below)], axis=0)
    is_beside_rule = np.convolve(is_rule, [1, 1, 1], "same") > 0
    line_itself = strip[ROWS:-ROWS].astype(int)
    contrasts = abs(np.diff(line_itself, axis=0)).max(axis=0)
    return (contrasts < 0.3 * quantile(contrasts, 0.9)) | is_beside_rule
