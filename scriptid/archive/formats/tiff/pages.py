"""Sorts a TIFF's images into pages. A page may come with reduced copies, as in a pyramid."""

import struct
from collections.abc import Iterator

from scriptid import limits
from scriptid.archive.formats.tiff import tags
from scriptid.archive.formats.tiff.directories import Directory
from scriptid.storage.blobs import Blob

Offsets = tuple[int, ...]  # of a page's directories: the full image, and then any reduced copies

LOST: Offsets = ()  # stands for the pages behind a break in the chain of directories
_WIDTH_TOLERANCE = 2  # pixels, by which a reduced copy's shape may differ from its page's


def find_pages(blob: Blob) -> list[Offsets]:
    """Return the offsets of each page's directories. If the file breaks off, the last is `LOST`."""
    pages: list[Offsets] = []
    orphans: list[Offsets] = []  # marked as reduced, with no full image before them
    page_size = previous_size = (0, 0)
    try:
        for image in _directories(blob):
            is_reduced = _is_marked_reduced(image) or (
                bool(pages) and _is_pyramid_level(image, previous_size)
            )
            previous_size = image.size
            if image.number(tags.NEW_SUBFILE_TYPE) & tags.MASK_FLAG:
                continue
            if not is_reduced:
                pages.append((image.offset,))
                page_size = image.size
            elif not pages:
                orphans.append((image.offset,))
            elif _has_shape_of(image, page_size):
                pages[-1] += (image.offset,)
    except (struct.error, ValueError):
        return [*pages, LOST]
    return pages or orphans or [LOST]


def _directories(blob: Blob) -> Iterator[Directory]:
    """Follow the chain of directories, until it ends or leads back to an earlier one."""
    seen = set()
    image = Directory(blob)
    while True:
        seen.add(image.offset)
        limits.check(len(seen), limits.MEMBERS, "pages")
        yield image
        if not image.next_offset or image.next_offset in seen:
            return
        image = Directory(blob, image.next_offset)


def _is_marked_reduced(image: Directory) -> bool:
    has_flag = bool(image.number(tags.NEW_SUBFILE_TYPE) & tags.REDUCED_FLAG)
    return has_flag or image.number(tags.SUBFILE_TYPE) == tags.REDUCED


def _is_pyramid_level(image: Directory, previous_size: tuple[int, int]) -> bool:
    """Say whether an image is tiled and half as large as the last. Some writers mark no levels."""
    width, height = previous_size
    is_half = abs(width / 2 - image.width) < 1 and abs(height / 2 - image.height) < 1
    return is_half and bool(image.number(tags.TILE_WIDTH))


def _has_shape_of(image: Directory, page_size: tuple[int, int]) -> bool:
    width, height = page_size
    return abs(width / height * image.height - image.width) <= _WIDTH_TOLERANCE
