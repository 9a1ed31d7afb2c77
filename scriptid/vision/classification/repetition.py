"""How exactly a page's letters repeat. Worn type does so better than an even hand."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from scriptid.vision.classification.windows import cut, spread, tiling
from scriptid.vision.inputs import WINDOW_HEIGHT
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid
from scriptid.vision.spans import quantile

FEWEST_WINDOWS, MOST_WINDOWS = 24, 64
SAME_SIZE = 1.3  # times the page's usual height, within which lines are taken for one type size
LETTERS, LETTER_WIDTH, LETTER_HEIGHT = 24, 12, 22  # patches that are sought again, in pixels
SHIFTS = range(2, 9)  # the rows of a window at which a patch may start
STROKE = 1.5  # pixels; anything smoother is paper, or the line's own band
BATCH = 512  # patches that fit in the processor's cache
COMMON = 0.75  # a quantile of the patches' best matches, as a rare letter may not come again


def repetition(page: Pyramid, lines: Sequence[Line]) -> float | None:
    """Return the correlation of a common letter with its nearest twin, given enough text."""
    height = quantile(np.array([line.height for line in lines]), 0.5)
    body = (line for line in lines if 1 / SAME_SIZE < line.height / height < SAME_SIZE)
    places = [p for line in body for p in tiling(Line(line.centerline, height)) if p.filled > 0.9]
    if len(places) < FEWEST_WINDOWS:
        return None
    columns = np.concatenate(cut(page, spread(places, MOST_WINDOWS)).mT, dtype=np.float32)
    columns -= cv2.GaussianBlur(columns, (0, 0), STROKE)
    patches = sliding_window_view(columns.ravel(), LETTER_WIDTH * WINDOW_HEIGHT)[::WINDOW_HEIGHT]
    energies = cv2.boxFilter(columns**2, -1, (LETTER_HEIGHT, LETTER_WIDTH), None, (0, 0), False)
    norms = np.sqrt(np.maximum(energies[: len(patches), SHIFTS], 1))

    middle = len(SHIFTS) // 2
    starts = spread(np.flatnonzero(norms[:, middle] >= np.median(norms)).tolist(), LETTERS)
    letters = np.array(
        [columns[x:, SHIFTS[middle] :][:LETTER_WIDTH, :LETTER_HEIGHT] for x in starts]
    )
    sought = np.zeros((len(starts), len(SHIFTS), LETTER_WIDTH, WINDOW_HEIGHT), np.float32)
    for number, shift in enumerate(SHIFTS):
        sought[:, number, :, shift : shift + LETTER_HEIGHT] = letters
    matches = np.empty((len(starts), len(patches)), np.float32)
    for part in (slice(n, n + BATCH) for n in range(0, len(patches), BATCH)):
        products = sought.reshape(-1, patches.shape[1]) @ patches[part].copy().T
        matches[:, part] = (products.reshape(*sought.shape[:2], -1) / norms[part].T).max(axis=1)
    for own, x in zip(matches, starts, strict=True):
        own[max(x - LETTER_WIDTH, 0) : x + LETTER_WIDTH] = 0
    return quantile(matches.max(axis=1) / norms[starts, middle], COMMON)
