"""Measure each line's baseline, and how far its marks reach, from the ink."""

from collections.abc import Sequence

import cv2
import numpy as np

from scriptid.records import Points
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid
from scriptid.vision.spans import Spans, quantile

# All lengths are in heights of a line, and downwards from its middle.
STEP = 1 / 14
ROWS = np.arange(-12, 13) * STEP  # at which ink is sampled
BODY = 6  # rows on each side of the middle that always belong to the line
COLUMNS = 64  # samples along a line
FAINT = 0.05  # of the line's strongest row: less than this is paper
PADDING = 0.05  # around the ink
BEND = 0.15  # by which a baseline may stray from the line, to save points
BATCH = 1000  # lines


def extents(page: Pyramid, lines: Sequence[Line]) -> np.ndarray:
    """Return each line's top, baseline and bottom. Its letters must stand upright on it."""
    batches = (lines[first : first + BATCH] for first in range(0, len(lines), BATCH))
    ink = np.concatenate([_ink_by_row(page, batch) for batch in batches])
    ink -= ink.min(axis=1, keepdims=True)
    ink /= ink.max(axis=1, keepdims=True) + 1e-6
    middle = len(ROWS) // 2
    tops = -_reach(ink[:, middle::-1])
    bottoms = _reach(ink[:, middle:])
    # Most letters end at the baseline. The page's other lines help where a line has few.
    falls = -np.diff(ink + ink.mean(axis=0) / 2)[:, middle : middle + BODY + 2]
    baselines = np.minimum((falls.argmax(axis=1) + 0.5) * STEP, bottoms - PADDING)
    return np.stack([tops, baselines, bottoms], 1)


def _ink_by_row(page: Pyramid, lines: Sequence[Line]) -> np.ndarray:
    """Return how much the tone varies along each row of each line. So a rule counts for nothing."""
    heights = np.array([line.height for line in lines])
    pixels, x_scale, y_scale = page.near(1 / (STEP * quantile(heights, 0.5)))
    # Places along each centerline, and steps from there to each row
    spans = Spans([len(line.points) for line in lines])
    points = np.concatenate([line.centerline for line in lines])
    places = spans.firsts[:, None] + np.outer(spans.counts - 1, np.linspace(0.01, 0.99, COLUMNS))
    x = np.interp(places, np.arange(len(points)), points[:, 0]) * x_scale
    y = np.interp(places, np.arange(len(points)), points[:, 1]) * y_scale
    angles = np.radians([[line.angle] for line in lines])
    depths = np.outer(heights, ROWS)
    dx = np.rint(-np.sin(angles) * depths * x_scale).astype(int)
    dy = np.rint(np.cos(angles) * depths * y_scale).astype(int)
    # As positions in the flattened picture, the two can simply be added.
    width = pixels.shape[1]
    along = y.astype(int) * width + x.astype(int)
    across = dy * width + dx
    samples = pixels.take(along[:, None] + across[:, :, None], mode="clip").reshape(-1, COLUMNS)
    changes = cv2.absdiff(samples[:, 1:], samples[:, :-1])
    return cv2.reduce(changes, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32F).reshape(len(lines), -1)


def _reach(ink: np.ndarray) -> np.ndarray:
    """Return how far a line's ink goes, given its rows from the middle outwards.

    It ends at the last row with ink before the valley that parts it from the next line.
    """
    outer = np.maximum(ink[:, BODY:], FAINT)
    rows = np.arange(outer.shape[1])
    valley = rows[-1] - outer[:, ::-1].argmin(axis=1)
    last = np.where((outer > FAINT) & (rows <= valley[:, None]), rows, 0).max(axis=1)
    return (BODY + last + 0.5) * STEP + PADDING


def outlines(
    lines: Sequence[Line], extents: np.ndarray, size: np.ndarray
) -> list[tuple[Points, Points]]:
    """Return each line's baseline and polygon in as few points as will do, on a page of `size`."""
    paths = [*map(_simplified, lines)]
    spans = Spans([*map(len, paths)])
    points = np.concatenate(paths, dtype=float)
    lasts = spans.firsts + spans.counts - 1
    # A step of one height along each line, and one down from it
    along = (points[lasts] - points[spans.firsts]) * [[ln.height / ln.length] for ln in lines]
    down = along[:, ::-1] * (-1, 1)
    points[spans.firsts] -= PADDING * along
    points[lasts] += PADDING * along
    shifted = points + (extents.T[:, :, None] * down)[:, spans.owner]
    on_page = np.clip(np.rint(shifted), 0, np.subtract(size, 1)).astype(int)
    top, baseline, bottom = (tuple(zip(*side.T.tolist(), strict=True)) for side in on_page)
    return [(baseline[own], top[own] + bottom[own][::-1]) for own in spans.slices()]


def _simplified(line: Line) -> np.ndarray:
    if len(line.points) == 2:
        return line.centerline
    return cv2.approxPolyDP(line.centerline.astype(np.float32), BEND * line.height, False)[:, 0]
