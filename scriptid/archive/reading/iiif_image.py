"""A page on a IIIF image server, which is asked for no more pixels than are needed."""

import math

from scriptid.archive.decoding.raster import Gray, Raster
from scriptid.archive.reading.opening import open_page
from scriptid.archive.references import File
from scriptid.errors import StorageDown, Unavailable
from scriptid.storage.blobs import Memory, blob_at

FIRST_PIXELS = 2_000_000  # enough for most pages, which then take one request


def fetch(file: File, rate: float) -> Raster:
    """Fetch a reduced image, and return a scan that fetches a larger one when asked for more."""
    _, width, height = file.detail
    front, _, rotation, name = file.path.rsplit("/", 3)

    def at(scale: float) -> Memory:
        # Only a width is given, since every server from level 1 takes that.
        reduced = f"{front}/{math.ceil(width * scale)},/{rotation}/{name}"
        return Memory(blob_at(reduced if scale < 1 else file.path, rate).whole())

    def decode(scale: float) -> Gray:
        try:
            scan = open_page(first if scale <= first_scale else at(scale))
        except StorageDown:
            raise
        except Unavailable:  # servers keep their larger sizes from the public
            scan = open_page(first)
        return scan.pixels(scale * width / scan.width)

    raster = Raster("IIIF image", decode, (width, height))
    first_scale = min(math.sqrt(FIRST_PIXELS / (width * height)), 1)
    try:
        first = at(first_scale)
    except StorageDown:
        raise
    except Unavailable:  # or the server's image is smaller than its canvas, and is not enlarged
        first, first_scale = at(1), 1
    return raster
