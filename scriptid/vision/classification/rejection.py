"""Drop the lines that are pictures, ornaments, music or show-through."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from scriptid.scripts import NO_TEXT
from scriptid.vision.classification.predictions import LinePrediction
from scriptid.vision.spans import Spans

LEAST_TEXT = 0.5  # of a line's frames
SPECK_HEIGHTS, SPECK_SHARE, SPECK_PROBABILITY = 3, 0.15, 0.7  # its most length, and its best class


def text_only(
    predictions: Sequence[LinePrediction], classes: tuple[str, ...], size: np.ndarray
) -> list[LinePrediction]:
    lines = Spans([len(each.probabilities) for each in predictions])
    frames = np.concatenate([each.probabilities for each in predictions])
    means = lines.sum(frames) / lines.counts[:, None]
    is_text = 1 - means[:, classes.index(NO_TEXT)] > LEAST_TEXT
    lengths, heights = np.array([(each.line.length, each.line.height) for each in predictions]).T
    # A scrap would not be taken for text on a page with no other.
    is_speck = (lengths < SPECK_HEIGHTS * heights) & (lengths < SPECK_SHARE * size.min())
    is_speck &= means.max(axis=1) < SPECK_PROBABILITY
    return [*compress(predictions, is_text)] if (is_text & ~is_speck).any() else []
