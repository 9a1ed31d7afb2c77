"""Opens a PDF's pages: as the one image that a page is, or else by drawing it."""

import math
import re
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pypdfium2 as pdfium
from PIL import Image
from pypdfium2 import raw

from scriptid import limits
from scriptid.archive.decoding.gray import Gray
from scriptid.archive.decoding.raster import ORIENTATIONS, Original, Raster
from scriptid.archive.formats import Frame, jpeg, jpeg_2000
from scriptid.archive.formats.pdf.file import PdfFile, Size, Unparsed
from scriptid.archive.formats.pdf.fonts import require_fonts
from scriptid.archive.kinds import kind_of
from scriptid.storage.blobs import Blob

if TYPE_CHECKING:
    from scriptid.archive.formats.pdf.objects import Objects

DEFAULT_DPI = 300
MAIN_IMAGE_SHARE = 0.5  # of the page's area; a smaller image is an illustration
MAIN_IMAGE_SIDE = 100  # pixels; a smaller one is a tint stretched behind the text
# Pixels along a page's longer side: A4 at 150 and 300 dpi. What lies over an image that is coarser
# than the first is drawn at the second.
COARSE_SIDE, FINE_SIDE = 1750, 3508
_SLACK = 1  # points by which an image may fall short of the page, and still cover it
_STRETCH = 0.003  # how far from square an image's pixels may lie on the page
_DICTIONARY_BYTES = 2048
_ALTERED = re.compile(rb"/(S?Mask|Decode\b|OC\b|Indexed|Separation)")
_CODECS: dict[object, Any] = {"jpeg": jpeg.open_scan, "jpeg_2000": jpeg_2000.open_scan}
_BITONAL = (["CCITTFaxDecode"], ["JBIG2Decode"])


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
            sizes = [image.get_px_size() for image in images]
            limits.check(max(map(math.prod, sizes), default=0), limits.PAGE_PIXELS, "pixels")
            is_scan = bool(images) and not _shows_more(page, images)
            original = Original("PDF", open=self._file.source.blob.stream, index=index)
            boxes = [page.get_bbox(), *(image.get_matrix().get() for image in images)]
            placing = page.get_rotation(), [[round(n * 10) for n in box] for box in boxes]
            raster = partial(
                Raster,
                "PDF",
                content=partial(self._content, index, sizes if is_scan else [], placing),
                original=lambda _: original,
            )
            if is_scan and len(images) == 1 and (sole := self._sole_image(page, images[0], raster)):
                return sole
            dpi = _resolution(page, images, self._masks(index, images))
            longer = max(page.get_size()) / 72
            if dpi * longer < COARSE_SIDE and not (is_scan and len(images) == 1):
                dpi = max(dpi, min(DEFAULT_DPI, FINE_SIDE / longer))
            if not is_scan:
                require_fonts(page)
            size, draw = _in_pixels(page.get_size(), dpi), partial(self._draw, index, dpi)

        def picture(scale: float) -> Image.Image:
            """PDFium rounds the size up, and a pixel too many would have the page resampled."""
            return Image.fromarray(draw(scale, grayscale=False)[: size[1], : size[0]])

        return raster(draw, size, (dpi, dpi), picture=picture)

    @cached_property
    def _objects(self) -> "Objects":
        from scriptid.archive.formats.pdf.objects import Objects

        return Objects(self._file.source.blob)

    def _masks(self, index: int, images: list[pdfium.PdfImage]) -> dict[Size, Size]:
        if all(image.get_filters() in _BITONAL for image in images):
            return {}
        with suppress(Unparsed):
            return self._objects.masks(index)
        return {}

    def _content(self, index: int, only_images: list[Size], placing: object) -> list[object]:
        try:
            return [placing, *self._objects.content(index, only_images)]
        except Unparsed:
            return [placing, self.scan(index, ()).pixels(1).tobytes()]

    def _sole_image(
        self, page: pdfium.PdfPage, image: pdfium.PdfImage, raster: Callable[..., Raster]
    ) -> Raster | None:
        """Open the image's own file if the page shows just that, which decodes far quicker."""
        if image.level or image.get_filters() not in (["DCTDecode"], ["JPXDecode"]):
            return None
        a, b, c, d, e, f = image.get_matrix().get()
        if b or c or not (data := self._plain_file(image)):
            return None
        scan = _CODECS[kind_of(data[:16])](data, orientation=1)
        dpi = _resolution(page, [image], {})
        placed = np.multiply((a, d), dpi / 72)
        if not np.allclose(placed, (scan.width, scan.height), rtol=_STRETCH):
            return None
        left, bottom, right, top = page.get_bbox()
        corner = (e - left) * dpi / 72, (top - f - d) * dpi / 72
        size = _in_pixels((right - left, top - bottom), dpi)
        lay = partial(_on_paper, scan, corner, size)
        decode, picture = partial(lay, scan.pixels), partial(lay, scan.image)
        return raster(decode, size, (dpi, dpi), ORIENTATIONS[page.get_rotation()], picture=picture)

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

    def _draw(self, index: int, dpi: float, scale: float, grayscale: bool = True) -> Gray:
        with self._file.document() as document, closing(document[index]) as page:
            with closing(
                page.render(dpi / 72 * scale, grayscale=grayscale, rev_byteorder=not grayscale)
            ) as bitmap:
                pixels: Gray = bitmap.to_numpy().copy()
            if pixels.min() == pixels.max():  # PDFium leaves out an image that it cannot decode
                for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
                    image.get_bitmap().close()
            return pixels


def _in_pixels(points: tuple[float, float], dpi: float) -> tuple[int, int]:
    width, height = (max(round(side * dpi / 72), 1) for side in points)
    return width, height


def _on_paper(
    scan: Raster, corner: tuple[float, float], size: Size, get: Callable[[float], Any], scale: float
) -> Any:
    """Lay a scan's array or image on a white page, which gives it margins or crops it."""
    pixels = get(scale)
    if size == (scan.width, scan.height) and max(map(abs, corner)) < 1:
        return pixels
    image = Image.fromarray(pixels) if isinstance(pixels, np.ndarray) else pixels
    scale = image.width / scan.width
    paper = Image.new(image.mode, (math.ceil(size[0] * scale), math.ceil(size[1] * scale)), "white")
    paper.paste(image, (round(corner[0] * scale), round(corner[1] * scale)))
    return paper if image is pixels else np.asarray(paper)


def _shows_more(page: pdfium.PdfPage, images: list[pdfium.PdfImage]) -> bool:
    """Say whether anything shows beside or over the page's images. Recognised text is invisible."""
    a, b, c, d, e, f = images[-1].get_matrix().get()
    left, bottom, right, top = page.get_bbox()
    gap = max(e - left, f - bottom, right - e - a, top - f - d)
    covered = len(images) == 1 and not (b or c) and gap < _SLACK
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


def _resolution(
    page: pdfium.PdfPage, images: list[pdfium.PdfImage], masks: dict[Size, Size]
) -> float:
    """Return the resolution of the finest image or mask that covers the page."""
    found = []
    for image in images:
        matrix, outer = image.get_matrix(), image.container
        while outer is not None:
            matrix, outer = matrix.multiply(outer.get_matrix()), outer.container
        points = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
        covers = math.prod(points) > MAIN_IMAGE_SHARE * math.prod(page.get_size())
        for size in (image.get_px_size(), masks.get(image.get_px_size(), (0, 0))):
            limits.check(math.prod(size), limits.PAGE_PIXELS, "pixels")
            if covers and max(size) >= MAIN_IMAGE_SIDE:
                found.append(72 * float(max(np.divide(size, points))))
    return max(found, default=DEFAULT_DPI)
