"""Colour pixels: for showing a page, and for finding text that is invisible in gray."""

import math

import numpy as np
from PIL import Image

from scriptid.archive.decoding import gray
from scriptid.archive.decoding.gray import Gray

_FAINT = 24  # gray levels: ink that lies closer than this to its background is hard to find
_LITTLE_INK = 0.02  # of the page; a page of text has five times as much
_WHITE = 245  # no strong colour is this bright
_OTHER_COLOUR = 48  # a difference in one channel that stains and yellowed paper stay under
_HIDDEN_INK = 0.002  # of the page: about one line
# The pixels from one sample to the next, in the first look in gray and the second in colour.
_GRAY_STEP = 11
_COLOUR_STEP = 3


def displayable(image: Image.Image) -> Image.Image:
    """Convert an image of any mode to mode 1, L or RGB. Transparent parts become white paper."""
    if image.mode in {"1", "L", "RGB"} and not image.has_transparency_data:
        return image
    if image.mode in {"1", "L", "LA", "La"} or gray.is_deep(image):
        return Image.fromarray(gray.from_image(image))
    if not image.has_transparency_data:
        return image.convert("RGB")
    paper = Image.new("RGB", image.size, "white")
    ink = image.convert("RGBA")
    paper.paste(ink, mask=ink)
    return paper


def may_hide_text(pixels: Gray) -> bool:
    """Say whether a page is not white, and so even in gray that its colours are worth decoding."""
    histogram = np.bincount(pixels[::_GRAY_STEP, ::_GRAY_STEP].ravel(), minlength=256)
    background = int(histogram.argmax())
    near_background = histogram[max(background - _FAINT, 0) : background + _FAINT + 1].sum()
    is_even = near_background > (1 - _LITTLE_INK) * histogram.sum()
    return background < _WHITE and bool(is_even)


def hides_text(image: Image.Image) -> bool:
    """Say whether part of a page is as bright as its background, but in another colour."""
    if image.mode != "RGB":
        return False
    size = [math.ceil(side / _COLOUR_STEP) for side in image.size]
    sample = image.resize(size, Image.Resampling.NEAREST)
    brightness = np.asarray(sample.convert("L"), np.int16)
    is_as_bright = abs(brightness - np.median(brightness)) <= _FAINT
    is_other_colour = gray_by_colour_difference(sample) < 255 - _OTHER_COLOUR
    return bool((is_as_bright & is_other_colour).mean() > _HIDDEN_INK)


def gray_by_colour_difference(image: Image.Image) -> Gray:
    """Return an RGB page in gray: white for the background's colour, and darker for others.

    A pixel is as dark as its largest difference from the background in any one channel.
    """
    pixels = np.full((image.height, image.width), 255, np.uint8)
    for name in "RGB":
        channel = image.getchannel(name)
        background = np.argmax(channel.histogram())
        likeness_by_level = 255 - abs(np.arange(256) - background)
        likeness = channel.point(likeness_by_level.tolist())
        np.minimum(pixels, np.asarray(likeness), out=pixels)
    return pixels
