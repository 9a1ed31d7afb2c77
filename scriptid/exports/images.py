"""The image that a page's file names: its source in the archive, or a copy in OUT."""

import io
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from PIL import Image

from scriptid.archive import Archive, Original, PageRef, is_shown_as_stored
from scriptid.archive.manifests import image_api
from scriptid.exports.geometry import Size, page_size
from scriptid.exports.markup import fits_in_xml
from scriptid.exports.opening import scan_of
from scriptid.exports.pages import IndexedPage
from scriptid.storage import urls

MEDIA_TYPES = {"jpg": "image/jpeg", "png": "image/png"}  # of the images in OUT, by suffix
IMAGE_SUFFIXES = tuple(MEDIA_TYPES)
JPEG_QUALITY = 85
LONGEST_JPEG_SIDE = 65_500  # pixels, which is libjpeg's limit
# Every tool reads files of these kinds and modes, so they are copied as they are.
_COPIED_SUFFIXES = {"JPEG": "jpg", "PNG": "png"}
_COPIED_MODES = {"1", "L", "P", "RGB"}
_UNTURNED = 1  # the EXIF orientation of an image that is shown as it is stored
_PATH_AND_PAGE = re.compile(r"(.*?)(#page=\d+)?\Z", re.DOTALL)


class ImageFile(NamedTuple):
    suffix: str
    data: bytes


def image_file(archive: Archive, indexed: IndexedPage, *, for_web: bool = False) -> ImageFile:
    """Return a page as an image file, as it is shown and at the size that its coordinates count.

    A plain JPEG or PNG is copied. Any other scan becomes a PNG, or `for_web` a JPEG, which is far
    smaller.
    """
    scan = scan_of(archive, indexed)
    size = page_size(indexed.page)
    original = scan.original()
    if original and _can_be_copied(original, size):
        return ImageFile(_COPIED_SUFFIXES[original.kind], original.data)

    image = scan.image().resize(size)
    sink = io.BytesIO()
    if for_web and image.mode in ("L", "RGB") and max(size) <= LONGEST_JPEG_SIDE:
        image.save(sink, "JPEG", quality=JPEG_QUALITY)
        return ImageFile("jpg", sink.getvalue())
    dpi = scan.dpi * image.width / scan.width if scan.dpi else None
    image.save(sink, "PNG", compress_level=1, dpi=(dpi, dpi) if dpi else None)
    return ImageFile("png", sink.getvalue())


def _can_be_copied(original: Original, size: Size) -> bool:
    """Say whether a stored file is a single JPEG or PNG that every tool shows at this size."""
    if original.kind not in _COPIED_SUFFIXES or original.orientation != _UNTURNED:
        return False
    with suppress(Image.DecompressionBombError), Image.open(io.BytesIO(original.data)) as file:
        is_single = getattr(file, "n_frames", 1) == 1
        return is_single and file.size == size and file.mode in _COPIED_MODES
    return False


def source_of(archive: Archive, ref: PageRef) -> str:
    """Return a page's path or URL, with `#page=N` if its file holds several."""
    return archive.url_of(ref.file.path) + (f"#page={ref.frame}" if ref.frame > 0 else "")


def needs_own_image(archive: Archive, ref: PageRef) -> bool:
    """Say whether OUT needs a copy of an image file, because other tools would misread the source.

    Few tools obey EXIF or stretch a fax, and XML cannot hold every file name. A page that is inside
    another file, or on the web, is always named by its source.
    """
    source = source_of(archive, ref)
    is_inside_a_file = ref.frame > 0 or len(ref.file.steps) > 1
    if is_inside_a_file or urls.is_web(source):
        return False
    return not fits_in_xml(source) or not is_shown_as_stored(archive, ref)


def is_on_image_server(ref: PageRef) -> bool:
    """Say whether a IIIF image service shows this page as it was indexed, so no copy is needed."""
    kind, *fields = ref.file.detail or [None]
    return kind == "iiif" and image_api.Image(*fields).orientation == _UNTURNED


def as_url(source: str) -> str:
    """Return what `source_of` gives as a valid URL."""
    path, page_fragment = _PATH_AND_PAGE.findall(source)[0]
    if not urls.protocol_of(path):
        return Path(path).as_uri() + page_fragment
    # A web address is escaped already, and may have a query. A key on S3 is a plain name.
    kept_characters = "/:%?&=," if urls.is_web(path) else "/:"
    return quote(os.fsencode(path), kept_characters) + page_fragment
