"""Moves the ends of an engine's words to the gaps in the ink.

A network marks a space only roughly, so a span may take in a neighbour or leave out a letter.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from unicodedata import bidirectional

import numpy as np

from scriptid.recognition.crops.crop import Crop, Word

# A parting is where one word ends and the next starts: a gap in the ink, or one column if the words
# touch. Its score is its width, up to that of a space, less two penalties. Lengths are in columns
# of a strip.
SPACE = 14
END_PENALTY = 0.25  # for each column between it and the nearer of the engine's two word ends
WIDTH_PENALTY = 0.05  # for each column by which a word is too wide or too narrow for its letters


def with_ordered_spans(words: Sequence[Word], crop: Crop, is_right_to_left: bool) -> list[Word]:
    """Return the words, in their own order, with spans that follow each other across the crop."""
    if len(words) < 2:
        return [replace(word, span=crop.span) for word in words]
    order = turned_line(words) if is_right_to_left else range(len(words))
    partings = _best_partings([words[number] for number in order], crop)
    left, right = crop.span
    starts = [left, *partings[:, 1].tolist()]
    ends = [*partings[:, 0].tolist(), right]
    spans = dict(zip(order, zip(starts, ends, strict=True), strict=True))
    return [replace(word, span=spans[number]) for number, word in enumerate(words)]


def has_right_to_left_letters(text: str) -> bool:
    return any(bidirectional(letter) in ("R", "AL") for letter in text)


def turned_line(words: Sequence[Word]) -> list[int]:
    """Return the positions that take a right-to-left line from logical order to visual, or back.

    A phrase in a left-to-right script keeps its own order, with any numbers inside it.
    """
    order: list[int] = []
    numbers = reversed(range(len(words)))
    for is_native, group in groupby(numbers, lambda n: has_right_to_left_letters(words[n].text)):
        stretch = [*group]
        lettered = [at for at, n in enumerate(stretch) if any(map(str.isalpha, words[n].text))]
        if lettered and not is_native:
            phrase = slice(lettered[0], lettered[-1] + 1)
            stretch[phrase] = reversed(stretch[phrase])
        order += stretch
    return order


def _best_partings(words: Sequence[Word], crop: Crop) -> np.ndarray:
    """Return the start and stop of the parting after each word but the last, from left to right.

    They are chosen together, by Viterbi's method. Chosen one by one, a parting that skipped a gap
    would move all later words along.
    """
    left, right = crop.span
    gaps = crop.strip.gaps(left, right)
    shares = np.array([len(word.text) + 1 for word in words])
    widths = crop.width * shares / shares.sum()  # if all letters were alike
    even_cuts = left + widths.cumsum()

    stages = [np.array([(left, left)])]  # the candidates for each parting, and the crop's two ends
    scores = []
    for (before, after), even_cut in zip(pairwise(words), even_cuts, strict=False):
        ends = np.clip([(before.span or crop.span)[1], (after.span or crop.span)[0]], left, right)
        # The even cuts are in order, so there is always an answer.
        candidates = np.vstack([gaps, [(column, column) for column in (*ends, even_cut)]])
        stages.append(candidates)
        scores.append(_scores(candidates, ends))
    stages.append(np.array([(right, right)]))
    scores.append(np.zeros(1))

    totals = np.zeros(1)  # of the best way to each candidate of the latest stage
    predecessors = []
    for (earlier, later), own, width in zip(pairwise(stages), scores, widths, strict=True):
        word_widths = later[:, :1] - earlier[:, 1]  # a row for each later candidate
        ways = totals - WIDTH_PENALTY * abs(word_widths - width)
        ways[word_widths <= 0] = -np.inf
        predecessors.append(ways.argmax(axis=1))
        totals = ways.max(axis=1) + own
    chosen = 0
    partings = []
    for candidates, best in zip(stages[-2:0:-1], predecessors[:0:-1], strict=True):
        chosen = best[chosen]
        partings.append(candidates[chosen])
    return np.array(partings[::-1])


def _scores(partings: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Score the candidates for a parting, given where the engine has the two words' `ends`."""
    starts = partings[:, :1]
    stops = partings[:, 1:]
    distances = np.maximum(np.maximum(starts - ends, ends - stops), 0).min(axis=1)
    scores: np.ndarray = np.minimum(stops - starts, SPACE)[:, 0] - END_PENALTY * distances
    return scores
