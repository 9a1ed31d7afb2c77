"""Opens a PDF's pages: as the one image that a page is, or else by drawing it."""

import math
from contextlib import closing
from functools import cached_property, partial
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
from PIL import Image
from pypdfium2 import raw

from scriptid import limits
from scriptid.archive.decoding.gray import Gray
from scriptid.archive.decoding.raster import ORIENTATIONS, Original, Raster
from scriptid.archive.formats import Frame
from scriptid.archive.formats.pdf import geometry
from scriptid.archive.formats.pdf.embedded import open_embedded
from scriptid.archive.formats.pdf.file import PdfFile, Size, UnparsedPage
from scriptid.archive.formats.pdf.fonts import require_fonts
from scriptid.storage.blobs import Blob

if TYPE_CHECKING:
    from scriptid.archive.formats.pdf.objects import PdfObjects

_BITONAL_FILTERS = (["CCITTFaxDecode"], ["JBIG2Decode"])

# A page's rotation, and then its box and each image's matrix, in tenths of a point.
Placement = tuple[int, list[list[int]]]


class Pdf:
    """An open PDF."""

    def __init__(self, blob: Blob) -> None:
        self._file = PdfFile(blob)

    def frames(self) -> list[Frame]:
        with self._file.document() as document:
            limits.check(len(document), limits.MEMBERS, "pages")
            labels = [document.get_page_label(index) for index in range(len(document))]
            return [Frame(label or None) for label in labels]

    def scan(self, index: int, position: object) -> Raster:
        """Open a page through its embedded image where that is possible, or else for drawing."""
        with self._file.document() as document, closing(document[index]) as page:
            images = list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
            image_sizes = [image.get_px_size() for image in images]
            limits.check(max(map(math.prod, image_sizes), default=0), limits.PAGE_PIXELS, "pixels")
            is_scan = geometry.shows_only_images(page, images)
            is_one_image = is_scan and len(images) == 1
            scan_sizes = image_sizes if is_scan else []
            digest_parts = partial(self._digest_parts, index, scan_sizes, _placement(page, images))
            original = Original("PDF", open=self._file.source.blob.stream, index=index)

            if is_one_image and (embedded := open_embedded(self._file, page, images[0])):
                return Raster(
                    "PDF",
                    embedded.decode_gray,
                    embedded.page_size,
                    dpi=(embedded.dpi, embedded.dpi),
                    orientation=ORIENTATIONS[page.get_rotation()],
                    decode_colour=embedded.decode_colour,
                    digest_parts=digest_parts,
                    original=lambda _orientation: original,
                )

            dpi = geometry.image_resolution(page, images, self._mask_sizes(index, images))
            if not is_one_image:
                dpi = geometry.raised_if_coarse(dpi, page)
            if not is_scan:
                require_fonts(page)
            size = geometry.size_in_pixels(page.get_size(), dpi)
        return Raster(
            "PDF",
            partial(self._draw, index, dpi),
            size,
            dpi=(dpi, dpi),
            decode_colour=partial(self._draw_in_colour, index, dpi, size),
            digest_parts=digest_parts,
            original=lambda _orientation: original,
        )

    @cached_property
    def _objects(self) -> "PdfObjects":
        from scriptid.archive.formats.pdf.objects import PdfObjects  # many runs need no pikepdf

        return PdfObjects(self._file.source.blob)

    def _mask_sizes(self, index: int, images: list[pdfium.PdfImage]) -> dict[Size, Size]:
        """Map each masked image's size to its mask's. A page of bitonal images is not searched."""
        if all(image.get_filters() in _BITONAL_FILTERS for image in images):
            return {}
        try:
            return self._objects.mask_sizes(index)
        except UnparsedPage:
            return {}

    def _digest_parts(
        self, index: int, scan_sizes: list[Size], placement: Placement
    ) -> list[object]:
        """Return what a page's digest is made of: its objects, or failing that its pixels."""
        try:
            return [placement, *self._objects.digest_parts(index, scan_sizes)]
        except UnparsedPage:
            return [placement, self.scan(index, ()).pixels(1).tobytes()]

    def _draw(self, index: int, dpi: float, scale: float, in_colour: bool = False) -> Gray:
        """Have PDFium draw a page at `scale` times `dpi`, in gray or in RGB."""
        zoom = dpi / geometry.POINTS_AN_INCH * scale
        with self._file.document() as document, closing(document[index]) as page:
            bitmap = page.render(zoom, grayscale=not in_colour, rev_byteorder=in_colour)
            with closing(bitmap):
                pixels: Gray = bitmap.to_numpy().copy()
            if pixels.min() == pixels.max():
                _check_images(page)
            return pixels

    def _draw_in_colour(self, index: int, dpi: float, size: Size, scale: float) -> Image.Image:
        width, height = size
        # PDFium rounds the size up, and a pixel too many would have the page resampled.
        return Image.fromarray(self._draw(index, dpi, scale, in_colour=True)[:height, :width])


def _check_images(page: pdfium.PdfPage) -> None:
    """Raise if one of a page's images is damaged. Drawing the page would leave it out silently."""
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        bitmap = image.get_bitmap()
        bitmap.warn_on_close = False  # closing is safe, since nothing else refers to its pixels
        bitmap.close()


def _placement(page: pdfium.PdfPage, images: list[pdfium.PdfImage]) -> Placement:
    """Return how a page is turned and cropped, and where its images lie, for its digest."""
    numbers = [page.get_bbox(), *(image.get_matrix().get() for image in images)]
    return page.get_rotation(), [[round(number * 10) for number in row] for row in numbers]
