"""The detector's examples: crops of pages, zoomed, turned and worn, with their target maps.

Brightness is 0 for black and 1 for white paper.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from scriptid.training.examples.target_maps import fill_polygon, target_maps
from scriptid.training.synthesis.noise import between, field, fractal_noise
from scriptid.training.synthesis.sampling import weighted_choice
from scriptid.vision.detection.maps import WHITE, whitened
from scriptid.vision.lines import Line

CROP = 320  # pixels a side
# Ranges of line height, in pixels, at which a page of any scale is shown, and their weights
SHOWN_HEIGHTS = {(9, 26): 82, (4, 9): 6, (26, 70): 12}
# Each share is of the crops that none before it was applied to.
FADED_SHARE = 0.1
DARK_SHARE = 0.2  # shown as a dark leaf is when it lies on a white mount
SHOW_THROUGH_SHARE = 0.3
FADED_CONTRASTS = (0.09, 0.3)  # the range that faded ink is reduced to
MOST_SHOW_THROUGH = 0.26  # its contrast
MOST_SHOW_THROUGH_RATIO = 0.42  # its contrast over that of the front
WHITE_SURROUND_SHARE = 0.3  # of crops. In the others, the page's paper goes on past its edges
BLANK_CONTRAST = 0.45  # stands in for that of the text, on a page that has none


@dataclass(frozen=True)
class MarkedPage:
    """A page whose lines are known."""

    pixels: np.ndarray  # whitened
    lines: list[Line]
    contrast: float  # of its text with its paper, up to 1. Below 0, the text is the lighter
    any_scale: bool  # it has enough pixels to be shown at any height of line

    @classmethod
    def of(cls, gray: np.ndarray, lines: list[Line], any_scale: bool = False) -> "MarkedPage":
        pixels = whitened(gray)
        contrast = _text_contrast(pixels, lines) if lines else BLANK_CONTRAST
        return cls(pixels, lines, contrast, any_scale)


def _text_contrast(pixels: np.ndarray, lines: list[Line]) -> float:
    """Measure the contrast inside a dozen of the lines. It is negative for light text."""
    inside = np.zeros_like(pixels)
    for line in lines[:: len(lines) // 12 + 1]:
        fill_polygon(inside, line.outline(), 1)
    tones = np.append(pixels[inside > 0], WHITE)  # so that there is at least one
    dark, median, light = np.quantile(tones, (0.03, 0.5, 0.95))
    contrast = float(1 - dark / max(light, 1))
    is_mostly_light = median - dark > light - median  # most of a line is paper
    return contrast if is_mostly_light else -contrast


def crop_example(
    page: MarkedPage, versos: Sequence[MarkedPage], rng: Random
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a crop, its maps and its cells' weights. One of `versos` may show through it."""
    crop, matrix = _random_crop(page, rng)
    gamma = between(rng, 0.65, 1.5)
    brightness = cv2.LUT(crop, (np.arange(256, dtype=np.float32) / WHITE) ** gamma)
    if page.contrast > max(FADED_CONTRASTS) and rng.random() < FADED_SHARE:
        brightness = _faded(brightness, page.contrast, rng)
    elif rng.random() < DARK_SHARE:
        brightness = _darkened(brightness, page.contrast, rng)
    elif versos and rng.random() < SHOW_THROUGH_SHARE:
        verso = rng.choice(versos)
        if verso.contrast > 0.3:
            brightness *= _show_through(verso, page.contrast, rng)
    # The network takes one channel, in which black is -1 and white paper is 0.
    network_input = np.minimum(brightness, 255 / WHITE)[np.newaxis] - 1
    maps, weights = target_maps(_lines_in_crop(page.lines, matrix), (CROP, CROP))
    return network_input, maps, weights


def _lines_in_crop(lines: Sequence[Line], matrix: np.ndarray) -> list[Line]:
    """Return the lines that may reach into the crop that `matrix` makes, in its pixels."""
    linear, shift = matrix[:, :2], matrix[:, 2]
    zoom = float(np.hypot(*linear[0]))
    found = []
    for line in lines:
        centerline = line.centerline @ linear.T + shift
        height = line.height * zoom
        left, top = centerline.min(axis=0)
        right, bottom = centerline.max(axis=0)
        if min(right, bottom) > -height and max(left, top) < CROP + height:
            found.append(Line(centerline, height))
    return found


def _faded(brightness: np.ndarray, contrast: float, rng: Random) -> np.ndarray:
    """Return a crop with pale ink, on paper whose stains are nearly as dark as that."""
    new_contrast = between(rng, *FADED_CONTRASTS)
    stain_depth = new_contrast * rng.uniform(0, 0.4)
    stains = abs(stain_depth * fractal_noise(rng, brightness.shape, between(rng, 8, 80)))
    darkness = (1 - brightness) * new_contrast / contrast
    return (1 - darkness - stains).astype(np.float32)


def _darkened(brightness: np.ndarray, contrast: float, rng: Random) -> np.ndarray:
    """Return a crop on a dark support, whose fibres may run across it and down it."""
    shape = brightness.shape
    horizontal = field(rng, shape, grain=rng.uniform(1, 2.5), stretch=between(rng, 4, 40))
    vertical = field(rng, shape, grain=rng.uniform(1, 2.5), stretch=between(rng, 4, 40)).T
    fibres = rng.random() ** 2 * horizontal + rng.random() ** 2 * vertical
    textured = brightness * (1 + 0.2 * min(abs(contrast), 0.6) * fibres)
    return (np.maximum(textured, 0) * rng.uniform(0.3, 0.85)).astype(np.float32)


def _show_through(verso: MarkedPage, front_contrast: float, rng: Random) -> np.ndarray:
    """Return the share of light that the ink on the other side of the leaf lets pass."""
    crop, _ = _random_crop(verso, rng)
    mirrored = np.fliplr(crop).astype(np.float32)
    paper = max(_paper_tone(mirrored), 1)
    coverage = np.clip((1 - mirrored / paper) / verso.contrast, 0, 1)
    most_contrast = np.clip(MOST_SHOW_THROUGH_RATIO * front_contrast, 0, MOST_SHOW_THROUGH)
    contrast = np.float32(most_contrast * rng.uniform(0.4, 1))
    return 1 - contrast * cv2.GaussianBlur(coverage, (0, 0), rng.uniform(0.4, 1.1))


def _random_crop(page: MarkedPage, rng: Random) -> tuple[np.ndarray, np.ndarray]:
    """Return a zoomed and turned part of a page, and the matrix that takes the page to it."""
    zoom = _choose_zoom(page, rng)
    skew = rng.choices((0, rng.gauss(0, 1.5), rng.uniform(-25, 25)), weights=(50, 43, 7))[0]
    rotation = weighted_choice(rng, {0: 70, 180: 24, 90: 3, 270: 3})
    page_size = np.array(page.pixels.shape[::-1])
    # The crop may overhang the page a little. If the page is the smaller, it moves in the crop.
    slack = abs(page_size - 0.85 * CROP / zoom)
    centre = page_size / 2 + slack * (rng.random() - 0.5, rng.random() - 0.5)
    matrix = cv2.getRotationMatrix2D((0, 0), skew + rotation, zoom)
    matrix[:, 2] = CROP / 2 - matrix[:, :2] @ centre

    # Warping aliases when it shrinks much, so the page is first halved as often as needed.
    pixels = page.pixels
    warp = matrix.copy()
    while zoom < 0.55 and min(pixels.shape) > 4:
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        zoom *= 2
        warp[:, :2] *= 2
    warp[:, 2] += warp[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from the pixels' centres
    # In use, the network sees white beyond an image's edge.
    surround = WHITE if rng.random() < WHITE_SURROUND_SHARE else _paper_tone(pixels)
    return cv2.warpAffine(pixels, warp, (CROP, CROP), borderValue=[surround]), matrix


def _choose_zoom(page: MarkedPage, rng: Random) -> float:
    slight_zoom = between(rng, 0.85, 1.2) if page.lines else between(rng, 0.5, 1.6)
    if not page.any_scale:
        return slight_zoom
    shown_height = between(rng, *weighted_choice(rng, SHOWN_HEIGHTS))
    return shown_height / float(np.median([line.height for line in page.lines]))


def _paper_tone(pixels: np.ndarray) -> float:
    """Return the median of a sparse sample of the pixels."""
    return float(np.median(pixels[::9, ::9]))
