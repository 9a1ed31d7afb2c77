"""What an engine is given to read, and what it answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from scriptid.recognition.crops.strips import SIDE_MARGIN, Edges, Strip
from scriptid.records import Points, Region

POINT_SPACING = 200  # columns of a strip, between the points of a crop's baseline


@dataclass(frozen=True, slots=True)
class Word:
    """A word as an engine has read it."""

    text: str  # with no space in it
    confidence: float | None = None  # from 0 to 1
    span: tuple[float, float] | None = None  # its first and last column in the crop's strip
    # The mean confidence of its letters, which only Tesseract's models give. It decides between two
    # of them better than `confidence`, which falls with a word's length.
    fit: float = 0.0


@dataclass(frozen=True, eq=False)
class Crop:
    """A line, or a part of one that is in one script."""

    line: Region
    strip: Strip
    box: Edges  # of its ink, in the strip
    script: str
    padding: int = 0  # further blank rows above and below its image

    @classmethod
    def of(cls, line: Region, strip: Strip, start: float, end: float, script: str) -> Self | None:
        """Return the crop between two columns of a strip, or None if there is no ink."""
        box = strip.ink_box(start, end)
        return cls(line, strip, box, script) if box else None

    def part(self, start: float, end: float) -> Self | None:
        """Return what lies between two columns of its strip, or None if there is no ink."""
        start = max(start, self.box.left)
        end = min(end, self.box.right)
        return self.of(self.line, self.strip, start, end, self.script)

    @property
    def span(self) -> tuple[int, int]:
        """Its left and right edges in the strip."""
        return self.box.left, self.box.right

    @property
    def width(self) -> int:
        return self.box.right - self.box.left

    def image(self) -> np.ndarray:
        """Return it straight, in gray, and dark on white."""
        image = self.strip.framed(self.box)
        if not self.padding:
            return image
        return np.pad(image, [(self.padding, self.padding), (0, 0)], constant_values=255)

    def span_in_image(self, left: float, right: float) -> tuple[float, float]:
        """Return the `Word.span` for two columns of `image`."""
        return left + self.box.left - SIDE_MARGIN, right + self.box.left - SIDE_MARGIN

    def span_on_page(self, points: Iterable[Sequence[float]]) -> tuple[float, float]:
        """Return the `Word.span` for an outline on the page."""
        columns = [self.strip.column_of(*point) for point in points]
        return min(columns), max(columns)

    def region(self, size: tuple[int, int]) -> Region:
        """Return its place on a page of this size, with a baseline and a polygon."""
        left, top, right, bottom = self.box
        columns = np.linspace(left, right, 2 + self.width // POINT_SPACING).tolist()

        def along(row: float) -> Points:
            points = np.rint(self.strip.on_page(columns, [row] * len(columns)))
            points = np.clip(points, 0, np.subtract(size, 1))  # kraken drops a line that leaves it
            return tuple(map(tuple, points.astype(int).tolist()))

        baseline = along(self.strip.baseline(left, right))
        polygon = along(top - 1) + along(bottom + 1)[::-1]
        x, y = np.min(polygon, axis=0).tolist()
        far_x, far_y = np.max(polygon, axis=0).tolist()
        return replace(
            self.line,
            x=x,
            y=y,
            width=max(far_x - x, 1),
            height=max(far_y - y, 1),
            script=self.script,
            baseline=baseline,
            polygon=polygon,
        )


def text_of(words: Iterable[Word]) -> str:
    return " ".join(word.text for word in words)


def fit_of(words: Sequence[Word]) -> float:
    """Return the mean `Word.fit` of their letters, or 0 if there are none."""
    letters = sum(len(word.text) for word in words)
    return sum(word.fit * len(word.text) for word in words) / max(letters, 1)
