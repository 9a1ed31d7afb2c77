"""Lets a published method serve as a model's classifier."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scriptid.methods import Method
from scriptid.methods.learners import Arrays
from scriptid.methods.ribbons import LineSamples, cut_samples
from scriptid.scripts import NO_SCRIPT, NO_TEXT, VARIANTS
from scriptid.vision.analyser import Classifier
from scriptid.vision.classification.predictions import LinePrediction
from scriptid.vision.inputs import log_softmax
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid


def neutral_columns(classes: Sequence[str]) -> list[int]:
    """Return the positions of the two classes that are no script: digits, and not text."""
    return [classes.index(code) for code in (NO_SCRIPT, NO_TEXT)]


def samples_of(method: Method, page: Pyramid, lines: Sequence[Line]) -> list[LineSamples]:
    """Cut lines into a method's samples: binary ribbons, unless the method cuts its own."""
    if cut_own_samples := getattr(method, "samples", None):
        by_line = enumerate(cut_own_samples(page, lines))
        return [LineSamples([number], samples) for number, samples in by_line if samples]
    return cut_samples(page, lines, method.LENGTH, method.JOINS_LINES)


class MethodClassifier:
    """A classifier in which a published method tells the scripts apart.

    The papers take for granted that a line is upright and is text, so the `network` still says
    which way up it is, whether it is digits or a picture, and whether it is handwritten.
    """

    def __init__(self, method: Method, learnt: Arrays, network: Classifier) -> None:
        self._method = method
        self._learnt = learnt
        self._network = network
        # The network has a class for each form of Han, and those share Han's probability evenly.
        classes_by_script = [
            VARIANTS[script] if script == "Hani" else (script,)
            for script in learnt["scripts"].tolist()
        ]
        taught = [name for names in classes_by_script for name in names]
        self.classes = tuple(dict.fromkeys([*network.classes, *taught]))
        # A matrix that turns probabilities by script into probabilities by class.
        self._scripts_to_classes = np.array(
            [[(name in names) / len(names) for name in self.classes] for names in classes_by_script]
        )
        # The network cannot tell which way up a script is that it has never seen.
        self._network_knows_all_scripts = self.classes == network.classes

    def rotation(self, page: Pyramid, lines: Sequence[Line]) -> int:
        return self._network.rotation(page, lines) if self._network_knows_all_scripts else 0

    def read(self, page: Pyramid, lines: Sequence[Line], whole: bool) -> list[LinePrediction]:
        """Return the network's predictions, with the method's scripts in place of its own.

        Each frame keeps its probabilities of digits and of no text. The method divides the rest.
        """
        predictions = self._network.read(page, lines, whole)
        if self._network_knows_all_scripts:
            lines = [prediction.line for prediction in predictions]  # turned the right way up
        neutral = neutral_columns(self.classes)
        by_line = self.probabilities(page, lines) @ self._scripts_to_classes
        for number, by_class in enumerate(by_line):
            not_letters = predictions[number].probabilities[:, neutral]
            letters = np.maximum(1 - not_letters.sum(axis=1), 0)
            probabilities = np.outer(letters, by_class).astype(np.float32)
            probabilities[:, neutral] = not_letters
            predictions[number] = replace(
                predictions[number], line=lines[number], probabilities=probabilities
            )
        return predictions

    def probabilities(self, page: Pyramid, lines: Sequence[Line]) -> np.ndarray:
        """Return the method's own probabilities, by line and by script.

        A line gets the mean score of its samples. For one without ink, all scripts are as likely.
        """
        groups = samples_of(self._method, page, lines)
        features = [self._method.describe(sample) for group in groups for sample in group.samples]
        sample_scores = iter(self._method.score(self._learnt, features) if features else ())
        line_scores = np.zeros((len(lines), len(self._scripts_to_classes)))
        for group in groups:
            scores = [next(sample_scores) for _ in group.samples]
            line_scores[group.line_numbers] = np.mean(scores, axis=0)
        return np.exp(log_softmax(line_scores * self._learnt["sharpness"]))
