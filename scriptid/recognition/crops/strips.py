"""Cuts lines out of a page: straight, dark on white, and free of their neighbours' ink."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from typing import NamedTuple

import cv2
import numpy as np

from scriptid.vision.lines import Line

# Lengths are in pixels of a strip.
HEIGHT = 40  # of a line. Tesseract's networks see 36 or 48, margins included
ROWS = 88  # of a strip, which has the line in its middle
END = 32  # of a strip, past each end of its line
LONGEST = 30_000  # OpenCV and Tesseract refuse images past 32,767
SIDE_MARGIN = 4  # of a crop. Tesseract reads stops and quotes into wider ones
GAP_REACH = 12  # that a cut may move to avoid ink
SPECK = 10  # in area. Smaller marks stay in the image, but do not widen a crop
# A crop is this many times as tall as the rows that hold the middle 80% of its ink. Its letters
# then have one size, whether or not any of them has an ascender.
CROP_HEIGHT = 2.6
LEAST_MARGIN = 0.12  # of the ink's height, above and below it
BASELINE_INK = 0.9  # of the ink lies above the baseline
CLEAR_ROW = 0.2  # of the ink in a usual row of a line: one with less lies outside its letters
LEAST_PAPER = 0.4  # of a line's area. Where less of it is light, the letters are the light part

# A small map of the page says which line is nearest to each place.
MAP_LINE_HEIGHT = 10
MAP_MOST_PIXELS = 25e6
MAP_STEP = 4  # pixels of a strip to one of the map, roughly

_TOP = (ROWS - HEIGHT) // 2  # the line's first row
_BOTTOM = (ROWS + HEIGHT) // 2
_OWN, _WHOLE, _LARGE = 1, 2, 4  # flags of a mark


class Edges(NamedTuple):
    """A part of a strip. The right and bottom edges are just past it."""

    left: int
    top: int
    right: int
    bottom: int


@dataclass(frozen=True, eq=False)
class Strip:
    """One line, made straight and `HEIGHT` pixels high."""

    line: Line  # on the page
    image: np.ndarray  # in gray
    ink: np.ndarray  # 1 where the line's own letters are

    @property
    def width(self) -> int:
        return int(self.ink.shape[1])

    def baseline(self, start: int, end: int) -> int:
        """Return the row on which the letters between two columns stand."""
        ink_above = self.ink[:, start:end].sum(axis=1).cumsum()
        return int(np.searchsorted(ink_above, BASELINE_INK * ink_above[-1]))

    def column_of(self, x: float, y: float) -> float:
        """Return the column in which a point of the page lies."""
        along = np.dot((x, y) - self.line.centerline[0], _heading(self.line))
        return float(along) / _step(self.line) + END

    def on_page(self, columns: Sequence[float], rows: Sequence[float]) -> np.ndarray:
        """Return the page's x and y for points of the strip."""
        return _axis(self.line, np.array(columns)) + _offsets(self.line, np.array(rows))

    def gap_near(self, column: float) -> int:
        """Return the column within `GAP_REACH` that crosses the least ink, or the nearest such."""
        middle = int(np.clip(column, 0, self.width - 1))
        near = np.arange(max(middle - GAP_REACH, 0), min(middle + GAP_REACH, self.width))
        costs = self.ink[:, near].sum(axis=0) * GAP_REACH + abs(near - column)
        return int(near[costs.argmin()])

    def gaps(self, start: float, end: float) -> np.ndarray:
        """Return the start and end of each run of blank columns that has ink on both sides."""
        first = max(int(start), 0)
        inked = first + np.flatnonzero(self.ink[:, first : max(ceil(end), 0)].any(axis=0))
        return np.column_stack([inked[:-1] + 1, inked[1:]])[np.diff(inked) > 1]

    def widest_gap(self, start: float, end: float) -> int:
        return int(np.diff(self.gaps(start, end)).max(initial=0))

    def ink_box(self, start: float, end: float) -> Edges | None:
        """Return the edges of the ink between two columns, or None if there is none."""
        first = max(int(start), 0)
        x, y, width, height = cv2.boundingRect(self.ink[:, first : max(ceil(end), first)].copy())
        return Edges(first + x, y, first + x + width, y + height) if width else None

    def framed(self, box: Edges) -> np.ndarray:
        """Return the image of an `ink_box`, with the margins that suit a line recogniser."""
        left, top, right, bottom = box
        row_ink = cv2.reduce(self.ink[:, left:right], 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)
        ink_above = row_ink.cumsum()
        total = ink_above[-1]
        high, low = np.interp([0.1 * total, 0.9 * total], ink_above, np.arange(ROWS) + 0.5)
        middle = (high + low) / 2
        half_height = CROP_HEIGHT * (low - high) / 2
        margin = LEAST_MARGIN * (bottom - top)
        first_row = int(min(middle - half_height, top - margin))
        last_row = ceil(max(middle + half_height, bottom + margin))
        # One column of each side margin is the strip's own, which has the letters' soft edges.
        return cv2.copyMakeBorder(
            self.image[max(first_row, 0) : last_row, max(left - 1, 0) : right + 1],
            top=max(-first_row, 0),
            bottom=max(last_row - ROWS, 0),
            left=SIDE_MARGIN - 1,
            right=SIDE_MARGIN - 1,
            borderType=cv2.BORDER_CONSTANT,
            value=[255],
        )


def cut_strips(
    pixels: np.ndarray, lines: Sequence[Line], glossed: Collection[int] = ()
) -> list[Strip]:
    """`pixels` are the page at full size. A column is laid down with its top to the left.

    Small marks above the `glossed` lines are furigana or the like, and are left out.
    """
    if not lines:
        return []
    nearest, scale = _nearest_lines(pixels.shape, lines)
    strips = []
    for number, line in enumerate(lines):
        columns = ceil(line.length / _step(line)) + 2 * END
        gray, ink = _whiten(_straightened(pixels, line, columns))
        along = _axis(line, np.arange(0, columns, MAP_STEP) + MAP_STEP / 2)
        across = _offsets(line, np.arange(0, ROWS, MAP_STEP) + MAP_STEP / 2)
        owners = _sample(nearest, along * scale, across * scale, cv2.INTER_NEAREST)
        is_nearest = (owners == _label(number)).repeat(MAP_STEP, 1).repeat(MAP_STEP, 0)
        if number in glossed:
            _erase_glosses(gray, ink)
        strips.append(Strip(line, *_isolate(gray, ink, is_nearest[:, :columns])))
    return strips


def _step(line: Line) -> float:
    """Return the page's pixels to one of the strip's."""
    return max(line.height / HEIGHT, line.length / LONGEST)


def _heading(line: Line) -> list[float]:
    """Return the unit vector from the line's start to its end."""
    return ((line.centerline[-1] - line.centerline[0]) / line.length).tolist()


def _axis(line: Line, columns: np.ndarray) -> np.ndarray:
    """Return the page's x and y for the strip's middle row, in these columns."""
    dx, dy = _heading(line)
    start = line.centerline[0]
    along = (columns - END) * _step(line)
    bends = (line.centerline - start) @ (-dy, dx)  # how far each point is from a straight line
    bend = np.interp(along * (len(bends) - 1) / line.length, np.arange(len(bends)), bends)
    return start + np.outer(along, (dx, dy)) + np.outer(bend, (-dy, dx))


def _offsets(line: Line, rows: np.ndarray) -> np.ndarray:
    """Return the steps on the page from the strip's middle row to these rows."""
    dx, dy = _heading(line)
    return np.outer((rows - ROWS / 2) * _step(line), (-dy, dx))


def _label(number: int) -> int:
    """Labels have 16 bits, and only those of neighbours need to differ."""
    return number % 0xFFFF + 1


def _nearest_lines(shape: tuple[int, ...], lines: Sequence[Line]) -> tuple[np.ndarray, float]:
    """Return a small map of the page with the label of each place's nearest line, and its scale."""
    usual_height = float(np.median([line.height for line in lines]))
    largest = min(sqrt(MAP_MOST_PIXELS / (shape[0] * shape[1])), LONGEST / max(shape))
    scale = min(MAP_LINE_HEIGHT / usual_height, largest, 1)
    cores = np.zeros([ceil(side * scale) for side in shape], np.uint16)
    for number, line in enumerate(lines):
        # With a shift of 4, OpenCV takes points in sixteenths of a pixel.
        outline = np.rint((line.outline(0.5) * scale - 0.5) * 16).astype(np.int32)
        cv2.fillPoly(cores, [outline], (_label(number),), shift=4)
    _, nearest = cv2.distanceTransformWithLabels(
        (cores == 0).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    # OpenCV numbers the cores' pixels from 1, row by row.
    labels = np.insert(cores[cores > 0], 0, 0)
    return labels[nearest], scale


def _sample(
    image: np.ndarray, along: np.ndarray, across: np.ndarray, interpolation: int
) -> np.ndarray:
    """Return the image at each sum of a point `along` and a step `across`."""
    # OpenCV has its pixels' middles on whole numbers.
    x, y = (np.add.outer(across[:, n], along[:, n] - 0.5, dtype="f4") for n in (0, 1))
    return cv2.remap(image, x, y, interpolation, borderMode=cv2.BORDER_REPLICATE)


def _straightened(pixels: np.ndarray, line: Line, columns: int) -> np.ndarray:
    """Sample the part of the page under a strip, averaged first where that shrinks it."""
    along = _axis(line, np.arange(columns) + 0.5)
    across = _offsets(line, np.arange(ROWS) + 0.5)
    reach = abs(across[0]) + 4  # with room for the interpolation
    last = np.subtract(pixels.shape[::-1], 1)
    low = np.clip(along.min(axis=0) - reach, 0, last).astype(int)
    high = np.clip(along.max(axis=0) + reach, 0, last).astype(int) + 1
    part = pixels[low[1] : high[1], low[0] : high[0]]
    if (shrink := 1.5 / _step(line)) < 1:
        size = np.ceil((high - low) * shrink).astype(int).tolist()
        part = cv2.resize(part, size, interpolation=cv2.INTER_AREA)
    scale = part.shape[::-1] / (high - low)
    return _sample(part, (along - low) * scale, across * scale, cv2.INTER_CUBIC)


def _core(strip: np.ndarray) -> np.ndarray:
    """Return a view of the line itself, without the strip's margins."""
    return strip[_TOP:_BOTTOM, END:-END]


def _whiten(gray: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the strip with white paper and black ink, and which of its pixels are ink."""
    around = gray[_TOP - 6 : _BOTTOM + 6, END - 6 : 6 - END]
    if cv2.threshold(around, 0, 1, cv2.THRESH_OTSU)[1].mean() < LEAST_PAPER:
        gray = 255 - gray
    # Closing takes the letters away, and leaves the paper's shading to be divided out.
    small = cv2.resize(gray, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    paper = cv2.blur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8)), (5, 5))
    gray = cv2.divide(gray, cv2.resize(paper, gray.shape[::-1]), scale=255)
    threshold = int(cv2.threshold(_core(gray), 0, 1, cv2.THRESH_OTSU)[0])
    pixels_up_to = cv2.calcHist([_core(gray)], [0], None, [256], [0, 256]).cumsum()  # each tone
    inked = pixels_up_to[threshold]
    total = pixels_up_to[-1]
    if inked in (0, total):
        return np.full_like(gray, 255), np.zeros(gray.shape, bool)
    # The darkest fifth of the ink becomes black, and the lighter half of the paper white.
    black, white = np.searchsorted(pixels_up_to, [0.2 * inked, (inked + total) / 2])
    tones = np.interp(np.arange(256), [black, white], [0, 255]).astype(np.uint8)
    return cv2.LUT(gray, tones), gray <= threshold


def _erase_glosses(gray: np.ndarray, ink: np.ndarray) -> None:
    """Whiten all above the lowest clear row near the top of a line of square characters."""
    rows = ink[:, END:-END].sum(axis=1)
    is_clear = rows[: _TOP + HEIGHT // 3] < CLEAR_ROW * np.median(rows[_TOP:_BOTTOM])
    parting = np.flatnonzero(is_clear).max(initial=0)
    gray[:parting] = 255
    ink[:parting] = False


def _isolate(
    gray: np.ndarray, ink: np.ndarray, is_nearest: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the line's own image and ink. `is_nearest` is where no other line is closer.

    A mark that runs on into another line is cut between the two.
    """
    marks, is_own, is_whole, is_speck = _marks(ink, is_nearest)
    # Pixels are looked up once for all three properties, as that is the slow step.
    flags = (is_own * _OWN + is_whole * _WHOLE + ~is_speck * _LARGE).astype(np.uint8).take(marks)
    in_band = is_nearest.copy()
    in_band[: _TOP - 6] = False
    in_band[_BOTTOM + 6 :] = False
    in_band[_TOP + 4 : _BOTTOM - 4] = True
    own = ((flags & _WHOLE) > 0) | (((flags & _OWN) > 0) & in_band)

    shown = _grown(own)
    _core(shown)[:] = True  # with the faint strokes that are not ink
    shown = own | (shown & ~_grown(ink & ~own))
    whiteout = 255 * (~shown).view(np.uint8)
    return np.maximum(gray, whiteout), (own & ((flags & _LARGE) > 0)).view(np.uint8)


def _marks(ink: np.ndarray, is_nearest: np.ndarray) -> tuple[np.ndarray, ...]:
    """Number the connected marks. Return each pixel's number, and three answers for each mark.

    The first says whether it belongs to the line: it reaches the line's middle, or lies close by
    and mostly nearer to this line than to any other, as vowel signs do. The second says whether
    all of it does, and the third whether it is a speck.
    """
    count, marks, stats, _ = cv2.connectedComponentsWithStatsWithAlgorithm(
        ink.view(np.uint8), 8, cv2.CV_32S, cv2.CCL_BBDT
    )
    left, top, width, height, area = stats.T
    right = left + width
    bottom = top + height
    columns = ink.shape[1]
    nearest_share = np.bincount(marks[is_nearest & ink], minlength=count) / np.maximum(area, 1)
    leaves_strip = (top == 0) | (bottom == ROWS)

    is_close = (bottom > _TOP - 8) & (top < _BOTTOM + 8)
    is_close &= (right > END - 12) & (left < columns - END + 12)
    is_inside = ~leaves_strip & (left > 0) & (right < columns)
    is_underline = width >= 2.5 * HEIGHT
    is_own = is_close & is_inside & (nearest_share > 0.5) & ~is_underline
    in_middle = marks[_TOP + HEIGHT // 4 : _BOTTOM - HEIGHT // 4, END - 5 : 5 - END]
    is_own[in_middle] = True
    is_column_rule = (height >= 0.95 * ROWS) & (width <= 0.4 * HEIGHT)
    is_own &= ~is_column_rule
    is_own[0] = False  # the paper
    is_whole = is_own & (nearest_share >= 0.75) & ~leaves_strip
    return marks, is_own, is_whole, area <= SPECK


def _grown(mask: np.ndarray) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
