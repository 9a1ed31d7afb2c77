"""Opens a PDF page that shows just one JPEG or JPEG 2000 image through that image's own file.

Our decoders can skip the detail that a scale does not need, so this is far quicker than drawing.
"""

import math
import re
from dataclasses import dataclass

import numpy as np
import pypdfium2 as pdfium
from PIL import Image

from scriptid.archive.decoding.gray import Gray
from scriptid.archive.decoding.images import ImageCodec
from scriptid.archive.decoding.raster import UPRIGHT, Raster
from scriptid.archive.formats import jpeg, jpeg_2000
from scriptid.archive.formats.pdf import geometry
from scriptid.archive.formats.pdf.file import PdfFile, Size

_FILTERS = (["DCTDecode"], ["JPXDecode"])
_MOST_STRETCH = 0.003  # how far from square an image's pixels may be on the page
_DICTIONARY_BYTES = 2048  # that are searched, before an image's data
# The entries of an image's dictionary with which it looks different from its file.
_ALTERING_ENTRY = re.compile(rb"/(S?Mask|Decode\b|OC\b|Indexed|Separation)")


@dataclass(frozen=True)
class EmbeddedScan:
    """An image, and how it lies on its page, which may give it white margins or crop it."""

    scan: Raster
    dpi: float
    page_size: Size  # before the page's rotation
    corner: tuple[float, float]  # the image's top left, in the page's pixels

    def decode_gray(self, scale: float) -> Gray:
        pixels = self.scan.pixels(scale)
        return pixels if self._is_whole_page else np.asarray(self._on_page(Image.fromarray(pixels)))

    def decode_colour(self, scale: float) -> Image.Image:
        image = self.scan.image(scale)
        return image if self._is_whole_page else self._on_page(image)

    @property
    def _is_whole_page(self) -> bool:
        is_at_corner = all(abs(offset) < 1 for offset in self.corner)
        return is_at_corner and self.page_size == (self.scan.width, self.scan.height)

    def _on_page(self, image: Image.Image) -> Image.Image:
        """Paste the decoded image onto a white page of the same scale."""
        scale = image.width / self.scan.width
        width, height = (math.ceil(side * scale) for side in self.page_size)
        x, y = (round(offset * scale) for offset in self.corner)
        page = Image.new(image.mode, (width, height), "white")
        page.paste(image, (x, y))
        return page


def open_embedded(
    file: PdfFile, page: pdfium.PdfPage, image: pdfium.PdfImage
) -> EmbeddedScan | None:
    """Open a page's only image, or return None if the page does not show it as its file is."""
    is_inside_form = image.level > 0
    if is_inside_form or image.get_filters() not in _FILTERS:
        return None
    matrix = image.get_matrix()
    if not geometry.is_axis_aligned(matrix):
        return None
    data = bytes(image.get_data())
    codec = _codec_for(data)
    if not codec or not _is_unaltered(file, len(data)):
        return None
    scan = codec.open(data, orientation=UPRIGHT)  # a PDF viewer ignores EXIF

    dpi = geometry.image_resolution(page, [image], mask_sizes={})
    placed_size = np.multiply((matrix.a, matrix.d), dpi / geometry.POINTS_AN_INCH)
    if not np.allclose(placed_size, (scan.width, scan.height), rtol=_MOST_STRETCH):
        return None
    left, bottom, right, top = page.get_bbox()
    x = (matrix.e - left) * dpi / geometry.POINTS_AN_INCH
    y = (top - matrix.f - matrix.d) * dpi / geometry.POINTS_AN_INCH
    page_size = geometry.size_in_pixels((right - left, top - bottom), dpi)
    return EmbeddedScan(scan, dpi, page_size, corner=(x, y))


def _codec_for(data: bytes) -> ImageCodec | None:
    """Return the codec that an image's first bytes call for, whatever its filter says."""
    for module in (jpeg, jpeg_2000):
        if re.match(module.FORMAT.signature, data):
            return module.CODEC
    return None


def _is_unaltered(file: PdfFile, data_length: int) -> bool:
    """Say whether the image that PDFium has just read surely has no mask or changed colours.

    PDFium does not tell, so this looks at the dictionary that stands before the data in the file.
    The data's place is known only by its length, so every stream of that length must pass.
    """
    starts = file.source.stream_starts.get(data_length, ())
    for start in starts:
        before = file.source.blob.read(max(start - _DICTIONARY_BYTES, 0), start)
        _, keyword, dictionary = before.rpartition(b" obj")
        if not keyword or _ALTERING_ENTRY.search(dictionary):
            return False
    return bool(starts)
