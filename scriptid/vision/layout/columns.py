"""Divide a page's lines into columns, in reading order.

A set of lines is cut at its best gutter into what lies above the gutter, left of it, right of it
and below it, and each part is cut again. What has no gutter is a column, and is read row by row.
So the cells of a table or a glossary are read across.

Sets of lines are arrays of their numbers in `boxes`, from the top down.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scriptid.vision.boxes import Boxes
from scriptid.vision.spans import quantile

# All lengths are in heights of a line.
INSET = 0.8  # taken off each end of a line, so that a gutter may lean or wander
PROSE_WIDTH = 9  # lines this long on both sides of a gap make it a gutter
LIST_WIDTH = 4.5  # and so do shorter ones, if the sides are alike, as in an index
LIST_ROWS = 8  # the fewest of those
FEWEST_ROWS = 4  # that can show two sides to be out of step
IN_STEP = 0.75  # of one side's rows that start level with a row of the other, in a table
HEAD_PITCH, FOOT_PITCH = 1.25, 2  # times the usual pitch, that set off a running head and a footer
MOST_TRIES = 8
NO_NEIGHBOUR = -1


class _White(NamedTuple):
    """An upright stretch of paper, which may be a gutter."""

    x: float
    section: slice  # of the lines, that lie beside it
    before: np.ndarray  # the lines that end at it
    after: np.ndarray  # the line that faces each of those across it


def columns(boxes: Boxes) -> Iterator[np.ndarray]:
    """Yield the lines of each column."""
    neighbours = np.full(len(boxes), NO_NEIGHBOUR)
    neighbours[boxes.gaps[0]] = boxes.gaps[1]
    waiting = [np.argsort(boxes.middle, kind="stable")]
    while waiting:
        lines = waiting.pop()
        if parts := _divide(boxes, lines, neighbours):
            waiting += [part for part in reversed(parts) if len(part)]
        else:
            yield lines


def _divide(boxes: Boxes, lines: np.ndarray, neighbours: np.ndarray) -> list[np.ndarray]:
    """Return the lines above, left of, right of and below their best gutter, if they have one.

    `neighbours` holds the line to the right of each of the page's.
    """
    is_member = np.zeros(len(boxes) + 1, bool)  # the last entry answers for NO_NEIGHBOUR
    is_member[lines] = True
    before = lines[is_member[neighbours[lines]]]
    if len(before) < 2:
        return []
    # A line is on the side where it starts, even if it strays across.
    anchors = boxes.left[lines] + np.minimum(boxes.width / 2, 3 * boxes.height)[lines]
    for white in _white_stretches(boxes, lines, before, neighbours[before]):
        is_left = anchors < white.x
        beside = lines[white.section]
        left = beside[is_left[white.section]]
        right = beside[~is_left[white.section]]
        if len(left) and len(right) and _is_gutter(boxes, white, left, right):
            pitch = quantile(np.diff(boxes.middle[white.before]), 0.5)
            pitch = max(pitch, quantile(boxes.height[beside], 0.5))
            start = white.section.start + _head_lines(boxes, beside, pitch)
            stop = white.section.stop - _foot_lines(boxes, beside, pitch)
            body = lines[start:stop]
            is_left = is_left[start:stop]
            return [lines[:start], body[is_left], body[~is_left], lines[stop:]]
    return []


def _white_stretches(
    boxes: Boxes, lines: np.ndarray, before: np.ndarray, after: np.ndarray
) -> Iterator[_White]:
    """Yield where the gaps from `before` to `after` lie under each other, the likeliest first."""
    height = quantile(boxes.height[lines], 0.5)
    insets = np.minimum(INSET * height, boxes.width / 4)
    lefts = boxes.left + insets
    rights = boxes.right - insets
    starts = rights[before]
    ends = lefts[after]
    middles = boxes.middle[lines]
    for x in _deepest_places(starts, ends, lefts[lines].min(), rights[lines].max()):
        gaps = np.flatnonzero((starts < x) & (x < ends))
        rows = boxes.middle[before[gaps]]
        # Lines that cross x cut the white into stretches.
        crossing = np.flatnonzero((lefts[lines] < x) & (x < rights[lines]))
        crossing = crossing[~_is_stray(middles[crossing], rows, height)]
        bounds = [-1, *crossing.tolist(), len(lines)]
        stretches = np.searchsorted(middles[crossing], rows)  # of each gap
        counts = np.bincount(stretches)
        for number in np.argsort(-counts, kind="stable")[:MOST_TRIES].tolist():
            if counts[number] > 1:
                own = gaps[stretches == number]
                section = slice(bounds[number] + 1, bounds[number + 1])
                yield _White(x, section, before[own], after[own])


def _deepest_places(starts: np.ndarray, ends: np.ndarray, left: float, right: float) -> list[float]:
    """Return the places that lie in most gaps, preferring those midway from `left` to `right`."""
    edges = np.concatenate([starts, ends])
    order = np.argsort(edges)
    edges = edges[order]
    is_start = order < len(starts)
    depths = np.cumsum(np.where(is_start, 1, -1))  # the gaps that are open after each edge
    peaks = np.flatnonzero(is_start[:-1] & ~is_start[1:] & (depths[:-1] > 1))
    places = (edges[peaks] + edges[peaks + 1]) / 2
    centrality = 1 - abs((places - left) / (right - left) - 0.5)
    return places[np.argsort(-depths[peaks] * centrality, kind="stable")[:MOST_TRIES]].tolist()


def _is_stray(crossings: np.ndarray, rows: np.ndarray, height: float) -> np.ndarray:
    """Say which lines cross a gutter alone and with no space around them, unlike a heading.

    `crossings` holds the y of each, and `rows` that of each row which has the gutter.
    """
    rows = np.concatenate([[-np.inf], rows, [np.inf]])
    row_below = np.searchsorted(rows, crossings)
    is_wedged = rows[row_below] - rows[row_below - 1] < 3.6 * height
    is_apart = np.diff(np.concatenate([[-np.inf], crossings, [np.inf]])) > 4 * height
    return is_wedged & is_apart[:-1] & is_apart[1:]


def _is_gutter(boxes: Boxes, white: _White, left: np.ndarray, right: np.ndarray) -> bool:
    """Tell a gutter from the gap between a table's cells, given all the lines on its two sides."""
    facing = (white.before, white.after)
    height = quantile(boxes.height[np.concatenate(facing)], 0.5)
    narrow, wide = sorted(quantile(boxes.width[side], 0.7) / height for side in facing)
    rows = len(white.before)
    has_many_rows = rows >= max(LIST_ROWS, 0.7 * len(left), 0.7 * len(right))
    is_list = has_many_rows and narrow >= max(LIST_WIDTH, wide / 1.4)
    if narrow >= PROSE_WIDTH or is_list:
        return True
    if rows < FEWEST_ROWS:
        return False
    left, right = (_row_starters(boxes, side, height) for side in (left, right))
    return max(_share_in_step(boxes, left, right), _share_in_step(boxes, right, left)) < IN_STEP


def _row_starters(boxes: Boxes, lines: np.ndarray, height: float) -> np.ndarray:
    """Return those of the lines that start near the left edge of them all."""
    return lines[boxes.left[lines] < quantile(boxes.left[lines], 0.1) + 3 * height]


def _share_in_step(boxes: Boxes, lines: np.ndarray, others: np.ndarray) -> float:
    """Return the share of `lines` that are level with one of `others`."""
    below = np.searchsorted(boxes.middle[others], boxes.middle[lines])
    nearest = others[np.clip([below - 1, below], 0, len(others) - 1)]
    reach = 0.4 * np.maximum(boxes.height[nearest], boxes.height[lines])
    return float((abs(boxes.middle[nearest] - boxes.middle[lines]) < reach).any(axis=0).mean())


def _head_lines(boxes: Boxes, lines: np.ndarray, pitch: float) -> int:
    """Count the lines of the page's first row, if they are a running head and in no column."""
    middles = boxes.middle[lines]
    count = int(np.searchsorted(middles, boxes.middle.min() + 0.7 * pitch))
    if not 0 < count <= len(lines) // 4:
        return 0
    is_set_off = middles[count] - middles[count - 1] >= HEAD_PITCH * pitch
    are_short = boxes.width[lines[:count]].max() < quantile(boxes.width[lines], 0.5) / 3
    return count if is_set_off or are_short else 0


def _foot_lines(boxes: Boxes, lines: np.ndarray, pitch: float) -> int:
    """Count the last lines, if they stand apart below the columns."""
    middles = boxes.middle[lines]
    follows_space = np.diff(middles) > FOOT_PITCH * pitch
    is_near_end = middles[1:] > middles[-1] - 2 * pitch
    spaces = np.flatnonzero(follows_space & is_near_end)
    count = len(lines) - 1 - int(spaces[0]) if len(spaces) else 0
    return count if count <= len(lines) // 4 else 0
