"""Split a line into words at the gaps in its ink."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

ROWS = 32  # of the strip that gaps are measured in
GAP_LIMITS = (0.13, 0.36)  # heights: any gap below the first is no space, any above the second is
SEAM_REACH = 0.5  # heights that a change of script may lie from the gap that it is moved to


def split_words(page: Pyramid, line: Line, seams: Sequence[float]) -> list[tuple[float, float]]:
    """Return where each word starts and ends along the line.

    `seams` are places where the script changes. They part words that no space does, as in Chinese.
    """
    step = line.height / ROWS
    strip = line.strip(page, step, ROWS)[2:-4]
    dark = cv2.threshold(strip, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    inked = (dark if dark.mean() < 0.55 else 1 - dark).any(axis=0)
    edges = np.flatnonzero(np.diff(inked, prepend=False, append=False)) * step
    if not len(edges):
        return [(0, line.length)]
    lefts, rights = edges[1:-1:2], edges[2::2]
    gaps = (rights - lefts) / line.height
    spaces = gaps > _space(gaps)
    for seam in seams if len(gaps) else ():
        away = abs((lefts + rights) / 2 - seam) / line.height
        if not spaces[away < 2 * SEAM_REACH].any() and away.min() < SEAM_REACH:
            spaces[np.where(away < SEAM_REACH, gaps, 0).argmax()] = True
    words: list[tuple[float, float]] = []
    for start, end in zip([edges[0], *rights[spaces]], [*lefts[spaces], edges[-1]], strict=True):
        # Blur or a rule may have closed the gap.
        reach = 2 * SEAM_REACH * line.height
        words += pairwise([start, *(x for x in seams if start + reach < x < end - reach), end])
    return words


def _space(gaps: np.ndarray) -> float:
    """Return the width that best parts the line's gaps into those within and between words."""
    low, high = GAP_LIMITS
    threshold = (low + high) / 2
    gaps = np.minimum(gaps, 1.5 * high)
    for _ in range(3):
        wide = gaps > threshold
        within = gaps[~wide].mean() if not wide.all() else 0
        between = gaps[wide].mean() if wide.any() else high
        threshold = min(max((within + between) / 2, low), high)
    return threshold
