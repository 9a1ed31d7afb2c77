"""Tell handwriting from print: for the page first, and then for each line beside its page."""

from collections.abc import Sequence

import numpy as np

from scriptid.vision.classification.scores import PageScores
from scriptid.vision.inputs import logistic

FEW_FRAMES = 6  # at which the network's log-odds count half
PAGE_PULL = (
    5.0  # the network's log-odds by which a line must differ from its page, to be told apart
)


def page_features(scores: PageScores) -> list[float]:
    """Return what the probability that a page is handwritten is fitted on."""
    frames = scores.lettered.sum()
    return [1, scores.handwritten * frames / (frames + FEW_FRAMES)]


def handwritten_lines(scores: PageScores, weights: Sequence[float]) -> tuple[list[bool], float]:
    """Say which lines are handwritten, and how likely the page's majority is to be right.

    `weights` turn `page_features` into the log-odds of handwriting.
    """
    page_odds = float(np.dot(page_features(scores), weights))
    line_odds = np.array([prediction.handwritten for prediction in scores.predictions])
    is_handwritten = line_odds > -PAGE_PULL if page_odds > 0 else line_odds > PAGE_PULL
    lengths = np.array([prediction.line.length for prediction in scores.predictions])
    is_mostly_handwritten = lengths[is_handwritten].sum() > lengths.sum() / 2
    confidence = logistic(page_odds if is_mostly_handwritten else -page_odds)
    return is_handwritten.tolist(), float(confidence)
