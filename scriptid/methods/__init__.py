"""The published methods of script identification, each in a module of its name."""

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
    """In place of these two constants, it may have `samples(page, lines)`: a list for each line."""

    LENGTH: int  # of a sample, in line heights
    JOINS_LINES: bool  # to fill a sample, or else a line is a sample by itself

    def describe(self, ribbon: np.ndarray) -> np.ndarray:
        """Return a sample's features."""

    def fit(self, samples: Samples, labels: np.ndarray) -> Arrays:
        """Learn from features whose labels are every number from 0 up."""

    def score(self, learnt: Arrays, samples: Samples) -> np.ndarray:
        """Return scores by sample and label, which grow as the logarithm of a chance does."""


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise UsageError(f"There is no method named {name!r}. Use one of: {', '.join(METHODS)}.")
    return cast(Method, import_module(f"{__name__}.{name.replace('-', '_')}"))
