"""Colour pixels: for showing a page, and for text that gray pixels lose."""

import numpy as np
from PIL import Image

from scriptid.archive.decoding import gray
from scriptid.archive.decoding.gray import Gray

_FAINT = 24  # gray levels: ink that lies closer than this to its ground is hard to find
_LITTLE_INK = 0.02  # of the page; a page of text has five times as much
_WHITE = 245  # no strong colour is this bright
_OTHER_COLOUR = 48  # a difference in one channel that stains and yellowed paper stay under
_HIDDEN_INK = 0.002  # of the page: about one line
_STEP = 11  # between the pixels that are sampled


def displayed(image: Image.Image) -> Image.Image:
    """Return an image of any mode in mode 1, L or RGB, on white paper."""
    if image.mode in {"1", "L", "RGB"} and not image.has_transparency_data:
        return image
    if image.mode in {"1", "L", "LA", "La"} or image.mode.startswith(("I", "F")):
        return Image.fromarray(gray.from_image(image))
    if not image.has_transparency_data:
        return image.convert("RGB")
    paper, ink = Image.new("RGB", image.size, "white"), image.convert("RGBA")
    paper.paste(ink, mask=ink)
    return paper


def may_hide_text(pixels: Gray) -> bool:
    """Say whether a page is so even in gray that its colours are worth decoding."""
    counts = np.bincount(pixels[::_STEP, ::_STEP].ravel(), minlength=256)
    ground = int(counts.argmax())
    near = counts[max(ground - _FAINT, 0) : ground + _FAINT + 1].sum()
    return ground < _WHITE and bool(near > (1 - _LITTLE_INK) * counts.sum())


def hides_text(image: Image.Image) -> bool:
    """Say whether part of a page is as bright as its ground, in another colour."""
    if image.mode != "RGB":
        return False
    sample = image.resize([-(-side // 3) for side in image.size], Image.Resampling.NEAREST)
    brightness = np.asarray(sample.convert("L"), np.int16)
    as_bright = abs(brightness - np.median(brightness)) <= _FAINT
    return bool((as_bright & (from_ground(sample) < 255 - _OTHER_COLOUR)).mean() > _HIDDEN_INK)


def from_ground(image: Image.Image) -> Gray:
    """Return a page whose ground is white, and darker the more a colour differs from that."""
    pixels = np.full(image.size[::-1], 255, np.uint8)
    for channel in map(image.getchannel, range(3)):
        ground = np.argmax(channel.histogram())
        likeness = channel.point((255 - abs(np.arange(256) - ground)).tolist())
        np.minimum(pixels, np.asarray(likeness), out=pixels)
    return pixels
