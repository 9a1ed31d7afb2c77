"""Jindal and Hemrajani: a line's DCT, its principal components, and city-block neighbours."""

import cv2
import numpy as np

from scriptid.methods import learners, ribbons
from scriptid.methods.learners import Arrays, Samples

LENGTH = 24  # of a ribbon (a row of text in black and white), in line heights
JOINS_LINES = False  # each ribbon is from a single line

ROWS = 24  # of the image that is transformed
COLUMNS = LENGTH * ROWS
KEPT_COLUMNS = COLUMNS * 3 // 4  # of the coefficients; the highest frequencies are dropped
BANDS = 12  # in which the coefficients are pooled, both down and across
COMPONENTS = 40


def describe(ribbon: np.ndarray) -> np.ndarray:
    """Return the DCT's first column, and the log energy of the other coefficients in bands.

    The sign of those others depends on where along the line the letters fall, so it is dropped.
    """
    spectrum: np.ndarray = cv2.dct(ribbons.scaled_and_tiled(ribbon, ROWS, COLUMNS))
    spectrum /= np.linalg.norm(spectrum) + 1e-6
    first_column = spectrum[:, 0].copy()
    spectrum[:, 0] = 0
    energies = spectrum[:, :KEPT_COLUMNS] ** 2
    bands = energies.reshape(BANDS, ROWS // BANDS, BANDS, -1).sum(axis=(1, 3))
    return np.concatenate([first_column, np.log(bands + 1e-6).ravel()])


def fit(samples: Samples, labels: np.ndarray) -> Arrays:
    return learners.fit_neighbours_after_pca(samples, labels, COMPONENTS)


def score(learnt: Arrays, samples: Samples) -> np.ndarray:
    return learners.score_by_neighbours(learnt, samples, cv2.NORM_L1)
