"""A published method behind the classifier protocol."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scriptid.methods import Method
from scriptid.methods.learners import Arrays
from scriptid.methods.ribbons import passages
from scriptid.scripts import NO_SCRIPT, NO_TEXT, VARIANTS
from scriptid.vision.analyser import Classifier
from scriptid.vision.classification.predictions import LinePrediction
from scriptid.vision.inputs import log_softmax
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid


def neutral_columns(classes: Sequence[str]) -> list[int]:
    """Return where the chances of digits and of no text stand, which are the network's to give."""
    return [classes.index(code) for code in (NO_SCRIPT, NO_TEXT)]


def samples_of(
    method: Method, page: Pyramid, lines: Sequence[Line]
) -> list[tuple[list[int], list[np.ndarray]]]:
    """Return runs of lines with their samples: binary ribbons, unless the method cuts its own."""
    if cut := getattr(method, "samples", None):
        return [([number], own) for number, own in enumerate(cut(page, lines)) if own]
    return passages(page, lines, method.LENGTH, method.JOINS_LINES)


class MethodClassifier:
    """The method alone tells scripts apart.

    The papers take for granted that a line is upright and is text, so the `network` still says
    which way up it is, whether it is digits or a picture, and whether it is handwritten.
    """

    def __init__(self, method: Method, learnt: Arrays, network: Classifier) -> None:
        self._method, self._learnt, self._network = method, learnt, network
        # Han of either form is an even chance of each.
        named = [VARIANTS[s] if s == "Hani" else (s,) for s in learnt["scripts"].tolist()]
        self.classes = tuple(dict.fromkeys([*network.classes, *(s for own in named for s in own)]))
        self._spread = np.array([[(c in own) / len(own) for c in self.classes] for own in named])
        self._knows_ways_up = self.classes == network.classes

    def rotation(self, page: Pyramid, lines: Sequence[Line]) -> int:
        return self._network.rotation(page, lines) if self._knows_ways_up else 0

    def read(self, page: Pyramid, lines: Sequence[Line], whole: bool) -> list[LinePrediction]:
        predictions = self._network.read(page, lines, whole)
        if self._knows_ways_up:
            lines = [prediction.line for prediction in predictions]
        neutral = neutral_columns(self.classes)
        for number, scripts in enumerate(self.probabilities(page, lines) @ self._spread):
            unlettered = predictions[number].probabilities[:, neutral]
            probabilities = np.outer(np.maximum(1 - unlettered.sum(axis=1), 0), scripts).astype(
                "f4"
            )
            probabilities[:, neutral] = unlettered
            predictions[number] = replace(
                predictions[number], line=lines[number], probabilities=probabilities
            )
        return predictions

    def probabilities(self, page: Pyramid, lines: Sequence[Line]) -> np.ndarray:
        """Return the method's own answer, by line and by script."""
        method, scores = self._method, np.zeros((len(lines), len(self._spread)))
        found = samples_of(method, page, lines)
        samples = [method.describe(sample) for _, own in found for sample in own]
        judged = iter(method.score(self._learnt, samples) if samples else ())
        for numbers, own in found:
            scores[numbers] = np.mean([next(judged) for _ in own], axis=0)
        return np.exp(log_softmax(scores * self._learnt["sharpness"]))
