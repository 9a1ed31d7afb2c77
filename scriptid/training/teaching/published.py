"""Train one of the published methods on labelled lines."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from scriptid.errors import ScriptidError
from scriptid.methods import method_named
from scriptid.methods.classifier import neutral_columns, samples_of
from scriptid.methods.learners import Arrays
from scriptid.methods.ribbons import ROWS
from scriptid.models import Model, describe
from scriptid.models.description import read_description
from scriptid.scripts import NO_SCRIPT, NO_TEXT, script_name
from scriptid.training.teaching.marking import Marked
from scriptid.vision.inputs import log_softmax

MOST_SAMPLES = 12_000  # of all rows together, which bounds a model's size and its time a page
MOST_A_ROW = 40  # so that a dense page does not drown a single line
SCRAP = 4  # heights; a shorter sample is used only if its row has no other
SHARPNESSES = np.geomspace(0.02, 5, 30)
LEAST_CHANCE = 0.02  # keeps the fit modest where every trial sample is right
# These replace the network's weights for the features that `Decoder` makes confidences from. Only
# the second and third features count: a script's lead over the next best, and its mean
# log-probability. So a confidence is the method's probability of the script against the next's.
CALIBRATION = {"han_middle": 0, "page": [0, 1, 1, 0, 0], "line": [0, 1, 1, 0, 0, 0, 0]}


@dataclass(frozen=True)
class Example:
    script: str
    samples: list[np.ndarray]


class MethodTeacher:
    def __init__(self, base: dict[str, bytes], name: str, rows: int, rng: Random) -> None:
        self._base = base
        self._name = name
        self._method = method_named(name)
        self._rng = rng
        self._network = Model.from_files(base).analyser.classifier
        self._most = min(max(MOST_SAMPLES // rows, 1), MOST_A_ROW)

    def example(self, marked: Marked) -> Example | None:
        """Return the method's description of some of a row's text, or None if it has no letters."""
        neutral = neutral_columns(self._network.classes)
        predictions = self._network.read(marked.page, marked.lines, whole=False)
        blanks = [
            prediction.probabilities[:, neutral].sum(axis=1).mean() for prediction in predictions
        ]
        lines = [line for line, blank in zip(marked.lines, blanks, strict=True) if blank < 0.5]
        if not lines or marked.row.script in (NO_SCRIPT, NO_TEXT, ""):
            return None
        found = samples_of(self._method, marked.page, lines)
        ribbons = [ribbon for _, own in found for ribbon in own]
        ribbons = [ribbon for ribbon in ribbons if ribbon.shape[1] > SCRAP * ROWS] or ribbons
        chosen = self._rng.sample(ribbons, min(self._most, len(ribbons)))
        return Example(marked.row.script, [*map(self._method.describe, chosen)]) if chosen else None

    def teach(self, examples: Sequence[Example]) -> dict[str, bytes]:
        """Fit the method, and return the files of a model that labels lines with it.

        The base model's networks are kept, since they still find the lines. This is called for the
        user's model, and for each trial model of the cross-validation.
        """
        scripts = sorted({example.script for example in examples})
        if len(scripts) < 2:
            raise ScriptidError(
                f"A method needs text in two scripts or more, and these pages have only "
                f"{script_name(scripts[0])}. Label pages in another script too."
            )
        learnt = {**self._method.fit(*flatten(examples, scripts)), "scripts": np.array(scripts)}
        learnt["sharpness"] = np.array(self._sharpness(examples, scripts))
        parts = {name: data for name, data in self._base.items() if name != "model.json"}
        parts["method.npz"] = _saved(learnt)
        about = read_description(self._base)
        about |= {"method": self._name, "calibration": about["calibration"] | CALIBRATION}
        return parts | {"model.json": describe(parts, about)}

    def _sharpness(self, examples: Sequence[Example], scripts: list[str]) -> float:
        """Return the factor that best turns scores into probabilities, on held-out rows."""
        rows = [[example for example in examples if example.script == s] for s in scripts]
        trial = [example for own in rows for example in own[1::3]]
        if not trial:
            return 1
        rest = [example for own in rows for n, example in enumerate(own) if n % 3 != 1]
        samples, labels = flatten(trial, scripts)
        scores = self._method.score(self._method.fit(*flatten(rest, scripts)), samples)
        truth = np.eye(len(scripts))[labels] + LEAST_CHANCE / len(scripts)
        return float(max(SHARPNESSES, key=lambda by: (truth * log_softmax(scores * by)).sum()))


def flatten(examples: Sequence[Example], scripts: list[str]) -> tuple[list[np.ndarray], np.ndarray]:
    """Return all samples, and the place of each one's script in `scripts`."""
    labels = [scripts.index(example.script) for example in examples for _ in example.samples]
    return [sample for example in examples for sample in example.samples], np.array(labels)


def _saved(learnt: Arrays) -> bytes:
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **learnt)
    return file.getvalue()
