"""Runs of unequal length laid end to end, so that one array operation serves all lines at once."""

from collections.abc import Sequence

import numpy as np


class Spans:
    def __init__(self, counts: Sequence[int] | np.ndarray) -> None:
        """Each count is at least 1."""
        self.counts = np.asarray(counts, int)
        self.firsts = np.cumsum(self.counts) - self.counts
        self.owner = np.repeat(np.arange(len(self.counts)), self.counts)  # each item's span

    def places(self) -> np.ndarray:
        """Return each item's place in its span, from 0."""
        return np.arange(len(self.owner)) - self.firsts[self.owner]

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.firsts)

    def max(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, self.firsts)

    def min(self, values: np.ndarray) -> np.ndarray:
        return np.minimum.reduceat(values, self.firsts)

    def of(self, number: int) -> slice:
        return slice(self.firsts[number], self.firsts[number] + self.counts[number])

    def slices(self) -> list[slice]:
        return [*map(slice, self.firsts.tolist(), (self.firsts + self.counts).tolist())]


def weighted_quantile(
    values: Sequence[float] | np.ndarray, weights: Sequence[float] | np.ndarray, q: float
) -> float:
    """As NumPy's with the inverted distribution, which takes ten times as long on a page."""
    order = np.argsort(values)
    below = np.cumsum(np.take(weights, order))
    return float(values[order[np.searchsorted(below, q * below[-1])]])


def quantile(values: np.ndarray, q: float) -> float:
    """As NumPy's with no interpolation, which takes ten times as long on a page's lines."""
    return float(np.sort(values, axis=None)[int(q * values.size)])
