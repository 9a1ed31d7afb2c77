"""What `scriptid train` adds to a classifier: a head that overrules it on what it was taught.

Like the classifier, it answers for each frame, which is a slice of a line about one letter wide.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from scriptid.vision.classification.presence import RUN
from scriptid.vision.inputs import Channels, FrameNetwork, Orientation, log_softmax


@dataclass(frozen=True, eq=False)
class AdapterHead:
    """A linear model on each frame's features. Its first outcome leaves the answer as it was."""

    outcomes: Sequence[tuple[str, int]]  # the others, each a script and an orientation
    weights: np.ndarray  # features by outcomes
    biases: np.ndarray
    # A window is left exactly as it was unless the other outcomes are this likely over a word.
    threshold: float

    @classmethod
    def parse(cls, stored: dict[str, Any]) -> Self:
        """Read the value of `adapter` in a model's `model.json`, as `stored` wrote it."""
        outcomes = [
            (script, Orientation(orientation)) for script, orientation in stored["outcomes"]
        ]
        weights = np.array(stored["weights"], "f4").reshape(-1, 1 + len(outcomes))
        return cls(
            outcomes,
            weights,
            np.array(stored["biases"], "f4").reshape(1 + len(outcomes)),
            stored["threshold"],
        )

    def stored(self) -> dict[str, Any]:
        weights, biases = (a.astype(float).round(5).tolist() for a in (self.weights, self.biases))
        return {
            "outcomes": self.outcomes,
            "weights": weights,
            "biases": biases,
            "threshold": self.threshold,
        }

    def only(self, scripts: Collection[str]) -> Self:
        """Return the head without its outcomes in other scripts."""
        kept = [number for number, (script, _) in enumerate(self.outcomes) if script in scripts]
        columns = [0, *(number + 1 for number in kept)]
        return replace(
            self,
            outcomes=[self.outcomes[number] for number in kept],
            weights=self.weights[:, columns],
            biases=self.biases[columns],
        )

    def gate(self, features: np.ndarray) -> np.ndarray:
        """Return the probability of each outcome, for each frame."""
        return np.exp(log_softmax(features @ self.weights + self.biases))

    def on(self, network: FrameNetwork, handwriting_shift: float = 0) -> FrameNetwork:
        """Return the network with this head, and a class more for each new script."""
        scripts = [script for script, _ in self.outcomes]
        orientations = [orientation for _, orientation in self.outcomes]
        classes = tuple(dict.fromkeys([*network.classes, *scripts]))
        to_classes = np.eye(len(classes), dtype="f4")[[*map(classes.index, scripts)]]
        to_orientations = np.eye(len(Orientation), dtype="f4")[orientations]
        old = network.channels

        def run(windows: np.ndarray) -> dict[str, np.ndarray]:
            outputs = network.run(windows)
            gate = self.gate(outputs["features"])
            overruling = 1 - gate[..., 0]
            over_words = sliding_window_view(overruling, RUN, axis=1).mean(axis=2)
            first_outcome_only = np.eye(gate.shape[2])[0]
            gate[over_words.max(axis=1) < self.threshold] = first_outcome_only
            parts = (
                _blend(gate, outputs["answers"][..., old.scripts], to_classes),
                _blend(gate, outputs["answers"][..., old.orientations], to_orientations),
                outputs["answers"][..., old.handwritten, None] + handwriting_shift,
            )
            return outputs | {"answers": np.concatenate(parts, axis=-1)}

        return FrameNetwork(run, classes, Channels.in_order(len(classes)))


def _blend(gate: np.ndarray, logits: np.ndarray, meanings: np.ndarray) -> np.ndarray:
    """Return logits: the network's as far as the gate leaves them, and else the outcomes' own.

    `meanings` has a row for each outcome, with a 1 in the column that it stands for.
    """
    probabilities = gate[..., 1:] @ meanings
    probabilities[..., : logits.shape[-1]] += gate[..., :1] * np.exp(log_softmax(logits))
    return np.log(probabilities + 1e-9)
