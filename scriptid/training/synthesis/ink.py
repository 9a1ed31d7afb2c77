"""Draw, measure and arrange ink, which is an image of bytes in which paper is 0."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scriptid.training.synthesis.pen import thin

LINE_HEIGHT = 42  # pixels of ink: enough to thin and bend, and little enough to keep many lines


@lru_cache(512)
def _font(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)


def draw_text(
    path: Path, size: int, text: str, features: Sequence[str] = ()
) -> tuple[np.ndarray, int]:
    """Return the ink of `text`, cropped, and how far its top lies below the baseline."""
    canvas = Image.new("L", (size * (len(text) * 3 // 2 + 2), 4 * size))
    baseline = 5 * size // 2
    font = _font(path, size)
    # FreeType refuses a few broken glyphs. Their word then has no ink, and another is taken.
    with suppress(OSError):
        ImageDraw.Draw(canvas).text(
            (size // 2, baseline), text, 255, font, "ls", features=[*features] or None
        )
    ink = np.asarray(canvas)
    x, y, width, height = cv2.boundingRect(ink)
    return ink[y : y + height, x : x + width].copy(), y - baseline


def ink_rows(ink: np.ndarray) -> tuple[int, int]:
    """Return the top and bottom of a line's ink, leaving out the tips of rare tall marks."""
    mass = np.cumsum(ink.sum(axis=1, dtype=np.int64))
    top, bottom = np.searchsorted(mass, (0.002 * mass[-1], 0.998 * mass[-1]))
    return int(top), int(bottom) + 1


def paste(sheet: np.ndarray, ink: np.ndarray, x: int, y: int) -> None:
    """Lay `ink` on `sheet` with its corner at x, y, losing what overhangs."""
    ink = ink[max(-y, 0) :, max(-x, 0) :]
    x, y = max(x, 0), max(y, 0)
    under = sheet[y : y + ink.shape[0], x : x + ink.shape[1]]
    np.maximum(under, ink[: under.shape[0], : under.shape[1]], out=under)


def scaled(ink: np.ndarray, across: float, down: float) -> np.ndarray:
    size = max(round(ink.shape[1] * across), 1), max(round(ink.shape[0] * down), 1)
    return cv2.resize(ink, size, interpolation=cv2.INTER_AREA if down < 1 else cv2.INTER_CUBIC)


def side_by_side(
    pieces: Sequence[tuple[np.ndarray, int]], gaps: Sequence[int]
) -> tuple[np.ndarray, int, list[int]]:
    """Set pieces on one baseline. Each is ink and its top, and has a gap after it.

    Return the ink, its top, and where each piece starts.
    """
    lefts = [0]
    for (ink, _), gap in zip(pieces[:-1], gaps, strict=False):
        lefts.append(lefts[-1] + max(ink.shape[1] + gap, 1))
    top = min(own_top for _, own_top in pieces)
    bottom = max(own_top + len(ink) for ink, own_top in pieces)
    right = max(left + ink.shape[1] for left, (ink, _) in zip(lefts, pieces, strict=True))
    sheet = np.zeros((bottom - top, right), np.uint8)
    for left, (ink, own_top) in zip(lefts, pieces, strict=True):
        paste(sheet, ink, left, own_top - top)
    return sheet, top, lefts


def letterspaced(ink: np.ndarray, space: int) -> np.ndarray:
    """Widen each gap between letters by `space` pixels."""
    is_inked = ink.max(axis=0) > 60
    gaps = np.flatnonzero(is_inked[:-1] & ~is_inked[1:]) + 1
    return np.insert(ink, gaps.repeat(space), 0, axis=1)


def dotted(ink: np.ndarray, top: int, pitch: float, size: float) -> tuple[np.ndarray, int]:
    """Return a word as a matrix printer draws it, with dots of `size` pitches, and its new top."""
    strokes = np.pad(thin(np.pad(ink, 1)), ((0, round(pitch)), (0, round(pitch))))
    cells = scaled(strokes * np.float32(pitch), 1 / pitch, 1 / pitch) > 0.42
    dots = np.zeros(np.add(strokes.shape, 2), np.uint8)
    for y, x in (16 * (np.argwhere(cells) + 0.5) * pitch).astype(int).tolist():
        cv2.circle(dots, (x, y), round(8 * size * pitch), 255, -1, cv2.LINE_AA, 4)
    x, y, width, height = cv2.boundingRect(dots)
    return dots[y : y + height, x : x + width], top + y
