"""Turns a network's probabilities into the likeliest texts, by CTC prefix beam search."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import log
from operator import itemgetter
from typing import NamedTuple

import numpy as np

SPACE = 0  # its code in every model
BEAM_WIDTH = 16
BEAM_DEPTH = 1e-3  # of the best prefix's probability. One with less is dropped
# Probabilities
FAINTEST = 0.002  # of a code that is still tried
MAYBE_SPACE = 0.05  # of a space in one frame
SURE_SPACE = 0.9  # of a space in a run of such frames

Codes = tuple[int, ...]
_Choices = list[tuple[int, float]]  # the codes that a frame may have, with their probabilities
# A text, the codes that it has so far of its next character, and the code of the latest frame
_Prefix = tuple[str, Codes, int]


class Segment(NamedTuple):
    """The frames between two sure spaces."""

    start: int
    end: int
    texts: dict[str, float]  # from left to right, with the logarithms of their probabilities


class BeamSearch:
    def __init__(self, characters: Sequence[str], codes: Sequence[Codes], blank: int) -> None:
        self._blank = blank
        # After some codes of a character, another may end it, or leave more to come. Each step has
        # the codes that are then pending, and the text that it adds.
        self._steps = defaultdict[tuple[Codes, int], dict[Codes, str]](dict)
        for character, own in zip(characters, codes, strict=True):
            for length in range(1, len(own)):
                self._steps[own[: length - 1], own[length - 1]][own[:length]] = ""
            self._steps[own[:-1], own[-1]][()] = character
        self._steps[(), SPACE] = {(): " "}

    def segments(self, probabilities: np.ndarray) -> Iterator[Segment]:
        """Yield a line's segments from left to right, given its probabilities by frame and code."""
        choices: list[_Choices] = [[] for _ in probabilities]
        frames, codes = np.nonzero(probabilities > FAINTEST)
        values = probabilities[frames, codes].tolist()
        for frame, code, value in zip(frames.tolist(), codes.tolist(), values, strict=True):
            choices[frame].append((code, value))
        for start, end in pairwise([0, *_sure_spaces(probabilities[:, SPACE]), len(choices)]):
            yield Segment(start, end, self._texts(choices[start:end]))

    def _texts(self, frames: Sequence[_Choices]) -> dict[str, float]:
        beam: dict[_Prefix, float] = {("", (), SPACE): 1.0}
        log_scale = 0.0  # the beam's best is kept at 1, or a long segment would underflow
        previous = None
        for choices in frames:
            sure_code = choices[0][0] if len(choices) == 1 else None
            is_repeat = sure_code is not None and sure_code == previous
            previous = sure_code
            if choices and not is_repeat and (extended := self._extended(beam, choices)):
                kept = sorted(extended.items(), key=itemgetter(1))[-BEAM_WIDTH:]
                best = kept[-1][1]
                beam = {prefix: probability / best for prefix, probability in kept}
                log_scale += log(best)
        texts = defaultdict[str, float](float)
        for (text, pending, _), probability in beam.items():
            texts[" ".join(text.split())] += probability * (FAINTEST if pending else 1)
        return {text: log(probability) + log_scale for text, probability in texts.items()}

    def _extended(self, beam: dict[_Prefix, float], choices: _Choices) -> dict[_Prefix, float]:
        """Return the beam after one more frame."""
        extended = defaultdict[_Prefix, float](float)
        least = BEAM_DEPTH * max(map(itemgetter(1), choices))
        for (text, pending, latest), so_far in beam.items():
            for code, probability in choices:
                if (reached := so_far * probability) < least:
                    continue
                if code == self._blank or code == latest:  # a code is doubled only across a blank
                    extended[text, pending, code] += reached
                elif steps := self._steps.get((pending, code)):
                    for rest, character in steps.items():
                        extended[text + character, rest, code] += reached
        return extended


def _sure_spaces(of_space: np.ndarray) -> list[int]:
    """Return the likeliest frame of each run of frames that surely has a space."""
    edges = np.flatnonzero(np.diff(of_space > MAYBE_SPACE, prepend=False, append=False))
    return [
        start + int(of_space[start:end].argmax())
        for start, end in edges.reshape(-1, 2).tolist()
        if start and 1 - np.prod(1 - of_space[start:end]) > SURE_SPACE
    ]
