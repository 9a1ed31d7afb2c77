"""Moves the ends of an engine's words to the gaps in the ink.

Tesseract often gives a word a box that takes in its neighbour, or leaves out some of its letters.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from scriptid.recognition.reading.crops import Crop, Word

# A gap scores its width up to that of a space, and loses for each column that it lies from the
# nearer of the two words' ends, and from where the first word's letters should end.
SPACE = 14  # columns of a strip
FROM_END, FROM_EXPECTED = 0.25, 0.05
REACH = 60  # columns from those ends, past which no gap is theirs


def fitted(words: Sequence[Word], crop: Crop, is_right_to_left: bool) -> list[Word]:
    """Return the words, in their own order, with spans that follow each other across the crop."""
    spans = [word.span or crop.box[::2] for word in words]
    order = [*range(len(words))]
    if is_right_to_left:  # numbers and foreign phrases run the other way
        order.sort(key=lambda number: sum(spans[number]))
    left, _, right, _ = crop.box
    gaps = crop.strip.gaps(left, right)
    letter_width = (right - left) / max(sum(len(word.text) + 1 for word in words), 1)
    edges: list[float] = [left]
    for before, after in pairwise(order):
        expected = edges[-1] + letter_width * (len(words[before].text) + 0.5)
        ends = spans[before][1], spans[after][0]
        edges += _gap(gaps[gaps[:, 0] > edges[-1]], ends, expected, (edges[-1] + 1, right))
    edges.append(right)
    placed = dict(zip(order, zip(edges[::2], edges[1::2], strict=True), strict=False))
    return [replace(word, span=placed[number]) for number, word in enumerate(words)]


def _gap(
    gaps: np.ndarray, ends: tuple[float, float], expected: float, limits: tuple[float, float]
) -> list[float]:
    """Return where one word ends and the next starts."""
    starts, stops = gaps.T
    away = np.min([np.maximum(np.maximum(starts - end, end - stops), 0) for end in ends], axis=0)
    if not (away < REACH).any():  # the words touch
        return [float(np.clip(min(ends, key=lambda end: abs(end - expected)), *limits))] * 2
    scores = np.minimum(stops - starts, SPACE) - FROM_END * away
    return [*gaps[(scores - FROM_EXPECTED * abs(starts - expected)).argmax()].tolist()]
