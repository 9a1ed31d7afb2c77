"""Runs of unequal length laid end to end, so that one array operation serves all lines at once."""

from collections.abc import Sequence

import numpy as np


class Spans:
    """Divides the rows of an array into consecutive runs, such as a page's frames into its lines.

    With counts of 2 and 3, `firsts` is [0, 2] and `owner` is [0, 0, 1, 1, 1].
    """

    def __init__(self, counts: Sequence[int] | np.ndarray) -> None:
        """Each count is at least 1."""
        self.counts = np.asarray(counts, int)
        self.firsts = np.cumsum(self.counts) - self.counts
        self.owner = np.repeat(np.arange(len(self.counts)), self.counts)

    def places(self) -> np.ndarray:
        """Return each row's place in its span, from 0."""
        return np.arange(len(self.owner)) - self.firsts[self.owner]

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.firsts)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return (self.sum(values).T / self.counts).T

    def max(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, self.firsts)

    def of(self, number: int) -> slice:
        """Return the rows of one span."""
        return slice(self.firsts[number], self.firsts[number] + self.counts[number])

    def slices(self) -> list[slice]:
        return [*map(slice, self.firsts.tolist(), (self.firsts + self.counts).tolist())]


def weighted_quantile(
    values: Sequence[float] | np.ndarray, weights: Sequence[float] | np.ndarray, q: float
) -> float:
    """Return the value that has the share `q` of the weight below it.

    This is `np.quantile` with the method "inverted_cdf", which takes ten times as long on a page.
    """
    order = np.argsort(values)
    below = np.cumsum(np.take(weights, order))
    return float(values[order[np.searchsorted(below, q * below[-1])]])


def quantile(values: np.ndarray, q: float) -> float:
    """Return the value that has the share `q` of the values below it.

    This is `np.quantile` without interpolation, which takes ten times as long on a page's lines.
    """
    return float(np.sort(values, axis=None)[int(q * values.size)])
