"""Tan, and Peake and Tan: Gabor energies of a uniform block, by weighted Euclidean distance."""

import numpy as np

from scriptid.methods import filters, learners, ribbons

LENGTH = ribbons.BLOCK_LENGTH  # of a ribbon (a row of text in black and white), in line heights
JOINS_LINES = True  # short lines are joined end to end to fill one

CYCLES = (1, 2, 4, 8)  # Peake and Tan's four octaves
ORIENTATIONS = 16  # as in Tan's paper


def describe(ribbon: np.ndarray) -> np.ndarray:
    """Return the logarithm of each Gabor filter's share of the text block's energy."""
    bank = filters.gabor_bank(CYCLES, ORIENTATIONS)
    return np.log(filters.energies(ribbons.block(ribbon), bank))


fit = learners.fit_neighbours
score = learners.score_by_neighbours
