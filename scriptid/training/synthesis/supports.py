"""What text is written on: paper, palm leaves, papyrus and signboards.

Each function returns brightness, from 0 for black to 1 for white. Coverage is the share of each
pixel that ink covers, from 0 to 1. Heights of lines are in pixels.
"""

from collections.abc import Callable
from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis.ink import coverage_of
from scriptid.training.synthesis.noise import between, field, fractal_noise

Support = Callable[[np.ndarray, Random, float], np.ndarray]  # such as `palm_leaf` and `papyrus`


def paper(
    coverage: np.ndarray, rng: Random, line_height: float, verso_ink: np.ndarray | None = None
) -> np.ndarray:
    """`verso_ink` is on the other side of the leaf, already mirrored, and shows through."""
    shape = coverage.shape
    contrast = rng.uniform(0.65, 1) if rng.random() < 0.72 else rng.uniform(0.22, 0.65)
    darkness = coverage * np.float32(contrast)
    if rng.random() < 0.35:
        fading = field(rng, shape, max(4, line_height * rng.uniform(0.3, 3)))
        darkness *= np.clip(0.9 + 0.18 * fading, 0.3, 1)
    if verso_ink is not None:
        verso = cv2.GaussianBlur(verso_ink.astype(np.float32), (0, 0), max(0.6, line_height * 0.04))
        most_contrast = 0.3 * contrast if coverage.any() else 0.14
        show_through = verso * np.float32(rng.uniform(0.2, 1) * most_contrast / 255)
        darkness = np.maximum(darkness, show_through)

    brightness = 1 - darkness
    if rng.random() < 0.5:
        fibres = field(rng, shape, grain=rng.uniform(1, 3), stretch=rng.choice((1, 1, 12)))
        brightness *= 1 + contrast * between(rng, 0.015, 0.1) * fibres
    if rng.random() < 0.35:
        stains = fractal_noise(rng, shape, max(line_height, 10) * rng.uniform(1.5, 12))
        stains = stains - rng.uniform(0, 1.6)
        brightness *= 1 - rng.uniform(0.05, 0.35) * np.clip(stains * between(rng, 0.5, 8), 0, 1)
    if rng.random() < 0.2:
        is_speck = field(rng, shape, rng.uniform(1, 3)) > rng.uniform(2.2, 3.2)
        brightness[is_speck] = 1 - contrast
    paper_tone = rng.choice((1, rng.uniform(0.75, 1), rng.uniform(0.45, 1)))
    return brightness * np.float32(paper_tone)


def palm_leaf(coverage: np.ndarray, rng: Random, line_height: float) -> np.ndarray:
    """Letters are scratched across the grain, and blackened more or less well."""
    shape = coverage.shape
    contrast = between(rng, 0.33, 0.9)
    blackening = np.clip(0.9 + 0.2 * field(rng, shape, max(4, line_height)), 0.35, 1)
    brightness = 1 - contrast * coverage * blackening
    if rng.random() < 0.4:  # one wall of each groove catches the light
        wall = np.maximum(np.roll(coverage, rng.choice((-1, 1)), axis=0) - coverage, 0)
        brightness += contrast * rng.uniform(0.1, 0.5) * wall
    fibres = field(rng, shape, grain=rng.uniform(1, 3), stretch=between(rng, 10, 60))
    brightness *= 1 + contrast * between(rng, 0.03, 0.16) * fibres
    brightness *= 1 + between(rng, 0.02, 0.1) * fractal_noise(rng, shape, 3 * max(line_height, 8))
    if rng.random() < 0.3:
        splits = field(rng, shape, grain=1.5, stretch=50) - rng.uniform(1.5, 2.3)
        brightness *= 1 - contrast * np.clip(3 * splits, 0, 1)
    return brightness * np.float32(rng.uniform(0.3, 0.8))


def papyrus(coverage: np.ndarray, rng: Random, line_height: float) -> np.ndarray:
    """Two layers of fibres cross, ink has flaked off, and the mount shows through holes."""
    shape = coverage.shape
    contrast = between(rng, 0.35, 0.85)
    flaking = field(rng, shape, rng.uniform(1.5, 4)) + field(rng, shape, max(line_height, 8)) / 2
    ink_left = np.clip(rng.uniform(1, 2.5) + flaking / 1.5, 0.1, 1)
    brightness = 1 - contrast * coverage * ink_left

    horizontal = field(rng, shape, grain=rng.uniform(1, 2.5), stretch=between(rng, 8, 40))
    vertical = field(rng, shape[::-1], grain=rng.uniform(1, 2.5), stretch=between(rng, 8, 40))
    horizontal_share = rng.random()
    fibres = horizontal_share * horizontal + (1 - horizontal_share) * cv2.transpose(vertical)
    brightness *= 1 + contrast * between(rng, 0.06, 0.22) * fibres
    brightness *= np.float32(rng.uniform(0.3, 0.75))
    if rng.random() < 0.5:
        hole_size = max(line_height, 8) * rng.uniform(0.4, 1.5)
        is_hole = fractal_noise(rng, shape, hole_size) > rng.uniform(1.5, 2.4)
        brightness[is_hole] = rng.choice((0.95, 0.95, 0.05))
    return brightness


def signboard(ink: np.ndarray, rng: Random, photograph: np.ndarray | None) -> np.ndarray:
    """Return the brightness of a sign whose letters are `ink`, which runs from 0 to 255.

    Letters are painted or raised, on a board that may have a `photograph` for its pattern.
    """
    shape = ink.shape
    letters = coverage_of(ink)
    if rng.random() < 0.5:
        bold = cv2.dilate(letters, np.ones((rng.randint(1, 2), rng.randint(2, 3)), np.uint8))
        letters += (bold - letters) * np.float32(rng.uniform(0.3, 1))
    contrast = rng.uniform(0.18, 0.9)
    board_tone = rng.uniform(contrast, 1)
    mottling = between(rng, 0.01, 0.2) * contrast * fractal_noise(rng, shape, between(rng, 4, 60))
    brightness = board_tone + mottling
    if photograph is not None:
        brightness += (photograph - photograph.mean()) * contrast * rng.uniform(0.3, 1)
    if rng.random() < 0.35:  # an outline, or a shadow
        rim = cv2.dilate(letters, np.ones((3, 3), np.uint8), iterations=rng.randint(0, 2))
        rim = np.roll(rim, (rng.randint(-1, 2), rng.randint(-2, 2)), axis=(0, 1))
        rim_tone = board_tone + contrast * rng.uniform(-0.4, 0.6)
        brightness += (rim_tone - brightness) * rim
    letter_tone = board_tone - contrast * (1 + 0.15 * field(rng, shape, 25))
    brightness += (letter_tone - brightness) * letters
    if rng.random() < 0.15:
        _draw_wire(brightness, rng)
    if rng.random() < 0.5:  # light letters on a dark board
        brightness = 1 - brightness
    lighting = np.clip(1 + rng.uniform(0, 0.2) * field(rng, shape, 40), 0.4, 1)
    return np.clip(brightness, 0, 1) * lighting


def _draw_wire(brightness: np.ndarray, rng: Random) -> None:
    """Draw a straight line, such as a wire or a frame, that may run from edge to edge."""
    rows, columns = brightness.shape
    start = (rng.choice((0, rng.randrange(columns))), rng.randrange(rows))
    end = (columns - rng.choice((0, rng.randrange(columns))), rng.randrange(rows))
    cv2.line(brightness, start, end, color=rng.random(), thickness=rng.randint(1, 2))
