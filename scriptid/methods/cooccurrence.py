"""Haralick's co-occurrence matrices, and his measures of them."""

import numpy as np

DIRECTIONS = ((0, 1), (1, 1), (1, 0), (1, -1))  # down and across: 0, 45, 90 and 135 degrees


def matrix(image: np.ndarray, levels: int, down: int, across: int) -> np.ndarray:
    """Return the share of pixel pairs at an offset, by the level of each. The image wraps."""
    pairs = image * levels + np.roll(image, (-down, -across), (0, 1))
    return np.bincount(pairs.ravel(), minlength=levels**2).reshape(levels, levels) / image.size


def measures(matrices: np.ndarray) -> np.ndarray:
    """Return energy, entropy, inertia, contrast, homogeneity, shade and prominence of each."""
    i, j = np.indices(matrices.shape[1:]).reshape(2, -1)
    p = matrices.reshape(len(matrices), -1)
    off = (i + j) - (p @ (i + j))[:, None]
    entropy = -(p * np.log(p + 1e-9)).sum(axis=1)
    steps = [p @ (i - j) ** 2, p @ abs(i - j), p @ (1 / (1 + (i - j) ** 2))]
    clusters = [np.cbrt((p * off**3).sum(axis=1)), (p * off**4).sum(axis=1) ** 0.25]
    return np.concatenate([(p * p).sum(axis=1), entropy, *steps, *clusters])
