"""Chaudhury and Sheth, and Elgammal and Ismail: a line's projection profile and run lengths."""

import numpy as np

from scriptid.methods import learners, ribbons
from scriptid.methods.learners import Arrays, Samples

LENGTH, JOINS_LINES = 24, False
HARMONICS, PEAK = 8, 1.2  # a peak stands this much above the profile's mean
ZONES, RUN_EDGES = 6, (0, 3, 5, 8, 13, 22, 40, np.inf)
COMPONENTS = 30


def describe(ribbon: np.ndarray) -> np.ndarray:
    profile = ribbons.profile(ribbon, ribbons.ROWS // 2)
    harmonics = abs(np.fft.rfft(profile))[1 : 1 + HARMONICS]
    middle = profile[1:-1]
    peaks = np.count_nonzero((middle > profile[:-2]) & (middle >= profile[2:]) & (middle > PEAK))
    rows, _, lengths = ribbons.runs(ribbon)
    zones = np.linspace(0, ribbons.ROWS, ZONES + 1)
    table = np.histogram2d(rows, lengths, (zones, RUN_EDGES))[0] / max(len(rows), 1)
    moments = ribbons.moments(np.arange(len(profile)), profile)
    return np.concatenate([harmonics, [peaks], moments, table.ravel() ** 0.5])


def fit(samples: Samples, labels: np.ndarray) -> Arrays:
    return learners.remember(learners.principal(samples, labels, COMPONENTS), samples, labels)


score = learners.vote
