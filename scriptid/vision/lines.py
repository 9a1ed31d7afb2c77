"""The shape of a text line, and how to cut it straight out of its page."""

from collections.abc import Sequence
from math import atan2, ceil, degrees, hypot

import cv2
import numpy as np

from scriptid.vision.pyramid import Pyramid

PIECE = 128  # columns of a strip, over which a line is taken to be straight
POINT_SPACING = 5  # heights between a centerline's points


class Line:
    """A line in the page's pixels. Its centerline is evenly spaced points (x, y)."""

    __slots__ = ("angle", "centerline", "height", "length", "points")

    def __init__(self, centerline: np.ndarray, height: float) -> None:
        self.centerline, self.height = centerline, height
        self.points: list[list[float]] = centerline.tolist()  # far quicker for one point at a time
        (x, y), (end_x, end_y) = self.points[0], self.points[-1]
        self.length = hypot(end_x - x, end_y - y)
        self.angle = degrees(atan2(end_y - y, end_x - x))  # clockwise from running rightwards

    @classmethod
    def joining(cls, pieces: Sequence["Line"]) -> "Line":
        """Return one line along pieces that follow each other."""
        points = np.concatenate([piece.centerline for piece in pieces])
        height = np.average([p.height for p in pieces], weights=[p.length for p in pieces])
        along = np.maximum.accumulate(np.hypot(*(points - points[0]).T))
        even = np.linspace(0, along[-1], int(along[-1] / height / POINT_SPACING) + 2)
        return cls(np.stack([np.interp(even, along, axis) for axis in points.T], 1), float(height))

    @property
    def quarter(self) -> int:
        """The nearest quarter turn to its angle, from 0 to 3."""
        return round(self.angle / 90) % 4

    def reversed(self) -> "Line":
        return Line(self.centerline[::-1], self.height)

    def upright(self, turns: int) -> "Line":
        """Return it running rightwards or downwards, on a page that is `turns` quarters turned."""
        return self.reversed() if (self.quarter - turns) % 4 > 1 else self

    def at(self, distance: float) -> tuple[float, float]:
        """Return the point `distance` along the centerline, continued straight past its ends."""
        place = distance / self.length * (len(self.points) - 1)
        number = min(max(int(place), 0), len(self.points) - 2)
        (x, y), (next_x, next_y) = self.points[number : number + 2]
        return x + (place - number) * (next_x - x), y + (place - number) * (next_y - y)

    def part(self, start: float, end: float) -> "Line":
        return Line(np.array([self.at(start), self.at(end)]), self.height)

    def between(self, start: float, end: float) -> "Line":
        """Return a part that keeps the line's bends."""
        even = np.linspace(start, end, int((end - start) / self.height / POINT_SPACING) + 2)
        return Line(np.array([*map(self.at, even.tolist())]), self.height)

    def outline(self, share: float = 1) -> np.ndarray:
        """Return a polygon around the middle `share` of its height."""
        dx, dy = (self.centerline[-1] - self.centerline[0]) * (
            share * self.height / 2 / self.length
        )
        return np.concatenate([self.centerline + (-dy, dx), self.centerline[::-1] + (dy, -dx)])

    def strip(self, page: Pyramid, step: float, rows: int) -> np.ndarray:
        """Return the whole line, straightened piece by piece."""
        columns = ceil(self.length / step)
        pieces = [self.cut(page, x * step, step, (rows, PIECE)) for x in range(0, columns, PIECE)]
        return np.hstack(pieces)[:, :columns]

    def cut(self, page: Pyramid, start: float, step: float, shape: tuple[int, int]) -> np.ndarray:
        """Return a straight strip that begins `start` along the line, at `step` a pixel."""
        rows, columns = shape
        (x, y), (end_x, end_y) = self.at(start), self.at(start + columns * step)
        dx, dy = (end_x - x) / columns, (end_y - y) / columns
        rise = (rows - 1) / 2
        pixels, sx, sy = page.near(1 / step)
        to_page = np.array(
            [
                [dx * sx, -dy * sx, (x + dx / 2 + dy * rise) * sx - 0.5],
                [dy * sy, dx * sy, (y + dy / 2 - dx * rise) * sy - 0.5],
            ]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(pixels, to_page, (columns, rows), None, flags, cv2.BORDER_REPLICATE)
