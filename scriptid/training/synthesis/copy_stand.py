"""How a leaf lies under the camera: curled, skewed, on some background, and unevenly lit."""

from dataclasses import replace
from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis.layout import PlacedLine
from scriptid.training.synthesis.noise import between, field, fractal_noise, pixel_grid


def lay_down(
    leaf: np.ndarray,
    lines: list[PlacedLine],
    rng: Random,
    *,
    line_height: float,
    skew: float,
    curled_share: float,
) -> tuple[np.ndarray, list[PlacedLine]]:
    """Return the brightness that the camera sees, and where the leaf's lines then are.

    `skew` is in degrees clockwise. `curled_share` is the probability that the leaf is not flat.
    """
    rows, columns = leaf.shape
    curl_depth = 0.3 * min(line_height, 25) if rng.random() < curled_share else 0
    # How far down each column of pixels moves
    curl = curl_depth * field(rng, (1, columns), stretch=max(columns / 3, 150))[0]
    shows_background = rng.random() < 0.35
    scale = _scale_that_fits(leaf.shape, skew)
    if shows_background:
        scale *= rng.uniform(0.78, 0.97)
    matrix = cv2.getRotationMatrix2D((columns / 2, rows / 2), -skew, scale)

    from_x, from_y = _points_on_leaf(leaf.shape, matrix, curl)
    if shows_background:
        tone = rng.choice((0.05, 1, rng.random()))
        background = tone + between(rng, 0.003, 0.1) * fractal_noise(rng, leaf.shape, 40)
        seen = cv2.remap(
            leaf,
            from_x,
            from_y,
            cv2.INTER_LINEAR,
            dst=background,
            borderMode=cv2.BORDER_TRANSPARENT,
        )
    else:
        seen = cv2.remap(leaf, from_x, from_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    if rng.random() < 0.3:
        lighting = 0.85 + 0.15 * field(rng, leaf.shape, max(leaf.shape) / 2)
        seen *= np.clip(lighting, 0.4, 1)

    def moved(placed: PlacedLine) -> PlacedLine:
        x, y = placed.centerline.T
        curled_y = y + np.interp(x, np.arange(columns), curl)
        centerline = np.stack([x, curled_y, np.ones_like(x)], axis=1) @ matrix.T
        return replace(placed, centerline=centerline, height=placed.height * scale)

    return seen, [moved(placed) for placed in lines]


def _scale_that_fits(shape: tuple[int, ...], skew: float) -> float:
    """Return how much to shrink a skewed leaf, so that no more than its corners are cut off."""
    angle = np.radians(abs(skew))
    return 1 / (np.cos(angle) + 0.8 * np.sin(angle) * max(shape) / min(shape))


def _points_on_leaf(
    shape: tuple[int, ...], matrix: np.ndarray, curl: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the x and y on the flat leaf that each pixel shows, by undoing `matrix` and `curl`."""
    x, y = pixel_grid(shape)
    for_x, for_y = cv2.invertAffineTransform(matrix).tolist()
    from_x = for_x[0] * x + for_x[1] * y + for_x[2]
    from_y = for_y[0] * x + for_y[1] * y + for_y[2]
    column = np.clip(from_x, 0, len(curl) - 1).astype(int)
    return from_x, from_y - curl[column]
