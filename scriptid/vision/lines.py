"""The shape of a text line, and how to cut it straight out of its page."""

from collections.abc import Sequence
from math import atan2, ceil, degrees, hypot

import cv2
import numpy as np

from scriptid.vision.pyramid import Pyramid
from scriptid.vision.spans import Spans

PIECE = 128  # columns of a strip, over which a line is taken to be straight
SKEW_SLACK = 10  # degrees
POINT_SPACING = 5  # heights between a centerline's points


class Line:
    """A line of text in the page's pixels. Its centerline is evenly spaced points (x, y)."""

    __slots__ = ("angle", "centerline", "height", "length", "points")

    def __init__(self, centerline: np.ndarray, height: float) -> None:
        self.centerline = centerline
        self.height = height
        self.points: list[list[float]] = centerline.tolist()  # far quicker for one point at a time
        x, y = self.points[0]
        end_x, end_y = self.points[-1]
        self.length = hypot(end_x - x, end_y - y)
        self.angle = degrees(atan2(end_y - y, end_x - x))  # clockwise from running rightwards

    @classmethod
    def joining(cls, pieces: Sequence["Line"]) -> "Line":
        """Return one line along pieces that follow each other."""
        points = np.concatenate([piece.centerline for piece in pieces])
        lengths = [piece.length for piece in pieces]
        height = float(np.average([piece.height for piece in pieces], weights=lengths))
        distances = np.maximum.accumulate(np.hypot(*(points - points[0]).T))
        even = _even_distances(0, distances[-1], height)
        return cls(np.stack([np.interp(even, distances, axis) for axis in points.T], 1), height)

    @property
    def quarter(self) -> int:
        """The nearest quarter turn to its angle: 0 if it runs rightwards, 1 if downwards, to 3."""
        return round(self.angle / 90) % 4

    def reversed(self) -> "Line":
        return Line(self.centerline[::-1], self.height)

    def upright(self, turns: int) -> "Line":
        """Return it running rightwards or downwards, on a page that is `turns` quarters turned."""
        # The slack keeps the lines of a page that is skewed by 45 degrees from going both ways.
        runs_left_or_up = (self.angle - 90 * turns + 45 + SKEW_SLACK) % 360 >= 180
        return self.reversed() if runs_left_or_up else self

    def at(self, distance: float) -> tuple[float, float]:
        """Return the point `distance` along the centerline, continued straight past its ends."""
        place = distance / self.length * (len(self.points) - 1)
        number = min(max(int(place), 0), len(self.points) - 2)
        (x, y), (next_x, next_y) = self.points[number : number + 2]
        return x + (place - number) * (next_x - x), y + (place - number) * (next_y - y)

    def part(self, start: float, end: float) -> "Line":
        """Return the straight line between two distances along this one."""
        return Line(np.array([self.at(start), self.at(end)]), self.height)

    def between(self, start: float, end: float) -> "Line":
        """Return the part between two distances along the line, with its bends."""
        even = _even_distances(start, end, self.height)
        return Line(np.array([*map(self.at, even.tolist())]), self.height)

    def outline(self, share: float = 1) -> np.ndarray:
        """Return a polygon around the middle `share` of its height."""
        along = self.centerline[-1] - self.centerline[0]
        dx, dy = along * (share * self.height / 2 / self.length)
        return np.concatenate([self.centerline + (-dy, dx), self.centerline[::-1] + (dy, -dx)])

    def strip(self, page: Pyramid, step: float, rows: int) -> np.ndarray:
        """Return the whole line, straightened, with `step` of the page's pixels to each of its."""
        columns = ceil(self.length / step)
        ends = np.array([self.at(x * step) for x in range(0, columns + PIECE, PIECE)])
        pieces = cut_straight(page, ends[:-1], ends[1:], [step] * (len(ends) - 1), (rows, PIECE))
        return np.hstack([*pieces])[:, :columns]

    def cut(self, page: Pyramid, start: float, step: float, shape: tuple[int, int]) -> np.ndarray:
        """Return a straight strip that begins `start` along the line, at `step` a pixel."""
        first, last = np.array([[self.at(start)], [self.at(start + shape[1] * step)]])
        return cut_straight(page, first, last, [step], shape)[0]


def points_along(lines: Sequence[Line], owners: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Return the point at each of `distances`, along the line whose number is in `owners`.

    This is `Line.at` for many points at once. The two arrays are broadcast together.
    """
    spans = Spans([len(line.points) for line in lines])
    points = np.concatenate([line.centerline for line in lines])
    lengths = np.array([line.length for line in lines])
    last = spans.counts[owners] - 1
    places = distances / lengths[owners] * last
    numbers = np.clip(places.astype(int), 0, last - 1)
    before = points[spans.firsts[owners] + numbers]
    after = points[spans.firsts[owners] + numbers + 1]
    return before + (places - numbers)[..., None] * (after - before)


def cut_straight(
    page: Pyramid,
    starts: np.ndarray,
    ends: np.ndarray,
    steps: Sequence[float],
    shape: tuple[int, int],
) -> np.ndarray:
    """Return strips of `shape`, whose middle rows run from the points `starts` to the `ends`.

    Each of `steps` is about how many of the page's pixels make one of that strip's.
    """
    rows, columns = shape
    levels = {step: page.near(1 / step) for step in set(steps)}
    scales = np.array([levels[step][1:] for step in steps])
    right = (ends - starts) / columns  # from one of a strip's pixels to the next
    down = right[:, ::-1] * (-1, 1)
    corners = starts + right / 2 - down * (rows - 1) / 2
    matrices = np.stack([right, down, corners], axis=2) * scales[:, :, None]
    matrices[:, :, 2] -= 0.5  # OpenCV counts from the middle of a pixel
    strips = np.empty((len(steps), rows, columns), np.uint8)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    for strip, matrix, step in zip(strips, matrices, steps, strict=True):
        cv2.warpAffine(levels[step][0], matrix, (columns, rows), strip, flags, cv2.BORDER_REPLICATE)
    return strips


def _even_distances(start: float, end: float, height: float) -> np.ndarray:
    """Return where along a line of that height its centerline's points lie."""
    return np.linspace(start, end, int((end - start) / height / POINT_SPACING) + 2)
