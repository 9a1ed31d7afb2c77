"""The detector's examples: pages of every kind, the maps it should draw, and crops of both."""

from collections.abc import Sequence
from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.pages import PageSpec, RenderedPage, outline, render
from scriptid.training.synthesis.texts import HAN
from scriptid.vision.detection.maps import CELL, CORE_SHARE, USUAL_HEIGHT, WHITE, Map, whitened

CROP = 320
FIXED_POINT = 4  # bits of a polygon's corners that lie below the pixel


def random_spec(fonts: FontSet, rng: Random) -> PageSpec:
    """Return a page that the detector might meet, at any of the scales that it is shown."""
    common = [s for s in ("Latn", "Latn", "Latn", "Arab", "Deva", *HAN) if s in fonts.scripts]
    pool = [*fonts.scripts, *common * 2]
    scripts = tuple(rng.choices(pool, k=rng.choices((0, 1, 2), (9, 80, 11))[0]))
    scripts = scripts[:1] if "Mong" in scripts else scripts
    height = between(rng, *rng.choices(((8, 30), (3, 8), (30, 110)), (76, 6, 18))[0])
    side = 400 if height < 8 else 1000
    shape = (rng.randint(CROP, side), rng.randint(CROP, side))
    vertical = bool(scripts) and set(scripts) <= set(HAN) and rng.random() < 0.6
    if scripts and not vertical and height > 14 and rng.random() < (0.5 if height > 30 else 0.15):
        shape = (int(height * between(rng, 1.05, 3)), int(height * between(rng, 1.5, 15)))
    return PageSpec(
        scripts,
        shape,
        height,
        guest=rng.choice(common) if rng.random() < 0.12 and not vertical else None,
        handwritten=rng.random() < 0.3,
        vertical=vertical,
        rotation=90 if rng.random() < (0.5 if vertical else 0.1) else 0,
        skew=rng.uniform(-17, 17)
        if rng.random() < 0.13 and min(shape) >= CROP
        else rng.gauss(0, 0.7),
        plain=rng.random() < 0.25,
        vocabulary=30,
    )


def marked_page(fonts: FontSet, rng: Random) -> tuple[np.ndarray, np.ndarray]:
    """Return a page at least a crop in size, and its maps."""
    page = render(fonts, random_spec(fonts, rng), rng)
    rows, columns = (max(CROP, -(-n // CELL) * CELL) - n for n in page.pixels.shape)
    ground = int(np.median(page.pixels))
    pixels = np.pad(page.pixels, ((0, rows), (0, columns)), constant_values=ground)
    return pixels, _maps(RenderedPage(pixels, page.lines))


def _maps(page: RenderedPage) -> np.ndarray:
    core, across, down, heights = np.zeros((4, *page.pixels.shape), np.uint8)

    def fill(target: np.ndarray, polygon: np.ndarray, value: int) -> None:
        corners = np.rint((polygon - 0.5) * 2**FIXED_POINT).astype(np.int32)
        cv2.fillPoly(target, [corners], value, shift=FIXED_POINT)

    for line in page.lines:
        dx, dy = abs(line.centerline[-1] - line.centerline[0])
        fill(across if dx >= dy else down, outline(line), 255)
        fill(heights, outline(line), min(round(line.height * 2), 255))
        if dx >= dy:  # a filled polygon includes its border, which adds a pixel
            fill(core, outline(line, max(CORE_SHARE - 1 / line.height, 0)), 255)
    rows, columns = (n // CELL for n in core.shape)
    cores = cv2.resize(core, (columns, 2 * rows), interpolation=cv2.INTER_AREA)
    areas = [cv2.resize(m, (columns, rows), interpolation=cv2.INTER_AREA) for m in (across, down)]
    return np.stack([cores[::2], cores[1::2], *areas, heights[2::CELL, 2::CELL]])


def example(
    pages: Sequence[tuple[np.ndarray, np.ndarray]], rng: Random
) -> tuple[np.ndarray, np.ndarray]:
    """Return a crop and its maps. The height is NaN outside lines."""
    pixels, maps = rng.choice(pages)
    cells = CROP // CELL
    y, x = (rng.randint(0, n - cells) for n in maps.shape[1:])
    gamma = (255 * np.linspace(0, 1, 256) ** between(rng, 0.7, 1.4)).astype(np.uint8)
    page = whitened(cv2.LUT(pixels, gamma)) / np.float32(WHITE) - 1
    crop = page[y * CELL : y * CELL + CROP, x * CELL : x * CELL + CROP]
    target = maps[:, y : y + cells, x : x + cells].astype(np.float32)
    if rng.random() < 0.3:
        crop, target = crop[::-1, ::-1], target[[1, 0, 2, 3, 4], ::-1, ::-1]
    doubled = target[Map.HEIGHT]
    target[Map.HEIGHT] = np.log(np.where(doubled, doubled, np.nan) / 2 / USUAL_HEIGHT)
    target[: Map.HEIGHT] /= 255
    return crop[None], target
