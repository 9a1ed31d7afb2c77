"""Adapt the shipped model to labelled lines, with scikit-learn on its features."""

import io
from collections.abc import Sequence
from dataclasses import asdict
from random import Random

import numpy as np
from sklearn.linear_model import LogisticRegression

from scriptid.models import LESSONS, SHIPPED, describe
from scriptid.models.description import DESCRIPTION, read_description
from scriptid.training.networks import replay_buffer
from scriptid.training.teaching.frames import FrameCutter, Frames
from scriptid.training.teaching.marking import Marked
from scriptid.vision.classification.adapter import AdapterHead
from scriptid.vision.classification.lessons import Lessons, look_of

MOST_FRAMES = 40_000  # of all rows together: a fit then takes under a minute and a gigabyte
# Of one script's misread frames together, where a replayed frame has 1
SCRIPT_WEIGHT = 1500
STRENGTH = 0.05  # scikit-learn's C
# The likeness from which a page counts as like a taught one. Nine in ten handwritten pages have
# 0.73 or more with another page of their book, and as many have under 0.64 with every page in
# another script. A new script is to be found in other books too, so it takes less.
KNOWN_LIKENESS, NEW_LIKENESS = 0.7, 0.55
# Of the mean variance. It keeps whitening from magnifying the directions that hardly vary.
SHRINKAGE = 0.1


class AdapterTeacher:
    def __init__(self, base: dict[str, bytes], rows: int, rng: Random) -> None:
        self._base = base
        self._description = read_description(base)
        self._cutter = FrameCutter(base, most_frames=max(MOST_FRAMES // rows, 16))
        self._rng = rng
        self._replayed = replay_buffer.recall(SHIPPED / replay_buffer.FILE)

    def example(self, marked: Marked) -> Frames | None:
        return self._cutter.frames(marked, self._rng)

    def teach(self, examples: Sequence[Frames]) -> dict[str, bytes]:
        """Return the files of the base model, with a head that mends what it misread."""
        if not any(len(each.misread) or each.handwriting_shift for each in examples):
            return self._base  # which reads them all right already
        arrays = io.BytesIO()
        np.savez(arrays, allow_pickle=False, **asdict(self._lessons(examples)))
        parts = {name: data for name, data in self._base.items() if name != DESCRIPTION}
        parts[LESSONS] = arrays.getvalue()
        head = _fit_head(examples, self._replayed)
        description = self._description | {"adapter": head.stored()}
        return parts | {DESCRIPTION: describe(parts, description)}

    def _lessons(self, examples: Sequence[Frames]) -> Lessons:
        """Describe how each example looks, so that the head is used only on pages like it."""
        usual = self._replayed.mean(axis=0)
        variances, directions = np.linalg.eigh(np.cov(self._replayed.T))
        whitening = (directions / np.sqrt(variances + SHRINKAGE * variances.mean())).astype("f4")
        known = {*self._description["classes"], ""}
        is_new = np.array([each.script not in known for each in examples])
        is_misread_part = np.array([len(each.misread) > 0 and each.is_part for each in examples])
        shifts = [each.handwriting_shift for each in examples]
        return Lessons(
            usual=usual,
            whitening=whitening,
            looks=np.array([look_of(each.mean[None], usual, whitening) for each in examples]),
            least_likeness=np.where(is_new, NEW_LIKENESS, KNOWN_LIKENESS),
            scripts=np.array([each.script if len(each.misread) else "" for each in examples]),
            is_local=is_misread_part | is_new,
            handwriting_shifts=np.array([np.nan if s is None else s for s in shifts]),
        )


def _fit_head(examples: Sequence[Frames], replayed: np.ndarray) -> AdapterHead:
    """Tell the misread frames from those whose answers are to stay: stored ones, and the user's."""
    taught = [each for each in examples if len(each.misread)]
    outcomes = sorted({(each.script, way) for each in taught for way in each.orientations.tolist()})
    if not taught:
        return AdapterHead([], np.zeros((replayed.shape[1], 1)), np.zeros(1), threshold=0)
    features = [replayed, *(each.read_right for each in examples)]
    labels = [0] * sum(map(len, features))
    weights = [1.0] * len(labels)
    for each in taught:
        # Each row counts equally, so that a dense page does not drown a single line.
        rows = sum(other.script == each.script for other in taught)
        features.append(each.misread)
        labels += [1 + outcomes.index((each.script, way)) for way in each.orientations.tolist()]
        weights += [SCRIPT_WEIGHT / rows / len(each.misread)] * len(each.misread)
    mean = replayed.mean(axis=0)
    spread = replayed.std(axis=0) + 0.1 * replayed.std()
    fitted = LogisticRegression(C=STRENGTH, max_iter=500, tol=3e-4)
    fitted.fit((np.concatenate(features) - mean) / spread, labels, weights)
    slopes = fitted.coef_ / spread
    return AdapterHead(outcomes, slopes.T, fitted.intercept_ - slopes @ mean, threshold=0)
