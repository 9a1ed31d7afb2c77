"""Measure each line's baseline, and how far its marks reach, from the ink."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from scriptid.records import Points
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid
from scriptid.vision.spans import Spans

# All lengths are in heights of a line, and downwards from its middle.
STEP = 1 / 14
ROWS = np.arange(-12, 13) * STEP  # at which ink is sampled
BODY = 6  # rows on each side of the middle that always belong to the line
COLUMNS = 80  # samples along a line
FAINT = 0.05  # of the line's strongest row: less than this is paper
PADDING = 0.07  # around the ink
BEND = 0.15  # by which a baseline may stray from the line, to save points
BATCH = 1000  # lines


@dataclass(frozen=True, slots=True)
class Extent:
    top: float
    baseline: float
    bottom: float


def extents(page: Pyramid, lines: Sequence[Line]) -> list[Extent]:
    """The letters of each line must stand upright on it."""
    batches = (lines[n : n + BATCH] for n in range(0, len(lines), BATCH))
    ink = np.concatenate([_profiles(page, batch) for batch in batches])
    ink -= ink.min(axis=1, keepdims=True)
    ink /= ink.max(axis=1, keepdims=True) + 1e-6
    middle = len(ROWS) // 2
    tops, bottoms = -_reach(ink[:, middle::-1]), _reach(ink[:, middle:])
    # Most letters end at the baseline. The page's other lines help where a line has few.
    falls = -np.diff(ink + ink.mean(axis=0) / 2)[:, middle : middle + BODY + 2]
    baselines = (falls.argmax(axis=1) + 0.5) * STEP
    return [*map(Extent, tops.tolist(), baselines.tolist(), bottoms.tolist())]


def _profiles(page: Pyramid, lines: Sequence[Line]) -> np.ndarray:
    """Return how much the tone varies along each row of each line. So a rule counts for nothing."""
    heights = np.array([line.height for line in lines])
    pixels, *scales = page.near(1 / (STEP * float(np.median(heights))))
    spans = Spans([len(line.points) for line in lines])
    points = np.concatenate([line.centerline for line in lines])
    places = spans.firsts[:, None] + np.outer(spans.counts - 1, np.linspace(0.01, 0.99, COLUMNS))
    x, y = (np.interp(places, np.arange(len(points)), points[:, n]) * scales[n] for n in (0, 1))
    angles, down = np.radians([[line.angle] for line in lines]), np.outer(heights, ROWS)
    dx, dy = -np.sin(angles) * down * scales[0], np.cos(angles) * down * scales[1]
    width = pixels.shape[1]
    along, across = y.astype(int) * width + x.astype(int), np.rint(dy) * width + np.rint(dx)
    samples = pixels.take(along[:, None] + across.astype(int)[:, :, None], mode="clip")
    samples = samples.reshape(-1, COLUMNS)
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


def outline(line: Line, extent: Extent, size: Sequence[int]) -> tuple[Points, Points]:
    """Return a line's baseline and polygon in as few points as will do, on a page of `size`."""
    (x, y), *bends, (end_x, end_y) = line.points
    if bends:
        fewer = cv2.approxPolyDP(line.centerline.astype(np.float32), BEND * line.height, False)
        bends = fewer[1:-1, 0].tolist()
    dx, dy = ((end - start) * line.height / line.length for start, end in ((x, end_x), (y, end_y)))
    first, last = [x - PADDING * dx, y - PADDING * dy], [end_x + PADDING * dx, end_y + PADDING * dy]
    points, (width, height) = [first, *bends, last], size

    def shifted(down: float) -> Points:
        return tuple(
            (min(max(round(x - down * dy), 0), width), min(max(round(y + down * dx), 0), height))
            for x, y in points
        )

    return shifted(extent.baseline), shifted(extent.top) + shifted(extent.bottom)[::-1]
