"""Joins a drop capital to its word, by drawing it small at the start of the first line.

Capitals are found in the ink, since a detector may give one to the lines beside it, or to none.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from scriptid.recognition.reading.strips import HEIGHT, Strip
from scriptid.vision.lines import Line

WITH_CAPITALS = {"Latn", "Latf", "Cyrl", "Grek", "Armn", "Copt"}
# These lengths are in heights of the first line, from the middle of its start.
AROUND = np.array([(-6, -2.2), (5, -2.2), (5, 6), (-6, 6)])  # where a capital is sought
HIGHEST, LOWEST = -2, -0.1  # its top
SHALLOWEST = 1.0  # its foot, which reaches the second line
FARTHEST, INSIDE = -1.5, 0.6  # its right edge at the least, and its left edge at the most
BENT_START = 10  # of the line, which the capital may have pulled aside
ROOM = 1.5  # that the line is lengthened by, to take the capital
NARROWEST, WIDEST = 0.15, 1.7  # times its own height
BOLDER = 1.5  # than the text. A descender that touches an ascender is as tall, but no bolder
MOST_HOLES = 4  # a picture has more
# These are in pixels of a strip.
CAPITAL_HEIGHT = round(0.68 * HEIGHT)
LETTER_GAP = 3
START_SLACK = 6  # by which a line's first letter may lie before it
BASELINE_INK = 0.93  # of a line's ink lies above its baseline


@dataclass(frozen=True)
class Capital:
    place: tuple[slice, slice]  # of the page
    ink: np.ndarray  # which pixels of that place it covers
    paper: int  # their tone without it

    def erase_from(self, pixels: np.ndarray) -> None:
        with_halo = cv2.dilate(self.ink.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
        pixels[self.place][with_halo] = self.paper


def capital_before(line: Line, pixels: np.ndarray) -> Capital | None:
    """Return the drop capital that a line starts with, if it has one."""
    start = line.centerline[0]
    along = (line.centerline[-1] - start) / line.length
    axes = np.array([along, (-along[1], along[0])])
    corners = np.clip(start + line.height * AROUND @ axes, 0, pixels.shape[::-1]).astype(int)
    (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
    part = pixels[top:bottom, left:right]
    if min(part.shape) < 8:
        return None
    dark = cv2.threshold(part, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    _, marks, stats, _ = cv2.connectedComponentsWithStats(dark)
    low, high = stats[:, :2], stats[:, :2] + stats[:, 2:4]
    is_whole = (low > 0).all(axis=1) & (high < part.shape[::-1]).all(axis=1)
    ends = (np.stack([low, high]) + (left, top) - start) @ axes.T / line.height
    (before, above), (after, below) = ends.min(axis=0).T, ends.max(axis=0).T
    shape = (after - before) / (below - above)
    is_placed = (above > HIGHEST) & (above < LOWEST) & (below > SHALLOWEST)
    is_placed &= (after > FARTHEST) & (before < INSIDE) & (shape > NARROWEST) & (shape < WIDEST)
    for mark in np.flatnonzero(is_whole & is_placed):
        ink = marks == mark
        if _is_letter(ink, dark.view(bool) & ~ink):
            paper = int(np.median(part[dark == 0]))
            return Capital((slice(top, bottom), slice(left, right)), ink, paper)
    return None


def _is_letter(ink: np.ndarray, text: np.ndarray) -> bool:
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
    rest = strip.ink_box(start, strip.ink.shape[1])
    if rest is None:
        return strip
    upright = np.ascontiguousarray(np.rot90(capital.ink, line.quarter)).view(np.uint8)
    x, y, width, height = cv2.boundingRect(upright)
    above = strip.ink[:, start:].sum(axis=1).cumsum()
    baseline = max(int(np.searchsorted(above, BASELINE_INK * above[-1])), CAPITAL_HEIGHT)
    end = rest[0] - LETTER_GAP
    size = int(np.clip(CAPITAL_HEIGHT * width / height, 1, end)), CAPITAL_HEIGHT
    letter = 255 * upright[y : y + height, x : x + width]
    small = cv2.resize(letter, size, interpolation=cv2.INTER_AREA)
    image, ink = strip.image.copy(), strip.ink.copy()
    image[:, :start] = 255
    ink[:, :start] = 0
    place = slice(baseline - CAPITAL_HEIGHT, baseline), slice(end - size[0], end)
    image[place] = 255 - small
    ink[place] = small > 127
    return replace(strip, image=image, ink=ink)
