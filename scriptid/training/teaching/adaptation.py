"""Adapt the shipped model to labelled lines, with scikit-learn on its features."""

from collections.abc import Sequence
from random import Random

import numpy as np
from sklearn.linear_model import LogisticRegression

from scriptid.models import SHIPPED, describe
from scriptid.models.description import read_description
from scriptid.training.networks import replay_buffer
from scriptid.training.teaching.frames import FrameCutter, Frames
from scriptid.training.teaching.marking import Marked
from scriptid.vision.classification.adapter import AdapterHead

MOST_FRAMES = 60_000  # of all scripts together: a fit then takes under a minute and a gigabyte
TAUGHT_WEIGHT = 1_500  # of one script's frames together, where a replayed frame has 1
STRENGTH = 0.01  # scikit-learn's C


class AdapterTeacher:
    def __init__(self, base: dict[str, bytes], rows: int, rng: Random) -> None:
        self._base, self._cutter, self._rng = base, FrameCutter(base), rng
        self._most = max(MOST_FRAMES // rows, 16)

    def example(self, marked: Marked) -> Frames | None:
        if (frames := self._cutter.frames(marked, self._rng)) is None:
            return None
        keep = self._rng.sample(
            range(len(frames.orientations)), min(self._most, len(frames.orientations))
        )
        return Frames(frames.script, frames.features[keep], frames.orientations[keep])

    def files(self, examples: Sequence[Frames]) -> dict[str, bytes]:
        description = read_description(self._base) | {"adapter": _fit_head(examples).stored()}
        # The scout knows nothing of the adapter, and would pass a new script for one that it knows.
        networks = {name: self._base[name] for name in ("detector.onnx", "classifier.onnx")}
        return networks | {"model.json": describe(networks, description)}


def _fit_head(frames: Sequence[Frames]) -> AdapterHead:
    """Tell the taught frames from replayed frames of all other scripts."""
    seen = [(f.script, orientation) for f in frames for orientation in f.orientations.tolist()]
    numbers = {outcome: number for number, outcome in enumerate(sorted({*seen}), 1)}
    names, groups, counts = np.unique([s for s, _ in seen], return_inverse=True, return_counts=True)
    replayed, scripts = replay_buffer.recall(SHIPPED / replay_buffer.FILE)
    # A taught script's own replayed frames are left out, or they would speak against it.
    others = replayed[~np.isin(scripts, names)]
    features = np.concatenate([*(f.features for f in frames), others])
    outcomes = [numbers[outcome] for outcome in seen] + [0] * len(others)
    weights = np.concatenate([TAUGHT_WEIGHT / counts[groups], np.ones(len(others))])
    mean, spread = replayed.mean(axis=0), replayed.std(axis=0) + 0.1 * replayed.std()
    fitted = LogisticRegression(C=STRENGTH, max_iter=500)
    fitted.fit((features - mean) / spread, outcomes, weights)
    slopes, biases = fitted.coef_ / spread, fitted.intercept_
    if len(slopes) == 1:  # two outcomes share one row
        slopes, biases = np.pad(slopes, ((1, 0), (0, 0))), np.pad(biases, (1, 0))
    return AdapterHead([*numbers], slopes.T, biases - slopes @ mean)
