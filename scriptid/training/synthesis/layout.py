"""A clean sheet of ink, the places on it, and the lines that have been set there."""

from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from scriptid.training.synthesis.ink import LINE_HEIGHT, paste, scaled
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.typeset import USUAL_NUMBER_SHARE, SetLine, Setter

CENTERLINE_POINTS = 9
MOST_SQUEEZE = 1.4  # a line that is more than this many times as wide as its slot is left out
# Alignments: the share of a slot's spare width that lies to the left of its line
LEFT = 0
CENTRE = 0.5
RIGHT = 1


class Slot(NamedTuple):
    """The room for one line."""

    left: float
    middle: float  # the y of the line's middle
    width: float


@dataclass(frozen=True)
class Area:
    """A rectangle of a sheet that is still to be filled."""

    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def without_top(self, used: float) -> "Area":
        return replace(self, top=self.top + used, height=self.height - used)

    def centred_left(self, width: float) -> float:
        """Return the x at which something of this width starts, if it is centred."""
        return self.left + (self.width - width) / 2

    def rows(self, count: int, line_height: float, pitch: float) -> list[float]:
        """Return the middles of `count` rows that are `pitch` apart, or of as many as fit."""
        if self.height < line_height:
            return []
        fitting = int((self.height - line_height) / pitch) + 1
        return [self.top + (number + 0.5) * pitch for number in range(min(count, fitting))]


@dataclass(frozen=True)
class PlacedLine:
    """A line on a page. Its centerline is points (x, y) along its middle."""

    centerline: np.ndarray
    height: float
    line: SetLine


class Sheet:
    def __init__(self, shape: tuple[int, int], rng: Random, line_height: float) -> None:
        """`line_height` is that of the body text, in pixels."""
        self.rng = rng
        self.line_height = line_height
        self.ink = np.zeros(shape, np.uint8)  # of the text
        self.pictures = np.zeros(shape, np.uint8)  # the ink of pictures and rules
        self.lines: list[PlacedLine] = []
        # The distance from one line to the next, in line heights
        self.leading = rng.choice(
            (rng.uniform(0.9, 1.3), rng.uniform(1.1, 1.6), between(rng, 1, 2.6))
        )
        self.stretch = between(rng, 0.85, 1.2)  # how much wider than usual all letters are

    def put(
        self,
        setter: Setter,
        slot: Slot,
        height: float,
        *,
        align: float = LEFT,
        guest: Setter | None = None,
        justify: bool = False,
        digits: float = USUAL_NUMBER_SHARE,
    ) -> float:
        """Fill a slot with new words, `height` pixels high. Return the x at which they end."""
        _, _, width = slot
        unscaled_width = width * LINE_HEIGHT / height / self.stretch
        line = setter.line(unscaled_width, guest=guest, justify=justify, number_share=digits)
        return self.fit(line, slot, height, align=align, justify=justify)

    def fit(
        self,
        line: SetLine,
        slot: Slot,
        height: float,
        *,
        align: float = LEFT,
        justify: bool = False,
    ) -> float:
        """Scale a line to `height`, squeeze it into its slot, and return the x at which it ends.

        A line that is far too wide is left out, unless the sheet would then have none.
        """
        left, middle, width = slot
        y_scale = height / LINE_HEIGHT
        x_scale = y_scale * self.stretch
        natural_width = line.width * x_scale
        if natural_width > width * MOST_SQUEEZE and self.lines:
            return left
        if natural_width > width or (justify and natural_width > 0.8 * width):
            x_scale *= width / natural_width
        spare_width = width - round(line.width * x_scale)
        return self.place(line, left + align * spare_width, middle, x_scale, y_scale)

    def place(
        self, line: SetLine, left: float, middle: float, x_scale: float, y_scale: float
    ) -> float:
        """Scale a line, paste it, and record it. Return the x at which it ends."""
        ink = scaled(line.ink, x_scale, y_scale)
        top = middle - (line.top + line.bottom) / 2 * y_scale
        paste(self.ink, ink, round(left), round(top))
        right = left + ink.shape[1]
        centerline = np.linspace((left, middle), (right, middle), CENTERLINE_POINTS)
        self.lines.append(PlacedLine(centerline, line.height * y_scale, line))
        return right

    def rule(self, start: tuple[float, float], end: tuple[float, float], tone: int = 255) -> None:
        """Draw a straight line between two points (x, y)."""
        thickness = max(1, round(self.line_height * self.rng.uniform(0.03, 0.1)))
        cv2.line(self.pictures, _rounded(start), _rounded(end), tone, thickness)


def _rounded(point: tuple[float, float]) -> tuple[int, int]:
    x, y = point
    return round(x), round(y)
