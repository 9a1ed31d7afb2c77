"""Render text as a camera meets it: signs in perspective and captions, over clutter.

A scene is painted as brightness, from 0 for black to 1 for white. A "tone" is one such value.
"""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis import degradation
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.ink import coverage_of
from scriptid.training.synthesis.layout import CENTRE, LEFT, PlacedLine, Sheet, Slot
from scriptid.training.synthesis.noise import between, field
from scriptid.training.synthesis.pages import LEAST_SCANNED_HEIGHT, RenderedPage, outline
from scriptid.training.synthesis.photographs import any_view
from scriptid.training.synthesis.pictures import street
from scriptid.training.synthesis.sampling import weighted_choice
from scriptid.training.synthesis.styles import Style
from scriptid.training.synthesis.typeset import Setter

LEAST_CONTRAST = 0.18  # of letters with their board
# What sets letters off from the scene, and the weight of each
BACKINGS = {"board": 5, "outline": 3, "shadow": 1, "nothing": 1}
WIDEST_CLOSE_UP = 400  # pixels


def render_scene(
    fonts: FontSet,
    scripts: Sequence[str],
    photographs: Sequence[np.ndarray],
    shape: tuple[int, int],
    rng: Random,
) -> RenderedPage:
    """Return a picture with a sign for each of `scripts`, in bands from the top down."""
    rows, columns = shape
    scene = _background(photographs, shape, rng)
    lines = []
    for number, script in enumerate(scripts):
        band_height = rows / len(scripts)
        height = min(between(rng, 10, 70), 0.6 * band_height)
        heights = [height * rng.choice((1, rng.uniform(0.5, 1))) for _ in range(rng.randint(1, 4))]
        width = min(height * between(rng, 3, 22), 0.98 * columns)
        sign = _sign(fonts, script, heights, rng, width=width, most_height=0.9 * band_height)
        lines += _mount(sign, scene, rng, middle=(number + 0.5) * band_height)
    smallest = min((line.height for line in lines), default=16)
    pixels = degradation.camera(scene, rng, smallest, least_height=LEAST_SCANNED_HEIGHT)
    return RenderedPage(pixels, lines)


def render_close_up(
    fonts: FontSet, script: str, photographs: Sequence[np.ndarray], rng: Random
) -> RenderedPage:
    """Return a word or two of a sign, cropped so closely that the letters may touch the edge."""
    height = between(rng, 18, 110)
    width = min(height * between(rng, 1.5, 9), WIDEST_CLOSE_UP)
    sign = _sign(fonts, script, [height], rng, width=width, most_height=3 * height)
    scene = _background(photographs, (int(4 * height), int(1.4 * sign.ink.shape[1])), rng)
    (line,) = _mount(sign, scene, rng, middle=2 * height)
    # Left, top, right and bottom. One that is negative cuts into the letters.
    margins = line.height * np.array([between(rng, 0.05, 0.6) - 0.1 for _ in range(4)])
    corners = outline(line)
    left, top = np.maximum(corners.min(axis=0) - margins[:2], 0).astype(int)
    right, bottom = (corners.max(axis=0) + margins[2:]).astype(int)
    pixels = degradation.camera(scene, rng, line.height, least_height=LEAST_SCANNED_HEIGHT)
    line_in_crop = replace(line, centerline=line.centerline - (left, top))
    return RenderedPage(pixels[top:bottom, left:right].copy(), [line_in_crop])


def _background(
    photographs: Sequence[np.ndarray], shape: tuple[int, int], rng: Random
) -> np.ndarray:
    """Return a drawn street, usually with a real photograph in place of much of it."""
    scene = street(rng, shape)
    if photographs and rng.random() < 0.8:
        photograph = any_view(photographs, rng, shape)
        keeps_street = field(rng, shape, max(shape) / 2) > rng.uniform(-0.5, 2)
        scene = np.where(keeps_street, scene, photograph)
    return scene.astype(np.float32)


def _sign(
    fonts: FontSet,
    script: str,
    line_heights: list[float],
    rng: Random,
    *,
    width: float,
    most_height: float,
) -> Sheet:
    """Return a sheet with a line of each of the heights, or of as many as fit."""
    setter = Setter(fonts, script, rng, rng.choice((Style.SIGN, Style.PRINT)), vocabulary=8)
    tallest = max(line_heights)
    leading = rng.uniform(1.05, 1.6)
    margin = min(tallest * between(rng, 0.05, 0.8), width / 6)
    while len(line_heights) > 1 and sum(line_heights) * leading + 2 * margin > most_height:
        line_heights = line_heights[:-1]
    sheet = Sheet((int(sum(line_heights) * leading + 2 * margin), int(width)), rng, tallest)
    sheet.stretch = between(rng, 0.55, 1.4)
    align = rng.choice((LEFT, CENTRE, CENTRE))
    bottoms = np.cumsum(line_heights) * leading + margin
    for height, bottom in zip(line_heights, bottoms, strict=True):
        slot = Slot(left=margin, middle=bottom - height * leading / 2, width=width - 2 * margin)
        sheet.put(setter, slot, height, align=align)
    boldness = round(tallest * rng.uniform(0, 0.1))
    if boldness > 1:
        sheet.ink[:] = cv2.dilate(sheet.ink, np.ones((boldness, boldness), np.uint8))
    return sheet


def _mount(sign: Sheet, scene: np.ndarray, rng: Random, middle: float) -> list[PlacedLine]:
    """Paint a sign into `scene`, centred on the row `middle`. Return where its lines are."""
    rows, columns = sign.ink.shape
    corners = np.array([(0, 0), (columns, 0), (columns, rows), (0, rows)], np.float32)
    corners_in_scene = corners - (columns / 2, rows / 2)
    if rng.random() < 0.65:  # or else it is a caption, which is level
        corners_in_scene = _seen_at_an_angle(corners_in_scene, columns, rng)
    corners_in_scene += (columns / 2 + rng.random() * (scene.shape[1] - columns), middle)
    homography = cv2.getPerspectiveTransform(corners, corners_in_scene.astype(np.float32))
    _paint_sign(sign, scene, homography, corners_in_scene, rng)
    return [_in_perspective(placed, homography) for placed in sign.lines]


def _seen_at_an_angle(points: np.ndarray, width: int, rng: Random) -> np.ndarray:
    """Foreshorten and shear points (x, y), which are measured from a sign's centre."""
    x = points[:, :1]
    distances = 1 + x * rng.uniform(-0.5, 0.5) / width
    shear = np.array([[1, rng.gauss(0, 0.12)], [rng.gauss(0, 0.1), 1]])
    return (points / distances) @ shear


def _paint_sign(
    sign: Sheet, scene: np.ndarray, homography: np.ndarray, corners: np.ndarray, rng: Random
) -> None:
    """Paint one of the `BACKINGS`, and then the letters in a tone that stands out from it."""

    def coverage_in_scene(ink: np.ndarray) -> np.ndarray:
        return coverage_of(cv2.warpPerspective(ink, homography, scene.shape[::-1]))

    def paint(coverage: np.ndarray, tone: float | np.ndarray) -> None:
        scene[:] += coverage * (tone - scene)

    letters = coverage_in_scene(sign.ink)
    thickness = max(round(sign.line_height * rng.uniform(0.03, 0.1)), 1)
    backing = weighted_choice(rng, BACKINGS)
    if backing == "board":
        backing_tone = rng.random()
        grain = between(rng, 0.005, 0.07) * field(rng, scene.shape, between(rng, 3, 100))
        paint(coverage_in_scene(np.full_like(sign.ink, 255)), backing_tone + grain)
        if rng.random() < 0.5:
            frame = [corners.astype(np.int32)]
            cv2.polylines(scene, frame, isClosed=True, color=rng.random(), thickness=thickness)
    elif backing == "outline":
        backing_tone = rng.choice((0.05, 0.05, 0.95))
        side = 2 * thickness + 1
        paint(cv2.dilate(letters, np.ones((side, side), np.uint8)), backing_tone)
    elif backing == "shadow":
        backing_tone = rng.choice((0.05, 0.05, 0.95))
        paint(np.roll(letters, (thickness, thickness), axis=(0, 1)), backing_tone)
    else:
        backing_tone = float((scene * letters).sum() / (letters.sum() + 1))

    # The letters' tone lies some share of the way from the backing's to white or to black,
    # whichever is further.
    whole_way = 1 - backing_tone if backing_tone < 0.5 else -backing_tone
    least_share = LEAST_CONTRAST / abs(whole_way) if backing == "board" else 0.8
    paint(letters, backing_tone + whole_way * rng.uniform(least_share, 1))


def _in_perspective(placed: PlacedLine, homography: np.ndarray) -> PlacedLine:
    half_height = (0, placed.height / 2)
    flat = [placed.centerline, placed.centerline - half_height, placed.centerline + half_height]
    centerline, top, bottom = cv2.perspectiveTransform(np.stack(flat), homography)
    dx, dy = (top - bottom).T
    return replace(placed, centerline=centerline, height=np.hypot(dx, dy).mean())
