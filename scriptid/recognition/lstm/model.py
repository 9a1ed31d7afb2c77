"""A Tesseract model, which reads the words in an image of a line."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from math import exp
from pathlib import Path

import cv2
import numpy as np

from scriptid.recognition.crops.crop import Word
from scriptid.recognition.lstm import traineddata
from scriptid.recognition.lstm.beam import SPACE, BeamSearch, Segment
from scriptid.recognition.lstm.direction import as_it_lies
from scriptid.recognition.lstm.network import FRAME, Network
from scriptid.recognition.lstm.spelling import Spelling, is_unspaced
from scriptid.recognition.lstm.word_list import WordList

MOST_FRAMES = 10_000  # a longer line is squeezed, to bound the memory
# A network often misses the spaces of old type, so the gaps in the ink weigh in. Their widths are
# in heights of the image.
DOUBTFUL_GAP = 0.1  # speaks neither for nor against a space
CLEAR_GAP = 0.3  # a wider one says no more
GAP_ODDS = 20  # the log-odds for a space, for each height by which a gap is wider than doubtful
LEAST_SPACE = 0.002  # a probability, so that a clear gap counts even where the network sees none
SPACE_REACH = 6  # frames, within about which a space is sought from where its letters put it

# These numbers bring confidences close to those that Tesseract itself gives. A letter's cost is the
# negative logarithm of its probability.
LEAST_COST = 0.085  # is added to every cost
UNLISTED_COST = 2.25  # times the cost, in a word that is not in the word list
LENGTH_POWER = 0.75  # a word's cost is that of its average letter, times its length to this power
UNSPACED_WORD = 2  # letters: the length that counts in a script without spaces
WORD_SLOPE = 0.35  # by which `Word.confidence` falls with the word's cost
LETTER_SLOPE = 0.05  # by which `Word.fit` falls with the cost of its average letter


class Model:
    def __init__(self, file: Path) -> None:
        data = traineddata.load(file)
        characters = [*map(as_it_lies, data.characters)]
        self._network = Network(data.weights)
        self._beam = BeamSearch(characters, data.codes, data.blank)
        self._spelling = Spelling(
            () if data.word_list is None else WordList(data.word_list, characters)
        )

    def read(self, image: np.ndarray, gaps_are_spaces: bool) -> list[Word]:
        """Return the words and their letters from left to right, with spans in the image's columns.

        The image is in gray, and dark on white. If `gaps_are_spaces`, a wide gap in the ink speaks
        for a space, and a narrow one against.
        """
        scaled = _scaled(image, self._network.height)
        probabilities = self._network.probabilities(scaled)
        if gaps_are_spaces:
            probabilities[:, SPACE] += LEAST_SPACE
            probabilities[:, SPACE] *= np.exp(_space_odds(scaled))
            probabilities /= probabilities.sum(axis=1, keepdims=True)
        frame_width = image.shape[1] / len(probabilities)
        return [
            word
            for segment in self._beam.segments(probabilities)
            for word in self._words(segment, probabilities[:, SPACE], frame_width)
        ]

    def _words(self, segment: Segment, of_space: np.ndarray, frame_width: float) -> Iterator[Word]:
        """Yield the words of the segment's best text."""
        best = self._spelling.best(segment.texts)
        if not (texts := best.split()):
            return
        letter_cost = -segment.texts[best] / sum(map(len, texts))
        edges = [segment.start, *_spaces(segment, texts, of_space), segment.end]
        for text, (start, end) in zip(texts, pairwise(edges), strict=True):
            weight = 1 if self._spelling.judge(text).is_listed else UNLISTED_COST
            letters = UNSPACED_WORD if is_unspaced(text) else len(text)
            word_cost = letter_cost * letters**LENGTH_POWER
            yield Word(
                text,
                confidence=exp(-WORD_SLOPE * weight * (word_cost + LEAST_COST)),
                span=((start + 0.5) * frame_width, (end + 0.5) * frame_width),
                fit=1 - LETTER_SLOPE * weight * (letter_cost + LEAST_COST),
            )


def _scaled(image: np.ndarray, height: int) -> np.ndarray:
    """Return the image with this height, and a whole number of frames wide."""
    scale = height / image.shape[0]
    frames = min(max(round(image.shape[1] * scale / FRAME), 1), MOST_FRAMES)
    interpolation = cv2.INTER_AREA if scale < 0.7 else cv2.INTER_LINEAR
    return cv2.resize(image, (frames * FRAME, height), interpolation=interpolation)


def _space_odds(image: np.ndarray) -> np.ndarray:
    """Return the log-odds that the gaps in the ink add to a space, in each frame."""
    height, width = image.shape
    inked = np.flatnonzero(image.min(axis=0) < 128)
    gaps = np.zeros(width)  # the width of the gap that each column is in
    if len(inked):
        steps = np.diff(inked)
        gaps[inked[0] : inked[-1]] = np.repeat(steps - 1, steps)
    widest = gaps.reshape(-1, FRAME).max(axis=1) / height
    odds: np.ndarray = GAP_ODDS * (np.minimum(widest, CLEAR_GAP) - DOUBTFUL_GAP)
    return odds


def _spaces(segment: Segment, texts: Sequence[str], of_space: np.ndarray) -> list[int]:
    """Return the frame of the space after each of a segment's words but the last."""
    frames = np.arange(segment.start + 1, segment.end)
    *ends, total = accumulate(len(text) + 1 for text in texts)
    spaces = []
    for end in ends:
        expected = segment.start + len(frames) * end / total
        nearness = np.exp(-(((frames - expected) / SPACE_REACH) ** 2))
        spaces.append(int(frames[(of_space[frames] * nearness).argmax()]))
    return sorted(spaces)
