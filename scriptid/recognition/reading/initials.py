"""Joins a drop capital to its word, by drawing it small at the start of the first line.

Capitals are found in the ink, since a detector may give one to the lines beside it, or to none.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from scriptid.recognition.crops.strips import HEIGHT, Strip
from scriptid.vision.lines import Line

WITH_CAPITALS = {"Latn", "Latf", "Cyrl", "Grek", "Armn", "Copt"}
# These lengths are in heights of the first line. Places are measured from the middle of its start,
# along the line and down the page.
SHORTEST_LINE = 5
SEARCH_AREA = np.array([(-6, -2.2), (5, -2.2), (5, 6), (-6, 6)])
HIGHEST_TOP, LOWEST_TOP = -2, -0.1
HIGHEST_FOOT = 1.0  # a capital reaches the second line
EARLIEST_END = -1.5  # of a capital's right edge
LATEST_START = 0.6  # of its left edge
BENT_START = 10  # of the line, which the capital may have pulled aside
ROOM = 1.5  # that the line is lengthened by, to take the capital

NARROWEST, WIDEST = 0.15, 1.7  # a capital's width over its height
BOLDER = 1.5  # than the text. A descender that touches an ascender is as tall, but no bolder
MOST_HOLES = 4  # a picture has more
# These are in pixels of a strip.
CAPITAL_HEIGHT = round(0.68 * HEIGHT)
LETTER_GAP = 3
START_SLACK = 6  # by which a line's first letter may lie before it


@dataclass(frozen=True)
class Capital:
    place: tuple[slice, slice]  # the rows and columns of the page around it
    ink: np.ndarray  # which pixels of that place it covers
    paper: int  # their tone without it

    def erase_from(self, pixels: np.ndarray) -> None:
        with_halo = cv2.dilate(self.ink.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
        pixels[self.place][with_halo] = self.paper


def capital_before(line: Line, pixels: np.ndarray) -> Capital | None:
    """Return the drop capital that a line starts with, if it has one."""
    if line.length <= SHORTEST_LINE * line.height:
        return None
    start = line.centerline[0]
    along = (line.centerline[-1] - start) / line.length
    axes = np.array([along, (-along[1], along[0])])
    corners = np.clip(start + line.height * SEARCH_AREA @ axes, 0, pixels.shape[::-1]).astype(int)
    left, top = corners.min(axis=0)
    right, bottom = corners.max(axis=0)
    place = slice(top, bottom), slice(left, right)
    if not pixels[place].size:
        return None
    dark = cv2.threshold(pixels[place], 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    for outline in _large_marks(dark, line.height):
        in_heights = (outline + (left, top) - start) @ axes.T / line.height
        if not _lies_like_a_capital(in_heights):
            continue
        marked = cv2.floodFill(dark.copy(), None, outline[0].tolist(), (2,), flags=8)[1]
        if _is_bold_letter(ink=marked == 2, text=marked == 1):
            return Capital(place, ink=marked == 2, paper=int(np.median(pixels[place][dark == 0])))
    return None


def _large_marks(dark: np.ndarray, least_size: float) -> list[np.ndarray]:
    """Return the outer outlines of marks that are at least so wide or high, and touch no edge."""
    outlines, hierarchy = cv2.findContours(dark, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    rows, columns = dark.shape
    large = []
    for number, outline in enumerate(outlines):
        x, y, width, height = cv2.boundingRect(outline)
        if max(width, height) < least_size:
            continue
        is_hole = hierarchy[0, number, 3] >= 0  # it has a parent
        is_inside = x > 0 and y > 0 and x + width < columns and y + height < rows
        if is_inside and not is_hole:
            large.append(outline.reshape(-1, 2))
    return large


def _lies_like_a_capital(outline: np.ndarray) -> bool:
    """The outline is in heights of the line, from the middle of its start."""
    left, top = outline.min(axis=0)
    right, foot = outline.max(axis=0)
    return bool(
        HIGHEST_TOP < top < LOWEST_TOP
        and foot > HIGHEST_FOOT
        and left < LATEST_START
        and right > EARLIEST_END
        and NARROWEST < (right - left) / (foot - top) < WIDEST
    )


def _is_bold_letter(ink: np.ndarray, text: np.ndarray) -> bool:
    """Say whether a mark is a letter with thicker strokes than the `text` around it."""
    # OpenCV counts the mark itself, and the paper around it.
    holes = cv2.connectedComponents((~ink).view(np.uint8), connectivity=4)[0] - 2
    return holes <= MOST_HOLES and bool(text.any()) and _stroke(ink) > BOLDER * _stroke(text)


def _stroke(ink: np.ndarray) -> float:
    """Return half the width of the thicker strokes."""
    depths = cv2.distanceTransform(ink.view(np.uint8), cv2.DIST_L2, 3)
    return float(np.quantile(depths[ink], 0.95))


def with_room(line: Line) -> Line:
    """Return the line made straight, and longer at its start.

    A detector bends a line's start towards its capital, so the axis is fitted to the rest.
    """
    rest = np.linspace(min(BENT_START * line.height, line.length / 2), line.length, 8)
    slope, origin = np.polyfit(rest, [line.at(distance) for distance in rest], 1)
    ends = origin + np.outer([-ROOM * line.height, line.length], slope)
    return Line(ends, line.height)


def with_capital(strip: Strip, line: Line, capital: Capital) -> Strip:
    """Return the strip of a line `with_room`, with the capital just before its first letter."""
    start = max(round(strip.column_of(*line.points[0])) - START_SLACK, 0)
    text_box = strip.ink_box(start, strip.width)
    if text_box is None or text_box.left <= LETTER_GAP:
        return strip
    right = text_box.left - LETTER_GAP
    baseline = max(strip.baseline(start, strip.width), CAPITAL_HEIGHT)
    letter = _shrunk(np.rot90(capital.ink, line.quarter), most_width=right)
    place = slice(baseline - CAPITAL_HEIGHT, baseline), slice(right - letter.shape[1], right)
    image = strip.image.copy()
    image[:, :start] = 255
    image[place] = 255 - letter
    ink = strip.ink.copy()
    ink[:, :start] = 0
    ink[place] = letter > 127
    return replace(strip, image=image, ink=ink)


def _shrunk(ink: np.ndarray, most_width: int) -> np.ndarray:
    """Return a letter at the height of a strip's capitals, white on black."""
    letter = 255 * np.ascontiguousarray(ink).view(np.uint8)
    x, y, width, height = cv2.boundingRect(letter)
    size = int(np.clip(CAPITAL_HEIGHT * width / height, 1, most_width)), CAPITAL_HEIGHT
    return cv2.resize(letter[y : y + height, x : x + width], size, interpolation=cv2.INTER_AREA)
