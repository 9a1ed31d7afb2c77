"""Busch, Boles and Sridharan: wavelet log co-occurrence, LDA, and a Gaussian mixture a script."""

import cv2
import numpy as np

from scriptid.methods import cooccurrence, learners, ribbons
from scriptid.methods.learners import Arrays, Samples

LENGTH, JOINS_LINES = ribbons.BLOCK_LENGTH, True
OCTAVES, LEVELS = 3, 7
LOW, HIGH = np.array([1, 2, 1]) / 4, np.array([-1, 2, -1]) / 4  # a linear spline's
GAUSSIANS, SAMPLES_A_GAUSSIAN = 8, 25
LEAST_VARIANCE = 0.5  # of the mean within a script; stands for the paper's prior on a mixture


def describe(ribbon: np.ndarray) -> np.ndarray:
    smooth, matrices = ribbons.block(ribbon), []
    for _ in range(OCTAVES):
        for filters_ in ((LOW, HIGH), (HIGH, LOW), (HIGH, HIGH)):
            band = cv2.sepFilter2D(smooth, -1, *filters_)
            size = np.log2(1 + abs(band) * (3 / (band.std() + 1e-6)))
            levels = np.copysign(np.minimum(np.rint(size), LEVELS // 2), band) + LEVELS // 2
            image = levels.astype(np.uint8)
            matrices += [cooccurrence.matrix(image, LEVELS, *d) for d in cooccurrence.DIRECTIONS]
        smooth = cv2.sepFilter2D(smooth, -1, LOW, LOW)[::2, ::2].copy()
    return cooccurrence.measures(np.array(matrices))


def fit(samples: Samples, labels: np.ndarray) -> Arrays:
    from sklearn.mixture import GaussianMixture

    projection = learners.discriminant(samples, labels)
    points, mixtures = learners.project(projection, samples).astype(float), []
    for label in range(labels.max() + 1):
        own = np.repeat(points[labels == label], 2, axis=0)  # a mixture needs two samples
        count = min(len(own) // 2 // SAMPLES_A_GAUSSIAN + 1, GAUSSIANS)
        mixture = GaussianMixture(count, covariance_type="diag", reg_covar=LEAST_VARIANCE)
        mixtures.append(mixture.set_params(random_state=0).fit(own))
    return projection | {
        "means": np.concatenate([mixture.means_ for mixture in mixtures]),
        "variances": np.concatenate([mixture.covariances_ for mixture in mixtures]),
        "weights": np.concatenate([mixture.weights_ for mixture in mixtures]),
        "firsts": np.cumsum([0, *(mixture.n_components for mixture in mixtures[:-1])]),
    }


def score(learnt: Arrays, samples: Samples) -> np.ndarray:
    off, variances = (
        learners.project(learnt, samples)[:, None] - learnt["means"],
        learnt["variances"],
    )
    logs = np.log(learnt["weights"]) - (off**2 / variances + np.log(variances)).sum(axis=2) / 2
    return np.logaddexp.reduceat(logs, learnt["firsts"], axis=1)
