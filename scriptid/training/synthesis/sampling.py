"""Random draws that `random.Random` lacks."""

from collections.abc import Mapping
from random import Random
from typing import TypeVar

T = TypeVar("T")


def weighted_choice(rng: Random, weights: Mapping[T, float]) -> T:
    """Return one of the keys, each with a probability in proportion to its value."""
    return rng.choices(list(weights), list(weights.values()))[0]
