"""The published methods of script identification, each in a module of its name.

`docs/methods.md` cites the papers. `ribbons`, `filters`, `cooccurrence` and `learners` hold the
steps that several methods share, and `classifier` lets a model use any of them.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

from scriptid.errors import UsageError

if TYPE_CHECKING:
    import numpy as np

    from scriptid.methods.learners import Arrays, Samples

METHODS = (
    "dct-pca-knn",
    "gabor",
    "log-gabor",
    "glcm",
    "wavelet-gmm",
    "profile",
    "templates",
    "structural",
    "components",
    "em-neural",
    "edges",
    "strokes",
)


class Method(Protocol):
    """What a method's module defines.

    A method judges samples of text. Most take binary ribbons, which are cut as the two constants
    say. In place of those, a method may cut its own with a function `samples(page, lines)`, which
    returns a list of samples for each line.
    """

    LENGTH: int  # of a sample, in line heights
    JOINS_LINES: bool  # whether short lines are joined end to end to fill a sample

    def describe(self, ribbon: np.ndarray) -> np.ndarray:
        """Return a sample's features."""

    def fit(self, samples: Samples, labels: np.ndarray) -> Arrays:
        """Learn from samples' features, whose labels are 0, 1, 2 and so on, with none missing.

        A model stores the arrays that are returned, so their keys must not change.
        """

    def score(self, learnt: Arrays, samples: Samples) -> np.ndarray:
        """Return scores by sample and label. Up to a factor, they act as log probabilities."""


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise UsageError(f"There is no method named {name!r}. Use one of: {', '.join(METHODS)}.")
    return cast(Method, import_module(f"{__name__}.{name.replace('-', '_')}"))
