"""The values that depend on a model's weights. Training fits them, and `model.json` holds them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scriptid.vision.inputs import logistic


@dataclass(frozen=True, kw_only=True)
class Calibration:
    # Each of these holds the weights of a logistic regression, whose first feature is always 1.
    page: Sequence[float]  # that a script is really on its page
    line: Sequence[float]  # that a line's or a word's script is right
    handwritten: Sequence[float]  # that a page is handwritten
    blank: Sequence[float]  # that a page on which no line was found has no text
    picture: Sequence[float]  # that one on which some were found has none

    han_middle: float  # the log-odds midway between pages of simplified and of traditional Han
    # The scout's answer stands on a page with less doubt about its script, and lower log-odds of
    # handwriting, than these.
    scout_doubt: float
    scout_handwriting: float
    # Print whose usual frame has more doubt than `strange_doubt` is badly worn, or else is in an
    # unknown script that looks like a known one. Its confidence is multiplied by `look_alike`.
    strange_doubt: float
    look_alike: float
    ceilings: Mapping[str, float]  # the most confidence in each taught script that tests justify


def probability(features: Sequence[float], weights: Sequence[float]) -> float:
    """Apply one of the logistic regressions."""
    return float(logistic(np.dot(features, weights)))
