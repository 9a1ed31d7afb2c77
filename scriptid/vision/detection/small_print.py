"""Measure text that is too small to be seen in the first view of a large sheet, as on a newspaper.

Such text shows only as grain. A few patches of that are enlarged, until lines appear in one.
"""

import cv2
import numpy as np

from scriptid.vision.detection.maps import CELL
from scriptid.vision.detection.views import View
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

PATCHES = 3
PATCH_SIDE = 384  # pixels
ZOOM = 4  # from the first view to the patches, and from those to the next ones
# The largest scale of the first patches, and of later ones. A scan holds no more detail.
FIRST_LIMIT, LATER_LIMIT = 1.3, 2.6
SHEET_SCALE = 0.1  # in a view smaller than this, whole columns of small print can pass for lines
GRAIN = 10  # gray levels within a cell, which paper does not have
# Shares of an area
FULL_OF_TEXT = 0.25  # of the view, in lines: there is no room for more
UNEXPLAINED = 0.1  # of the view, with grain and no lines: worth a closer look
PATCH_TEXT = 0.2  # of a patch, in lines: it shows text


def hidden_text_height(page: Pyramid, view: View) -> float | None:
    """Return the height of such text in `view`'s pixels, or None if there is none."""
    if view.scale * ZOOM > FIRST_LIMIT:
        return None
    centres = _grainy_places(view)
    zoom = ZOOM
    while centres and view.scale * zoom <= LATER_LIMIT:
        scale = view.scale * zoom
        page.need(0.8 * scale)
        for centre in centres:
            patch = View(view.network, _patch(page, centre, scale), np.eye(2, 3))
            if patch.text_height and patch.text.mean() > PATCH_TEXT:
                return patch.text_height / zoom
        zoom *= ZOOM
    return None


def _grainy_places(view: View) -> list[np.ndarray]:
    """Return a few points of the page that have grain all around, if much of the page has."""
    are_lines_trusted = view.scale > SHEET_SCALE
    if are_lines_trusted and view.text.mean() > FULL_OF_TEXT:
        return []
    around = np.ones((3, 3), np.uint8)
    has_grain = cv2.morphologyEx(view.pixels, cv2.MORPH_GRADIENT, around)[::CELL, ::CELL] > GRAIN
    if are_lines_trusted:
        is_suspect = has_grain & (cv2.dilate(view.text.astype(np.uint8), around) == 0)
    else:
        is_suspect = cv2.dilate((has_grain | view.text).astype(np.uint8), around) > 0
    patch_cells = PATCH_SIDE // ZOOM // CELL
    density = cv2.blur(is_suspect.astype(np.float32), (patch_cells, patch_cells))
    rows, columns = np.nonzero(density > 0.5)
    if len(rows) < UNEXPLAINED * is_suspect.size:
        return []
    chosen = ((np.arange(PATCHES) + 0.5) / PATCHES * len(rows)).astype(int)
    return [view.to_page @ (CELL * columns[n], CELL * rows[n], 1) for n in chosen]


def _patch(page: Pyramid, centre: np.ndarray, scale: float) -> np.ndarray:
    """Return the square of the page around `centre`, at `scale`."""
    rightwards = Line(centre + [(0, 0), (1, 0)], height=1)
    return rightwards.cut(page, -PATCH_SIDE / 2 / scale, 1 / scale, (PATCH_SIDE, PATCH_SIDE))
