"""A clean sheet of ink, and the lines that have been set on it."""

from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis.ink import LINE_HEIGHT, paste, scaled
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.typeset import SetLine, Setter

CENTERLINE_POINTS = 9
MOST_SQUEEZE = 1.4  # a line that is longer than its room by more than this is left out


@dataclass(frozen=True)
class PlacedLine:
    """A line on a page. Its centerline is points (x, y) along its middle."""

    centerline: np.ndarray
    height: float
    line: SetLine


class Sheet:
    def __init__(self, shape: tuple[int, int], rng: Random, height: float) -> None:
        """`height` is that of a line of the body text."""
        self.rng = rng
        self.height = height
        self.ink = np.zeros(shape, np.uint8)
        self.pictures = np.zeros(shape, np.uint8)  # and rules
        self.lines: list[PlacedLine] = []
        self.leading = rng.choice(
            (rng.uniform(0.9, 1.3), rng.uniform(1.1, 1.6), between(rng, 1, 2.6))
        )
        self.stretch = between(rng, 0.85, 1.2)

    def put(
        self,
        setter: Setter,
        box: tuple[float, float, float],
        height: float,
        align: float = 0,
        guest: Setter | None = None,
        justify: bool = False,
        digits: float = 0.03,
    ) -> float:
        """Set one line in a box (left, middle, width), and return its right end.

        `align` runs from 0 for the left to 1 for the right.
        """
        width = box[2] * LINE_HEIGHT / height / self.stretch
        return self.fit(
            setter.line(width, guest=guest, justify=justify, number_share=digits),
            box,
            height,
            align,
            justify,
        )

    def fit(
        self,
        line: SetLine,
        box: tuple[float, float, float],
        height: float,
        align: float = 0,
        justify: bool = False,
    ) -> float:
        """As `put`, for a line that has been set already."""
        left, middle, width = box
        down = height / LINE_HEIGHT
        across = down * self.stretch
        natural = line.ink.shape[1] * across
        if natural > width * MOST_SQUEEZE and self.lines:
            return left
        if natural > width or (justify and natural > 0.8 * width):
            across *= width / natural
        x = left + align * (width - round(line.ink.shape[1] * across))
        return self.place(line, x, middle, across, down)

    def place(self, line: SetLine, x: float, middle: float, across: float, down: float) -> float:
        """Paste a line, scaled by `across` and `down`, and return its right end."""
        ink = scaled(line.ink, across, down)
        paste(self.ink, ink, round(x), round(middle - (line.top + line.bottom) / 2 * down))
        centerline = np.linspace((x, middle), (x + ink.shape[1], middle), CENTERLINE_POINTS)
        self.lines.append(PlacedLine(centerline, (line.bottom - line.top) * down, line))
        return x + ink.shape[1]

    def rule(self, start: tuple[float, float], end: tuple[float, float], tone: int = 255) -> None:
        pen = max(1, round(self.height * self.rng.uniform(0.03, 0.1)))
        a, b = ((round(x), round(y)) for x, y in (start, end))
        cv2.line(self.pictures, a, b, tone, pen)
