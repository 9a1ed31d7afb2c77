"""Tile lines with the windows that the networks read, and cut those out of the page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from scriptid.vision.inputs import FRAME_WIDTH, FRAMES, INK_HEIGHT, WINDOW_HEIGHT, WINDOW_WIDTH
from scriptid.vision.lines import Line, cut_straight, points_along
from scriptid.vision.pyramid import Pyramid
from scriptid.vision.spans import Spans

MARGIN = 0.1  # heights of paper before a line's first letter
OVERHANG = 0.1  # of a window's width. So little of a line is left unread, to save a window
GOLDEN_RATIO = 0.618  # staggers the windows that are kept, so that they do not stand in a column


@dataclass(frozen=True)
class Windows:
    """Places along `lines`. Each array has one entry for each window, in the order of the lines."""

    lines: Sequence[Line]
    owners: np.ndarray  # the number of its line
    starts: np.ndarray  # how far along that line it begins
    steps: np.ndarray  # the page's pixels to one of its own, along the line
    line_lengths: np.ndarray
    stretch: float = 1  # how much wider the letters are in a window than on the page

    @classmethod
    def along(cls, lines: Sequence[Line], stretch: float = 1) -> Self:
        """Cover each line from end to end, with windows that overlap as little as they can."""
        lengths = np.array([line.length for line in lines])
        heights = np.array([line.height for line in lines])
        steps = heights / INK_HEIGHT / stretch
        widths = WINDOW_WIDTH * steps
        margins = MARGIN * heights
        by_line = Spans(np.maximum(np.ceil(lengths / widths - OVERHANG), 1))
        strides = (lengths + 2 * margins - widths) / np.maximum(by_line.counts - 1, 1)
        owners = by_line.owner
        starts = by_line.places() * strides[owners] - margins[owners]
        return cls(lines, owners, starts, steps[owners], lengths[owners], stretch)

    def __len__(self) -> int:
        return len(self.owners)

    def only(self, numbers: np.ndarray) -> "Windows":
        names = ("owners", "starts", "steps", "line_lengths")
        return replace(self, **{name: getattr(self, name)[numbers] for name in names})

    def spread(self, most: int) -> "Windows":
        """Return at most so many of the windows, evenly spaced over the page."""
        return self.only(evenly_spaced(len(self), most))

    def some_of_each_line(self, about: int) -> np.ndarray:
        """Return the numbers of about so many windows, with at least one from every line."""
        by_line = Spans(np.bincount(self.owners))
        share = min(about / len(self), 1)
        kept = Spans(np.maximum(np.rint(share * by_line.counts), 1))
        lines = kept.owner
        offsets = lines * GOLDEN_RATIO % 1
        within = (kept.places() + offsets) * by_line.counts[lines] / kept.counts[lines]
        return by_line.firsts[lines] + within.astype(int)

    def filled(self) -> np.ndarray:
        """Return the share of each window that lies before its line's end."""
        return np.minimum((self.line_lengths - self.starts) / self.steps / WINDOW_WIDTH, 1)

    def frame_places(self) -> np.ndarray:
        """Return how far along its line the middle of each frame of each window lies."""
        return self.starts[:, None] + np.outer(self.steps, (np.arange(FRAMES) + 0.5) * FRAME_WIDTH)

    def is_inside(self) -> np.ndarray:
        """Say which frames lie before their line's end. A window's first frame always counts."""
        is_inside = self.frame_places() < self.line_lengths[:, None]
        is_inside[:, 0] = True
        return is_inside

    def cut(self, page: Pyramid, height: float = 1, shift: float = 0) -> np.ndarray:
        """Return the windows' gray pixels.

        They may take in another `height` than their line's, or be moved down by `shift`, both in
        heights of the line. Each frame keeps its place along the line.
        """
        distances = np.stack([self.starts, self.starts + WINDOW_WIDTH * self.steps])
        starts, ends = points_along(self.lines, self.owners, distances)
        if shift:
            in_widths = shift * INK_HEIGHT * self.stretch / WINDOW_WIDTH
            down = (ends - starts)[:, ::-1] * (-1, 1) * in_widths
            starts, ends = starts + down, ends + down
        rows = round(WINDOW_HEIGHT * height * self.stretch)
        strips = cut_straight(page, starts, ends, self.steps.tolist(), (rows, WINDOW_WIDTH))
        if rows == WINDOW_HEIGHT:
            return strips
        return np.array([cv2.resize(strip, (WINDOW_WIDTH, WINDOW_HEIGHT)) for strip in strips])

    def cut_alone(self, page: Pyramid, height: float, shift: float) -> np.ndarray:
        """Return what `cut` does, but with plain paper in place of whatever follows each line."""
        pixels = self.cut(page, height, shift)
        ends = (self.filled() * WINDOW_WIDTH).astype(int) + FRAME_WIDTH // 4
        for window, end in zip(pixels, ends.tolist(), strict=True):
            window[:, end:] = np.median(window[:, :end])
        return pixels


def evenly_spaced(total: int, most: int) -> np.ndarray:
    """Return at most `most` of the numbers below `total`, evenly spaced."""
    count = min(most, total)
    return ((np.arange(count) + 0.5) * total / max(count, 1)).astype(int)
