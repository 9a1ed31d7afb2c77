"""Draws pen strokes as a page, at a size that suits their writing."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from scriptid import limits
from scriptid.archive.decoding.gray import Gray
from scriptid.archive.decoding.raster import Raster
from scriptid.errors import UnreadablePage

Stroke = np.ndarray  # a row of x and y for each point, with y growing downwards
Group = Sequence[Stroke]  # a word, a line or another part, as the file marks it

MOST_POINTS = 2_000_000  # over four hours of writing, at a tablet's 120 points a second

# The drawing, in pixels.
LINE_HEIGHT = 64
PEN_THICKNESS = 2  # as OpenCV takes it; the line comes out about 3 pixels wide
MARGIN = 32
LONGEST_SIDE = 8_000
SUBPIXEL_BITS = 3

# A stray point is `STRAY_DISTANCE` times as far from the middle as `MAIN_SHARE` of the points are.
STRAY_DISTANCE = 5
MAIN_SHARE = 0.9
# Far points are taken for writing if they are more than this share, and more than this number.
STRAY_SHARE = 0.005
STRAY_COUNT = 2
FEWEST_POINTS = 20  # in a file in which strays can be told

# The shares by which the pen must go up more than down, for writing to count as upside down.
OVERALL_MARGIN = 0.05
UPRIGHT_MARGIN = 0.1
CHANCE_MARGIN = 0.5  # is added for a single stroke, half of it for two, and so on

ROW_LENGTH = 24  # group heights, at the least, where stacked groups are laid out in rows
CHARACTER_STROKES = 40  # a single character has fewer
WIDEST_CHARACTER = 12  # line heights; a flat character, such as a dash, is drawn no wider


class Drawing(Raster):
    """A page of ink. `strokes` are in its pixels, in the order written.

    If the format does not say which way y grows, `may_be_upside_down` has that worked out from how
    the pen moves.
    """

    medium = "ink"

    def __init__(self, groups: Sequence[Group], may_be_upside_down: bool = False) -> None:
        self.strokes: list[Stroke] = []
        width = height = 0
        if groups := _without_empty(groups):
            strokes = _arranged(groups, may_be_upside_down)
            top_left, bottom_right = _corners(strokes)
            extent = bottom_right - top_left
            zoom = min(
                LINE_HEIGHT / (_line_height(strokes) or 1), LONGEST_SIDE / (extent.max() or 1)
            )
            self.strokes = [(stroke - top_left) * zoom + MARGIN for stroke in strokes]
            width, height = np.ceil(extent * zoom).astype(int).tolist()
        super().__init__("ink", self._draw, (width + 2 * MARGIN, height + 2 * MARGIN))

    def _draw(self, scale: float) -> Gray:
        """Draw at full size, whatever the scale."""
        page = np.full((self.height, self.width), 255, np.uint8)
        paths = []
        for stroke in self.strokes:
            points = np.concatenate([stroke[:1], stroke])  # the first twice, so a dot is drawn too
            paths.append(np.rint(points * 2**SUBPIXEL_BITS).astype(np.int32))
        cv2.polylines(
            page,
            paths,
            isClosed=False,
            color=[0],
            thickness=PEN_THICKNESS,
            lineType=cv2.LINE_AA,
            shift=SUBPIXEL_BITS,
        )
        return page


def check_point_count(count: int) -> None:
    limits.check(count, MOST_POINTS, "points of ink")


def _arranged(groups: list[Group], may_be_upside_down: bool) -> list[Stroke]:
    """Return all the strokes without stray points, upright, and with no group over another."""
    if not all(np.isfinite(stroke).all() for stroke in _strokes_of(groups)):
        raise UnreadablePage("damaged ink: a coordinate is not a finite number")
    groups = _without_strays(groups)
    if may_be_upside_down and _is_upside_down(_strokes_of(groups)):
        groups = [[stroke * (1, -1) for stroke in group] for group in groups]
    corners = np.array([_corners(group) for group in groups])
    return _in_rows(groups, corners) if _are_stacked(corners) else _strokes_of(groups)


def _strokes_of(groups: Iterable[Group]) -> list[Stroke]:
    return [stroke for group in groups for stroke in group]


def _without_empty(groups: Iterable[Group]) -> list[Group]:
    """Drop the strokes that have no points, and then the groups that have no strokes."""
    filtered = ([stroke for stroke in group if len(stroke)] for group in groups)
    return [group for group in filtered if group]


def _corners(strokes: Sequence[Stroke]) -> np.ndarray:
    """Return the top left and the bottom right corner of some strokes, as two rows of x and y."""
    points = np.concatenate(strokes)
    return np.array([points.min(axis=0), points.max(axis=0)])


def _without_strays(groups: list[Group]) -> list[Group]:
    """Drop the few points that a tablet has put far from the writing, often at its origin."""
    points = np.concatenate(_strokes_of(groups))
    middle = np.median(points, axis=0)

    def distances(stroke: Stroke) -> np.ndarray:
        return abs(stroke - middle).max(axis=1)

    reach = STRAY_DISTANCE * np.quantile(distances(points), MAIN_SHARE, method="lower")
    far_points = (distances(points) > reach).sum()
    most_strays = max(STRAY_COUNT, STRAY_SHARE * len(points))
    if len(points) < FEWEST_POINTS or not 0 < far_points <= most_strays:
        return groups
    return _without_empty(
        [stroke[distances(stroke) <= reach] for stroke in group] for group in groups
    )


def _is_upside_down(strokes: Sequence[Stroke]) -> bool:
    """Say whether the pen clearly moves up more than down.

    In upright writing it moves down more, above all in the steep parts of letters.
    """
    steps = np.concatenate([np.diff(stroke, axis=0) for stroke in strokes])
    steps = steps[steps[:, 1] != 0]
    descents = steps[:, 1]
    steepness = (descents**2 / (steps**2).sum(axis=1)) ** 2  # 1 if vertical, and 0 if level
    steep_descents = descents * steepness
    steep_margin = UPRIGHT_MARGIN + CHANCE_MARGIN / len(strokes)
    goes_up = descents.sum() < -OVERALL_MARGIN * abs(descents).sum()
    steep_parts_go_up = steep_descents.sum() < -steep_margin * abs(steep_descents).sum()
    return bool(goes_up and steep_parts_go_up)


def _are_stacked(corners: np.ndarray) -> bool:
    """Say whether most groups were written over the one before, as in a collection of words.

    `corners[group]` has that group's top left and bottom right, each as x and y. The first group
    has none before it, so two groups that overlap are not enough, and stay as they were written.
    """
    top_lefts = corners[:, 0]
    bottom_rights = corners[:, 1]
    sizes = bottom_rights - top_lefts
    moves = abs(np.diff(corners.mean(axis=1), axis=0))  # from one group's centre to the next's
    covers_previous = (moves < np.maximum(sizes[1:], sizes[:-1]) / 2).all(axis=1)
    return bool(covers_previous.sum() > len(corners) / 2)


def _in_rows(groups: Sequence[Group], corners: np.ndarray) -> list[Stroke]:
    """Move groups so that they follow each other in rows, like the words of a page."""
    widths, heights = (corners[:, 1] - corners[:, 0]).T
    usual_height = np.median(heights)
    row_height = np.quantile(heights, 0.95)
    gap = usual_height / 2
    side_of_square_page = (widths.sum() * 2 * row_height) ** 0.5
    row_length = max(ROW_LENGTH * usual_height, side_of_square_page)
    strokes = []
    x = y = 0.0  # where the middle of the next group's left side goes
    for group, ((left, top), (right, bottom)) in zip(groups, corners, strict=True):
        if x > row_length:
            x = 0
            y = y + row_height + gap
        move = np.array([x - left, y - (top + bottom) / 2])
        strokes += [stroke + move for stroke in group]
        x += right - left + gap
    return strokes


def _line_height(strokes: Sequence[Stroke]) -> float:
    """Estimate the height of a line of writing, since files give no scale that can be trusted."""
    corners = np.array([_corners([stroke]) for stroke in strokes])
    sizes = corners[:, 1] - corners[:, 0]
    width, height = corners[:, 1].max(axis=0) - corners[:, 0].min(axis=0)
    # A single character is one line, however its strokes are spaced.
    if max(width, height) <= 2 * sizes.max() and len(strokes) < CHARACTER_STROKES:
        return float(max(height, width / WIDEST_CHARACTER))
    band_height = _median_band_height(tops=corners[:, 0, 1], bottoms=corners[:, 1, 1])
    # Lines that touch make one band, so a line is taken to be at most twice a tall stroke. The
    # second term keeps a few large scribbles from counting as tall strokes.
    tall_stroke = min(np.quantile(sizes[:, 1], 0.9), 3 * np.median(sizes.max(axis=1)))
    return float(min(band_height, 2 * tall_stroke) or sizes.max())


def _median_band_height(tops: np.ndarray, bottoms: np.ndarray) -> float:
    """Merge strokes that overlap vertically into bands, and return the median stroke's band."""
    order = np.argsort(tops)
    tops, bottoms = tops[order], bottoms[order]
    lowest_so_far = np.maximum.accumulate(bottoms)
    band_starts = np.flatnonzero(np.append(True, tops[1:] > lowest_so_far[:-1]))
    band_heights = np.maximum.reduceat(bottoms, band_starts) - tops[band_starts]
    strokes_a_band = np.diff(band_starts, append=len(tops))
    return float(np.median(np.repeat(band_heights, strokes_a_band)))
