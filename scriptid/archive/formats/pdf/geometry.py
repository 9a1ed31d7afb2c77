"""Works out from where a PDF page's images lie whether it is a scan, and at what resolution.

An image's matrix maps a unit square onto the page. If `b` and `c` are zero, the image is neither
turned nor skewed: `a` and `d` are its width and height in points, and (`e`, `f`) its bottom left.
"""

import math

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from scriptid import limits
from scriptid.archive.formats.pdf.file import Size
from scriptid.archive.formats.pdf.fonts import is_invisible_text

POINTS_AN_INCH = 72
DEFAULT_DPI = 300
MAIN_IMAGE_SHARE = 0.5  # of the page's area; a smaller image is an illustration
MAIN_IMAGE_SIDE = 100  # pixels; a smaller one is a tint stretched behind the text
# Pixels along a page's longer side: A4 at 150 dpi, and at 300.
COARSE_SIDE = 1750
FINE_SIDE = 3508
_SLACK = 1  # points by which an image may fall short of the page, and still cover it


def size_in_pixels(points: tuple[float, float], dpi: float) -> Size:
    width, height = (max(round(side * dpi / POINTS_AN_INCH), 1) for side in points)
    return width, height


def is_axis_aligned(matrix: pdfium.PdfMatrix) -> bool:
    return not matrix.b and not matrix.c


def shows_only_images(page: pdfium.PdfPage, images: list[pdfium.PdfImage]) -> bool:
    """Say whether a page is a scan: it has opaque images, and nothing else can be seen."""
    if not images:
        return False
    is_covered = len(images) == 1 and _covers_page(page, images[0])
    for index in reversed(range(raw.FPDFPage_CountObjects(page))):  # the topmost first
        page_object = raw.FPDFPage_GetObject(page, index)
        if raw.FPDFPageObj_GetType(page_object) != raw.FPDF_PAGEOBJ_IMAGE:
            if not _is_invisible(page_object):
                return False
        elif raw.FPDFPageObj_HasTransparency(page_object):
            return False
        elif is_covered:  # the image hides whatever lies below it
            return True
    return True


def _covers_page(page: pdfium.PdfPage, image: pdfium.PdfImage) -> bool:
    matrix = image.get_matrix()
    left, bottom, right, top = page.get_bbox()
    widest_margin = max(
        matrix.e - left, matrix.f - bottom, right - matrix.e - matrix.a, top - matrix.f - matrix.d
    )
    return is_axis_aligned(matrix) and widest_margin < _SLACK


def _is_invisible(page_object: object) -> bool:
    """Say whether an object is invisible text, or a form that holds nothing else."""
    if raw.FPDFPageObj_GetType(page_object) != raw.FPDF_PAGEOBJ_FORM:
        return is_invisible_text(page_object)
    indexes = range(raw.FPDFFormObj_CountObjects(page_object))
    return all(_is_invisible(raw.FPDFFormObj_GetObject(page_object, index)) for index in indexes)


def image_resolution(
    page: pdfium.PdfPage, images: list[pdfium.PdfImage], mask_sizes: dict[Size, Size]
) -> float:
    """Return the dpi of the finest image or mask that covers most of the page, or the default."""
    resolutions = []
    for image in images:
        points = _size_on_page(image)
        is_main = math.prod(points) > MAIN_IMAGE_SHARE * math.prod(page.get_size())
        image_size = image.get_px_size()
        for size in (image_size, mask_sizes.get(image_size, (0, 0))):
            limits.check(math.prod(size), limits.PAGE_PIXELS, "pixels")
            if is_main and max(size) >= MAIN_IMAGE_SIDE:
                resolutions.append(POINTS_AN_INCH * float(max(np.divide(size, points))))
    return max(resolutions, default=DEFAULT_DPI)


def raised_if_coarse(dpi: float, page: pdfium.PdfPage) -> float:
    """Return a resolution that is fine enough for text or layers over an image of this one."""
    inches = max(page.get_size()) / POINTS_AN_INCH
    if dpi * inches >= COARSE_SIDE:
        return dpi
    return max(dpi, min(DEFAULT_DPI, FINE_SIDE / inches))


def _size_on_page(image: pdfium.PdfImage) -> tuple[float, float]:
    """Return the lengths of an image's sides in points, scaled by any forms that it lies in."""
    matrix = image.get_matrix()
    form = image.container
    while form is not None:
        matrix = matrix.multiply(form.get_matrix())
        form = form.container
    return math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
