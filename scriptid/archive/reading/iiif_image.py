"""A page on a IIIF image server, which is asked for no more pixels than are needed."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

from scriptid import limits
from scriptid.archive.decoding.raster import Raster
from scriptid.archive.manifests.image_api import Image, Node, at_width, larger_images
from scriptid.archive.reading.opening import open_page
from scriptid.archive.references import File
from scriptid.errors import Missing, StorageDown, Unavailable, UnreadablePage, parsing
from scriptid.storage import web
from scriptid.storage.blobs import MemoryBlob, blob_at
from scriptid.storage.web import Refused

FIRST_PIXELS = 2_000_000  # enough for most pages, which then take one image


def fetch(file: File, rate: float) -> Raster:
    """Fetch a reduced image, and return a scan that fetches a larger one when asked for more."""
    image, full_url = _described(file, rate)
    width, height, widest = image.width, image.height, image.widest or image.width
    limits.check(width * height, limits.PAGE_PIXELS, "pixels")

    @cache
    def at(across: int) -> Raster:
        return _image_at(at_width(full_url, across) if across < width else full_url, rate)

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


def fetch_largest(file: File, rate: float) -> Raster:
    """Fetch a page from a service of level 0, which has only the sizes that it lists.

    The image that the manifest names may be a thumbnail.
    """
    named = _image_at(file.path, rate)
    if named.width * named.height >= FIRST_PIXELS:
        return named
    larger: list[str] = []
    with _unless_down():
        service, root = _service(file.detail[1], rate)
        larger = larger_images(service, root, named.width)
    for url in larger:
        with suppress(Refused, Missing):  # a service of tiles often lacks its full image
            return _image_at(url, rate)
    return named


def _image_at(url: str, rate: float) -> Raster:
    return open_page(MemoryBlob(blob_at(url, rate).whole()))


def _described(file: File, rate: float) -> tuple[Image, str]:
    """Return the image and its full size's URL. A manifest may state the size of a small copy."""
    image = Image(*file.detail[1:])
    if not image.widest:
        named_root, region, *_ = file.path.rsplit("/", 4)
        with _unless_down():
            service, root = _service(named_root, rate)
            return image.described(service, region), root + file.path.removeprefix(named_root)
    return image, file.path


def _service(root: str, rate: float) -> tuple[Node, str]:
    """Return a service's `info.json`, and its address. It may redirect to a tier for the public."""
    data, url = web.download_with_address(f"{root}/info.json", rate, limits.METADATA_BYTES)
    return json.loads(data), url.removesuffix("/info.json") if url.endswith("/info.json") else root


@contextmanager
def _unless_down() -> Iterator[None]:
    """A page can do without its service's description, if that is missing or makes no sense."""
    try:
        with parsing("IIIF"):
            yield
    except StorageDown:
        raise
    except (Unavailable, UnreadablePage):
        pass
