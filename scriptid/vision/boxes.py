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
    """Return the numbers of the lines along the page's main axis, and then of any others."""
    angles = np.radians([line.angle for line in lines])
    lengths = np.array([line.length for line in lines])
    # Angles a quarter turn apart become equal when multiplied by four, so their mean is the skew.
    skew = np.angle(lengths @ np.exp(4j * angles)) / 4
    is_along = np.cos(2 * (angles - skew)) > 0
    groups = sorted((is_along, ~is_along), key=lambda group: -lengths[group].sum())
    return [np.flatnonzero(group).tolist() for group in groups if group.any()]


@dataclass(frozen=True)
class Boxes:
    """Lines that read rightwards and follow each other downwards. Each field is an array."""

    left: np.ndarray
    right: np.ndarray
    middle: np.ndarray  # its y
    height: np.ndarray
    drop: np.ndarray  # from the line's left end to its right end
    to_page: np.ndarray  # the matrix that takes a place among them to the page

    @classmethod
    def of(cls, lines: Sequence[Line], flip_x: bool = False, flip_y: bool = False) -> "Boxes":
        """Turn lines that run about the same way until they are level, and mirror them if asked."""
        ends = np.array([(line.points[0], line.points[-1]) for line in lines])  # line, end, x and y
        dx, dy = (ends[:, 1] - ends[:, 0]).sum(axis=0)
        angle = np.arctan2(dy, dx)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        to_page = turn * (-1 if flip_x else 1, -1 if flip_y else 1)
        xs, ys = (ends @ to_page).T
        return cls(
            left=np.minimum(*xs),
            right=np.maximum(*xs),
            middle=(ys[0] + ys[1]) / 2,
            height=np.array([line.height for line in lines]),
            drop=(ys[1] - ys[0]) * np.sign(xs[1] - xs[0]),
            to_page=to_page,
        )

    def __len__(self) -> int:
        return len(self.left)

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
        """Pair areas with the lines whose middles pass through them, as two arrays of numbers.

        Each area extends `reach` above and below its `middle`.
        """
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
        before, after = self.touching(
            left=self.right,
            right=self.right + FARTHEST_NEIGHBOUR * self.height,
            middle=self.middle + self.drop / 2,
            reach=ROW_REACH * self.height,
        )
        # The two may overlap by a height, or by half of a line that is shorter than two.
        earliest_starts = self.right - np.minimum(self.height, self.width / 2)
        is_beyond = self.left[after] > earliest_starts[before]
        is_beyond &= self.right[after] > self.right[before]
        before = before[is_beyond]
        after = after[is_beyond]
        remoteness = self.left[after] + 2 * abs(self.step(before, after))
        order = np.lexsort((remoteness, before))
        nearest = order[np.flatnonzero(np.diff(before[order], prepend=-1))]
        return before[nearest], after[nearest]

    def step(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Return how far below the end of each line of `before` its line in `after` starts."""
        ends = self.middle[before] + self.drop[before] / 2
        return self.middle[after] - self.drop[after] / 2 - ends
