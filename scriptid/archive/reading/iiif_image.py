"""A page on a IIIF image server, which is asked for no more pixels than are needed."""

import json
import math
from functools import cache

from scriptid import limits
from scriptid.archive.decoding.raster import Raster
from scriptid.archive.manifests.image_api import Image, at_width
from scriptid.archive.reading.opening import open_page
from scriptid.archive.references import File
from scriptid.errors import Missing, StorageDown, Unavailable, UnreadablePage, parsing
from scriptid.storage.blobs import Memory, blob_at
from scriptid.storage.web import Refused

FIRST_PIXELS = 2_000_000  # enough for most pages, which then take one image


def fetch(file: File, rate: float) -> Raster:
    """Fetch a reduced image, and return a scan that fetches a larger one when asked for more."""
    image = _described(file, rate)
    width, height, widest = image.width, image.height, image.widest or image.width
    limits.check(width * height, limits.PAGE_PIXELS, "pixels")

    @cache
    def at(across: int) -> Raster:
        url = at_width(file.path, across) if across < width else file.path
        return open_page(Memory(blob_at(url, rate).whole()))

    first_width = min(math.ceil(width * math.sqrt(FIRST_PIXELS / (width * height))), widest)
    try:
        first = at(first_width)
    except (Refused, Missing):  # the server has a limit that it does not state, or a smaller image
        first, first_width = at(width), width

    def enough(scale: float) -> tuple[Raster, float]:
        """Return an image that is large enough, and the scale that is wanted of that."""
        across = min(math.ceil(width * scale), widest)
        try:
            scan = first if across <= first_width else at(across)
        except (Refused, Missing):  # servers keep their larger sizes from the public
            scan = first
        return scan, scale * width / scan.width

    return Raster(
        "IIIF image",
        lambda scale: Raster.pixels(*enough(scale)),
        (width, height),
        orientation=image.orientation,
        picture=lambda scale: Raster.image(*enough(scale)),
        content=lambda: [first.digest, image.orientation],
    )


def _described(file: File, rate: float) -> Image:
    """A manifest may state the size of a small copy, so the service is asked."""
    image = Image(*file.detail[1:])
    if image.widest:
        return image
    root, region, *_ = file.path.rsplit("/", 4)
    try:
        data = blob_at(f"{root}/info.json", rate).whole(limits.METADATA_BYTES)
        with parsing("IIIF"):
            return image.described(json.loads(data), region)
    except StorageDown:
        raise
    except (Unavailable, UnreadablePage):
        return image
