"""Smooth random noise, for textures and distortions.

All of it is cut from one table of Gaussian noise, which is much faster than drawing new values.
"""

from functools import cache
from math import exp, log
from random import Random

import cv2
import numpy as np

TABLE_SIDE = 2048


@cache
def _table() -> np.ndarray:
    return np.random.default_rng(0).standard_normal((TABLE_SIDE, TABLE_SIDE), np.float32)


def field(rng: Random, shape: tuple[int, ...], grain: float = 1, stretch: float = 1) -> np.ndarray:
    """Return noise with a mean of 0 and a standard deviation near 1.

    Its blobs are `grain` pixels high, and `stretch` times as wide as that.
    """
    height, width = shape
    rows = min(int(height / grain) + 2, TABLE_SIDE)
    columns = min(int(width / grain / stretch) + 2, TABLE_SIDE)
    top = rng.randint(0, TABLE_SIDE - rows)
    left = rng.randint(0, TABLE_SIDE - columns)
    coarse = _table()[top : top + rows, left : left + columns]
    if grain == 1 and stretch == 1 and max(shape) <= TABLE_SIDE:
        return coarse[:height, :width]
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def fractal_noise(rng: Random, shape: tuple[int, ...], grain: float) -> np.ndarray:
    """Return cloud-like noise: blobs of `grain` pixels, with two scales of finer detail."""
    medium = field(rng, shape, max(grain / 3, 1))
    fine = field(rng, shape, max(grain / 9, 1))
    coarse = field(rng, shape, grain)
    return coarse + (medium / 2 + fine / 4)


def pixel_grid(shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Return the pixels' x as a row and their y as a column, which broadcast to `shape`."""
    y, x = np.indices(shape, np.float32, sparse=True)
    return x, y


def between(rng: Random, low: float, high: float) -> float:
    """Return a number whose logarithm is uniform, so that 1 to 2 is as likely as 2 to 4."""
    return exp(rng.uniform(log(low), log(high)))
