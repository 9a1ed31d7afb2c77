"""Reduce letters to the paths of their strokes, and draw such paths with a pen."""

from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from scriptid.methods import ribbons
from scriptid.training.synthesis.noise import between, field

FINER = 2  # paths are drawn this much larger and then reduced, for smooth edges
FIXED_POINT = 3  # bits of a point's coordinates that lie below the pixel
DOT_AREA = 30  # pixels. Thinning may erase a mark this small, so it is kept as a point
NIB_ROOM = 19  # pixels a side, at the finer scale

Path = np.ndarray  # points (x, y)


def thin(ink: np.ndarray) -> np.ndarray:
    """Return the centre lines of gray strokes, as ones, at their full length."""
    return ribbons.thin((ink > 70).astype(np.uint8), fewest_neighbours=3, passes=6)


def paths_of(ink: np.ndarray, rounding: float) -> list[Path]:
    """Return closed paths that walk along every stroke, there and back.

    `rounding` is the length, in pixels, over which corners are cut, as a moving pen cuts them.
    """
    skeleton = thin(ink)
    _, _, stats, middles = cv2.connectedComponentsWithStats((ink > 70).astype(np.uint8))
    for x, y in middles[1:][stats[1:, cv2.CC_STAT_AREA] < DOT_AREA].round().astype(int).tolist():
        skeleton[y, x] = 1
    walks, _ = cv2.findContours(skeleton, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    return [_smoothed(walk[:, 0].astype(np.float32), rounding) for walk in walks]


def _smoothed(path: Path, rounding: float) -> Path:
    rounding = min(rounding, len(path) / 14)  # or a small loop would close
    reach = int(3 * rounding) + 1
    around = path.take(np.arange(-reach, len(path) + reach), axis=0, mode="wrap")
    return cv2.GaussianBlur(around, (1, 2 * reach + 1), 0, None, rounding)[reach:-reach]


@dataclass(frozen=True)
class Pen:
    nib: np.ndarray  # its footprint, at the finer scale
    pressure: float = 0  # how much its strokes swell and fade, from 0 to 1

    @classmethod
    def round(cls, width: float, pressure: float = 0) -> "Pen":
        return cls(_ellipse(width, width, 0), pressure)

    @classmethod
    def broad(cls, rng: Random, width: float, pressure: float = 0) -> "Pen":
        """Return a reed or a quill that is cut flat, and held at any angle."""
        hairline = max(width * between(rng, 0.15, 0.55), 0.8)
        return cls(_ellipse(width, hairline, rng.uniform(0, 180)), pressure)

    def draw(self, paths: list[Path], shape: tuple[int, ...], rng: Random) -> np.ndarray:
        rows, columns = shape
        track = np.zeros((FINER * rows, FINER * columns), np.uint8)
        points = [np.rint((path + 0.25) * FINER * 2**FIXED_POINT).astype("i4") for path in paths]
        cv2.polylines(track, points, True, 255, 1, cv2.LINE_8, FIXED_POINT)
        ink = cv2.resize(cv2.dilate(track, self.nib), (columns, rows), interpolation=cv2.INTER_AREA)
        if not self.pressure:
            return ink
        # A blurred stroke that is cut at a varying level varies in width.
        soft = cv2.GaussianBlur(ink, (3, 3), 0.8).astype(np.float32)
        level = np.clip(self.pressure * field(rng, shape, rng.uniform(6, 14)), -0.6, 0.5)
        return np.clip((soft - 75 * (level + 0.6)) * (1.7 - level / 2), 0, 255).astype(np.uint8)


def _ellipse(length: float, width: float, angle: float) -> np.ndarray:
    y, x = np.indices((NIB_ROOM, NIB_ROOM)) - NIB_ROOM // 2
    along = x * np.cos(np.radians(angle)) + y * np.sin(np.radians(angle))
    across = y * np.cos(np.radians(angle)) - x * np.sin(np.radians(angle))
    inside = np.hypot(along / length, across / width) <= FINER / 2 + 0.01
    left, top, columns, rows = cv2.boundingRect(inside.astype(np.uint8))
    return inside[top : top + rows, left : left + columns].astype(np.uint8)
