"""Drop the lines that are pictures, ornaments, music or show-through."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from scriptid.scripts import NO_TEXT
from scriptid.vision.classification.predictions import LinePrediction
from scriptid.vision.spans import Spans

LEAST_TEXT = 0.5  # of a line's frames
SCRAP_HEIGHTS, SMALL_SHARE = 3, 0.15  # a scrap's most length, in its heights and in the page's side
PLAIN_BLANK = 0.25  # the most probability of no text
# The probability of one script that a line needs, by its share of the image. A cropped word is
# text however unclear its script.
AREAS, PLAIN_SCRIPT = (0.005, 0.02, 0.3), (0.5, 0.25, 0)
CROSSWISE_SCRIPT = 0.7  # for a line at right angles to the page's text


def text_only(
    predictions: Sequence[LinePrediction], classes: tuple[str, ...], size: np.ndarray
) -> list[LinePrediction]:
    lines = Spans([len(each.probabilities) for each in predictions])
    frames = np.concatenate([each.probabilities for each in predictions])
    means = lines.sum(frames) / lines.counts[:, None]
    blank = means[:, classes.index(NO_TEXT)]
    is_text = 1 - blank > LEAST_TEXT
    lengths, heights = np.array([(each.line.length, each.line.height) for each in predictions]).T
    best, is_down = means.max(axis=1), np.array([each.line.quarter % 2 for each in predictions])
    # Columns of figures, and the edge of the facing page, give unclear lines across the others.
    is_crosswise = is_down != np.bincount(is_down, is_text * lengths * best**4).argmax()
    is_text &= ~is_crosswise | (best > CROSSWISE_SCRIPT)
    # Pictures and music give scraps and faint lines, which count only beside some plain text.
    is_small = lengths < SMALL_SHARE * size.min()
    is_scrap = is_small & (lengths < SCRAP_HEIGHTS * heights)
    is_plain = is_text & (blank < PLAIN_BLANK) & ~is_scrap
    is_plain &= best > np.interp(lengths * heights / size.prod(), AREAS, PLAIN_SCRIPT)
    return [*compress(predictions, is_text)] if is_plain.any() else []
