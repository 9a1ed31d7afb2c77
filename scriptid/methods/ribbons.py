"""The steps that the methods share. A ribbon is text in one row: 1 for ink, at a fixed height."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

ROWS, INK_ROWS = 48, 40  # of a ribbon, and of the line inside it
CRISP_HEIGHT = 28  # pixels of a line as decoded, where the scan has them
SPACE = 10  # columns; every wider gap is closed up to this
SPECK = 6  # pixels
BLOCK_ROWS, PITCH = 8, 24  # of a uniform block: its lines, and the pixels from one to the next
BLOCK_SIDE, BLOCK_LENGTH = BLOCK_ROWS * PITCH, BLOCK_ROWS**2
_AROUND = np.array([[128, 1, 2], [64, 0, 4], [32, 16, 8]], np.float32)  # clockwise from above


def passages(
    page: Pyramid, lines: Sequence[Line], length: int, joins_lines: bool
) -> list[tuple[list[int], list[np.ndarray]]]:
    """Return runs of the lines that have ink, each with its text in samples of about `length`."""
    page.need(CRISP_HEIGHT / float(np.median([line.height for line in lines])))
    ribbons = [binarise(line.strip(page, line.height / INK_ROWS, ROWS)) for line in lines]
    found = []
    for run in group([ribbon.shape[1] for ribbon in ribbons], length * ROWS * joins_lines):
        text = np.hstack([ribbons[number] for number in run])
        parts = np.array_split(text, max(round(text.shape[1] / ROWS / length), 1), axis=1)
        found.append((run, [np.ascontiguousarray(part) for part in parts]))
    return found


def group(widths: Sequence[int], least: int) -> list[list[int]]:
    """Number the lines that have any width, in runs that are each `least` wide if they can be."""
    found, filled = list[list[int]](), least
    for number in np.flatnonzero(widths).tolist():
        if filled >= least:
            found.append([])
            filled = 0
        found[-1].append(number)
        filled += widths[number]
    if len(found) > 1 and filled < least / 2:
        found[-2:] = [found[-2] + found[-1]]
    return found


def binarise(strip: np.ndarray) -> np.ndarray:
    """Return a gray line's ink, without specks or its neighbours' tips, and evenly spaced."""
    ink = cv2.threshold(strip, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    labels, boxes, _ = components(ink if ink.mean() < 0.5 else 1 - ink)
    _, top, _, height, area = boxes.T
    intrudes = ((top == 0) | (top + height == ROWS)) & (height < ROWS // 5)
    ink = np.append(False, (area >= SPECK) & ~intrudes).view(np.uint8)[labels]
    ink = np.pad(ink, ((0, 0), (0, SPACE)))
    trailing = np.convolve(ink.any(axis=0), np.ones(SPACE + 1))[: ink.shape[1]]
    return np.ascontiguousarray(ink[:, trailing > 0])


def components(ink: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return pixels' numbers from 1, and each component's left, top, size, area and centroid."""
    _, labels, boxes, centroids = cv2.connectedComponentsWithStats(ink)
    return labels, boxes[1:], centroids[1:]


def repeated(ribbon: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """Return a ribbon in gray from 0 to 1, `rows` high, and cut or repeated to `columns`."""
    size = max(round(ribbon.shape[1] * rows / ROWS), 1), rows
    small = cv2.resize(ribbon.astype(np.float32), size, interpolation=cv2.INTER_AREA)
    return small.take(np.arange(columns), axis=1, mode="wrap")


def block(ribbon: np.ndarray) -> np.ndarray:
    """Return Peake and Tan's uniform text block: even lines, even spaces, and no empty part."""
    return np.vstack(np.hsplit(repeated(ribbon, PITCH, BLOCK_ROWS * BLOCK_SIDE), BLOCK_ROWS))


def profile(ink: np.ndarray, bands: int) -> np.ndarray:
    """Return the horizontal projection, in `bands` that have a mean of 1."""
    sums = ink.sum(axis=1, dtype=float).reshape(bands, -1).sum(axis=1) + 1e-3
    return sums / sums.mean()


def moments(values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Return the mean, deviation, skew and kurtosis, along the first axis."""
    mean = np.average(values, 0, weights)
    deviation = np.average((values - mean) ** 2, 0, weights) ** 0.5
    standard = (values - mean) / (deviation + 1e-6)
    return np.array([mean, deviation, *(np.average(standard**n, 0, weights) for n in (3, 4))])


def runs(ink: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the row, first column and length of each horizontal run of ink."""
    rows, edges = np.nonzero(np.diff(ink > 0, axis=1, prepend=False, append=False))
    return rows[::2], edges[::2], edges[1::2] - edges[::2]


def thin(ink: np.ndarray, fewest_neighbours: int = 2, passes: int = ROWS) -> np.ndarray:
    """Return the skeleton, by Zhang and Suen's method. A pixel with fewer neighbours stays."""
    for _ in range(passes):
        before = cv2.countNonZero(ink)
        for stays in _thinning_tables(fewest_neighbours):
            around = cv2.filter2D(ink, -1, _AROUND, borderType=cv2.BORDER_CONSTANT)
            ink = ink & cv2.LUT(around, stays)
        if cv2.countNonZero(ink) == before:
            break
    return ink


def branches(skeleton: np.ndarray) -> np.ndarray:
    """Return how many strokes leave each pixel: 1 at an end, 3 or more at a junction."""
    around = cv2.filter2D(skeleton, -1, _AROUND, borderType=cv2.BORDER_CONSTANT)
    return skeleton * cv2.LUT(around, _neighbourhoods()[1])


@cache
def _neighbourhoods() -> tuple[np.ndarray, np.ndarray]:
    bits = np.arange(256)[:, None] >> np.arange(8) & 1
    return bits, (np.roll(bits, 1, axis=1) < bits).sum(axis=1, dtype=np.uint8)


@cache
def _thinning_tables(fewest: int) -> list[np.ndarray]:
    bits, strokes = _neighbourhoods()
    north, east, south, west = bits.T[::2]
    is_edge = (strokes == 1) & (bits.sum(axis=1) >= fewest) & (bits.sum(axis=1) <= 6)
    sheltered = east & south & (north | west), north & west & (east | south)
    return [np.where(is_edge, side, 1).astype(np.uint8) for side in sheltered]
