"""Cuts lines into ribbons, and measures them in the ways that several methods share.

A ribbon is text in one row, `ROWS` pixels high, with 1 for ink and 0 for paper.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

ROWS = 48
INK_ROWS = 40  # the height of the line itself, inside the ribbon
DECODED_LINE_HEIGHT = 28  # pixels; the page is decoded at least this finely, if the scan allows
SPACE = 10  # columns; every wider gap is closed up to this
LEAST_AREA = 6  # pixels; a smaller component is a speck
TIP_HEIGHT = ROWS // 5  # a lower component at the top or bottom edge belongs to another line

# A uniform text block is a square of lines.
BLOCK_ROWS = 8
PITCH = 24  # pixels from one of its lines to the next
BLOCK_SIDE = BLOCK_ROWS * PITCH
BLOCK_LENGTH = BLOCK_ROWS**2  # of the text that fills it, in line heights

# A pixel's neighbourhood code has one bit for each of its eight neighbours, clockwise from above.
_NEIGHBOUR_BITS = np.array([[128, 1, 2], [64, 0, 4], [32, 16, 8]], np.float32)
_MOST_NEIGHBOURS = 6  # of a pixel that thinning may remove, in Zhang and Suen's rule


class LineSamples(NamedTuple):
    """Some of a page's lines, and the samples that were cut from their text."""

    line_numbers: list[int]
    samples: list[np.ndarray]


def cut_samples(
    page: Pyramid, lines: Sequence[Line], length: int, joins_lines: bool
) -> list[LineSamples]:
    """Cut the lines that have ink into ribbons that are about `length` line heights long.

    If `joins_lines`, consecutive lines are first joined end to end until they are that long.
    """
    ribbons = [binarise(strip) for strip in gray_strips(page, lines)]
    widths = [ribbon.shape[1] for ribbon in ribbons]
    groups = []
    for numbers in group_lines(widths, least_width=length * ROWS if joins_lines else 0):
        joined = np.hstack([ribbons[number] for number in numbers])
        samples = [np.ascontiguousarray(part) for part in split_evenly(joined, length)]
        groups.append(LineSamples(numbers, samples))
    return groups


def gray_strips(page: Pyramid, lines: Sequence[Line]) -> list[np.ndarray]:
    """Return each line straightened, in gray, and `ROWS` pixels high."""
    page.need(DECODED_LINE_HEIGHT / float(np.median([line.height for line in lines])))
    return [line.strip(page, line.height / INK_ROWS, ROWS) for line in lines]


def split_evenly(strip: np.ndarray, length: int) -> list[np.ndarray]:
    """Cut a strip into equal parts, each as near to `length` line heights long as can be."""
    count = max(round(strip.shape[1] / ROWS / length), 1)
    return np.array_split(strip, count, axis=1)


def group_lines(widths: Sequence[int], least_width: int) -> list[list[int]]:
    """Group the numbers of consecutive lines, until each group is `least_width` wide.

    Lines of no width are left out. A last group under half that wide joins the one before it.
    """
    groups: list[list[int]] = []
    filled = 0
    for number in np.flatnonzero(widths).tolist():
        if not groups or filled >= least_width:
            groups.append([])
            filled = 0
        groups[-1].append(number)
        filled += widths[number]
    if len(groups) > 1 and filled < least_width / 2:
        remainder = groups.pop()
        groups[-1] += remainder
    return groups


def binarise(strip: np.ndarray) -> np.ndarray:
    """Turn a gray strip into a ribbon, without specks, wide gaps or the tips of other lines."""
    _, dark = cv2.threshold(strip, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    is_dark_on_light = dark.mean() < 0.5
    labels, stats, _ = components(dark if is_dark_on_light else 1 - dark)
    _, tops, _, heights, areas = stats.T
    touches_edge = (tops == 0) | (tops + heights == ROWS)
    is_tip = touches_edge & (heights < TIP_HEIGHT)
    is_kept = np.append(False, (areas >= LEAST_AREA) & ~is_tip)  # by label, and 0 is the paper
    ink = is_kept.view(np.uint8)[labels]

    # Keep each column with ink, and the `SPACE` columns that follow it.
    ink = np.pad(ink, ((0, 0), (0, SPACE)))
    recent_ink = np.convolve(ink.any(axis=0), np.ones(SPACE + 1))[: ink.shape[1]]
    return np.ascontiguousarray(ink[:, recent_ink > 0])


def components(ink: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Find the connected components, and return their labels, statistics and centroids.

    The labels are an image that numbers the components from 1. The other two have a row for each
    component. A row of statistics is the left, top, width, height and area.
    """
    _, labels, stats, centroids = cv2.connectedComponentsWithStats(ink)
    return labels, stats[1:], centroids[1:]


def component_masks(ink: np.ndarray, least_area: int = 0) -> list[np.ndarray]:
    """Return each connected component alone, as a boolean image of its bounding box."""
    labels, stats, _ = components(ink)
    return [
        labels[y : y + height, x : x + width] == label
        for label, (x, y, width, height, area) in enumerate(stats.tolist(), 1)
        if area >= least_area
    ]


def scaled_and_tiled(ribbon: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """Return a ribbon in gray from 0 to 1, `rows` high, and cut or repeated to `columns`."""
    width = max(round(ribbon.shape[1] * rows / ROWS), 1)
    scaled = cv2.resize(ribbon.astype(np.float32), (width, rows), interpolation=cv2.INTER_AREA)
    return scaled.take(np.arange(columns), axis=1, mode="wrap")


def block(ribbon: np.ndarray) -> np.ndarray:
    """Return Peake and Tan's uniform text block: even lines, even spaces, and no empty part."""
    text = scaled_and_tiled(ribbon, PITCH, BLOCK_ROWS * BLOCK_SIDE)
    return np.vstack(np.hsplit(text, BLOCK_ROWS))


def profile(ink: np.ndarray, bands: int) -> np.ndarray:
    """Return the ink in each of some horizontal bands, scaled so that the bands' mean is 1."""
    sums = ink.sum(axis=1, dtype=float).reshape(bands, -1).sum(axis=1) + 1e-3
    return sums / sums.mean()


def moments(values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Return the mean, deviation, skew and kurtosis, along the first axis."""
    mean = np.average(values, axis=0, weights=weights)
    deviation = np.average((values - mean) ** 2, axis=0, weights=weights) ** 0.5
    standardised = (values - mean) / (deviation + 1e-6)
    skew = np.average(standardised**3, axis=0, weights=weights)
    kurtosis = np.average(standardised**4, axis=0, weights=weights)
    return np.array([mean, deviation, skew, kurtosis])


def runs(ink: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the row, first column and length of each horizontal run of ink."""
    rows, changes = np.nonzero(np.diff(ink > 0, axis=1, prepend=False, append=False))
    starts, ends = changes[::2], changes[1::2]
    return rows[::2], starts, ends - starts


def thin(ink: np.ndarray, fewest_neighbours: int = 2, passes: int = ROWS) -> np.ndarray:
    """Return the skeleton, by Zhang and Suen's method, in at most `passes` passes.

    A pixel with under `fewest_neighbours` is never removed. OpenCV's own thinning is only in its
    contrib build, and has neither setting.
    """
    for _ in range(passes):
        before = cv2.countNonZero(ink)
        for stays in _thinning_tables(fewest_neighbours):
            ink = ink & cv2.LUT(_neighbourhood_codes(ink), stays)
        if cv2.countNonZero(ink) == before:
            break
    return ink


def branches(skeleton: np.ndarray) -> np.ndarray:
    """Return how many strokes leave each pixel: 1 at an end, 3 or more at a junction."""
    return skeleton * cv2.LUT(_neighbourhood_codes(skeleton), _strokes_by_code())


def _neighbourhood_codes(ink: np.ndarray) -> np.ndarray:
    return cv2.filter2D(ink, -1, _NEIGHBOUR_BITS, borderType=cv2.BORDER_CONSTANT)


def _neighbours_by_code() -> np.ndarray:
    """Return for each of the 256 codes its eight neighbours, clockwise from above, as 0 or 1."""
    codes = np.arange(256, dtype=np.uint8)
    return np.unpackbits(codes[:, None], axis=1, bitorder="little")


@cache
def _strokes_by_code() -> np.ndarray:
    """Return for each code how often paper turns to ink, on a walk around the pixel."""
    neighbours = _neighbours_by_code()
    return (np.roll(neighbours, 1, axis=1) < neighbours).sum(axis=1, dtype=np.uint8)


@cache
def _thinning_tables(fewest_neighbours: int) -> list[np.ndarray]:
    """Return a table for each half of a thinning pass, with 1 for the codes whose pixel stays."""
    neighbours = _neighbours_by_code()
    counts = neighbours.sum(axis=1)
    is_removable = (
        (_strokes_by_code() == 1) & (counts >= fewest_neighbours) & (counts <= _MOST_NEIGHBOURS)
    )
    north, east, south, west = neighbours.T[::2]
    # The first half takes pixels from the south and east sides, and the second from the others.
    spared_first = east & south & (north | west)
    spared_second = north & west & (east | south)
    return [
        np.where(is_removable, spared, 1).astype(np.uint8)
        for spared in (spared_first, spared_second)
    ]
