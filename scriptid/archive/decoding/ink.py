"""Draws pen strokes as a page, at a size that suits their writing."""

from collections.abc import Sequence

import cv2
import numpy as np

from scriptid import limits
from scriptid.archive.decoding.raster import Gray, Raster
from scriptid.errors import UnreadablePage

Stroke = np.ndarray  # points by x and y, with y growing downwards

MOST_POINTS = 2_000_000  # over four hours of writing, at a tablet's 120 points a second
LINE_HEIGHT, PEN_WIDTH, MARGIN = 64, 3, 32  # pixels
LONGEST_SIDE = 8_000
ROW_LENGTH = 24  # heights, of the rows in which groups that share one place are laid out
SUBPIXEL_BITS = 3
STRAY_DISTANCE = 5  # times as far from the middle as nine points in ten are
STRAY_SHARE = 0.005  # of the points, above which those far away are writing too
# The shares by which the pen must go up more than down, for writing to count as upside down.
OVERALL_MARGIN = 0.05
UPRIGHT_MARGIN = 0.1
CHANCE_MARGIN = 0.5  # more for a single stroke, and less with each further one


class Drawing(Raster):
    """A page of ink. `strokes` are in its pixels, in the order written."""

    medium = "ink"

    def __init__(
        self, groups: Sequence[Sequence[Stroke]], may_be_upside_down: bool = False
    ) -> None:
        """`groups` are the file's words, lines or other parts."""
        groups = [kept for group in groups if (kept := [s for s in group if len(s)])]
        self.strokes: list[Stroke] = []
        size = np.full(2, 2 * MARGIN)
        if groups:
            if not all(np.isfinite(stroke).all() for group in groups for stroke in group):
                raise UnreadablePage("damaged ink: a coordinate is not a finite number")
            groups = _without_strays(groups)
            if may_be_upside_down and _is_upside_down([s for group in groups for s in group]):
                groups = [[stroke * (1, -1) for stroke in group] for group in groups]
            strokes = _unstacked(groups)
            low, high = _box(strokes)
            zoom = LINE_HEIGHT / (_line_height(strokes) or 1)
            zoom = min(zoom, LONGEST_SIDE / ((high - low).max() or 1))
            self.strokes = [(stroke - low) * zoom + MARGIN for stroke in strokes]
            size += np.ceil((high - low) * zoom).astype(int)
        super().__init__("ink", self._draw, (int(size[0]), int(size[1])))

    def _draw(self, scale: float) -> Gray:
        page = np.full((self.height, self.width), 255, np.uint8)
        # The first point twice, so that a dot is drawn too
        paths = [
            np.rint(s[[0, *range(len(s))]] * 2**SUBPIXEL_BITS).astype("i4") for s in self.strokes
        ]
        cv2.polylines(page, paths, False, [0], PEN_WIDTH - 1, cv2.LINE_AA, SUBPIXEL_BITS)
        return page


def check_points(count: int) -> None:
    limits.check(count, MOST_POINTS, "points of ink")


def _box(strokes: Sequence[Stroke]) -> np.ndarray:
    points = np.concatenate(strokes)
    return np.array([points.min(axis=0), points.max(axis=0)])


def _without_strays(groups: Sequence[Sequence[Stroke]]) -> Sequence[Sequence[Stroke]]:
    """Drop the few points that a tablet has put far from the writing, often at its origin."""
    points = np.concatenate([stroke for group in groups for stroke in group])
    middle = np.median(points, axis=0)

    def distances(stroke: Stroke) -> np.ndarray:
        return abs(stroke - middle).max(axis=1)

    reach = STRAY_DISTANCE * np.quantile(distances(points), 0.9, method="lower")
    strays = (distances(points) > reach).sum()
    if len(points) < 20 or not 0 < strays <= max(2, STRAY_SHARE * len(points)):
        return groups
    near = ([stroke[distances(stroke) <= reach] for stroke in group] for group in groups)
    return [kept for group in near if (kept := [stroke for stroke in group if len(stroke)])]


def _is_upside_down(strokes: Sequence[Stroke]) -> bool:
    """The pen usually moves down more than up, above all in the upright parts of letters."""
    steps = np.concatenate([np.diff(stroke, axis=0) for stroke in strokes])
    steps = steps[steps[:, 1] != 0]
    descents = steps[:, 1]
    steepness = (descents**2 / (steps**2).sum(axis=1)) ** 2
    upright = descents * steepness
    margin = UPRIGHT_MARGIN + CHANCE_MARGIN / len(strokes)
    goes_up = descents.sum() < -OVERALL_MARGIN * abs(descents).sum()
    uprights_go_up = upright.sum() < -margin * abs(upright).sum()
    return bool(goes_up and uprights_go_up)


def _unstacked(groups: Sequence[Sequence[Stroke]]) -> list[Stroke]:
    """Lay groups out in rows if each was written in the same place, as in a collection of words."""
    boxes = np.array([*map(_box, groups)])
    sizes, steps = boxes[:, 1] - boxes[:, 0], abs(np.diff(boxes.mean(axis=1), axis=0))
    covers_previous = (steps < np.maximum(sizes[1:], sizes[:-1]) / 2).all(axis=1)
    if covers_previous.sum() <= len(groups) / 2:
        return [stroke for group in groups for stroke in group]
    height, tallest = np.median(sizes[:, 1]), np.quantile(sizes[:, 1], 0.95)
    row = max(ROW_LENGTH * height, (sizes[:, 0].sum() * 2 * tallest) ** 0.5)
    strokes, x, y = [], 0.0, 0.0
    for group, (low, high) in zip(groups, boxes, strict=True):
        if x > row:
            x, y = 0, y + tallest + height / 2
        strokes += [stroke + (x - low[0], y - (low[1] + high[1]) / 2) for stroke in group]
        x += high[0] - low[0] + height / 2
    return strokes


def _line_height(strokes: Sequence[Stroke]) -> float:
    """Return the height of the band of ink that the median point is in, or of a few strokes.

    Files give no scale that can be trusted. Lines that touch make one band, so the tall strokes
    bound it, and a single character is one line however its strokes are spaced.
    """
    boxes = np.array([_box([stroke]) for stroke in strokes])
    whole, sizes = boxes[:, 1].max(axis=0) - boxes[:, 0].min(axis=0), boxes[:, 1] - boxes[:, 0]
    if whole.max() <= 2 * sizes.max() and len(strokes) < 40:
        return float(max(whole[1], whole[0] / 12))
    tops, bottoms = boxes[np.argsort(boxes[:, 0, 1])][:, :, 1].T
    reached = np.maximum.accumulate(bottoms)
    starts = np.flatnonzero(np.r_[True, tops[1:] > reached[:-1]])
    bands = np.maximum.reduceat(bottoms, starts) - tops[starts]
    band = np.median(np.repeat(bands, np.diff(starts, append=len(tops))))
    tall = min(np.quantile(sizes[:, 1], 0.9), 3 * np.median(sizes.max(axis=1)))  # not a scribble
    return float(min(band, 2 * tall) or sizes.max())
