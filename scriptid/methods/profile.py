"""Chaudhury and Sheth, and Elgammal and Ismail: a line's projection profile and run lengths."""

import numpy as np

from scriptid.methods import learners, ribbons
from scriptid.methods.learners import Arrays, Samples

LENGTH = 24  # of a ribbon (a row of text in black and white), in line heights
JOINS_LINES = False  # each ribbon is from a single line

HARMONICS = 8
LEAST_PEAK = 1.2  # times the profile's mean
ZONES = 6  # horizontal bands, in which runs are counted
RUN_BINS = (0, 3, 5, 8, 13, 22, 40, np.inf)  # lengths in pixels
COMPONENTS = 30


def describe(ribbon: np.ndarray) -> np.ndarray:
    """Return the profile's harmonics, peaks and moments, and a histogram of runs of ink."""
    profile = ribbons.profile(ribbon, ribbons.ROWS // 2)
    harmonics = abs(np.fft.rfft(profile))[1 : 1 + HARMONICS]
    above, middle, below = profile[:-2], profile[1:-1], profile[2:]
    peaks = np.count_nonzero((middle > above) & (middle >= below) & (middle > LEAST_PEAK))
    moments = ribbons.moments(np.arange(len(profile)), weights=profile)

    rows, _, lengths = ribbons.runs(ribbon)
    zone_bins = np.linspace(0, ribbons.ROWS, ZONES + 1)
    counts, _, _ = np.histogram2d(rows, lengths, (zone_bins, RUN_BINS))
    run_shares = counts.ravel() / max(len(rows), 1)
    return np.concatenate([harmonics, [peaks], moments, run_shares**0.5])


def fit(samples: Samples, labels: np.ndarray) -> Arrays:
    return learners.fit_neighbours_after_pca(samples, labels, COMPONENTS)


score = learners.score_by_neighbours
