"""Moves the ends of an engine's words to the gaps in the ink.

Tesseract often gives a word a box that takes in its neighbour, or leaves out some of its letters.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from unicodedata import bidirectional

import numpy as np

from scriptid.recognition.reading.crops import Crop, Word

# A gap's score is its width, up to that of a space, less two penalties. Lengths are in columns of
# a strip.
SPACE = 14
END_PENALTY = 0.25  # for each column between it and the nearer of the two words' ends
EXPECTED_PENALTY = 0.05  # for each column between it and where the first word's letters should end
REACH = 60  # a gap that is further than this from both ends does not part the two words


def fitted(words: Sequence[Word], crop: Crop, is_right_to_left: bool) -> list[Word]:
    """Return the words, in their own order, with spans that follow each other across the crop."""
    if not words:
        return []
    spans = [word.span or crop.span for word in words]
    order = _left_to_right(words) if is_right_to_left else range(len(words))
    left, right = crop.span
    gaps = crop.strip.gaps(left, right)
    letter_width = crop.width / sum(len(word.text) + 1 for word in words)
    placed = {}
    start: float = left
    for before, after in pairwise(order):
        end, next_start = _parting(
            gaps[gaps[:, 0] > start],
            ends=(spans[before][1], spans[after][0]),
            expected=start + letter_width * (len(words[before].text) + 0.5),
            limits=(start + 1, right),
        )
        placed[before] = start, end
        start = next_start
    placed[order[-1]] = start, right
    return [replace(word, span=placed[number]) for number, word in enumerate(words)]


def has_right_to_left_letters(text: str) -> bool:
    return any(bidirectional(letter) in ("R", "AL") for letter in text)


def _left_to_right(words: Sequence[Word]) -> list[int]:
    """Return the positions of a right-to-left line's words, in the order in which they lie.

    Their spans cannot tell, since one may cover the whole line. A phrase in a left-to-right script
    keeps its own order, with any numbers inside it.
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


def _parting(
    gaps: np.ndarray, ends: tuple[float, float], expected: float, limits: tuple[float, float]
) -> tuple[float, float]:
    """Return the columns where one word ends and the next starts.

    `ends` are those columns by the engine, and `expected` is the first by the number of letters.
    If no gap is near, the words touch, and both are one column within the `limits`.
    """
    starts, stops = gaps.T
    distances = np.min([abs(np.clip(end, starts, stops) - end) for end in ends], axis=0)
    if not (distances < REACH).any():
        likelier_end = min(ends, key=lambda end: abs(end - expected))
        column = float(np.clip(likelier_end, *limits))
        return column, column
    widths = np.minimum(stops - starts, SPACE)
    scores = widths - END_PENALTY * distances - EXPECTED_PENALTY * abs(starts - expected)
    start, stop = gaps[scores.argmax()].tolist()
    return start, stop
