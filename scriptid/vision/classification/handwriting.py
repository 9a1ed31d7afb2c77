"""Tell handwriting from print: for the page first, and then for each line beside its page."""

from collections.abc import Sequence

import numpy as np

from scriptid.vision.classification.repetition import repetition
from scriptid.vision.classification.scores import PageScores
from scriptid.vision.inputs import logistic
from scriptid.vision.pyramid import Pyramid

FEW_FRAMES = 6  # at which the network's log-odds count half
PAGE_WEIGHT = 2.5  # log-odds by which a line must differ from a clear page to be told from it
# Where the network's log-odds are this small, as for worn type and book hands, it helps to see how
# exactly the letters repeat: about 0.9 in type, and 0.75 by hand.
IN_DOUBT, MIDDLE_REPETITION, REPETITION_WEIGHT = 2.0, 0.85, 14


def features(scores: PageScores) -> list[float]:
    frames = scores.lettered.sum()
    return [1, scores.handwritten * frames / (frames + FEW_FRAMES)]


def by_hand(
    pixels: Pyramid, scores: PageScores, weights: Sequence[float]
) -> tuple[list[bool], float]:
    """Say which lines are handwritten, and the probability that the page's majority is right."""
    page = float(np.dot(features(scores), weights))
    odds = weights[0] + weights[1] * np.array([each.handwritten for each in scores.predictions])
    if abs(page) < IN_DOUBT and (twins := repetition(pixels, [p.line for p in scores.predictions])):
        shift = REPETITION_WEIGHT * (MIDDLE_REPETITION - twins)
        page, odds = page + shift, odds + shift
    lines = odds + PAGE_WEIGHT * weights[1] * np.clip(4 * page, -2, 2) > 0
    lengths = [each.line.length for each in scores.predictions]
    is_handwritten = np.average(lines, weights=lengths) > 0.5
    return lines.tolist(), float(logistic(page if is_handwritten else -page))
