"""Busch, Boles and Sridharan: wavelet log co-occurrence, LDA, and a Gaussian mixture a script."""

import cv2
import numpy as np

from scriptid.methods import cooccurrence, learners, ribbons
from scriptid.methods.learners import Arrays, Samples

LENGTH = ribbons.BLOCK_LENGTH  # of a ribbon (a row of text in black and white), in line heights
JOINS_LINES = True  # short lines are joined end to end to fill one

OCTAVES = 3
LEVELS = 7  # to which a band's coefficients are quantised
STEPS_A_DEVIATION = 3  # coefficients are measured in these steps before the logarithm is taken
# The filters of a linear spline wavelet.
LOW_PASS = np.array([1, 2, 1]) / 4
HIGH_PASS = np.array([-1, 2, -1]) / 4
DETAIL_FILTERS = ((LOW_PASS, HIGH_PASS), (HIGH_PASS, LOW_PASS), (HIGH_PASS, HIGH_PASS))

MOST_GAUSSIANS = 8
SAMPLES_A_GAUSSIAN = 25
LEAST_VARIANCE = 0.5  # of the mean within a script; stands for the paper's prior on a mixture


def describe(ribbon: np.ndarray) -> np.ndarray:
    """Return Haralick's measures of each detail band of the text block, at each octave."""
    image = ribbons.block(ribbon)
    matrices = []
    for _ in range(OCTAVES):
        for horizontal, vertical in DETAIL_FILTERS:
            levels = _log_quantised(cv2.sepFilter2D(image, -1, horizontal, vertical))
            for down, across in cooccurrence.DIRECTIONS:
                matrices.append(cooccurrence.matrix(levels, LEVELS, down, across))
        image = cv2.sepFilter2D(image, -1, LOW_PASS, LOW_PASS)[::2, ::2].copy()
    return cooccurrence.measures(np.array(matrices))


def _log_quantised(band: np.ndarray) -> np.ndarray:
    """Map coefficients to `LEVELS` levels by their sign and logarithm. Zero is the middle one."""
    middle = LEVELS // 2
    magnitudes = np.log2(1 + abs(band) * (STEPS_A_DEVIATION / (band.std() + 1e-6)))
    signed = np.copysign(np.minimum(np.rint(magnitudes), middle), band)
    return (signed + middle).astype(np.uint8)


def fit(samples: Samples, labels: np.ndarray) -> Arrays:
    """Fit a mixture for each script, and return all their Gaussians in turn."""
    from sklearn.mixture import GaussianMixture

    projection = learners.lda_projection(samples, labels)
    points = learners.project(projection, samples).astype(float)
    mixtures = []
    for label in range(labels.max() + 1):
        of_script = points[labels == label]
        mixture = GaussianMixture(
            n_components=min(len(of_script) // SAMPLES_A_GAUSSIAN + 1, MOST_GAUSSIANS),
            covariance_type="diag",
            reg_covar=LEAST_VARIANCE,
            random_state=0,
        )
        # Each sample is given twice, since scikit-learn refuses to fit a single one.
        mixtures.append(mixture.fit(np.repeat(of_script, 2, axis=0)))
    return projection | {
        "means": np.concatenate([mixture.means_ for mixture in mixtures]),
        "variances": np.concatenate([mixture.covariances_ for mixture in mixtures]),
        "weights": np.concatenate([mixture.weights_ for mixture in mixtures]),
        # Where each script's Gaussians start.
        "firsts": np.cumsum([0, *(mixture.n_components for mixture in mixtures[:-1])]),
    }


def score(learnt: Arrays, samples: Samples) -> np.ndarray:
    """Return the log likelihood of each sample under each script's mixture, less a constant."""
    deviations = learners.project(learnt, samples)[:, None] - learnt["means"]
    variances = learnt["variances"]
    log_densities = -(deviations**2 / variances + np.log(variances)).sum(axis=2) / 2
    weighted = np.log(learnt["weights"]) + log_densities
    return np.logaddexp.reduceat(weighted, learnt["firsts"], axis=1)
