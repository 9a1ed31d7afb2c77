"""Render text as a camera meets it: signs in perspective and captions, over clutter."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis import degradation
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.layout import PlacedLine, Sheet
from scriptid.training.synthesis.noise import between, field
from scriptid.training.synthesis.pages import RenderedPage, outline
from scriptid.training.synthesis.photographs import any_view
from scriptid.training.synthesis.pictures import street
from scriptid.training.synthesis.styles import Style
from scriptid.training.synthesis.typeset import Setter

LEAST_CONTRAST = 0.18
WIDEST_CLOSE_UP = 400  # pixels


def render_scene(
    fonts: FontSet,
    scripts: Sequence[str],
    photographs: Sequence[np.ndarray],
    shape: tuple[int, int],
    rng: Random,
) -> RenderedPage:
    """Return a picture with a sign for each of `scripts`, in bands from the top down."""
    light = _background(photographs, shape, rng)
    lines = []
    for number, script in enumerate(scripts):
        band = shape[0] / len(scripts)
        height = min(between(rng, 10, 70), 0.6 * band)
        heights = [height * rng.choice((1, rng.uniform(0.5, 1))) for _ in range(rng.randint(1, 4))]
        width = min(height * between(rng, 3, 22), 0.98 * shape[1])
        sign = _sign(_setter(fonts, script, rng), heights, (0.9 * band, width), rng)
        lines += _mount(sign, light, (number + 0.5) * band, rng)
    height = min((line.height for line in lines), default=16)
    return RenderedPage(degradation.camera(light, rng, height, least_height=14), lines)


def render_close_up(
    fonts: FontSet, script: str, photographs: Sequence[np.ndarray], rng: Random
) -> RenderedPage:
    """Return a word or two of a sign, cropped so closely that the letters may touch the edge."""
    height = between(rng, 18, 110)
    width = min(height * between(rng, 1.5, 9), WIDEST_CLOSE_UP)
    sign = _sign(_setter(fonts, script, rng), [height], (3 * height, width), rng)
    light = _background(photographs, (int(4 * height), int(1.4 * sign.ink.shape[1])), rng)
    (line,) = _mount(sign, light, 2 * height, rng)
    margins = line.height * np.array([between(rng, 0.05, 0.6) - 0.1 for _ in range(4)])
    corners = outline(line)
    left, top = np.maximum(corners.min(axis=0) - margins[:2], 0).astype(int)
    right, bottom = (corners.max(axis=0) + margins[2:]).astype(int)
    pixels = degradation.camera(light, rng, line.height, least_height=14)[top:bottom, left:right]
    return RenderedPage(pixels.copy(), [replace(line, centerline=line.centerline - (left, top))])


def _background(
    photographs: Sequence[np.ndarray], shape: tuple[int, int], rng: Random
) -> np.ndarray:
    light = street(rng, shape)
    if photographs and rng.random() < 0.8:
        view = any_view(photographs, rng, shape)
        covered = field(rng, shape, max(shape) / 2) > rng.uniform(-0.5, 2)
        light = np.where(covered, light, view)
    return light.astype(np.float32)


def _setter(fonts: FontSet, script: str, rng: Random) -> Setter:
    return Setter(fonts, script, rng, rng.choice((Style.SIGN, Style.PRINT)), vocabulary=8)


def _sign(setter: Setter, heights: list[float], room: tuple[float, float], rng: Random) -> Sheet:
    """Return a line of each height, or as many as fit in the depth and width of `room`."""
    depth, width = room
    height = max(heights)
    leading = rng.uniform(1.05, 1.6)
    margin = min(height * between(rng, 0.05, 0.8), width / 6)
    while len(heights) > 1 and sum(heights) * leading + 2 * margin > depth:
        heights = heights[:-1]
    sheet = Sheet((int(sum(heights) * leading + 2 * margin), int(width)), rng, height)
    sheet.stretch, align = between(rng, 0.55, 1.4), rng.choice((0, 0.5, 0.5))
    for own, bottom in zip(heights, np.cumsum(heights) * leading + margin, strict=True):
        sheet.put(setter, (margin, bottom - own * leading / 2, width - 2 * margin), own, align)
    if (pen := round(height * rng.uniform(0, 0.1))) > 1:
        sheet.ink[:] = cv2.dilate(sheet.ink, np.ones((pen, pen), np.uint8))
    return sheet


def _mount(sign: Sheet, light: np.ndarray, middle: float, rng: Random) -> list[PlacedLine]:
    """Paint a sign into `light`, on a board or straight on what is there. Return its lines."""
    rows, columns = sign.ink.shape
    corners = np.array([(0, 0), (columns, 0), (columns, rows), (0, rows)], np.float32)
    seen = corners - (columns / 2, rows / 2)
    if rng.random() < 0.65:  # a caption is level
        seen /= 1 + seen[:, :1] * rng.uniform(-0.5, 0.5) / columns
        seen = seen @ np.array([[1, rng.gauss(0, 0.12)], [rng.gauss(0, 0.1), 1]])
    seen += (columns / 2 + rng.random() * (light.shape[1] - columns), middle)
    view = cv2.getPerspectiveTransform(corners, seen.astype(np.float32))

    def cover(ink: np.ndarray) -> np.ndarray:
        return cv2.warpPerspective(ink, view, light.shape[::-1]) * np.float32(1 / 255)

    def paint(share: np.ndarray, tone: float | np.ndarray) -> None:
        light[:] += share * (tone - light)

    letters, pen = cover(sign.ink), max(round(sign.height * rng.uniform(0.03, 0.1)), 1)
    ground = float((light * letters).sum() / (letters.sum() + 1))
    style = rng.choices(("board", "outline", "shadow", "bare"), (5, 3, 1, 1))[0]
    if style == "board":
        ground = rng.random()
        grain = between(rng, 0.005, 0.07) * field(rng, light.shape, between(rng, 3, 100))
        paint(cover(np.full_like(sign.ink, 255)), ground + grain)
        if rng.random() < 0.5:
            cv2.polylines(light, [seen.astype(np.int32)], True, rng.random(), pen)
    elif style != "bare":
        ground = rng.choice((0.05, 0.05, 0.95))
        halo = cv2.dilate(letters, np.ones((2 * pen + 1,) * 2, np.uint8))
        paint(halo if style == "outline" else np.roll(letters, (pen, pen), (0, 1)), ground)
    room = 1 - ground if ground < 0.5 else -ground
    least = LEAST_CONTRAST / abs(room) if style == "board" else 0.8
    paint(letters, ground + room * rng.uniform(least, 1))

    def moved(placed: PlacedLine) -> PlacedLine:
        shifts = np.array([0, -0.5, 0.5])[:, None, None] * (0, placed.height)
        centerline, top, bottom = cv2.perspectiveTransform(placed.centerline + shifts, view)
        return replace(placed, centerline=centerline, height=np.hypot(*(top - bottom).T).mean())

    return [moved(placed) for placed in sign.lines]
