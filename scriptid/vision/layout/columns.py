"""Divide a page's lines into columns, in reading order.

A set of lines is cut at its best gutter into what lies above the gutter, left of it, right of it
and below it, and each part is cut again. What has no gutter is a column, and is read row by row.
So the cells of a table or a glossary are read across.
"""

from collections.abc import Iterator

import numpy as np

from scriptid.vision.boxes import Boxes
from scriptid.vision.spans import quantile

# All lengths are in heights of a line.
INSET = 0.8  # taken off each end of a line, so that a gutter may lean or wander
PROSE_WIDTH = 9  # lines this long on both sides of a gap make it a gutter
LIST_WIDTH, LIST_ROWS = (
    4.5,
    8,
)  # and so do many shorter ones, if the sides are alike, as in an index
FEWEST_ROWS = 4  # that can show two sides to be out of step
IN_STEP = 0.75  # of one side's rows that start level with a row of the other, in a table
HEAD_PITCH, FOOT_PITCH = 1.25, 2  # times the usual pitch, that set off a running head and a footer
MOST_TRIES = 8


def columns(boxes: Boxes) -> Iterator[np.ndarray]:
    """Yield the numbers of each column's lines, from the top down."""
    beside = np.full(len(boxes.left), -1)
    beside[boxes.gaps[0]] = boxes.gaps[1]
    waiting = [np.argsort(boxes.middle, kind="stable")]
    while waiting:
        lines = waiting.pop()
        if parts := _divide(boxes, lines, beside):
            waiting += [part for part in reversed(parts) if len(part)]
        else:
            yield lines


def _divide(boxes: Boxes, lines: np.ndarray, beside: np.ndarray) -> list[np.ndarray]:
    is_member = np.zeros(len(beside) + 1, bool)  # the last stands for no neighbour
    is_member[lines] = True
    a = lines[is_member[beside[lines]]]
    b = beside[a]
    if len(a) < 2:
        return []
    for x, section, gaps in _candidates(boxes, lines, a, b):
        on_left = boxes.left[lines] + np.minimum(boxes.width / 2, 3 * boxes.height)[lines] < x
        inside, sides = lines[section], on_left[section]
        if sides.all() or not sides.any():
            continue
        if _is_gutter(boxes, inside[sides], inside[~sides], a[gaps], b[gaps]):
            pitch = quantile(np.diff(boxes.middle[a[gaps]]), 0.5)
            head, foot = _head_and_foot(
                boxes, inside, max(pitch, quantile(boxes.height[inside], 0.5))
            )
            body = slice(section.start + head, section.stop - foot)
            left, right = lines[body][on_left[body]], lines[body][~on_left[body]]
            return [lines[: body.start], left, right, lines[body.stop :]]
    return []


def _candidates(
    boxes: Boxes, lines: np.ndarray, a: np.ndarray, b: np.ndarray
) -> Iterator[tuple[float, slice, np.ndarray]]:
    """Yield stretches of white, the longest and most central first.

    Each is its x, the run of `lines` beside it, and which of the gaps from `a` to `b` it has.
    """
    height = quantile(boxes.height[lines], 0.5)

    def inner(which: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        inset = np.minimum(INSET * height, boxes.width[which] / 4)
        return boxes.left[which] + inset, boxes.right[which] - inset

    (left, right), starts, ends = inner(lines), inner(a)[1], inner(b)[0]
    edges = np.concatenate([starts, ends])
    order = np.argsort(edges)
    edges, opens = edges[order], order < len(a)
    depths = np.cumsum(2 * opens - 1)
    peaks = np.flatnonzero(opens[:-1] & ~opens[1:] & (depths[:-1] > 1))
    places = (edges[peaks] + edges[peaks + 1]) / 2
    centrality = 1 - abs((places - left.min()) / (right.max() - left.min()) - 0.5)
    best = np.argsort(-depths[peaks] * centrality, kind="stable")[:MOST_TRIES]
    middles = boxes.middle[lines]
    for x in places[best].tolist():
        gaps = np.flatnonzero((starts < x) & (x < ends))
        rows = boxes.middle[a[gaps]]
        crossing = np.flatnonzero((left < x) & (x < right))
        crossing = crossing[~_is_stray(middles[crossing], rows, height)]
        bounds = [-1, *crossing.tolist(), len(lines)]
        stretch = np.searchsorted(middles[crossing], rows)
        counts = np.bincount(stretch)
        for n in np.argsort(-counts, kind="stable")[: min((counts > 1).sum(), MOST_TRIES)].tolist():
            yield x, slice(bounds[n] + 1, bounds[n + 1]), gaps[stretch == n]


def _is_stray(crossings: np.ndarray, rows: np.ndarray, height: float) -> np.ndarray:
    """Say which lines cross a gutter alone and with no space around them, unlike a heading."""
    around = np.concatenate([[-np.inf], rows, [np.inf]])
    after = np.searchsorted(around, crossings)
    apart = np.diff(np.concatenate([[-np.inf], crossings, [np.inf]])) > 4 * height
    return (around[after] - around[after - 1] < 3.6 * height) & apart[:-1] & apart[1:]


def _is_gutter(
    boxes: Boxes, left: np.ndarray, right: np.ndarray, a: np.ndarray, b: np.ndarray
) -> bool:
    """Tell a gutter from the gap between a table's cells. Lines `a` and `b` face across it."""
    height = quantile(boxes.height[np.concatenate([a, b])], 0.5)
    narrow, wide = sorted(quantile(boxes.width[n], 0.7) / height for n in (a, b))
    is_list = len(a) >= max(LIST_ROWS, 0.7 * len(left), 0.7 * len(right))
    if narrow >= PROSE_WIDTH or (is_list and narrow >= max(LIST_WIDTH, wide / 1.4)):
        return True
    if len(a) < FEWEST_ROWS:
        return False
    firsts = [n[boxes.left[n] < quantile(boxes.left[n], 0.1) + 3 * height] for n in (left, right)]
    return max(_in_step(boxes, *firsts), _in_step(boxes, *firsts[::-1])) < IN_STEP


def _in_step(boxes: Boxes, lines: np.ndarray, others: np.ndarray) -> float:
    """Return the share of `lines` that are level with one of `others`."""
    after = np.searchsorted(boxes.middle[others], boxes.middle[lines])
    near = others[np.clip([after - 1, after], 0, len(others) - 1)]
    reach = 0.4 * np.maximum(boxes.height[near], boxes.height[lines])
    return float((abs(boxes.middle[near] - boxes.middle[lines]) < reach).any(axis=0).mean())


def _head_and_foot(boxes: Boxes, lines: np.ndarray, pitch: float) -> tuple[int, int]:
    """Count the lines that stand apart above and below columns, and belong to none of them."""
    middles, few = boxes.middle[lines], len(lines) // 4
    steps = np.diff(middles)
    head = int(np.searchsorted(middles, boxes.middle.min() + 0.7 * pitch))
    if not 0 < head <= few:
        head = 0
    elif steps[head - 1] < HEAD_PITCH * pitch:
        head *= bool(3 * boxes.width[lines[:head]].max() < quantile(boxes.width[lines], 0.5))
    breaks = np.flatnonzero((steps > FOOT_PITCH * pitch) & (middles[1:] > middles[-1] - 2 * pitch))
    foot = len(steps) - int(breaks[0]) if len(breaks) else 0
    return head, foot if foot <= few else 0
