"""Decodes a page of a TIFF, from the smallest of its copies that is large enough."""

import logging
import re
import threading
from collections.abc import Callable
from functools import cache, partial

import numpy as np
from PIL import Image

from scriptid.archive.decoding import gray
from scriptid.archive.decoding.gray import Gray
from scriptid.archive.decoding.pillow import allocated, header
from scriptid.archive.decoding.raster import Original, Raster
from scriptid.archive.formats import Format, Frame
from scriptid.archive.formats.tiff import directories as tags
from scriptid.archive.formats.tiff import samples
from scriptid.archive.formats.tiff.directories import Directory
from scriptid.storage.blobs import Blob

_BROKEN = "damaged or truncated TIFF: the directory of a page is missing"
_GROUP_4, _WHITE_IS_ZERO = 4, 0
# Group 4 never finds its place again after an error, though some writers botch the last line.
# A fax does, and commonly has a few bad lines from the telephone.
_BAD_LINES_IN_GROUP_4, _BAD_SHARE_IN_FAX = 2, 0.05


class Tiff:
    """A page's position is the offsets of its directories."""

    def __init__(self, blob: Blob) -> None:
        self._blob = blob

    def frames(self) -> list[Frame]:
        return [Frame(None, at, None if at else _BROKEN) for at in tags.pages(self._blob)]

    def scan(self, index: int, position: tuple[int, ...]) -> Raster:
        copies = [Directory(self._blob, offset) for offset in position]
        full = copies[0]
        # Bits are decoded at full size whatever the scale, so a second look need not do it again.
        bits_of = cache(_bits)
        return Raster(
            "TIFF",
            partial(_decode, copies, bits_of),
            full.size,
            full.dpi,
            full.number(tags.ORIENTATION),
            picture=partial(_picture, copies, bits_of),
            content=full.content,
            original=lambda orientation: Original("TIFF", orientation, full.alone()),
        )


def _decode(copies: list[Directory], bits_of: Callable[[Directory], Gray], scale: float) -> Gray:
    copy = _smallest(copies, scale)
    inverted = copy.number(tags.PHOTOMETRIC) == _WHITE_IS_ZERO
    if _is_bitonal(copy):
        return gray.from_bits(bits_of(copy), copies[0].size[0] * scale / copy.size[0], inverted)
    if samples.is_needed(copy):
        return samples.decode(copy, in_colour=False)
    image = allocated(header(copy.alone(), "Tiff"))
    pixels = gray.from_image(image)
    return ~pixels if inverted and image.mode.startswith("I") else pixels  # Pillow inverts the rest


def _picture(
    copies: list[Directory], bits_of: Callable[[Directory], Gray], scale: float
) -> Image.Image:
    copy = _smallest(copies, scale)
    if copy.number(tags.PHOTOMETRIC) <= 1:
        pixels = _decode(copies, bits_of, scale)
        return Image.fromarray(pixels > 127 if _is_bitonal(copy) and scale >= 1 else pixels)
    if samples.is_needed(copy):
        return Image.fromarray(samples.decode(copy, in_colour=True))
    return allocated(header(copy.alone(), "Tiff"))


def _smallest(copies: list[Directory], scale: float) -> Directory:
    width = copies[0].size[0] * scale
    return min((each for each in copies if each.size[0] >= width), key=lambda each: each.size)


def _is_bitonal(image: Directory) -> bool:
    bits = image.number(tags.BITS, 1) * image.number(tags.SAMPLES, 1)
    return bits == 1 and image.number(tags.PHOTOMETRIC) <= 1


def _bits(image: Directory) -> Gray:
    """Decode with imagecodecs, which takes under half of Pillow's time, and passes on warnings."""
    import imagecodecs

    thread, bad_lines = threading.get_ident(), []

    def count(record: logging.LogRecord) -> bool:
        if record.thread == thread and re.search(r"at line \d", record.getMessage()):
            bad_lines.append(record)
        return record.thread != thread

    logger = logging.getLogger("imagecodecs")
    logger.addFilter(count)
    try:
        bits = imagecodecs.tiff_decode(image.alone(), verbose=1)
    except imagecodecs.TiffError as error:
        raise ValueError("its pixels cannot be decoded") from error
    finally:
        logger.removeFilter(count)
    group_4 = image.number(tags.COMPRESSION) == _GROUP_4
    if len(bad_lines) > (_BAD_LINES_IN_GROUP_4 if group_4 else _BAD_SHARE_IN_FAX * len(bits)):
        raise ValueError(f"{len(bad_lines)} of its lines cannot be decoded")
    return bits.view(np.uint8).reshape(image.size[::-1])


FORMAT = Format("TIFF", {"tif", "tiff", "ptif", "btf"}, rb"II[*+]\0|MM\0[*+]", Tiff, "pages")
