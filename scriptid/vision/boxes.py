"""Lines as level boxes, whatever the page's skew, with an index of which are near which."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from scriptid.vision.lines import Line

FARTHEST_NEIGHBOUR = 40  # heights; the inner margins of an open book are narrower
ROW_REACH = 0.8  # heights between the middles of two lines that stand side by side


def by_direction(lines: Sequence[Line]) -> list[list[int]]:
    """Number the lines that run along the page's main axis, and then any that run across it."""
    turns = np.exp(2j * np.radians([line.angle for line in lines]))
    lengths = np.array([line.length for line in lines])
    along = (turns * np.sqrt(lengths @ turns**2).conj()).real > 0
    groups = sorted((along, ~along), key=lambda group: -lengths[group].sum())
    return [np.flatnonzero(group).tolist() for group in groups if group.any()]


@dataclass(frozen=True)
class Boxes:
    """Lines that read rightwards and follow each other downwards, as one array a field."""

    left: np.ndarray
    right: np.ndarray
    middle: np.ndarray
    height: np.ndarray
    drop: np.ndarray  # from the line's left end to its right end
    to_page: np.ndarray  # the matrix that takes a place among them to the page

    @classmethod
    def of(cls, lines: Sequence[Line], flip_x: bool = False, flip_y: bool = False) -> "Boxes":
        """Turn lines that run about the same way until they are level."""
        ends = np.array([(complex(*ln.points[0]), complex(*ln.points[-1])) for ln in lines])
        along = np.diff(ends).sum() or 1
        along /= abs(along)
        ends *= np.conj(along)
        turn = np.array([[along.real, -along.imag], [along.imag, along.real]])
        ends = np.sort(ends.real * (-1 if flip_x else 1) + ends.imag * (-1j if flip_y else 1j))
        heights = np.array([line.height for line in lines])
        starts, stops = ends.T
        return cls(
            left=starts.real,
            right=stops.real,
            middle=(starts + stops).imag / 2,
            height=heights,
            drop=(stops - starts).imag,
            to_page=turn * (-1 if flip_x else 1, -1 if flip_y else 1),
        )

    def only(self, lines: np.ndarray) -> "Boxes":
        names = "left", "right", "middle", "height", "drop"
        return replace(self, **{name: getattr(self, name)[lines] for name in names})

    def around(self, groups: Sequence[Sequence[int]]) -> "Boxes":
        """Return one box for each group of lines: its first, but as wide as them all."""
        firsts = self.only(np.array([group[0] for group in groups]))
        return replace(
            firsts,
            left=np.array([self.left[[*group]].min() for group in groups]),
            right=np.array([self.right[[*group]].max() for group in groups]),
        )

    @cached_property
    def width(self) -> np.ndarray:
        return self.right - self.left

    def middle_at(self, which: np.ndarray, x: np.ndarray) -> np.ndarray:
        """Return how far down each of the lines `which` is at its `x`, or at its nearer end."""
        share = np.clip((x - self.left[which]) / np.maximum(self.width[which], 1e-6), 0, 1)
        return self.middle[which] + self.drop[which] * (share - 0.5)

    def touching(
        self, left: np.ndarray, right: np.ndarray, middle: np.ndarray, reach: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Pair areas with the lines whose middles pass through them, as two arrays of numbers."""
        areas, lines = self._index.query(shapely.box(left, middle - reach, right, middle + reach))
        return areas, lines

    @cached_property
    def _index(self) -> shapely.STRtree:
        rise = abs(self.drop) / 2
        return shapely.STRtree(
            shapely.box(self.left, self.middle - rise, self.right, self.middle + rise)
        )

    @cached_property
    def gaps(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the lines that have another to their right, and the nearest such for each."""
        ends, far = self.middle + self.drop / 2, self.right + FARTHEST_NEIGHBOUR * self.height
        a, b = self.touching(self.right, far, ends, ROW_REACH * self.height)
        beyond = self.left[b] > np.maximum(self.right - self.height, self.left + self.width / 2)[a]
        beyond &= self.right[b] > self.right[a]
        a, b = a[beyond], b[beyond]
        order = np.lexsort((self.left[b] + 2 * abs(self.step(a, b)), a))
        nearest = order[np.flatnonzero(np.diff(a[order], prepend=-1))]
        return a[nearest], b[nearest]

    def step(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Return how far below the end of each line `a` its line `b` starts."""
        return self.middle[b] - self.drop[b] / 2 - self.middle[a] - self.drop[a] / 2
