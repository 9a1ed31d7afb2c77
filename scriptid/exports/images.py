"""The image that a page's file names, whose pixels its coordinates must count."""

import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from itertools import tee
from operator import attrgetter
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from PIL import Image

from scriptid.archive import Archive, PageRef, Raster, is_shown_as_stored, read
from scriptid.archive.manifests import image_api
from scriptid.errors import StorageDown, Unavailable, UnreadablePage
from scriptid.exports.pages import Indexed
from scriptid.records import Page
from scriptid.storage import urls

T = TypeVar("T")
PAGE_ERRORS = UnreadablePage, Unavailable
# Files that every tool reads, and so are copied as they are
_COPIED = {"JPEG": "jpg", "PNG": "png"}
IMAGE_SUFFIXES = tuple(_COPIED.values())
JPEG_QUALITY = 85
LONGEST_JPEG_SIDE = 65_500
_PLAIN_MODES = {"1", "L", "P", "RGB"}
_NOT_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")
_PAGE_FRAGMENT = re.compile(r"(.*?)(#page=\d+)?\Z", re.DOTALL)


def with_scans(
    archive: Archive,
    items: Iterable[T],
    page_of: Callable[[T], tuple[Page, PageRef]],
    digest_of: Callable[[T], str | None] = lambda _: None,
) -> Iterator[tuple[T, Raster | Exception]]:
    """Yield each item with its page's scan, or with the reason why there is none."""
    items, ahead = tee(items)
    refs = (ref for page, ref in map(page_of, ahead) if page.status == "ok")
    with closing(read(archive, refs)) as scans:
        for item in items:
            page = page_of(item)[0]
            scan = next(scans)[1] if page.status == "ok" else UnreadablePage(page.error)
            if isinstance(scan, StorageDown):
                raise scan
            yield (
                item,
                scan if isinstance(scan, Exception) else _checked(scan, page, digest_of(item)),
            )


def _checked(scan: Raster, page: Page, digest: str | None) -> Raster | Exception:
    """A scan may be larger than its row says: an earlier release opened some pages smaller."""
    scale = scan.width / (page.width or 1)
    try:
        is_same = digest is None or digest == scan.digest
    except PAGE_ERRORS as error:
        return error
    if is_same and scale >= 1 and abs(scan.height / scale - (page.height or 0)) < 2:
        return scan
    return Unavailable("it has changed since it was indexed: run `scriptid index`")


def scan_of(archive: Archive, found: Indexed) -> Raster:
    """Open a page's scan, provided that it is still the one that was indexed."""
    [(_, scan)] = with_scans(archive, [found], attrgetter("page", "ref"), attrgetter("digest"))
    if isinstance(scan, Exception):
        raise scan
    return scan


def image_file(page: Page, scan: Raster, for_web: bool = False) -> tuple[str, bytes]:
    """Return the suffix and bytes of a scan as it is shown, at the size of its coordinates.

    A scan that must be converted becomes a PNG, or `for_web` a JPEG, which is far smaller.
    """
    original = scan.original()
    size = page.width or 1, page.height or 1
    if original and original.kind in _COPIED and original.orientation == 1:
        with suppress(Image.DecompressionBombError), Image.open(io.BytesIO(original.data)) as file:
            is_single = getattr(file, "n_frames", 1) == 1
            if is_single and file.size == size and file.mode in _PLAIN_MODES:
                return _COPIED[original.kind], original.data
    dpi = scan.dpi and (scan.dpi * size[0] / scan.width,) * 2
    image = scan.image().resize(size)
    sink = io.BytesIO()
    if for_web and image.mode in ("L", "RGB") and max(size) <= LONGEST_JPEG_SIDE:
        image.save(sink, "JPEG", quality=JPEG_QUALITY)
        return "jpg", sink.getvalue()
    image.save(sink, "PNG", compress_level=1, dpi=dpi)
    return "png", sink.getvalue()


def source_of(archive: Archive, ref: PageRef) -> str:
    """Return a page's path or URL, with `#page=N` if its file holds several."""
    return archive.url_of(ref.file.path) + (f"#page={ref.frame}" if ref.frame > 0 else "")


def needs_own_image(archive: Archive, ref: PageRef) -> bool:
    """Say whether other tools would misread a page's source.

    Few obey EXIF or stretch a fax, and XML cannot hold every file name.
    """
    source = source_of(archive, ref)
    if ref.frame > 0 or len(ref.file.steps) > 1 or urls.is_web(source):
        return False
    return bool(_NOT_TEXT.search(source)) or not is_shown_as_stored(archive, ref)


def is_on_image_server(ref: PageRef) -> bool:
    """Say whether a IIIF image service shows this page as it was indexed, so no copy is needed."""
    kind, *fields = ref.file.detail or [None]
    return kind == "iiif" and image_api.Image(*fields).orientation == 1


def as_url(source: str) -> str:
    """Return what `source_of` gives as a valid URL."""
    path, fragment = _PAGE_FRAGMENT.findall(source)[0]
    if not urls.protocol_of(path):
        return Path(path).as_uri() + fragment
    return quote(os.fsencode(path), "/:%?&=," if urls.is_web(path) else "/:") + fragment
