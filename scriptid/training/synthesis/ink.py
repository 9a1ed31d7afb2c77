"""Draw, measure and arrange ink: an image of bytes in which 0 is paper and 255 is full ink.

A piece of text is passed around as its cropped ink and its "top", which is the y of its first row
when the baseline is at 0. Since y grows downwards, a top is usually negative.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scriptid.training.synthesis.pen import thin

# Lines are rendered this many pixels high. That is enough to thin and bend their strokes, and
# little enough to keep many of them in memory.
LINE_HEIGHT = 42
SUBPIXEL_BITS = 4  # OpenCV draws between pixels if coordinates are given in fixed point
SUBPIXELS = 2**SUBPIXEL_BITS


@lru_cache(512)
def _font(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)


def draw_text(
    path: Path, size: int, text: str, features: Sequence[str] = ()
) -> tuple[np.ndarray, int]:
    """Return the ink and the top of `text` in the font at `path`, with OpenType `features`."""
    canvas = Image.new("L", (size * (len(text) * 3 // 2 + 2), 4 * size))
    baseline = 5 * size // 2
    font = _font(path, size)
    # FreeType refuses a few broken glyphs. Their word then has no ink, and another is taken.
    with suppress(OSError):
        ImageDraw.Draw(canvas).text(
            (size // 2, baseline),
            text,
            fill=255,
            font=font,
            anchor="ls",  # left, on the baseline
            features=list(features) or None,
        )
    ink, first_row = cropped(np.asarray(canvas))
    return ink, first_row - baseline


def draw_dot(ink: np.ndarray, x: float, y: float, radius: float) -> None:
    """Draw a smooth, filled circle."""
    centre = (round(SUBPIXELS * x), round(SUBPIXELS * y))
    cv2.circle(ink, centre, round(SUBPIXELS * radius), 255, cv2.FILLED, cv2.LINE_AA, SUBPIXEL_BITS)


def cropped(ink: np.ndarray) -> tuple[np.ndarray, int]:
    """Return a copy without blank margins, and the number of rows that were cut off the top."""
    left, top, width, height = cv2.boundingRect(ink)
    return ink[top : top + height, left : left + width].copy(), top


def coverage_of(ink: np.ndarray) -> np.ndarray:
    """Return how much of each pixel the ink covers, from 0 to 1."""
    return ink * np.float32(1 / 255)


def ink_rows(ink: np.ndarray) -> tuple[int, int]:
    """Return the top and bottom of a line's ink, leaving out the tips of rare tall marks."""
    ink_above = np.cumsum(ink.sum(axis=1, dtype=np.int64))
    total = ink_above[-1]
    top, bottom = np.searchsorted(ink_above, (0.002 * total, 0.998 * total))
    return int(top), int(bottom) + 1


def paste(canvas: np.ndarray, ink: np.ndarray, x: int, y: int) -> None:
    """Lay `ink` on `canvas` with its top left corner at x, y. What overhangs is lost.

    Where both have ink, the heavier stays.
    """
    ink = ink[max(-y, 0) :, max(-x, 0) :]
    x, y = max(x, 0), max(y, 0)
    under = canvas[y : y + ink.shape[0], x : x + ink.shape[1]]
    np.maximum(under, ink[: under.shape[0], : under.shape[1]], out=under)


def scaled(ink: np.ndarray, x_scale: float, y_scale: float) -> np.ndarray:
    width = max(round(ink.shape[1] * x_scale), 1)
    height = max(round(ink.shape[0] * y_scale), 1)
    interpolation = cv2.INTER_AREA if y_scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(ink, (width, height), interpolation=interpolation)


def side_by_side(
    pieces: Sequence[tuple[np.ndarray, int]], gaps: Sequence[int]
) -> tuple[np.ndarray, int, list[int]]:
    """Set pieces on one baseline. Each is ink and its top, and has one of `gaps` after it.

    Return the ink of them all, its top, and the x at which each piece starts.
    """
    lefts = [0]
    for (ink, _), gap in zip(pieces[:-1], gaps, strict=False):
        lefts.append(lefts[-1] + max(ink.shape[1] + gap, 1))
    top = min(piece_top for _, piece_top in pieces)
    bottom = max(piece_top + len(ink) for ink, piece_top in pieces)
    right = max(left + ink.shape[1] for left, (ink, _) in zip(lefts, pieces, strict=True))
    canvas = np.zeros((bottom - top, right), np.uint8)
    for left, (ink, piece_top) in zip(lefts, pieces, strict=True):
        paste(canvas, ink, left, piece_top - top)
    return canvas, top, lefts


def letterspaced(ink: np.ndarray, space: int) -> np.ndarray:
    """Widen each gap between letters by `space` pixels."""
    is_inked = ink.max(axis=0) > 60
    gap_starts = np.flatnonzero(is_inked[:-1] & ~is_inked[1:]) + 1
    return np.insert(ink, gap_starts.repeat(space), values=0, axis=1)


def dot_matrix(ink: np.ndarray, top: int, pitch: float, dot_size: float) -> tuple[np.ndarray, int]:
    """Return a word as a dot-matrix printer draws it, and its new top.

    The dots are `pitch` pixels apart, and their diameter is `dot_size` times that.
    """
    skeleton = thin(np.pad(ink, 1))
    skeleton = np.pad(skeleton, (0, round(pitch)))  # room for the last row and column of dots
    # A cell of the matrix gets about 1 here if a stroke runs right through it.
    stroke_in_cell = scaled(skeleton * np.float32(pitch), 1 / pitch, 1 / pitch)
    centres = (np.argwhere(stroke_in_cell > 0.42) + 0.5) * pitch
    centres = np.floor(centres * SUBPIXELS) / SUBPIXELS
    dots = np.zeros(np.add(skeleton.shape, 2), np.uint8)
    for y, x in centres.tolist():
        draw_dot(dots, x, y, radius=dot_size * pitch / 2)
    dots, first_row = cropped(dots)
    return dots, top + first_row
