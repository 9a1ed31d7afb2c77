"""Tell faded writing from what shows through from the back of a leaf, which reads best mirrored."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from scriptid.vision.classification.families import families
from scriptid.vision.classification.predictions import LinePrediction
from scriptid.vision.classification.windows import Windows
from scriptid.vision.inputs import FrameNetwork, softmax
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid
from scriptid.vision.spans import Spans

CLEAR = 0.6  # the probability of one class, below which a faint line starts the search
FAINT = 12  # the spread of a window's gray levels, below which its line may be show-through
WINDOWS = 48
MIRROR_GAIN = 0.08  # in the probability of the likeliest script


class _Scraps:
    """A few windows of each line, and whether those are faint."""

    def __init__(self, page: Pyramid, lines: Sequence[Line]) -> None:
        windows = Windows.along(lines)
        windows = windows.only(windows.some_of_each_line(WINDOWS))
        self.pixels = windows.cut(page)
        self.by_line = Spans(np.bincount(windows.owners))
        self.is_faint = self.by_line.mean(self.pixels.std(axis=(1, 2), dtype="f4")) < FAINT


def showing_through(
    network: FrameNetwork, page: Pyramid, predictions: Sequence[LinePrediction]
) -> list[int]:
    """Return the numbers of the lines that are faint, and clearer in a mirror than as they are."""
    frames = Spans([len(each.probabilities) for each in predictions])
    means = frames.mean(np.concatenate([each.probabilities for each in predictions]))
    lines = [each.line for each in predictions]
    unclear = [*compress(lines, means.max(axis=1) < CLEAR)]
    if not (unclear and _Scraps(page, unclear).is_faint.any()):  # as on nearly every page
        return []
    scraps = _Scraps(page, lines)
    if not scraps.is_faint.any():
        return []
    pixels = scraps.pixels[scraps.is_faint[scraps.by_line.owner]]
    by_line = Spans(scraps.by_line.counts[scraps.is_faint])
    # The page may have been turned to suit these lines, so both mirrors are tried.
    as_it_is, *mirrored = (
        _clarity(network, view, by_line) for view in (pixels, pixels[:, :, ::-1], pixels[:, ::-1])
    )
    gains = np.maximum(*mirrored) - as_it_is
    # One line's gain is uncertain, so that of all the faint lines counts for half.
    return np.flatnonzero(scraps.is_faint)[(gains + gains.mean()) / 2 > MIRROR_GAIN].tolist()


def _clarity(network: FrameNetwork, pixels: np.ndarray, by_line: Spans) -> np.ndarray:
    """Return each line's mean probability of its likeliest script."""
    probabilities = softmax(network.logits(pixels)[..., network.channels.scripts]).mean(axis=1)
    return (by_line.mean(probabilities) @ families(network.classes).members).max(axis=1)
