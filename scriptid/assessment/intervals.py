"""A share of an archive, estimated from a weighted sample, with its 95% interval.

The usual interval of two standard errors fails where errors are rare: a large stratum in which none
was seen adds no variance. So each limit is a quantile of a beta distribution, fitted after adding
one more observation against the estimate, at the heaviest weight in the sample. That is how Clopper
and Pearson's exact interval arises for a plain sample, and it extends to weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

TAIL = 0.025


class Observation(NamedTuple):
    weight: float  # the pages that it stands for, itself included
    outcome: bool | None  # None where it cannot be told


@dataclass(frozen=True)
class Rate:
    """A share from 0 to 1. All three figures are None if nothing is known."""

    rate: float | None
    low: float | None
    high: float | None
    checked: int  # the pages that it rests on


def estimate_rate(observations: Sequence[Observation], unsampled: float = 0) -> Rate:
    """Return the share of pages whose outcome is true.

    Nothing is assumed of the pages that no known outcome stands for, such as the `unsampled` ones:
    the interval allows that all of them go either way.
    """
    known = [each for each in observations if each.outcome is not None]
    if not known:
        return Rate(rate=None, low=None, high=None, checked=0)
    weights = np.array([each.weight for each in known])
    outcomes = np.array([each.outcome for each in known], float)
    rate = float(np.average(outcomes, weights=weights))
    # A page that stands only for itself adds no uncertainty.
    leverage = np.sqrt(weights * np.maximum(weights - 1, 0)) / weights.sum()
    variance = float(np.sum((leverage * (outcomes - rate)) ** 2))
    heaviest = float(leverage.max())
    low = _lower_limit(rate, variance, heaviest)
    high = 1 - _lower_limit(1 - rate, variance, heaviest)
    covered = weights.sum() / (sum(each.weight for each in observations) + unsampled)
    return Rate(
        rate=round(rate, 6),
        low=round(float(covered * low), 6),
        high=round(float(covered * high + 1 - covered), 6),
        checked=len(known),
    )


def _lower_limit(rate: float, variance: float, heaviest: float) -> float:
    if rate == 0 or heaviest == 0:
        return rate
    total = 1 + heaviest
    mean = rate / total
    variance = (variance + (heaviest * mean) ** 2) / total**2
    pages = mean * (1 - mean) / variance  # the size of a plain sample that is as precise
    return min(float(betaincinv(mean * pages, (1 - mean) * pages, TAIL)), rate)
