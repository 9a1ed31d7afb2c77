"""Decodes bitonal TIFFs with imagecodecs, which takes under half of Pillow's time.

It also passes on libtiff's warnings about lines that cannot be decoded, which show damage.
"""

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from scriptid.archive.decoding.gray import Gray
from scriptid.archive.formats.tiff import tags
from scriptid.archive.formats.tiff.directories import Directory

# Group 4 never finds its place again after an error, though some writers botch the last line.
_MOST_BAD_LINES_IN_GROUP_4 = 2
# A fax does find it, and commonly has a few bad lines from the telephone.
_MOST_BAD_SHARE_IN_FAX = 0.05
_BAD_LINE = re.compile(r"at line \d")


def is_bitonal(image: Directory) -> bool:
    bits = image.number(tags.BITS_PER_SAMPLE, 1) * image.number(tags.SAMPLES_PER_PIXEL, 1)
    return bits == 1 and image.is_gray


def decode_bits(image: Directory) -> Gray:
    """Return the image as zeros and ones, or raise `ValueError` if too many lines are damaged."""
    import imagecodecs

    with _captured_warnings() as warnings:
        try:
            bits = imagecodecs.tiff_decode(image.as_own_file(), verbose=1)
        except imagecodecs.TiffError as error:
            raise ValueError("its pixels cannot be decoded") from error
    bad_lines = sum(1 for warning in warnings if _BAD_LINE.search(warning))
    is_group_4 = image.number(tags.COMPRESSION) == tags.GROUP_4
    allowed = _MOST_BAD_LINES_IN_GROUP_4 if is_group_4 else _MOST_BAD_SHARE_IN_FAX * len(bits)
    if bad_lines > allowed:
        raise ValueError(f"{bad_lines} of its lines cannot be decoded")
    return bits.view(np.uint8).reshape(image.height, image.width)


@contextmanager
def _captured_warnings() -> Iterator[list[str]]:
    """Yield a list that collects what imagecodecs logs in this thread, in place of the log."""
    warnings: list[str] = []
    this_thread = threading.get_ident()

    def should_log(record: logging.LogRecord) -> bool:
        if record.thread != this_thread:
            return True
        warnings.append(record.getMessage())
        return False

    logger = logging.getLogger("imagecodecs")
    logger.addFilter(should_log)
    try:
        yield warnings
    finally:
        logger.removeFilter(should_log)
