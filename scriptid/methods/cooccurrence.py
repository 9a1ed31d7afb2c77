"""Haralick's co-occurrence matrices, and his measures of them."""

import numpy as np

DIRECTIONS = ((0, 1), (1, 1), (1, 0), (1, -1))  # down and across: 0, 45, 90 and 135 degrees


def matrix(image: np.ndarray, levels: int, down: int, across: int) -> np.ndarray:
    """Return the co-occurrence matrix of an image whose values are 0 to `levels` - 1.

    Entry (i, j) is the share of pixels that have level i, and a pixel of level j at the given
    offset. The image wraps around at its edges.
    """
    neighbours = np.roll(image, (-down, -across), axis=(0, 1))
    pair_codes = image * levels + neighbours
    counts = np.bincount(pair_codes.ravel(), minlength=levels**2)
    return counts.reshape(levels, levels) / image.size


def measures(matrices: np.ndarray) -> np.ndarray:
    """Return seven measures of each matrix in one vector: all the energies first, and so on."""
    i, j = np.indices(matrices.shape[1:]).reshape(2, -1)  # the two levels of each entry
    shares = matrices.reshape(len(matrices), -1)
    energy = (shares * shares).sum(axis=1)
    entropy = -(shares * np.log(shares + 1e-9)).sum(axis=1)
    inertia = shares @ (i - j) ** 2
    contrast = shares @ abs(i - j)
    homogeneity = shares @ (1 / (1 + (i - j) ** 2))
    centred_sums = (i + j) - (shares @ (i + j))[:, None]
    shade = np.cbrt((shares * centred_sums**3).sum(axis=1))
    prominence = (shares * centred_sums**4).sum(axis=1) ** 0.25
    return np.concatenate([energy, entropy, inertia, contrast, homogeneity, shade, prominence])
