"""Fetches a page from a IIIF image service, and asks for no more pixels than are needed.

`rate` is the most requests a second that may be sent to one web server.
"""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import PIL.Image

from scriptid import limits
from scriptid.archive.decoding.gray import Gray
from scriptid.archive.decoding.raster import Raster
from scriptid.archive.manifests import image_api
from scriptid.archive.manifests.json_ld import Node
from scriptid.archive.reading.opening import open_page
from scriptid.archive.references import File
from scriptid.errors import Missing, StorageDown, Unavailable, UnreadablePage, parsing
from scriptid.storage import web
from scriptid.storage.blobs import MemoryBlob, blob_at
from scriptid.storage.web import Refused

FIRST_PIXELS = 2_000_000  # enough for most pages, which then take one image


def fetch_scalable(file: File, rate: float) -> Raster:
    """Fetch a reduced image, and return a scan that fetches a larger one when asked for more."""
    image, full_size_url = _true_size_and_url(file, rate)
    limits.check(image.width * image.height, limits.PAGE_PIXELS, "pixels")
    sizes = _FetchedSizes(image, full_size_url, rate)
    return Raster(
        "IIIF image",
        sizes.decode_gray,
        (image.width, image.height),
        orientation=image.orientation,
        decode_colour=sizes.decode_colour,
        digest_parts=lambda: [sizes.first.digest, image.orientation],
    )


def fetch_largest(file: File, rate: float) -> Raster:
    """Fetch a page from a service of level 0, which has only the sizes that it lists.

    The image that the manifest names may be a thumbnail. The largest size is then fetched instead.
    """
    named = _download(file.path, rate)
    if named.width * named.height >= FIRST_PIXELS:
        return named
    (named_root,) = file.detail_values
    larger_urls: list[str] = []
    with _ignoring_bad_info():
        info, root = _service_info(named_root, rate)
        larger_urls = image_api.larger_images(info, root, named.width)
    for url in larger_urls:
        with suppress(Refused, Missing):  # a service of tiles often lacks its full image
            return _download(url, rate)
    return named


class _FetchedSizes:
    """The sizes of one image that have been fetched. The first is fetched at once."""

    def __init__(self, image: image_api.Image, full_size_url: str, rate: float) -> None:
        self._full_width = image.width
        self._widest = image.widest or image.width
        self._full_size_url = full_size_url
        self._rate = rate
        self._by_width: dict[int, Raster] = {}
        first_scale = math.sqrt(FIRST_PIXELS / (image.width * image.height))
        self._first_width = self._width_for(first_scale)
        try:
            self.first = self._at_width(self._first_width)
        except (Refused, Missing):  # the server has an unstated limit, or a smaller image
            self._first_width = image.width
            self.first = self._at_width(image.width)

    def decode_gray(self, scale: float) -> Gray:
        scan = self._large_enough(scale)
        return scan.pixels(scale * self._full_width / scan.width)

    def decode_colour(self, scale: float) -> PIL.Image.Image:
        scan = self._large_enough(scale)
        return scan.image(scale * self._full_width / scan.width)

    def _large_enough(self, scale: float) -> Raster:
        """Return an image of at least this scale, or the best that the server will give."""
        width = self._width_for(scale)
        if width > self._first_width:
            with suppress(Refused, Missing):  # servers keep their larger sizes from the public
                return self._at_width(width)
        return self.first

    def _width_for(self, scale: float) -> int:
        return min(math.ceil(self._full_width * scale), self._widest)

    def _at_width(self, width: int) -> Raster:
        if width not in self._by_width:
            url = self._full_size_url
            if width < self._full_width:
                url = image_api.at_width(url, width)
            self._by_width[width] = _download(url, self._rate)
        return self._by_width[width]


def _download(url: str, rate: float) -> Raster:
    return open_page(MemoryBlob(blob_at(url, rate).whole()))


def _true_size_and_url(file: File, rate: float) -> tuple[image_api.Image, str]:
    """Return a page's size and limits, and the URL of its full size.

    A manifest may state the size of a small copy, so `info.json` is asked, unless the manifest has
    repeated it.
    """
    image = image_api.Image(*file.detail_values)
    if not image.widest:
        named_root, region, _size, _rotation, _name = file.path.rsplit("/", 4)
        with _ignoring_bad_info():
            info, root = _service_info(named_root, rate)
            return image.with_service_info(info, region), root + file.path.removeprefix(named_root)
    return image, file.path


def _service_info(root: str, rate: float) -> tuple[Node, str]:
    """Return a service's `info.json`, and its root, which a redirect may move to a public tier."""
    data, url = web.download_with_address(f"{root}/info.json", rate, limits.METADATA_BYTES)
    if url.endswith("/info.json"):
        root = url.removesuffix("/info.json")
    return json.loads(data), root


@contextmanager
def _ignoring_bad_info() -> Iterator[None]:
    """Leave the block quietly if `info.json` is missing or makes no sense. An outage raises."""
    try:
        with parsing("IIIF"):
            yield
    except StorageDown:
        raise
    except (Unavailable, UnreadablePage):
        pass
