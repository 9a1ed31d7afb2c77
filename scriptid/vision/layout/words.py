"""Split a line into words at the gaps in its ink."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

ROWS = 32  # of the strip that gaps are measured in
BODY = slice(2, -4)  # its rows that other lines seldom reach
# These are in heights of a line.
NEVER_A_SPACE, ALWAYS_A_SPACE = 0.13, 0.36
# A change of script belongs to a space this near, or else to the widest gap within the second.
SPACE_REACH, SEAM_REACH = 1.4, 0.5


def split_words(page: Pyramid, line: Line, seams: Sequence[float]) -> list[tuple[float, float]]:
    """Return where each word starts and ends along the line.

    `seams` are places where the script changes. They part words that no space does, as in Chinese.
    """
    edges = _ink_edges(page, line)
    if not len(edges):
        return [(0, line.length)]
    gap_starts = edges[1:-1:2]
    gap_ends = edges[2::2]
    widths = (gap_ends - gap_starts) / line.height
    is_space = widths > _narrowest_space(widths)
    for seam in seams if len(widths) else ():
        distances = abs((gap_starts + gap_ends) / 2 - seam) / line.height
        has_space = is_space[distances < SPACE_REACH].any()
        if not has_space and distances.min() < SEAM_REACH:
            is_space[np.where(distances < SEAM_REACH, widths, 0).argmax()] = True

    starts = [edges[0], *gap_ends[is_space]]
    ends = [*gap_starts[is_space], edges[-1]]
    reach = SPACE_REACH * line.height
    words: list[tuple[float, float]] = []
    for start, end in zip(starts, ends, strict=True):
        # A seam deep inside a word is a gap that blur or a rule has closed.
        inner_seams = [seam for seam in seams if start + reach < seam < end - reach]
        words += pairwise([start, *inner_seams, end])
    return words


def _ink_edges(page: Pyramid, line: Line) -> np.ndarray:
    """Return where along the line each stretch of ink starts and ends, in turn."""
    step = line.height / ROWS
    strip = line.strip(page, step, ROWS)[BODY]
    is_dark = cv2.threshold(strip, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    is_ink = is_dark if is_dark.mean() < 0.55 else 1 - is_dark  # text may be the lighter
    return np.flatnonzero(np.diff(is_ink.any(axis=0), prepend=False, append=False)) * step


def _narrowest_space(widths: np.ndarray) -> float:
    """Return the width that best parts a line's gaps into those within and between words.

    It is moved a few times to midway between the means of the two kinds, as in k-means.
    """
    threshold = (NEVER_A_SPACE + ALWAYS_A_SPACE) / 2
    widths = np.minimum(widths, 1.5 * ALWAYS_A_SPACE)
    for _ in range(3):
        is_wide = widths > threshold
        within = 0 if is_wide.all() else widths[~is_wide].mean()
        between = widths[is_wide].mean() if is_wide.any() else ALWAYS_A_SPACE
        threshold = min(max((within + between) / 2, NEVER_A_SPACE), ALWAYS_A_SPACE)
    return threshold
