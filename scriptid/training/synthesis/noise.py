"""Cheap random fields, cut from one table so that they cost no random numbers."""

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
    """Return noise of spread near 1, in blobs `grain` pixels high and `stretch` times as wide."""
    height, width = shape
    rows, columns = (min(int(n) + 2, TABLE_SIDE) for n in (height / grain, width / grain / stretch))
    y, x = rng.randint(0, TABLE_SIDE - rows), rng.randint(0, TABLE_SIDE - columns)
    coarse = _table()[y : y + rows, x : x + columns]
    if grain == stretch == 1 and max(shape) <= TABLE_SIDE:
        return coarse[:height, :width]
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def clouds(rng: Random, shape: tuple[int, ...], grain: float) -> np.ndarray:
    """Return noise with detail at three scales."""
    fine = field(rng, shape, max(grain / 3, 1)) / 2 + field(rng, shape, max(grain / 9, 1)) / 4
    return field(rng, shape, grain) + fine


def grid(shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Return x as a row and y as a column."""
    y, x = np.indices(shape, np.float32, sparse=True)
    return x, y


def warp(image: np.ndarray, dx: np.ndarray, dy: np.ndarray) -> np.ndarray:
    x, y = grid(image.shape)
    return cv2.remap(image, x + dx, y + dy, cv2.INTER_LINEAR)


def between(rng: Random, low: float, high: float) -> float:
    """Return a number that is as likely to double as to halve."""
    return exp(rng.uniform(log(low), log(high)))
