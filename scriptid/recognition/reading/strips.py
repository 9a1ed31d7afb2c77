"""Cuts lines out of a page: straight, dark on white, and free of their neighbours' ink."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import ceil, sqrt

import cv2
import numpy as np

from scriptid.vision.lines import Line

HEIGHT = 40  # pixels of a line in its strip. Tesseract's networks see 36 or 48, margins included
ROWS, END = 88, 32  # of a strip, and its columns past each end of the line
LONGEST = 30_000  # columns; OpenCV and Tesseract refuse images past 32,767
MAP_HEIGHT, MAP_PIXELS = 10, 25e6  # of a line, and at most in all, in the map of nearest lines
COARSE = 4  # pixels of a strip to one of that map, roughly
SPECK = 10  # pixels; smaller marks stay in the image, but do not widen a crop
# A crop is this many times as tall as the rows that hold the middle 80% of its ink. Its letters
# then have one size, whether or not any of them has an ascender.
CROP_HEIGHT = 2.6
LEAST_MARGIN = 0.12  # of the ink's height, above and below it
SIDE_MARGIN = 4  # pixels; Tesseract reads stops and quotes into wider ones
CLEAR_ROW = 0.1  # of the ink in a usual row of a line: one with less lies outside its letters
GAP_REACH = 12  # pixels that a cut may move to avoid ink

_TOP, _BOTTOM = (ROWS - HEIGHT) // 2, (ROWS + HEIGHT) // 2


@dataclass(frozen=True, eq=False)
class Strip:
    line: Line
    image: np.ndarray
    ink: np.ndarray

    def column_of(self, x: float, y: float) -> float:
        """Return the column in which a point of the page lies."""
        along = np.dot((x, y) - self.line.centerline[0], _heading(self.line))
        return float(along) / _step(self.line) + END

    def on_page(self, columns: Sequence[float], rows: Sequence[float]) -> np.ndarray:
        """Return the page's x and y for points of the strip."""
        return _axis(self.line, np.array(columns)) + _offsets(self.line, np.array(rows))

    def gap_near(self, column: float) -> int:
        """Return the nearest column that crosses the least ink."""
        middle = int(np.clip(column, 0, self.ink.shape[1] - 1))
        near = np.arange(max(middle - GAP_REACH, 0), min(middle + GAP_REACH, self.ink.shape[1]))
        return int(near[(self.ink[:, near].sum(axis=0) * GAP_REACH + abs(near - column)).argmin()])

    def gaps(self, start: float, end: float) -> np.ndarray:
        """Return the start and end of each run of blank columns that has ink on both sides."""
        first = max(int(start), 0)
        inked = first + np.flatnonzero(self.ink[:, first : max(ceil(end), 0)].any(axis=0))
        return np.column_stack([inked[:-1] + 1, inked[1:]])[np.diff(inked) > 1]

    def widest_gap(self, start: float, end: float) -> int:
        return int(np.diff(self.gaps(start, end)).max(initial=0))

    def ink_box(self, start: float, end: float) -> tuple[int, int, int, int] | None:
        """Return the left, top, right and bottom of the ink between two columns."""
        first = max(int(start), 0)
        x, y, width, height = cv2.boundingRect(self.ink[:, first : max(ceil(end), first)].copy())
        return (first + x, y, first + x + width, y + height) if width else None

    def framed(self, box: tuple[int, int, int, int]) -> np.ndarray:
        """Return the image of an `ink_box`, with the margins that suit a line recogniser."""
        left, top, right, bottom = box
        above = cv2.reduce(self.ink[:, left:right], 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).cumsum()
        high, low = np.interp([0.1 * above[-1], 0.9 * above[-1]], above, np.arange(ROWS) + 0.5)
        middle, half = (high + low) / 2, CROP_HEIGHT * (low - high) / 2
        margin = LEAST_MARGIN * (bottom - top)
        first, last = (
            int(min(middle - half, top - margin)),
            ceil(max(middle + half, bottom + margin)),
        )
        inside = self.image[max(first, 0) : last, max(left - 1, 0) : right + 1]
        margins = max(-first, 0), max(last - ROWS, 0), SIDE_MARGIN - 1, SIDE_MARGIN - 1
        return cv2.copyMakeBorder(inside, *margins, cv2.BORDER_CONSTANT, value=[255])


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
        along = _axis(line, np.arange(0, columns, COARSE) + COARSE / 2)
        across = _offsets(line, np.arange(0, ROWS, COARSE) + COARSE / 2)
        owners = _sample(nearest, along * scale, across * scale, cv2.INTER_NEAREST)
        nearer = (owners == _label(number)).repeat(COARSE, 1).repeat(COARSE, 0)[:, :columns]
        if number in glossed:
            _erase_glosses(gray, ink)
        strips.append(Strip(line, *_isolate(gray, ink, nearer)))
    return strips


def _step(line: Line) -> float:
    """Return the page's pixels to one of the strip's."""
    return max(line.height / HEIGHT, line.length / LONGEST)


def _heading(line: Line) -> list[float]:
    return ((line.centerline[-1] - line.centerline[0]) / line.length).tolist()


def _axis(line: Line, columns: np.ndarray) -> np.ndarray:
    """Return the page's x and y for the strip's middle row, in these columns."""
    (dx, dy), start = _heading(line), line.centerline[0]
    along, bends = (columns - END) * _step(line), (line.centerline - start) @ (-dy, dx)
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
    usual = float(np.median([line.height for line in lines]))
    scale = min(
        1, MAP_HEIGHT / usual, sqrt(MAP_PIXELS / (shape[0] * shape[1])), LONGEST / max(shape)
    )
    cores = np.zeros([ceil(side * scale) for side in shape], np.uint16)
    for number, line in enumerate(lines):
        outline = np.rint((line.outline(0.5) * scale - 0.5) * 16).astype(np.int32)
        cv2.fillPoly(cores, [outline], (_label(number),), shift=4)
    _, nearest = cv2.distanceTransformWithLabels(
        (cores == 0).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return np.insert(cores[cores > 0], 0, 0)[nearest], scale


def _sample(image: np.ndarray, along: np.ndarray, across: np.ndarray, how: int) -> np.ndarray:
    """Return the image at each sum of a point `along` and a step `across`."""
    # OpenCV has its pixels' middles on whole numbers.
    x, y = (np.add.outer(across[:, n], along[:, n] - 0.5, dtype="f4") for n in (0, 1))
    return cv2.remap(image, x, y, how, borderMode=cv2.BORDER_REPLICATE)


def _straightened(pixels: np.ndarray, line: Line, columns: int) -> np.ndarray:
    """Sample the part of the page under a strip, averaged first where that shrinks it."""
    along, across = _axis(line, np.arange(columns) + 0.5), _offsets(line, np.arange(ROWS) + 0.5)
    reach, last = abs(across[0]) + 4, np.subtract(pixels.shape[::-1], 1)
    low = np.clip(along.min(axis=0) - reach, 0, last).astype(int)
    high = np.clip(along.max(axis=0) + reach, 0, last).astype(int) + 1
    part = pixels[low[1] : high[1], low[0] : high[0]]
    if (shrink := 1.5 / _step(line)) < 1:
        size = np.ceil((high - low) * shrink).astype(int).tolist()
        part = cv2.resize(part, size, interpolation=cv2.INTER_AREA)
    scale = part.shape[::-1] / (high - low)
    return _sample(part, (along - low) * scale, across * scale, cv2.INTER_CUBIC)


def _core(strip: np.ndarray) -> np.ndarray:
    return strip[_TOP:_BOTTOM, END:-END]


def _whiten(gray: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the strip with white paper and black ink, and which of its pixels are ink."""
    around = gray[_TOP - 6 : _BOTTOM + 6, END - 6 : 6 - END]
    if cv2.threshold(around, 0, 1, cv2.THRESH_OTSU)[1].mean() < 0.4:  # light letters on dark
        gray = 255 - gray
    small = cv2.resize(gray, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    paper = cv2.blur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8)), (5, 5))
    gray = cv2.divide(gray, cv2.resize(paper, gray.shape[::-1]), scale=255)
    threshold = int(cv2.threshold(_core(gray), 0, 1, cv2.THRESH_OTSU)[0])
    darker = cv2.calcHist([_core(gray)], [0], None, [256], [0, 256]).cumsum()
    if not 0 < (inked := darker[threshold]) < darker[-1]:
        return np.full_like(gray, 255), np.zeros(gray.shape, bool)
    black, white = np.searchsorted(darker, [0.2 * inked, (inked + darker[-1]) / 2])
    tones = np.interp(np.arange(256), [black, white], [0, 255]).astype(np.uint8)
    return cv2.LUT(gray, tones), gray <= threshold


def _erase_glosses(gray: np.ndarray, ink: np.ndarray) -> None:
    """Whiten all above the faintest row near the top of a line of square characters."""
    rows = ink[:, END:-END].sum(axis=1)
    first, last = _TOP - HEIGHT // 4, _TOP + HEIGHT // 3
    parting = last - 1 - int(rows[first:last][::-1].argmin())
    if rows[parting] < CLEAR_ROW * np.median(rows[_TOP:_BOTTOM]):
        gray[:parting] = 255
        ink[:parting] = False


def _isolate(
    gray: np.ndarray, ink: np.ndarray, nearer: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the line's own image and ink. `nearer` is where no other line is closer.

    A mark belongs to the line if it reaches the line's middle, or if it lies close by and mostly
    nearer, as vowel signs do. One that runs on into another line is cut between the two.
    """
    count, marks, stats, _ = cv2.connectedComponentsWithStatsWithAlgorithm(
        ink.view(np.uint8), 8, cv2.CV_32S, cv2.CCL_BBDT
    )
    (x, y, width, height, area), columns = stats.T, gray.shape[1]
    share = np.bincount(marks[nearer & ink], minlength=count) / np.maximum(area, 1)
    leaves = (y == 0) | (y + height == ROWS)
    keep = (y + height > _TOP - 8) & (y < _BOTTOM + 8) & (share > 0.5) & ~leaves
    keep &= (x + width > END - 12) & (x < columns - END + 12) & (x > 0) & (x + width < columns)
    keep &= width < 2.5 * HEIGHT  # an underline
    keep[marks[_TOP + HEIGHT // 4 : _BOTTOM - HEIGHT // 4, END - 5 : 5 - END]] = True
    keep &= (height < 0.95 * ROWS) | (width > 0.4 * HEIGHT)  # a rule between columns
    keep[0] = False

    band = nearer.copy()
    band[: _TOP - 6], band[_BOTTOM + 6 :], band[_TOP + 4 : _BOTTOM - 4] = False, False, True
    is_whole = keep & (share >= 0.75) & ~leaves
    # One look-up for all three, as it is the slow step
    kinds = (keep + 2 * is_whole + 4 * (area > SPECK)).astype(np.uint8).take(marks)
    own = (kinds & (band.view(np.uint8) | 2)).astype(bool)
    shown = _grown(own)
    _core(shown)[:] = True  # with the faint strokes that are not ink
    shown = own | (shown & ~_grown(ink & ~own))
    return gray | ~(255 * shown.view(np.uint8)), (own & (kinds >= 4)).view(np.uint8)


def _grown(mask: np.ndarray) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
