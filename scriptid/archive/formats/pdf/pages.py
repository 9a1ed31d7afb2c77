"""Opens a PDF's pages: as the one image that a page is, or else by drawing it."""

import math
import re
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from PIL import Image
from pypdfium2 import raw

from scriptid import limits
from scriptid.archive.decoding.raster import Gray, Raster
from scriptid.archive.formats import Frame, jpeg, jpeg_2000
from scriptid.archive.formats.pdf.file import PdfFile
from scriptid.archive.kinds import kind_of
from scriptid.storage.blobs import Blob

DEFAULT_DPI = 300
MAIN_IMAGE_SHARE = 0.5  # of the page's area; a smaller image is an illustration
MAIN_IMAGE_SIDE = 100  # pixels; a smaller one is a tint stretched behind the text
_SLACK = 1  # points by which an image may fall short of the page, and still cover it
_STRETCH = 0.003  # how far from square an image's pixels may lie on the page
_DICTIONARY_BYTES = 2048
_ALTERED = re.compile(rb"/(S?Mask|Decode\b|OC\b|Indexed|Separation)")
_CODECS: dict[object, Any] = {"jpeg": jpeg.open_scan, "jpeg_2000": jpeg_2000.open_scan}
_EXIF_ORIENTATIONS = {0: 1, 90: 6, 180: 3, 270: 8}


class Pdf:
    def __init__(self, blob: Blob) -> None:
        self._file = PdfFile(blob)

    def frames(self) -> list[Frame]:
        with self._file.document() as document:
            limits.check(len(document), limits.MEMBERS, "pages")
            return [Frame(document.get_page_label(n) or None) for n in range(len(document))]

    def scan(self, index: int, position: object) -> Raster:
        with self._file.document() as document, closing(document[index]) as page:
            images = list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
            for image in images:
                limits.check(math.prod(image.get_px_size()), limits.PAGE_PIXELS, "pixels")
            dpi = _resolution(page, images)
            sole = self._sole_image(page, images[0], dpi) if len(images) == 1 else None
            size = _in_pixels(page.get_size(), dpi)
            return sole or Raster("PDF", partial(self._draw, index, dpi), size, (dpi, dpi))

    def _sole_image(
        self, page: pdfium.PdfPage, image: pdfium.PdfImage, dpi: float
    ) -> Raster | None:
        """Open the image's own file if the page shows just that, which decodes far quicker."""
        if image.level or image.get_filters() not in (["DCTDecode"], ["JPXDecode"]):
            return None
        a, b, c, d, e, f = image.get_matrix().get()
        left, bottom, right, top = page.get_bbox()
        covers = max(e - left, f - bottom, right - e - a, top - f - d) < _SLACK
        if b or c or _shows_more(page, covers) or not (data := self._plain_file(image)):
            return None
        picture = _CODECS[kind_of(data[:16])](data, orientation=1)
        placed = np.multiply((a, d), dpi / 72)
        if not np.allclose(placed, (picture.width, picture.height), rtol=_STRETCH):
            return None
        corner = (e - left) * dpi / 72, (top - f - d) * dpi / 72
        size = _in_pixels((right - left, top - bottom), dpi)
        decode = partial(_on_paper, picture, corner, size)
        return Raster("PDF", decode, size, (dpi, dpi), _EXIF_ORIENTATIONS[page.get_rotation()])

    def _plain_file(self, image: pdfium.PdfImage) -> bytes:
        data = bytes(image.get_data())
        # PDFium does not tell of an image's mask, so look at the dictionary before its data.
        source = self._file.source
        dictionaries = [
            source.blob.read(max(start - _DICTIONARY_BYTES, 0), start).rpartition(b" obj")
            for start in source.streams.get(len(data), ())
        ]
        plain = [found and not _ALTERED.search(text) for _, found, text in dictionaries]
        return data if plain and all(plain) and kind_of(data[:16]) in _CODECS else b""

    def _draw(self, index: int, dpi: float, scale: float) -> Gray:
        with self._file.document() as document, closing(document[index]) as page:
            with closing(page.render(dpi / 72 * scale, grayscale=True)) as bitmap:
                pixels: Gray = bitmap.to_numpy().copy()
            if pixels.min() == pixels.max():  # PDFium leaves out an image that it cannot decode
                for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
                    image.get_bitmap().close()
            return pixels


def _in_pixels(points: tuple[float, float], dpi: float) -> tuple[int, int]:
    width, height = (max(round(side * dpi / 72), 1) for side in points)
    return width, height


def _on_paper(
    picture: Raster, corner: tuple[float, float], size: tuple[int, int], scale: float
) -> Gray:
    """Lay a picture on a white page, which gives it margins or crops it."""
    pixels = picture.pixels(scale)
    if size == (picture.width, picture.height) and max(map(abs, corner)) < 1:
        return pixels
    scale = pixels.shape[1] / picture.width
    paper = Image.new("L", (math.ceil(size[0] * scale), math.ceil(size[1] * scale)), 255)
    paper.paste(Image.fromarray(pixels), (round(corner[0] * scale), round(corner[1] * scale)))
    return np.asarray(paper)


def _shows_more(page: pdfium.PdfPage, covered: bool) -> bool:
    """Say whether anything shows beside or over the page's image. Recognised text is invisible."""
    for index in reversed(range(raw.FPDFPage_CountObjects(page))):
        drawn = raw.FPDFPage_GetObject(page, index)
        if raw.FPDFPageObj_GetType(drawn) != raw.FPDF_PAGEOBJ_IMAGE:
            if not _is_invisible(drawn):
                return True
        elif (seen_through := raw.FPDFPageObj_HasTransparency(drawn)) or covered:
            return bool(seen_through)
    return False


def _is_invisible(drawn: object) -> bool:
    if raw.FPDFPageObj_GetType(drawn) == raw.FPDF_PAGEOBJ_FORM:
        parts = range(raw.FPDFFormObj_CountObjects(drawn))
        return all(_is_invisible(raw.FPDFFormObj_GetObject(drawn, part)) for part in parts)
    return bool(raw.FPDFTextObj_GetTextRenderMode(drawn) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def _resolution(page: pdfium.PdfPage, images: list[pdfium.PdfImage]) -> float:
    """Return the resolution of the finest image that covers the page."""
    found = []
    for image in images:
        matrix, outer = image.get_matrix(), image.container
        while outer is not None:
            matrix, outer = matrix.multiply(outer.get_matrix()), outer.container
        points = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
        covers = math.prod(points) > MAIN_IMAGE_SHARE * math.prod(page.get_size())
        if covers and max(image.get_px_size()) >= MAIN_IMAGE_SIDE:
            found.append(72 * float(max(np.divide(image.get_px_size(), points))))
    return max(found, default=DEFAULT_DPI)
