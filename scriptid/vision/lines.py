"""The shape of a text line, and how to cut it straight out of its page."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import atan2, degrees, hypot

import cv2
import numpy as np

from scriptid.vision.pyramid import Pyramid


@dataclass(frozen=True, eq=False)
class Line:
    """A line in the page's pixels. Its spine is evenly spaced points (x, y) along its middle."""

    spine: np.ndarray
    height: float

    @cached_property
    def length(self) -> float:
        return hypot(*(self.spine[-1] - self.spine[0]).tolist())

    @cached_property
    def angle(self) -> float:
        """Degrees clockwise from running left to right."""
        dx, dy = (self.spine[-1] - self.spine[0]).tolist()
        return degrees(atan2(dy, dx))

    @property
    def quarter(self) -> int:
        """The nearest quarter turn to its angle, from 0 to 3."""
        return round(self.angle / 90) % 4

    def reversed(self) -> "Line":
        return replace(self, spine=self.spine[::-1])

    def at(self, distance: float) -> np.ndarray:
        """Return the point `distance` along the spine, which goes straight on past its ends."""
        place = distance / self.length * (len(self.spine) - 1)
        number = min(max(int(place), 0), len(self.spine) - 2)
        return self.spine[number] + (place - number) * (self.spine[number + 1] - self.spine[number])

    def part(self, start: float, end: float) -> "Line":
        return Line(np.array([self.at(start), self.at(end)]), self.height)

    def outline(self, share: float = 1) -> np.ndarray:
        """Return a polygon around the middle `share` of its height."""
        dx, dy = (self.spine[-1] - self.spine[0]) * (share * self.height / 2 / self.length)
        return np.concatenate([self.spine + (-dy, dx), self.spine[::-1] + (dy, -dx)])

    def cut(self, page: Pyramid, start: float, step: float, shape: tuple[int, int]) -> np.ndarray:
        """Return a straight strip that begins `start` along the line, at `step` a pixel."""
        rows, columns = shape
        (x, y), (end_x, end_y) = self.at(start).tolist(), self.at(start + columns * step).tolist()
        dx, dy = (end_x - x) / columns, (end_y - y) / columns
        rise = (rows - 1) / 2
        pixels, (sx, sy) = page.near(1 / step)
        to_page = np.array(
            [
                [dx * sx, -dy * sx, (x + dx / 2 + dy * rise) * sx - 0.5],
                [dy * sy, dx * sy, (y + dy / 2 - dx * rise) * sy - 0.5],
            ]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(pixels, to_page, (columns, rows), None, flags, cv2.BORDER_REPLICATE)
