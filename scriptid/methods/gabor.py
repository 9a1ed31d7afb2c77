"""Tan, and Peake and Tan: Gabor energies of a uniform block, by weighted Euclidean distance."""

import numpy as np

from scriptid.methods import filters, learners, ribbons

LENGTH, JOINS_LINES = ribbons.BLOCK_LENGTH, True
CYCLES, ORIENTATIONS = (1, 2, 4, 8), 16  # Peake and Tan's four octaves, at Tan's orientations


def describe(ribbon: np.ndarray) -> np.ndarray:
    bank = filters.gabor_bank(CYCLES, ORIENTATIONS)
    return np.log(filters.energies(ribbons.block(ribbon), bank))


fit, score = learners.neighbours, learners.vote
