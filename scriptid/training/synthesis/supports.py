"""Palm leaves and papyrus. Each function takes the ink's coverage, and returns brightness."""

from collections.abc import Callable
from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis.noise import between, clouds, field

Support = Callable[[np.ndarray, Random, float], np.ndarray]  # the last is a line's height


def palm_leaf(cover: np.ndarray, rng: Random, height: float) -> np.ndarray:
    """Letters are scratched across the grain, and blackened more or less well."""
    shape = cover.shape
    contrast = between(rng, 0.33, 0.9)
    blackening = np.clip(0.9 + 0.2 * field(rng, shape, max(4, height)), 0.35, 1)
    light = 1 - contrast * cover * blackening
    if rng.random() < 0.4:  # one wall of each groove catches the light
        wall = np.maximum(np.roll(cover, rng.choice((-1, 1)), 0) - cover, 0)
        light += contrast * rng.uniform(0.1, 0.5) * wall
    grain = field(rng, shape, rng.uniform(1, 3), between(rng, 10, 60))
    light *= 1 + contrast * between(rng, 0.03, 0.16) * grain
    light *= 1 + between(rng, 0.02, 0.1) * clouds(rng, shape, 3 * max(height, 8))
    if rng.random() < 0.3:  # splits along the grain
        splits = field(rng, shape, 1.5, 50) - rng.uniform(1.5, 2.3)
        light *= 1 - contrast * np.clip(3 * splits, 0, 1)
    return light * np.float32(rng.uniform(0.3, 0.8))


def papyrus(cover: np.ndarray, rng: Random, height: float) -> np.ndarray:
    """Two layers of fibres cross, ink has flaked off, and the mount shows through holes."""
    shape = cover.shape
    contrast = between(rng, 0.35, 0.85)
    flaking = field(rng, shape, rng.uniform(1.5, 4)) + field(rng, shape, max(height, 8)) / 2
    light = 1 - contrast * cover * np.clip(rng.uniform(1, 2.5) + flaking / 1.5, 0.1, 1)
    across = field(rng, shape, rng.uniform(1, 2.5), between(rng, 8, 40))
    down = cv2.transpose(field(rng, shape[::-1], rng.uniform(1, 2.5), between(rng, 8, 40)))
    share = rng.random()
    light *= 1 + contrast * between(rng, 0.06, 0.22) * (share * across + (1 - share) * down)
    light *= np.float32(rng.uniform(0.3, 0.75))
    if rng.random() < 0.5:
        holes = clouds(rng, shape, max(height, 8) * rng.uniform(0.4, 1.5)) > rng.uniform(1.5, 2.4)
        light[holes] = rng.choice((0.95, 0.95, 0.05))
    return light
