"""Find a page's lines with the detector network, at the scale and angle that its text needs."""

import cv2
import numpy as np
import shapely

from scriptid.errors import UnreadablePage
from scriptid.vision.detection import enhancing
from scriptid.vision.detection.maps import CELL, USUAL_HEIGHT
from scriptid.vision.detection.mending import mend
from scriptid.vision.detection.skew import LEAST_SKEW, steep_skew
from scriptid.vision.detection.views import Network, View
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

FIRST_PIXELS = 600_000  # shows the lines of most books at a good height
MOST_PIXELS = 250_000_000
LARGEST_SCALE = 2.5
GOOD_HEIGHTS = (10, 36)  # in the detector's pixels; outside these it runs again
ENOUGH_HEIGHT, LEAST_HEIGHT = 13, 9  # that it aims at for small text, and then settles for
HEADLINE = 50  # a line that would be this high at a finer pass is kept from the coarser one
MOST_PASSES = 3
COARSER = 2.5  # than the first pass, for the large lettering of signs and title pages
FEW_LINES = 8  # of running text, below which a page may have such lettering
LONG_LINE = 6  # heights; shorter lines say little about which way the text runs
PLAIN_SHARE = 0.6  # of the text in long, level lines, which spares a page the search for skew
SCRAPS, WHOLE = 0.7, 0.95  # of a line: how much of it another pass must have found to stand
SUBTITLE_ROWS = 360  # of a frame, at which subtitles have a good height
SNIPPET_HEIGHTS = (12, 320)
BANNER = 0.055  # of a page's height, at its foot
# Text that is too small to be seen at first is sought in a few patches, enlarged.
PATCH, PATCH_ZOOM, PATCHES = 384, 4, 3
SHEET_SCALE = 0.1  # below this, whole columns of small print can pass for lines
GRAIN = 10  # gray levels within a cell, that paper does not have
UNEXPLAINED = 0.1  # of the page has grain and no lines
PATCH_TEXT = 0.2  # of a patch lies in lines


def first_scale(width: int, height: int) -> float:
    return min((FIRST_PIXELS / width / height) ** 0.5, 1)


class NetworkSegmenter:
    def __init__(self, network: Network) -> None:
        self._network = network

    def find_lines(self, page: Pyramid) -> list[Line]:
        """Return lines that run rightwards or downwards, whichever way up their letters are."""
        lines = self._search(page)
        if page.medium == "video":
            scale = min(SUBTITLE_ROWS / page.size.min(), 1)
            light = View.of(enhancing.for_subtitles(self._network), page, scale)
            lines = _with_lettering(lines, light.lines(), scale, WHOLE)
        elif not lines:
            # Faded ink is as faint as show-through. The classifier tells them apart.
            lines = NetworkSegmenter(enhancing.for_faded_ink(self._network))._search(page)
        if not lines:
            return _as_one_line(page)
        return [] if _is_banner(lines, page) else mend(page, lines)

    def _search(self, page: Pyramid) -> list[Line]:
        first = View.of(self._network, page, first_scale(*page.size))
        lines = self._at_best_scale(page, first, 0)
        level = [line for line in lines if abs(line.angle) < LEAST_SKEW]
        is_plain = _long(level) > PLAIN_SHARE * sum(line.length for line in lines)
        if not is_plain and (skew := steep_skew(first.pixels)):
            turned = View.of(self._network, page, first_scale(*page.size), skew)
            others = self._at_best_scale(page, turned, skew)
            lines = others if _long(others) > 0.9 * _long(lines) else lines
        return lines

    def _at_best_scale(self, page: Pyramid, view: View, skew: float) -> list[Line]:
        scale, headlines, least = first_scale(*page.size), list[Line](), GOOD_HEIGHTS[0]
        captions = list[Line]()  # too small for a coarser pass, as headlines are large for a finer
        fitting = (MOST_PIXELS / page.size.prod(dtype=float)) ** 0.5
        height = self._hidden_height(page, view, scale) or view.text_height
        for _ in range(MOST_PASSES - 1):
            if height and least <= height <= GOOD_HEIGHTS[1]:
                break
            if height and height / scale * fitting < LEAST_HEIGHT and fitting < 1:
                raise UnreadablePage(
                    f"has lines only {height / scale:.0f} pixels high on a sheet of "
                    f"{page.size[0]:,} by {page.size[1]:,}, which is too many to find at once. "
                    "Cut it into parts."
                )
            better = min(_better_scale(scale, height), fitting, LARGEST_SCALE)
            if abs(better / scale - 1) < 0.1 or min(page.size) * better < 12:
                break
            if better < scale:
                small = [ln for ln in view.lines() if ln.height * better < LEAST_HEIGHT]
                captions += _outside([ln for ln in small if _long([ln])], captions)
            else:
                legible = max(HEADLINE / better, LEAST_HEIGHT / scale)
                headlines += _outside([ln for ln in view.lines() if ln.height > legible], headlines)
            view, scale, least = View.of(self._network, page, better, skew), better, LEAST_HEIGHT
            height = view.text_height
        lines = headlines + _outside(view.lines(), headlines)
        lines += _outside(captions, lines)
        is_sparse = sum(line.length > 2 * LONG_LINE * line.height for line in lines) < FEW_LINES
        coarse = first_scale(*page.size) / COARSER
        if is_sparse and scale > 1.5 * coarse and min(page.size) * coarse > 24:
            return _with_lettering(
                lines, View.of(self._network, page, coarse, skew).lines(), coarse
            )
        return lines

    def _hidden_height(self, page: Pyramid, view: View, scale: float) -> float | None:
        """Return the height, in `view`, of text on a large sheet that shows there only as grain."""
        is_trusted = scale > SHEET_SCALE
        if scale * PATCH_ZOOM > 1.3 or (is_trusted and view.text.mean() > 0.25):
            return None
        around = np.ones((3, 3), np.uint8)
        edges = cv2.morphologyEx(view.pixels, cv2.MORPH_GRADIENT, around)[::CELL, ::CELL]
        found = cv2.dilate(view.text.astype(np.uint8), around) > 0
        grain = (edges > GRAIN) & ~found if is_trusted else (edges > GRAIN) | found
        density = cv2.blur(grain.astype(np.float32), (PATCH // PATCH_ZOOM // CELL,) * 2)
        rows, columns = np.nonzero(density > 0.5)
        if len(rows) < UNEXPLAINED * grain.size:
            return None
        chosen = ((np.arange(PATCHES) + 0.5) / PATCHES * len(rows)).astype(int)
        centres = [view.to_page @ (CELL * columns[n], CELL * rows[n], 1) for n in chosen]
        zoom = PATCH_ZOOM
        while scale * zoom <= 1.3 * PATCH_ZOOM**0.5 or zoom == PATCH_ZOOM:
            page.need(0.8 * scale * zoom)
            for centre in centres:
                patch = View(self._network, _patch(page, centre, scale * zoom), np.eye(2, 3))
                if patch.text_height and patch.text.mean() > PATCH_TEXT:
                    return patch.text_height / zoom
            zoom *= PATCH_ZOOM
        return None


def _patch(page: Pyramid, centre: np.ndarray, scale: float) -> np.ndarray:
    return Line(centre + [(0, 0), (1, 0)], 1).cut(page, -PATCH / 2 / scale, 1 / scale, (PATCH,) * 2)


def _long(lines: list[Line]) -> float:
    return sum(line.length for line in lines if line.length > LONG_LINE * line.height)


def _better_scale(scale: float, height: float | None) -> float:
    if height is None:  # text may go unseen because it is huge, as in a picture of one word
        return scale / COARSER
    return scale * (ENOUGH_HEIGHT if height < GOOD_HEIGHTS[0] else USUAL_HEIGHT) / height


def _outside(lines: list[Line], others: list[Line]) -> list[Line]:
    """Return the lines whose middles lie in none of `others`."""
    if not (lines and others):
        return lines
    middles = shapely.points([line.at(line.length / 2) for line in lines])
    outlines = [shapely.Polygon(other.outline()) for other in others]
    covered = set(shapely.STRtree(middles).query(outlines, "intersects")[1].tolist())
    return [line for number, line in enumerate(lines) if number not in covered]


def _with_lettering(
    lines: list[Line], coarse: list[Line], scale: float, least: float = SCRAPS
) -> list[Line]:
    """Add the large lines of a pass at `scale`, where the others found only parts of them."""
    for large in coarse:
        if large.height * scale > GOOD_HEIGHTS[0] and large.length > 2 * large.height:
            others = _outside(lines, [large])
            if sum(line.length for line in {*lines} - {*others}) < least * large.length:
                lines = [*others, large]
    return lines


def _is_banner(lines: list[Line], page: Pyramid) -> bool:
    """Say whether a page's only text is in the strip that digitisers add below a scan."""
    width, height = page.size.tolist()
    return height > width and all(line.points[0][1] > (1 - BANNER) * height for line in lines)


def _as_one_line(page: Pyramid) -> list[Line]:
    """A small, wide image may be one word too large to be found. The classifier will tell."""
    width, height = page.size.tolist()
    if not (SNIPPET_HEIGHTS[0] <= height <= SNIPPET_HEIGHTS[1] and width > 0.75 * height):
        return []
    return [Line(np.array([[0, height / 2], [width, height / 2]]), 0.8 * height)]
