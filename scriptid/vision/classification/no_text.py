"""Tell text from blank paper, pictures, ornaments, music and show-through."""

from collections.abc import Sequence
from itertools import compress

import cv2
import numpy as np

from scriptid.scripts import NO_TEXT
from scriptid.vision.classification.predictions import LinePrediction
from scriptid.vision.pyramid import Pyramid
from scriptid.vision.spans import Spans

CROSSWISE_SCRIPT = 0.7  # the probability of one script that a line across the others needs
# An image that is this much longer than broad, or has so few pixels across, may be a cropped word.
CROP_SHAPE, CROP_BREADTH = 1.7, 150
INK_PIXELS = 150_000  # of the view in which ink is measured
INK_CONTRAST = 24  # gray levels between neighbours there. Show-through and grain have less
EDGE = 0.08  # of each side, where the scanner's bed and the binding show


def blank_features(page: Pyramid) -> list[float]:
    """Return what tells a blank leaf from one with marks, where no line was found on either."""
    pixels = page.resized(min((INK_PIXELS / page.size.prod(dtype=float)) ** 0.5, 1))
    rows, columns = (int(EDGE * length) for length in pixels.shape)
    inner = pixels[rows : len(pixels) - rows, columns : pixels.shape[1] - columns]
    contrasts = cv2.morphologyEx(inner, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    inked_share = np.count_nonzero(contrasts > INK_CONTRAST) / contrasts.size
    return [1, float(np.log1p(1000 * inked_share))]


class FoundLines:
    """The lines that the detector found, as the classifier sees them. Some may not be text."""

    def __init__(self, predictions: Sequence[LinePrediction], classes: tuple[str, ...]) -> None:
        self._predictions = predictions
        self._frames = Spans([len(each.probabilities) for each in predictions])
        means = self._frames.mean(np.concatenate([each.probabilities for each in predictions]))
        no_text = classes.index(NO_TEXT)
        self._text = 1 - means[:, no_text]  # each line's share of frames that show text
        means[:, no_text] = 0
        self._clarity = means.max(axis=1)  # each line's probability of its likeliest script
        self._lengths = np.array([each.line.length for each in predictions])

    def picture_features(self, page: Pyramid) -> list[float]:
        """Return what tells the stray lines of a picture from text, however unreadable."""
        counts = self._frames.counts
        amounts = np.log1p([counts @ self._text**2, counts @ self._clarity**2])
        best = float(self._text.max())
        usual = float(np.average(self._text, weights=counts))
        breadth, length = sorted(page.size.tolist())
        is_crop = length > CROP_SHAPE * breadth or breadth < CROP_BREADTH
        return [1, *amounts.tolist(), best, usual, is_crop * best]

    def text(self) -> list[LinePrediction]:
        """Return the lines that are text, or the one most like it if none is."""
        is_text = self._text >= min(0.5, self._text.max())
        # Columns of digits, and the edge of the facing page, give unclear lines across the others.
        # With their angles doubled, lines at right angles to each other point opposite ways.
        ways = np.exp(2j * np.radians([each.line.angle for each in self._predictions]))
        usual_way = ways @ (is_text * self._lengths * self._clarity**4)
        is_crosswise = (ways * usual_way.conjugate()).real < 0
        is_clear_text = is_text & (~is_crosswise | (self._clarity > CROSSWISE_SCRIPT))
        return [*compress(self._predictions, is_clear_text if is_clear_text.any() else is_text)]
