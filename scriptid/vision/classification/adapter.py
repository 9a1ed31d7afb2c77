"""What `scriptid train` adds to a classifier: a gate that overrules it on what it was taught."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from scriptid.vision.inputs import Orientation, log_softmax


@dataclass(frozen=True, eq=False)
class AdapterHead:
    """A linear model on each frame's features. Its first outcome leaves the answer as it was."""

    outcomes: Sequence[tuple[str, int]]  # the others, each a script and a pose
    weights: np.ndarray  # features by outcomes
    biases: np.ndarray

    @classmethod
    def parse(cls, stored: dict[str, Any]) -> Self:
        outcomes = [(script, Orientation(pose)) for script, pose in stored["outcomes"]]
        weights = np.array(stored["weights"], "f4").reshape(-1, 1 + len(outcomes))
        return cls(outcomes, weights, np.array(stored["biases"], "f4").reshape(1 + len(outcomes)))

    def stored(self) -> dict[str, Any]:
        weights, biases = (a.astype(float).round(5).tolist() for a in (self.weights, self.biases))
        return {"outcomes": self.outcomes, "weights": weights, "biases": biases}

    def classes(self, known: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*known, *(script for script, _ in self.outcomes)]))

    def amend(self, answers: np.ndarray, features: np.ndarray, known: Sequence[str]) -> np.ndarray:
        """Return answers by window and frame, with a column more for each new script."""
        gate = np.exp(log_softmax(features @ self.weights + self.biases))
        scripts, poses = zip(*self.outcomes, strict=True)

        def blend(logits: np.ndarray, names: Sequence[object], taught: Sequence[object]) -> Any:
            probabilities = gate[..., 1:] @ np.array(
                [[a == b for b in names] for a in taught], "f4"
            )
            probabilities[..., : logits.shape[-1]] += gate[..., :1] * np.exp(log_softmax(logits))
            return np.log(probabilities + 1e-9)

        old_scripts, old_poses, hand = np.split(answers, [len(known), -1], axis=-1)
        parts = (
            blend(old_scripts, self.classes(known), scripts),
            blend(old_poses, [*Orientation], poses),
        )
        return np.concatenate([*parts, hand], axis=-1)
