"""Peake and Tan: co-occurrence matrices of a uniform block, and nearest neighbours."""

import numpy as np

from scriptid.methods import cooccurrence, learners, ribbons

LENGTH, JOINS_LINES = ribbons.BLOCK_LENGTH, True
DISTANCES = range(1, 6)


def describe(ribbon: np.ndarray) -> np.ndarray:
    """The block has two levels, so one entry of each matrix and the share of ink tell all."""
    block = (ribbons.block(ribbon) >= 0.5).view(np.uint8)
    offsets = [(y * d, x * d) for d in DISTANCES for y, x in cooccurrence.DIRECTIONS]
    both = np.array([cooccurrence.matrix(block, 2, *offset)[1, 1] for offset in offsets])
    return np.append(both / (block.mean() + 1e-6), block.mean())


fit, score = learners.neighbours, learners.vote
