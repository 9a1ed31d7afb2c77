"""What printing does to clean ink, and what a camera does to a page.

Ink is bytes, in which 0 is paper. Coverage is the share of each pixel that ink covers, from 0 to 1.
Brightness runs from 0 for black to 1 for white. Heights of lines are in pixels.
"""

from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis.ink import coverage_of
from scriptid.training.synthesis.noise import between, field, pixel_grid

INVERTED_SHARE = 0.04  # of scans, which are negatives


def press(ink: np.ndarray, rng: Random, line_height: float) -> np.ndarray:
    """Return the coverage that a press leaves: strokes that are thinner, thicker or ragged."""
    coverage = coverage_of(ink)
    if rng.random() < 0.3 or line_height < 11:
        return coverage ** np.float32(rng.uniform(0.6, 1.1))
    # The strokes are blurred, roughened with noise, and cut at a threshold.
    blurred = cv2.GaussianBlur(coverage, (0, 0), max(0.4, line_height * rng.uniform(0.012, 0.03)))
    raggedness = rng.uniform(0, 0.4)
    ragged = raggedness * field(rng, ink.shape, max(1, line_height * rng.uniform(0.03, 0.1)))
    uneven = rng.uniform(0, 0.15) * field(rng, ink.shape, max(line_height, 16))
    # The threshold is relative to the blurred strokes' own darkness, so that hairlines survive.
    stroke_darkness = float((blurred * coverage).sum() / (coverage.sum() + 1))
    threshold = stroke_darkness * rng.uniform(0.3, 0.8) + 0.01
    sharpness = rng.uniform(0.6, 2)
    above_threshold = blurred * (1 + ragged + uneven) / threshold - 1
    return np.clip(above_threshold * sharpness + 0.6, 0, 1)


def letterpress(ink: np.ndarray, rng: Random) -> np.ndarray:
    """Return one line's ink as old type prints it: letters off their line, blotted or broken."""
    shape = ink.shape
    drops = _drops_of_letters(ink, rng)
    x_jitter = rng.uniform(0.1, 0.55) * field(rng, shape, rng.uniform(2, 5))
    y_jitter = rng.uniform(0.1, 0.55) * field(rng, shape, rng.uniform(2, 5))
    x, y = pixel_grid(shape)
    ink = cv2.remap(ink, x + x_jitter, y + drops + y_jitter, cv2.INTER_LINEAR)

    blotted = cv2.dilate(ink, np.ones((2, rng.randint(2, 3)), np.uint8))
    blotting = np.clip(rng.uniform(-0.5, 1) + 0.6 * field(rng, shape, rng.uniform(5, 20)), 0, 1)
    is_unbroken = field(rng, shape, rng.uniform(1.5, 3)) < rng.uniform(1.2, 3.5)
    return ((ink + blotting * (blotted - ink)) * is_unbroken).astype(np.uint8)


def _drops_of_letters(ink: np.ndarray, rng: Random) -> np.ndarray:
    """Return a vertical shift for each column, which is the same throughout one letter."""
    rows, columns = ink.shape
    is_inked = ink[rows // 4 : -rows // 4].max(axis=0) > 90
    follows_a_letter = np.diff(is_inked, prepend=False) & ~is_inked
    letter_numbers = np.cumsum(follows_a_letter)
    return rng.uniform(0.2, 1.1) * field(rng, (1, columns))[0, letter_numbers]


def camera(
    brightness: np.ndarray,
    rng: Random,
    line_height: float,
    *,
    least_height: float,
    bitonal_share: float = 0,
) -> np.ndarray:
    """Return gray pixels of the same shape, with some of the faults of scanning.

    The scan may be made with lines as small as `least_height`, and enlarged again.
    `bitonal_share` is the probability that it is black and white.
    """
    rows, columns = brightness.shape
    brightness = _maybe_blurred(brightness, rng, line_height)
    if rng.random() < 0.4:
        scale = between(rng, least_height, 2.5 * least_height) / line_height
        if scale < 1:
            size = max(round(columns * scale), 2), max(round(rows * scale), 2)
            brightness = cv2.resize(brightness, size, interpolation=cv2.INTER_AREA)
    if rng.random() < 0.4:  # the sensor's noise
        brightness = brightness + between(rng, 0.004, 0.03) * field(rng, brightness.shape)
    gray = as_gray(brightness)
    if bitonal_share and rng.random() < bitonal_share:
        gray = _binarised(gray, rng)
    elif rng.random() < 0.25:
        gray = with_jpeg_artefacts(gray, quality=rng.randint(25, 80))
    gray = cv2.resize(gray, (columns, rows))
    return 255 - gray if rng.random() < INVERTED_SHARE else gray


def as_gray(brightness: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(np.maximum(brightness, 0), alpha=255)


def with_jpeg_artefacts(gray: np.ndarray, quality: int) -> np.ndarray:
    _, encoded = cv2.imencode(".jpg", gray, (cv2.IMWRITE_JPEG_QUALITY, quality))
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE))


def _maybe_blurred(brightness: np.ndarray, rng: Random, line_height: float) -> np.ndarray:
    if rng.random() < 0.3:
        sigma = max(0.35, line_height * rng.uniform(0.01, 0.04))
        return cv2.GaussianBlur(brightness, (0, 0), sigma)
    if rng.random() < 0.12:  # a camera out of focus, or one that moved
        x_sigma = max(0.35, line_height * rng.uniform(0.02, 0.075))
        y_sigma = max(0.35, line_height * rng.uniform(0.02, 0.075))
        return cv2.GaussianBlur(brightness, (0, 0), sigmaX=x_sigma, sigmaY=y_sigma)
    return brightness


def _binarised(gray: np.ndarray, rng: Random) -> np.ndarray:
    """Return black and white, parted at a threshold that is somewhat off the best one."""
    best, _ = cv2.threshold(gray, 0, 255, cv2.THRESH_OTSU)
    threshold = best + gray.std() * rng.gauss(0.1, 0.25)
    _, bitonal = cv2.threshold(gray, threshold, 255, cv2.THRESH_BINARY)
    return bitonal
