"""Jindal and Hemrajani: a line's DCT, its principal components, and city-block neighbours."""

import cv2
import numpy as np

from scriptid.methods import learners, ribbons
from scriptid.methods.learners import Arrays, Samples

LENGTH, JOINS_LINES = 24, False
ROWS, BANDS = 24, 12  # of coefficients that are kept, down and across
COMPONENTS = 40


def describe(ribbon: np.ndarray) -> np.ndarray:
    """A coefficient's sign depends on where the letters fall, so bands keep only their energy."""
    spectrum: np.ndarray = cv2.dct(ribbons.repeated(ribbon, ROWS, LENGTH * ROWS))
    spectrum /= np.linalg.norm(spectrum) + 1e-6
    upright = spectrum[:, 0].copy()  # does not depend on it
    spectrum[:, 0] = 0
    bands = (spectrum[:, : LENGTH * ROWS * 3 // 4] ** 2).reshape(ROWS // 2, 2, BANDS, -1)
    return np.concatenate([upright, np.log(bands.sum(axis=(1, 3)) + 1e-6).ravel()])


def fit(samples: Samples, labels: np.ndarray) -> Arrays:
    return learners.remember(learners.principal(samples, labels, COMPONENTS), samples, labels)


def score(learnt: Arrays, samples: Samples) -> np.ndarray:
    return learners.vote(learnt, samples, cv2.NORM_L1)
