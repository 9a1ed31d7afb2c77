"""Peake and Tan: co-occurrence matrices of a uniform block, and nearest neighbours."""

import numpy as np

from scriptid.methods import cooccurrence, learners, ribbons

LENGTH = ribbons.BLOCK_LENGTH  # of a ribbon (a row of text in black and white), in line heights
JOINS_LINES = True  # short lines are joined end to end to fill one

DISTANCES = range(1, 6)  # pixels


def describe(ribbon: np.ndarray) -> np.ndarray:
    """Return for each offset how often ink meets ink there, and then the share of ink.

    The block has only two levels, so these determine each matrix's other three entries.
    """
    ink = (ribbons.block(ribbon) >= 0.5).view(np.uint8)
    matrices = [
        cooccurrence.matrix(ink, 2, down=down * distance, across=across * distance)
        for distance in DISTANCES
        for down, across in cooccurrence.DIRECTIONS
    ]
    both_ink = np.array(matrices)[:, 1, 1]
    ink_share = ink.mean()
    return np.append(both_ink / (ink_share + 1e-6), ink_share)


fit = learners.fit_neighbours
score = learners.score_by_neighbours
