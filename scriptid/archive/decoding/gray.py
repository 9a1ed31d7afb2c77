"""Brings pixels of any depth and colour to eight bits of gray on white paper."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Gray = NDArray[np.uint8]

BAND_PIXELS = 2**24  # converted at a time, so that a large page is not copied whole
_WIDEST_CELL = 15  # the count of a square of bits must fit in a byte


def reduction(scale: float, most: int) -> int:
    """Return the largest whole divisor that leaves a page at `scale` or above."""
    return max(1, min(int(1 / scale), most))


def from_image(image: Image.Image) -> Gray:
    if image.mode.startswith(("I", "F")):
        return from_deep(np.asarray(image))
    if image.height <= (rows := max(BAND_PIXELS // image.width, 1)):
        return _from_band(image)
    gray = np.empty(image.size[::-1], np.uint8)
    for top in range(0, image.height, rows):
        box = 0, top, image.width, min(top + rows, image.height)
        band = image.resize((image.width, box[3] - top), Image.Resampling.NEAREST, box)
        gray[top : top + rows] = _from_band(band)
    return gray


def _from_band(image: Image.Image) -> Gray:
    if image.mode == "LAB":
        return np.asarray(image.getchannel("L"))
    if image.mode == "La":  # it converts to nothing else
        image = image.convert("LA")
    if image.has_transparency_data:
        ink = image.convert("RGBA")
        paper = Image.new("L", image.size, 255)
        paper.paste(ink.convert("L"), mask=ink.getchannel("A"))
        return np.asarray(paper)
    return np.asarray(image if image.mode == "L" else image.convert("L"))


def from_deep(samples: NDArray[Any]) -> Gray:
    """Keep the top eight bits in use, since scanners put 10 or 12 bits in a sample of 16."""
    if samples.dtype.kind == "f":
        samples = np.nan_to_num(samples, posinf=0).clip(0)
        return (samples * (255 / max(samples.max(), 1))).astype(np.uint8)
    if samples.dtype.kind == "i" and (darkest := samples.min()) < 0:
        samples = samples.astype(np.int64) - darkest
    shift = max(int(samples.max()).bit_length() - 8, 0)
    return np.right_shift(samples, shift, out=np.empty(samples.shape, np.uint8), casting="unsafe")


def from_bits(bits: Gray, scale: float, set_is_black: bool) -> Gray:
    """Reduce zeros and ones by the mean of each square, which keeps the thinnest stroke."""
    import cv2  # no other format needs it

    cell = reduction(scale, _WIDEST_CELL)
    counts = cv2.transpose(_sum_rows(cv2.transpose(_sum_rows(bits, cell)), cell))
    return np.asarray(cv2.convertScaleAbs(counts, None, 255 / cell**2, -255 * set_is_black))


def _sum_rows(counts: NDArray[Any], cell: int) -> Gray:
    whole, short = divmod(len(counts), cell)
    sums = np.empty((whole + bool(short), counts.shape[1]), np.uint8)
    np.einsum(
        "ijk->ik", counts[: whole * cell].reshape(whole, cell, sums.shape[1]), out=sums[:whole]
    )
    if short:  # the last row fills a cell that the page leaves short
        sums[-1] = counts[-short:].sum(axis=0) + (cell - short) * counts[-1]
    return sums
