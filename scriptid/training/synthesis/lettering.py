"""Put a word together from letters that were drawn one at a time."""

from collections.abc import Callable
from random import Random

import numpy as np

from scriptid.training.synthesis.alphabets import LONG_VOWEL_MARK, RIGHT_TO_LEFT, clusters
from scriptid.training.synthesis.ink import paste, side_by_side

# Returns a letter's ink and its top, which is the y of its first row when the baseline is at 0
DrawLetter = Callable[[str], tuple[np.ndarray, int]]


def letter_by_letter(
    text: str, script: str, draw: DrawLetter, rng: Random, *, spacing: float, unevenness: float
) -> tuple[np.ndarray, int]:
    """Return a word's ink and top, with gaps of `spacing` pixels, give or take `unevenness`."""
    letters = [(ink, top) for ink, top in map(draw, clusters(text)) if ink.size]
    if not letters:
        return np.zeros((0, 0), np.uint8), 0
    if script in RIGHT_TO_LEFT:
        letters.reverse()
    gaps = [round(rng.gauss(spacing, unevenness)) for _ in letters]
    ink, top, _ = side_by_side(letters, gaps)
    return ink, top


def in_squares(
    text: str, draw: DrawLetter, *, size: int, tracking: int, column: bool
) -> tuple[np.ndarray, int]:
    """Return the ink and top of East Asian text, with each character centred in its own square.

    The squares are `size` pixels wide and `tracking` apart. A `column` is drawn lying on its side.
    """
    side = int(size * 1.3)  # a character may overhang its square
    pitch = size + tracking
    ink = np.zeros((side, pitch * len(text) + side), np.uint8)
    for number, character in enumerate(text):
        glyph, _ = draw(character)
        glyph = glyph[:side, :side]
        if column and character != LONG_VOWEL_MARK:  # that is a dash along the line, either way
            glyph = np.rot90(glyph)
        left = number * pitch + (side - glyph.shape[1]) // 2
        top = (side - glyph.shape[0]) // 2
        paste(ink, glyph, left, top)
    overhang = max(side - pitch, 0) // 2
    return ink[:, overhang : overhang + pitch * len(text)], -size
