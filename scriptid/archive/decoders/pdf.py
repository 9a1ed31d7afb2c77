"""Opens a PDF's pages: as the one image that a page is, or else by drawing it."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from scriptid.archive import limits
from scriptid.archive.decoders.images import open_image
from scriptid.archive.decoders.pdf_file import PdfFile
from scriptid.archive.decoders.raster import Raster
from scriptid.archive.signatures import kind_of
from scriptid.archive.storage.blobs import Blob

if TYPE_CHECKING:
    from scriptid.records import Gray

DEFAULT_DPI = 300
MAIN_IMAGE_SHARE = 0.5  # of the page's area; a smaller image is an illustration
MAIN_IMAGE_SIDE = 100  # pixels; a smaller one is a tint stretched behind the text
_FIT = 0.002  # how far an image's edges may lie from the page's, as a share of its longer side
_DICTIONARY_BYTES = 2048
_ALTERED = re.compile(rb"/(S?Mask|Decode\b|OC\b|Indexed|Separation)")
_EXIF_ORIENTATIONS = {0: 1, 90: 6, 180: 3, 270: 8}


class Pdf:
    def __init__(self, blob: Blob) -> None:
        self._file = PdfFile(blob)

    def labels(self) -> list[str | None]:
        with self._file.document() as document:
            limits.check(len(document), limits.MEMBERS, "pages")
            return [document.get_page_label(index) or None for index in range(len(document))]

    def scan(self, index: int) -> Raster:
        with self._file.document() as document, closing(document[index]) as page:
            images = list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
            for image in images:
                limits.check(math.prod(image.get_px_size()), limits.PAGE_PIXELS, "pixels")
            dpi = _resolution(page, images)
            width, height = (max(round(side * dpi / 72), 1) for side in page.get_size())
            decode: Callable[[float], Gray] = partial(self._draw, index, dpi)
            data = self._sole_image(page, images[0]) if len(images) == 1 else b""
            if (kind := kind_of(data[:16])) in {"JPEG", "JPEG2000"}:
                scan = open_image(data, str(kind), _EXIF_ORIENTATIONS[page.get_rotation()])
                if math.isclose(scan.width / scan.height, width / height, rel_tol=0.01):
                    decode, width, height = scan.pixels, scan.width, scan.height
            return Raster("PDF", decode, (width, height), (dpi, dpi))

    def _sole_image(self, page: pdfium.PdfPage, image: pdfium.PdfImage) -> bytes:
        """Return the image's own file if the page shows just that, which decodes far quicker."""
        if image.level or image.get_filters() not in (["DCTDecode"], ["JPXDecode"]):
            return b""
        a, b, c, d, e, f = image.get_matrix().get()
        edges = np.subtract((e, f, e + a, f + d), page.get_bbox())
        if b or c or abs(edges).max() > _FIT * max(page.get_size()) or _shows_more(page):
            return b""
        data = bytes(image.get_data())
        # PDFium does not tell of an image's mask, so look at the dictionary before its data.
        source = self._file.source
        dictionaries = [
            source.blob.read(max(start - _DICTIONARY_BYTES, 0), start).rpartition(b" obj")
            for start in source.streams.get(len(data), ())
        ]
        plain = [found and not _ALTERED.search(text) for _, found, text in dictionaries]
        return data if plain and all(plain) else b""

    def _draw(self, index: int, dpi: float, scale: float) -> Gray:
        with self._file.document() as document, closing(document[index]) as page:
            with closing(page.render(dpi / 72 * scale, grayscale=True)) as bitmap:
                pixels: Gray = bitmap.to_numpy().copy()
            if pixels.min() == pixels.max():  # PDFium leaves out an image that it cannot decode
                for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
                    image.get_bitmap().close()
            return pixels


def _shows_more(page: pdfium.PdfPage) -> bool:
    """Say whether anything is drawn over the page's image. Recognised text is invisible."""
    for index in reversed(range(raw.FPDFPage_CountObjects(page))):
        drawn = raw.FPDFPage_GetObject(page, index)
        if raw.FPDFPageObj_GetType(drawn) == raw.FPDF_PAGEOBJ_IMAGE:
            return bool(raw.FPDFPageObj_HasTransparency(drawn))
        if not _is_invisible(drawn):
            return True
    return True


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
