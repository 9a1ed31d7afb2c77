"""Adapt the shipped model to labelled lines, with scikit-learn on its features."""

from collections.abc import Sequence
from random import Random

import numpy as np
from sklearn.linear_model import LogisticRegression

from scriptid.models import SHIPPED, describe
from scriptid.models.description import DESCRIPTION, read_description
from scriptid.training.networks import replay_buffer
from scriptid.training.teaching.frames import FrameCutter, Frames
from scriptid.training.teaching.marking import Marked
from scriptid.vision.classification.adapter import AdapterHead

MOST_FRAMES = 40_000  # of all scripts together: a fit then takes under a minute and a gigabyte
# Of one script's frames together, where a replayed frame has 1. A script that the model knows has
# less, since its misread frames look like those of other scripts, which must keep their answers.
NEW_WEIGHT, KNOWN_WEIGHT = 1_500, 400
STRENGTH = 0.01  # scikit-learn's C
THRESHOLD = 0.7


class AdapterTeacher:
    def __init__(self, base: dict[str, bytes], rows: int, rng: Random) -> None:
        self._base, self._cutter, self._rng = base, FrameCutter(base), rng
        self._most = max(MOST_FRAMES // rows, 16)
        self._description = read_description(base)
        self._replayed = replay_buffer.recall(SHIPPED / replay_buffer.FILE)

    def example(self, marked: Marked) -> Frames | None:
        if (frames := self._cutter.frames(marked, self._rng)) is None:
            return None
        count = len(frames.features)
        keep = self._rng.sample(range(count), min(self._most, count))
        return Frames(frames.script, frames.features[keep], frames.orientations[keep])

    def files(self, examples: Sequence[Frames]) -> dict[str, bytes]:
        if not (examples := [each for each in examples if len(each.features)]):
            return self._base  # which reads them all right already
        known = self._description["classes"]
        parts = {name: data for name, data in self._base.items() if name != DESCRIPTION}
        if any(each.script not in known for each in examples):
            del parts["scout.onnx"]  # it would pass a new script for one that it knows
        head = _fit_head(examples, self._replayed, known)
        return parts | {
            DESCRIPTION: describe(parts, self._description | {"adapter": head.stored()})
        }


def _fit_head(frames: Sequence[Frames], replayed: np.ndarray, known: list[str]) -> AdapterHead:
    """Tell the taught frames from replayed frames of every script, whose answers are to stay."""
    seen = [(f.script, way) for f in frames for way in f.orientations.tolist()]
    numbers = {outcome: number for number, outcome in enumerate(sorted({*seen}), 1)}
    names, groups, counts = np.unique([s for s, _ in seen], return_inverse=True, return_counts=True)
    each = np.where(np.isin(names, known), np.minimum(KNOWN_WEIGHT, counts), NEW_WEIGHT) / counts
    features = np.concatenate([*(f.features for f in frames), replayed])
    outcomes = [numbers[outcome] for outcome in seen] + [0] * len(replayed)
    weights = np.concatenate([each[groups], np.ones(len(replayed))])
    mean, spread = replayed.mean(axis=0), replayed.std(axis=0) + 0.1 * replayed.std()
    fitted = LogisticRegression(C=STRENGTH, max_iter=500, tol=3e-4)
    fitted.fit((features - mean) / spread, outcomes, weights)
    slopes, biases = fitted.coef_ / spread, fitted.intercept_
    if len(slopes) == 1:  # two outcomes share one row
        slopes, biases = np.pad(slopes, ((1, 0), (0, 0))), np.pad(biases, (1, 0))
    # Frames of known scripts resemble many others. New ones alone need no such guard.
    threshold = THRESHOLD if np.isin(names, known).any() else 0
    return AdapterHead([*numbers], slopes.T, biases - slopes @ mean, threshold)
