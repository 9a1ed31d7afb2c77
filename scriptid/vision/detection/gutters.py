"""Cut the lines that the detector drew across a gutter, by the evidence of the lines near them."""

import cv2
import numpy as np

from scriptid.vision.boxes import Boxes
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid
from scriptid.vision.spans import quantile

# All lengths are in heights of a line.
REACH = 7  # above and below a line, in which the gaps between other lines speak for a gutter
LEAST_GAPS = 3
SLACK = 0.35  # by which the detector may misplace a line's end
NARROWEST = 0.25
ROWS = 16  # to a height, in the strip where ink is looked for


def split_at_gutters(page: Pyramid, lines: list[Line], boxes: Boxes) -> list[Line]:
    """Cut each line at most once: where most rows near it have a gap, and it has no ink."""
    a, b = boxes.gaps
    if len(a) < LEAST_GAPS:
        return lines
    starts, ends = boxes.right[a], boxes.left[b]
    gap, line = boxes.touching(ends, ends, boxes.middle[b], REACH * boxes.height[b])
    margin = boxes.height[line]
    crosses = (boxes.left[line] < starts[gap] - margin) & (boxes.right[line] > ends[gap] + margin)
    order = np.argsort(line[crosses], kind="stable")
    gap, line = gap[crosses][order], line[crosses][order]
    crossings = np.bincount(gap, minlength=len(a))
    pieces = {}
    counts = np.bincount(line)
    lasts = np.cumsum(counts)
    # A line in a paragraph that is set across the page has as many like it nearby as it has gaps.
    suspects = (counts >= LEAST_GAPS) & (counts**2 > np.bincount(line, crossings[gap]))
    for n in np.flatnonzero(suspects).tolist():
        near = gap[lasts[n] - counts[n] : lasts[n]]
        slack = SLACK * boxes.height[n]
        shared = (starts[near] - slack < ends[near, None]) & (ends[near, None] < ends[near] + slack)
        near = near[shared[shared.sum(axis=1).argmax()]]
        if len(near) >= LEAST_GAPS and len(near) > crossings[near].max():
            low, high = starts[near].max() - boxes.left[n], ends[near].min() - boxes.left[n]
            if space := _space(page, lines[n], min(low, high), max(low, high)):
                pieces[n] = [
                    lines[n].between(0, space[0]),
                    lines[n].between(space[1], lines[n].length),
                ]
    return [piece for n, line in enumerate(lines) for piece in pieces.get(n, [line])]


def _space(page: Pyramid, line: Line, low: float, high: float) -> tuple[float, float] | None:
    """Return where a line is blank for about as far as from `low` to `high`. A rule is no ink."""
    step, start = line.height / ROWS, low - 1.5 * line.height
    strip = line.cut(page, start, step, (ROWS * 3 // 2, round((high - low) / step) + 3 * ROWS))
    ink = abs(strip - quantile(strip, 0.5)).astype(np.float32)
    is_rule = (cv2.dilate(ink, np.ones((1, 3))) > 0.25 * ink.max()).mean(axis=0) > 0.9
    edges = abs(np.diff(strip[ROWS // 4 : -ROWS // 4].astype(int), axis=0)).max(axis=0)
    blank = (edges < 0.3 * quantile(edges, 0.9)) | (np.convolve(is_rule, [1, 1, 1], "same") > 0)
    runs = start + step * np.flatnonzero(np.diff(blank, prepend=False, append=False))
    slack, least = SLACK * line.height, np.clip(0.55 * (high - low) / line.height, NARROWEST, 1)
    middle = (low + high) / 2
    spaces = [
        (left, right)
        for left, right in runs.reshape(-1, 2).tolist()
        if right - left >= least * line.height
        and 0.5 * line.height < left < max(high, middle + slack)
        and min(low, middle - slack) < right < line.length - 0.5 * line.height
    ]
    return max(spaces, key=lambda space: space[1] - space[0], default=None)
