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

TAIL = 0.025  # the probability beyond each limit of the interval


class Observation(NamedTuple):
    """One checked page."""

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
    # How much each page can move the estimate. One that stands only for itself adds no uncertainty.
    leverage = np.sqrt(weights * np.maximum(weights - 1, 0)) / weights.sum()
    variance = float(np.sum((leverage * (outcomes - rate)) ** 2))
    heaviest = float(leverage.max())
    low = _lower_limit(rate, variance, heaviest)
    high = 1 - _lower_limit(1 - rate, variance, heaviest)
    # The share of all pages that the known outcomes stand for
    covered = weights.sum() / (sum(each.weight for each in observations) + unsampled)
    return Rate(
        rate=round(rate, 6),
        low=round(float(covered * low), 6),
        high=round(float(covered * high + 1 - covered), 6),
        checked=len(known),
    )


def _lower_limit(rate: float, variance: float, heaviest: float) -> float:
    """Return the lower limit of a rate's interval. For the upper, give it the opposite rate.

    It adds one false outcome with the `heaviest` leverage in the sample, and takes a quantile of
    the beta distribution that the new mean and variance give.
    """
    if rate == 0 or heaviest == 0:
        return rate
    total_weight = 1 + heaviest
    new_mean = rate / total_weight
    new_variance = (variance + (heaviest * new_mean) ** 2) / total_weight**2
    plain_size = new_mean * (1 - new_mean) / new_variance  # of a plain sample that is as precise
    quantile = betaincinv(new_mean * plain_size, (1 - new_mean) * plain_size, TAIL)
    return min(float(quantile), rate)
