"""The detector's examples: crops of pages, and the maps that it should draw for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis.noise import between, field, fractal_noise
from scriptid.vision.detection.maps import CELL, CORE_SHARE, USUAL_HEIGHT, WHITE, Map, whitened
from scriptid.vision.lines import Line

CROP = 320
FIXED_POINT = 4  # bits of a polygon's corners that lie below the pixel
GAP, GAP_WEIGHT = 0.7, 4  # heights past a line's ends, where a core could bridge a gutter
SHORT_LINE = 2.5  # heights. A lone number or initial has few cells, so they get GAP_WEIGHT too
CLEAR_WEIGHT = 2  # of cells outside all lines, where a false line changes a page's scripts
SHOW_THROUGH = (0.42, 0.26)  # its most contrast: as a share of the front's, and outright
FADED_SHARE, FADED_CONTRAST = 0.1, (0.09, 0.3)  # of crops, and what their ink is reduced to
DARK_SHARE = 0.2  # of crops, shown as a dark leaf is when it lies on a white ground
WHITE_GROUND_SHARE = 0.3  # of crops
BLANK_CONTRAST = 0.45  # stands in for the front's on a page without text


@dataclass(frozen=True)
class MarkedPage:
    pixels: np.ndarray  # whitened
    lines: list[Line]
    contrast: float  # of its text with its paper, up to 1. Below 0, the text is the lighter
    any_scale: bool  # it has enough pixels to be shown at any height of line

    @classmethod
    def of(cls, gray: np.ndarray, lines: list[Line], any_scale: bool = False) -> "MarkedPage":
        pixels, contrast = whitened(gray), BLANK_CONTRAST
        if lines:
            inside = np.zeros_like(pixels)
            for line in lines[:: len(lines) // 12 + 1]:
                _fill(inside, line.outline(), 1)
            tones = np.append(pixels[inside > 0], WHITE)
            ink, middle, paper = np.quantile(tones, (0.03, 0.5, 0.95))
            contrast = (1 - ink / max(paper, 1)) * (1 if middle - ink > paper - middle else -1)
        return cls(pixels, lines, float(contrast), any_scale)


def example(
    page: MarkedPage, backs: Sequence[MarkedPage], rng: Random
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a crop, its maps and its cores' weights. One of `backs` may show through it."""
    crop, view = _crop(page, rng)
    light = cv2.LUT(crop, (np.arange(256, dtype=np.float32) / WHITE) ** between(rng, 0.65, 1.5))
    if page.contrast > FADED_CONTRAST[1] and rng.random() < FADED_SHARE:
        light = _faded(light, page.contrast, rng)
    elif rng.random() < DARK_SHARE:
        light = _darkened(light, page.contrast, rng)
    elif backs and rng.random() < 0.3 and (back := rng.choice(backs)).contrast > 0.3:
        light *= _showing_through(back, page.contrast, rng)
    zoom = float(np.hypot(*view[0, :2]))
    moved = (
        (line.centerline @ view[:, :2].T + view[:, 2], line.height * zoom) for line in page.lines
    )
    lines = [
        Line(points, height)
        for points, height in moved
        if points.max(axis=0).min() > -height and points.min(axis=0).max() < CROP + height
    ]
    return np.minimum(light, 255 / WHITE)[None] - 1, *draw_maps(lines, (CROP, CROP))


def _faded(light: np.ndarray, contrast: float, rng: Random) -> np.ndarray:
    """Return a crop with pale ink, on paper whose stains are as dark as that."""
    wanted = between(rng, *FADED_CONTRAST)
    stains = wanted * rng.uniform(0, 0.4) * fractal_noise(rng, light.shape, between(rng, 8, 80))
    return (1 - (1 - light) * wanted / contrast - abs(stains)).astype(np.float32)


def _darkened(light: np.ndarray, contrast: float, rng: Random) -> np.ndarray:
    """Return a crop on a dark support, whose fibres may run across it and down it."""
    across = field(rng, light.shape, rng.uniform(1, 2.5), between(rng, 4, 40))
    down = field(rng, light.shape, rng.uniform(1, 2.5), between(rng, 4, 40)).T
    fibres = rng.random() ** 2 * across + rng.random() ** 2 * down
    textured = light * (1 + 0.2 * min(abs(contrast), 0.6) * fibres)
    return (np.maximum(textured, 0) * rng.uniform(0.3, 0.85)).astype(np.float32)


def _showing_through(back: MarkedPage, front_contrast: float, rng: Random) -> np.ndarray:
    """Return the share of light that the other side of the leaf lets pass."""
    mirrored = _crop(back, rng)[0][:, ::-1].astype(np.float32)
    paper = max(float(np.median(mirrored[::9, ::9])), 1)
    ink = np.clip((1 - mirrored / paper) / back.contrast, 0, 1)
    strength = np.clip(SHOW_THROUGH[0] * front_contrast, 0, SHOW_THROUGH[1]) * rng.uniform(0.4, 1)
    return 1 - np.float32(strength) * cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.4, 1.1))


def _crop(page: MarkedPage, rng: Random) -> tuple[np.ndarray, np.ndarray]:
    """Return a zoomed and turned part of a page, and the matrix that takes the page to it."""
    pixels, zoom = page.pixels, between(rng, *((0.85, 1.2) if page.lines else (0.5, 1.6)))
    if page.any_scale:
        heights = rng.choices(((9, 26), (4, 9), (26, 70)), (82, 6, 12))[0]
        zoom = between(rng, *heights) / float(np.median([line.height for line in page.lines]))
    turn = rng.choices((0, rng.gauss(0, 1.5), rng.uniform(-25, 25)), (50, 43, 7))[0]
    turn += rng.choices((0, 180, 90, 270), (70, 24, 3, 3))[0]
    size = np.array(pixels.shape[::-1])
    slack = abs(size - 0.85 * CROP / zoom) * (rng.random() - 0.5, rng.random() - 0.5)
    view = cv2.getRotationMatrix2D((0, 0), turn, zoom)
    view[:, 2] = CROP / 2 - view[:, :2] @ (size / 2 + slack)
    sampling = view.copy()
    while zoom < 0.55 and min(pixels.shape) > 4:
        pixels, zoom = cv2.resize(pixels, None, None, 0.5, 0.5, cv2.INTER_AREA), zoom * 2
        sampling[:, :2] *= 2
    sampling[:, 2] += sampling[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from pixels' middles
    # To the network, whatever lies beyond an image's edge is white.
    ground = WHITE if rng.random() < WHITE_GROUND_SHARE else float(np.median(pixels[::9, ::9]))
    return cv2.warpAffine(pixels, sampling, (CROP, CROP), borderValue=[ground]), view


def draw_maps(lines: Sequence[Line], shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Return the maps, whose height is NaN outside lines, and the weight of each core's cell."""
    core, across, down, heights, gaps = np.zeros((5, *shape), np.uint8)
    for line in lines:
        outline = line.outline()
        _fill(down if line.quarter % 2 else across, outline, 255)
        _fill(heights, outline, min(round(line.height * 2), 255))
        if not line.quarter % 2:  # a filled polygon includes its border, which adds a pixel
            _fill(core, line.outline(max(CORE_SHARE - 1 / line.height, 0)), 255)
            for start in (-GAP * line.height, line.length):
                _fill(gaps, line.part(start, start + GAP * line.height).outline(CORE_SHARE), 255)
            if line.length < SHORT_LINE * line.height:
                _fill(gaps, line.outline(CORE_SHARE), 255)
    rows, columns = (n // CELL for n in shape)

    def cells(fine: np.ndarray, split: int = 1) -> list[np.ndarray]:
        coarse = cv2.resize(fine, (columns, split * rows), interpolation=cv2.INTER_AREA)
        return [coarse[n::split] / np.float32(255) for n in range(split)]

    doubled = heights[CELL // 2 :: CELL, CELL // 2 :: CELL].astype(np.float32)
    logarithms = np.log(np.where(doubled, doubled, np.nan) / 2 / USUAL_HEIGHT)
    maps = np.stack([*cells(core, 2), *cells(across), *cells(down), logarithms])
    clear = cv2.dilate(maps[Map.ACROSS], np.ones((3, 3), np.uint8)) == 0
    weights = 1 + (GAP_WEIGHT - 1) * np.stack(cells(gaps, 2))
    return maps, np.maximum(weights, np.float32(CLEAR_WEIGHT) * clear)


def _fill(target: np.ndarray, polygon: np.ndarray, value: int) -> None:
    corners = np.rint((polygon - 0.5) * 2**FIXED_POINT).astype(np.int32)
    cv2.fillPoly(target, [corners], value, shift=FIXED_POINT)
