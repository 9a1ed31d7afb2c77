"""Find a page's lines with the detector network, at the scale and angle that its text needs."""

import numpy as np

from scriptid.vision.detection.mending import mend
from scriptid.vision.detection.merging import is_long
from scriptid.vision.detection.scales import first_scale, lines_at_best_scale
from scriptid.vision.detection.skew import LEAST_SKEW, steep_skew
from scriptid.vision.detection.views import Network, View
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

PLAIN_SHARE = 0.6  # of the text in long, level lines, which spares a page the search for skew
BANNER = 0.055  # of a page's height, at its foot
SNIPPET_HEIGHTS = range(12, 321)  # pixels, of an image that may be one word


class NetworkSegmenter:
    def __init__(self, network: Network) -> None:
        self._network = network

    def find_lines(self, page: Pyramid) -> list[Line]:
        """Return lines that run rightwards or downwards, whichever way up their letters are."""
        lines = self._at_best_angle(page)
        if not lines:
            return _as_one_line(page)
        return [] if _is_only_a_banner(lines, page) else mend(page, lines)

    def _at_best_angle(self, page: Pyramid) -> list[Line]:
        """Search the page as it lies, and again turned if it seems to be steeply skewed."""
        first = View.of(self._network, page, first_scale(*page.size))
        lines = lines_at_best_scale(page, first)
        level = [line for line in lines if abs(line.angle) < LEAST_SKEW]
        is_plain = _long_length(level) > PLAIN_SHARE * sum(line.length for line in lines)
        if is_plain or not (skew := steep_skew(first.pixels)):
            return lines
        turned = lines_at_best_scale(page, View.of(self._network, page, first.scale, skew))
        # Steep lines are found in pieces, so the turned view wins a near tie.
        return turned if _long_length(turned) > 0.9 * _long_length(lines) else lines


def _long_length(lines: list[Line]) -> float:
    return sum(line.length for line in lines if is_long(line))


def _is_only_a_banner(lines: list[Line], page: Pyramid) -> bool:
    """Say whether all of a page's text is in the strip that digitisers add below a scan."""
    width, height = page.size.tolist()
    return height > width and all(line.points[0][1] > (1 - BANNER) * height for line in lines)


def _as_one_line(page: Pyramid) -> list[Line]:
    """A small, wide image may be one word too large to be found. The classifier will tell."""
    width, height = page.size.tolist()
    if height not in SNIPPET_HEIGHTS or width < 0.75 * height:
        return []
    return [Line(np.array([[0, height / 2], [width, height / 2]]), 0.8 * height)]
