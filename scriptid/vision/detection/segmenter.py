"""Find a page's lines with the detector network, at the scale that its text needs."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from scriptid.vision.detection.maps import CELL, PAGE_MULTIPLE, USUAL_HEIGHT, Map, whitened
from scriptid.vision.detection.tracing import trace
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

Network = Callable[[np.ndarray], np.ndarray]

FIRST_PIXELS = 600_000  # shows the lines of most books at a good height
MOST_PIXELS = 20_000_000
LARGEST_SCALE = 2.5
GOOD_HEIGHTS = (10, 36)  # in the detector's pixels; outside these it runs again
ENOUGH_HEIGHT, LEAST_HEIGHT = 13, 9  # that it aims at for small text, and then settles for
HEADLINE = 50  # a line that would be this high at a finer pass is kept from the coarser one
LEAST_TEXT = 6  # cells
DOWN_SHARE = 0.04  # of the text that must run down the page to get a pass of its own
MOST_PASSES = 3
MARK_LENGTH, MARK_REACH = 4, 0.72  # heights: of a mark, and from the middle of its line
SNIPPET_HEIGHTS = (12, 320)


def first_scale(width: int, height: int) -> float:
    return min((FIRST_PIXELS / width / height) ** 0.5, 1)


@dataclass(frozen=True)
class _Pass:
    pixels: np.ndarray
    maps: np.ndarray

    def text_height(self) -> float | None:
        """Return the height of the smaller body text, or None without text."""
        text = np.maximum(self.maps[Map.ACROSS], self.maps[Map.DOWN]) > 0
        if np.count_nonzero(text) < LEAST_TEXT:
            return None
        heights = self.maps[Map.HEIGHT][text]
        third = len(heights) // 3
        return USUAL_HEIGHT * float(np.exp(np.partition(heights, third)[third]))


class NetworkSegmenter:
    def __init__(self, network: Network) -> None:
        self._network = network

    def find_lines(self, page: Pyramid) -> list[Line]:
        """Return lines that run rightwards or downwards, whichever way up their letters are."""
        scale = first_scale(*page.size)
        largest = min((MOST_PIXELS / page.size.prod(dtype=float)) ** 0.5, LARGEST_SCALE)
        headlines, least = list[Line](), GOOD_HEIGHTS[0]
        for remaining in reversed(range(MOST_PASSES)):
            page.need(0.8 * scale)
            result = self._run(page.resized(scale))
            height = result.text_height()
            if height and least <= height <= GOOD_HEIGHTS[1]:
                break
            better = min(_better_scale(scale, height), largest)
            if not remaining or abs(better / scale - 1) < 0.1 or min(page.size) * better < 12:
                break
            if better > scale:
                large = [ln for ln in self._lines(result, page) if ln.height * better > HEADLINE]
                headlines += _outside(large, headlines)
            scale, least = better, LEAST_HEIGHT
        lines = headlines + _outside(self._lines(result, page), headlines)
        return _without_marks(lines) if lines else _as_one_line(page)

    def _run(self, pixels: np.ndarray) -> _Pass:
        rows, columns = pixels.shape
        padding = (0, -rows % PAGE_MULTIPLE, 0, -columns % PAGE_MULTIPLE)
        ground = float(np.median(pixels[-1:, ::4])) / 2 + float(np.median(pixels[::4, -1:])) / 2
        padded = cv2.copyMakeBorder(pixels, *padding, cv2.BORDER_CONSTANT, value=[ground])
        maps = self._network(whitened(padded)[None, None])[0]
        return _Pass(pixels, maps[:, : -(-rows // CELL), : -(-columns // CELL)])

    def _lines(self, result: _Pass, page: Pyramid) -> list[Line]:
        across, down = (np.count_nonzero(result.maps[m] > 0) for m in (Map.ACROSS, Map.DOWN))
        zoom = page.size / result.pixels.shape[::-1]
        if down < max(DOWN_SHARE * across, LEAST_TEXT):
            return trace(result.maps, zoom)
        # The detector draws cores only across, so columns are found in the mirrored page.
        turned = self._run(cv2.transpose(result.pixels))
        votes = _across_minus_down(result.maps) - _across_minus_down(turned.maps).T
        side = int((result.text_height() or 0) * 1.5) | 1  # a block runs one way throughout
        runs_across = cv2.blur(votes, (side, side)) > 0
        columns = trace(turned.maps, zoom[::-1], ~runs_across.T)
        lines = trace(result.maps, zoom, runs_across)
        return lines + [Line(line.centerline[:, ::-1], line.height) for line in columns]


def _better_scale(scale: float, height: float | None) -> float:
    if height is None:  # text may go unseen because it is huge, as in a picture of one word
        return scale / 2.5
    return scale * (ENOUGH_HEIGHT if height < GOOD_HEIGHTS[0] else USUAL_HEIGHT) / height


def _across_minus_down(maps: np.ndarray) -> np.ndarray:
    """Return how much more each cell looks like text across than like text down."""
    return np.tanh(maps[Map.ACROSS] / 2) - np.tanh(maps[Map.DOWN] / 2)


def _outside(lines: list[Line], others: list[Line]) -> list[Line]:
    outlines = [other.outline().astype(np.float32) for other in others]

    def is_free(line: Line) -> bool:
        middle = line.at(line.length / 2)
        return all(cv2.pointPolygonTest(outline, middle, False) < 0 for outline in outlines)

    return [*filter(is_free, lines)] if others else lines


def _without_marks(lines: list[Line]) -> list[Line]:
    """Drop the accents and tall vowel signs that were taken for little lines of their own."""
    short = [line for line in lines if line.length < MARK_LENGTH * line.height]
    if not short:
        return lines
    starts, ends = (np.array([complex(*line.points[n]) for line in lines]) for n in (0, -1))
    lengths, heights = np.array([(line.length, line.height) for line in lines]).T
    backs = (ends - starts).conj() / lengths  # multiplying by these turns each line level

    def is_mark(line: Line) -> bool:
        seen = (complex(*line.at(line.length / 2)) - starts) * backs
        beside = (seen.real > 0) & (seen.real < lengths) & (abs(seen.imag) < MARK_REACH * heights)
        return bool((beside & (lengths > 2 * line.length) & (line.height < 1.2 * heights)).any())

    marks = {line for line in short if is_mark(line)}
    return [line for line in lines if line not in marks]


def _as_one_line(page: Pyramid) -> list[Line]:
    """A small, wide image may be one word too large to be found. The classifier will tell."""
    width, height = page.size.tolist()
    if not (SNIPPET_HEIGHTS[0] <= height <= SNIPPET_HEIGHTS[1] and width > 0.75 * height):
        return []
    return [Line(np.array([[0, height / 2], [width, height / 2]]), 0.8 * height)]
