"""Decodes a page of a TIFF, from the smallest of its copies that is large enough."""

import logging
import re
import threading
from collections.abc import Callable
from functools import cache, partial

import numpy as np

from scriptid.archive.decoding import gray
from scriptid.archive.decoding.pillow import allocated, header
from scriptid.archive.decoding.raster import Gray, Raster
from scriptid.archive.formats import Format, Frame
from scriptid.archive.formats.tiff import directories as tags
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
        dpi = header(full.alone(pixels=False), "Tiff").info.get("dpi")
        # Bits are decoded at full size whatever the scale, so a second look need not do it again.
        decode = partial(_decode, copies, cache(_bits))
        return Raster("TIFF", decode, full.size, dpi, full.number(tags.ORIENTATION))


def _decode(copies: list[Directory], bits_of: Callable[[Directory], Gray], scale: float) -> Gray:
    width = copies[0].size[0] * scale
    copy = min((each for each in copies if each.size[0] >= width), key=lambda each: each.size)
    inverted = copy.number(tags.PHOTOMETRIC) == _WHITE_IS_ZERO
    bits = copy.number(tags.BITS, 1) * copy.number(tags.SAMPLES, 1)
    if bits == 1 and copy.number(tags.PHOTOMETRIC) <= 1:
        return gray.from_bits(bits_of(copy), width / copy.size[0], inverted)
    image = allocated(header(copy.alone(), "Tiff"))
    pixels = gray.from_image(image)
    return ~pixels if inverted and image.mode.startswith("I") else pixels  # Pillow inverts the rest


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
