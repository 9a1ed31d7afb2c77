"""Reduce letters to the paths of their strokes, and draw such paths with a pen."""

from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from scriptid.methods import ribbons
from scriptid.training.synthesis.noise import between, field

INK_THRESHOLD = 70  # a pixel with more ink than this, of 255, is part of a stroke
OVERSAMPLING = 2  # paths are drawn this much larger and then reduced, for smooth edges
SUBPIXEL_BITS = 3  # OpenCV draws between pixels if coordinates are given in fixed point
DOT_AREA = 30  # pixels. Thinning may erase a mark this small, so it is kept as a point
LARGEST_NIB = 19  # oversampled pixels a side

PenPath = np.ndarray  # points (x, y)


def thin(ink: np.ndarray) -> np.ndarray:
    """Return the skeleton of gray strokes: ones along their centre lines, at their full length."""
    return ribbons.thin((ink > INK_THRESHOLD).astype(np.uint8), fewest_neighbours=3, passes=6)


def paths_of(ink: np.ndarray, rounding: float) -> list[PenPath]:
    """Return closed paths that walk along every stroke, there and back.

    `rounding` is the length, in pixels, over which corners are cut, as a moving pen cuts them.
    """
    skeleton = thin(ink)
    for x, y in _centres_of_dots(ink):
        skeleton[y, x] = 1
    contours, _ = cv2.findContours(skeleton, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    return [_smoothed(contour[:, 0].astype(np.float32), rounding) for contour in contours]


def _centres_of_dots(ink: np.ndarray) -> list[list[int]]:
    _, _, stats, centres = cv2.connectedComponentsWithStats((ink > INK_THRESHOLD).astype(np.uint8))
    is_dot = stats[:, cv2.CC_STAT_AREA] < DOT_AREA
    is_dot[0] = False  # the first component is the paper
    return centres[is_dot].round().astype(int).tolist()


def _smoothed(path: PenPath, rounding: float) -> PenPath:
    """Return a closed path after a Gaussian blur along its length."""
    sigma = min(rounding, len(path) / 14)  # more would shrink a small loop to a blot
    radius = int(3 * sigma) + 1
    wrapped = path.take(np.arange(-radius, len(path) + radius), axis=0, mode="wrap")
    blurred = cv2.GaussianBlur(wrapped, (1, 2 * radius + 1), sigmaX=0, sigmaY=sigma)
    return blurred[radius:-radius]


@dataclass(frozen=True)
class Pen:
    nib: np.ndarray  # the mark that it leaves at one point, in oversampled pixels
    pressure: float = 0  # how much its strokes swell and fade, from 0 to 1

    @classmethod
    def round(cls, width: float, pressure: float = 0) -> "Pen":
        return cls(_elliptical_nib(width, width, degrees=0), pressure)

    @classmethod
    def broad(cls, rng: Random, width: float, pressure: float = 0) -> "Pen":
        """Return a reed or a quill that is cut flat, and held at any angle."""
        hairline = max(width * between(rng, 0.15, 0.55), 0.8)
        return cls(_elliptical_nib(width, hairline, degrees=rng.uniform(0, 180)), pressure)

    def draw(self, paths: list[PenPath], shape: tuple[int, ...], rng: Random) -> np.ndarray:
        """Return ink of the given shape, with the nib drawn along each closed path."""
        rows, columns = shape
        track = np.zeros((OVERSAMPLING * rows, OVERSAMPLING * columns), np.uint8)
        # A quarter of a pixel lines up the pixels' centres at the two scales.
        points = [
            np.rint((path + 0.25) * OVERSAMPLING * 2**SUBPIXEL_BITS).astype(np.int32)
            for path in paths
        ]
        cv2.polylines(track, points, isClosed=True, color=255, shift=SUBPIXEL_BITS)
        ink = cv2.resize(cv2.dilate(track, self.nib), (columns, rows), interpolation=cv2.INTER_AREA)
        return self._with_varying_pressure(ink, rng) if self.pressure else ink

    def _with_varying_pressure(self, ink: np.ndarray, rng: Random) -> np.ndarray:
        """Vary the strokes' width, by blurring them and cutting them at a varying threshold."""
        blurred = cv2.GaussianBlur(ink, (3, 3), 0.8).astype(np.float32)
        lightness = np.clip(self.pressure * field(rng, ink.shape, rng.uniform(6, 14)), -0.6, 0.5)
        threshold = 75 * (lightness + 0.6)
        gain = 1.7 - lightness / 2
        return np.clip((blurred - threshold) * gain, 0, 255).astype(np.uint8)


def _elliptical_nib(length: float, width: float, degrees: float) -> np.ndarray:
    """Return an oversampled mask of an ellipse, whose length and width are in final pixels."""
    y, x = np.indices((LARGEST_NIB, LARGEST_NIB)) - LARGEST_NIB // 2
    angle = np.radians(degrees)
    along = x * np.cos(angle) + y * np.sin(angle)
    across = y * np.cos(angle) - x * np.sin(angle)
    mask = (np.hypot(along / length, across / width) <= OVERSAMPLING / 2 + 0.01).astype(np.uint8)
    left, top, columns, rows = cv2.boundingRect(mask)
    return mask[top : top + rows, left : left + columns].copy()
