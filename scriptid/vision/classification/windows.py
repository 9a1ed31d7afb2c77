"""Tile lines with the windows that the networks read, and cut those out of the page."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from scriptid.vision.inputs import FRAME_WIDTH, FRAMES, INK_HEIGHT, WINDOW_HEIGHT, WINDOW_WIDTH
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

T = TypeVar("T")
MARGIN = 0.1  # heights of paper before a line's first letter


class Place(NamedTuple):
    line: Line
    start: float  # of the window, along its line

    @property
    def filled(self) -> float:
        """The share of the window that lies before the line's end."""
        return min((self.line.length - self.start) / _step(self.line) / WINDOW_WIDTH, 1)


def tiling(line: Line) -> list[Place]:
    width, margin = WINDOW_WIDTH * _step(line), MARGIN * line.height
    count = max(ceil(line.length / width - 0.1), 1)
    stride = (line.length + 2 * margin - width) / max(count - 1, 1)
    return [Place(line, n * stride - margin) for n in range(count)]


def spread(items: Sequence[T], most: int, offset: float = 0.5) -> list[T]:
    """Return at most so many of the items, evenly spaced."""
    count = min(most, len(items))
    return [items[int((n + offset) * len(items) / count)] for n in range(count)]


def cut(page: Pyramid, places: Sequence[Place], height: float = 1, shift: float = 0) -> np.ndarray:
    """Another `height` or `shift`, in lines, leaves each frame at its place along the line."""
    rows = round(WINDOW_HEIGHT * height)
    down = round(INK_HEIGHT * shift)
    shape = (rows + 2 * abs(down), WINDOW_WIDTH)
    windows = [line.cut(page, start, _step(line), shape) for line, start in places]
    if shape[0] != WINDOW_HEIGHT:
        views = (window[abs(down) + down :][:rows] for window in windows)
        windows = [cv2.resize(view, (WINDOW_WIDTH, WINDOW_HEIGHT)) for view in views]
    return np.array(windows)


def middles(places: Sequence[Place]) -> np.ndarray:
    """Return how far along its line each frame of each window lies."""
    starts, steps = np.array([(start, _step(line)) for line, start in places]).T[:, :, None]
    return starts + (np.arange(FRAMES) + 0.5) * FRAME_WIDTH * steps


def _step(line: Line) -> float:
    """Return the page's pixels to one of a window's."""
    return line.height / INK_HEIGHT
