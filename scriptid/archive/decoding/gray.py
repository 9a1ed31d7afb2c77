"""Converts pixels of any depth and colour to eight bits of gray, on white paper."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Gray = NDArray[np.uint8]

BAND_PIXELS = 2**24  # converted at a time, so that a large page is not copied whole
_LARGEST_BITONAL_DIVISOR = 15  # the sum of a square of 15 by 15 bits still fits in a byte


def divisor_for(scale: float, most: int) -> int:
    """Return the largest whole divisor, up to `most`, that leaves a page at `scale` or above."""
    return max(1, min(int(1 / scale), most))


def halvings_for(scale: float, most: int) -> int:
    """Return how often, up to `most` times, a page can be halved and stay at `scale` or above."""
    return divisor_for(scale, 2**most).bit_length() - 1  # the logarithm to base 2, rounded down


def is_deep(image: Image.Image) -> bool:
    """Say whether an image is gray with over eight bits a pixel, as integers or floats."""
    return image.mode.startswith(("I", "F"))


def from_image(image: Image.Image) -> Gray:
    """Convert a Pillow image of any mode. Transparent parts become white."""
    if is_deep(image):
        return from_deep(np.asarray(image))
    band_height = max(BAND_PIXELS // image.width, 1)
    if image.height <= band_height:
        return _convert(image)
    gray = np.empty((image.height, image.width), np.uint8)
    for top in range(0, image.height, band_height):
        bottom = min(top + band_height, image.height)
        # `resize` cuts the band out, since `crop` would apply Pillow's own limit on pixels.
        box = (0, top, image.width, bottom)
        band = image.resize((image.width, bottom - top), Image.Resampling.NEAREST, box)
        gray[top:bottom] = _convert(band)
    return gray


def _convert(image: Image.Image) -> Gray:
    """Convert an image of up to eight bits a channel, all at once."""
    if image.mode == "LAB":
        return np.asarray(image.getchannel("L"))
    if image.mode == "La":  # Pillow converts this mode to no other
        image = image.convert("LA")
    if image.has_transparency_data:
        ink = image.convert("RGBA")
        paper = Image.new("L", image.size, 255)
        paper.paste(ink.convert("L"), mask=ink.getchannel("A"))
        return np.asarray(paper)
    return np.asarray(image if image.mode == "L" else image.convert("L"))


def from_deep(samples: NDArray[Any]) -> Gray:
    """Convert floats, or integers of over eight bits, by the range that they use.

    Integers keep the top eight bits in use, since scanners put 10 or 12 bits in a sample of 16.
    """
    if samples.dtype.kind == "f":
        samples = np.nan_to_num(samples, posinf=0).clip(0)
        return (samples * (255 / max(samples.max(), 1))).astype(np.uint8)
    if samples.dtype.kind == "i" and (darkest := samples.min()) < 0:
        samples = samples.astype(np.int64) - darkest
    surplus_bits = max(int(samples.max()).bit_length() - 8, 0)
    gray = np.empty(samples.shape, np.uint8)
    return np.right_shift(samples, surplus_bits, out=gray, casting="unsafe")


def from_bits(bits: Gray, scale: float, one_is_black: bool) -> Gray:
    """Shrink an image of zeros and ones to `scale` or above.

    Each gray pixel is the mean of a square of bits, so that even the thinnest stroke shows.
    """
    import cv2  # slow to import, and most formats do without

    side = divisor_for(scale, _LARGEST_BITONAL_DIVISOR)
    sums = cv2.transpose(_sum_rows(bits, side))  # down each square
    sums = cv2.transpose(_sum_rows(sums, side))  # and then across it
    # OpenCV takes the absolute value, so subtracting 255 inverts the image.
    offset = -255 if one_is_black else 0
    return np.asarray(cv2.convertScaleAbs(sums, alpha=255 / side**2, beta=offset))


def _sum_rows(counts: NDArray[Any], group: int) -> Gray:
    """Add up each `group` of rows. A short last group is filled up with copies of the last row."""
    height, width = counts.shape
    full_groups, rest = divmod(height, group)
    sums = np.empty((full_groups + 1 if rest else full_groups, width), np.uint8)
    grouped = counts[: full_groups * group].reshape(full_groups, group, width)
    np.einsum("ijk->ik", grouped, out=sums[:full_groups])  # the sum over each group's rows
    if rest:
        sums[-1] = counts[-rest:].sum(axis=0) + (group - rest) * counts[-1]
    return sums
