"""The evidence on one page: each frame's log-probability of each script that may be there."""

from collections.abc import Sequence

import numpy as np

from scriptid.scripts import NO_SCRIPT, NO_TEXT, with_variants
from scriptid.vision.classification.families import families, family_of
from scriptid.vision.classification.predictions import LinePrediction
from scriptid.vision.spans import Spans, weighted_quantile

CANDIDATES = 12  # the likeliest scripts of a page. Leaving out the others saves time
FLOOR = -7.0  # the most that one frame can count against a script
EXPECTED = 1.5  # log-odds a frame for an expected script: settles a close call, and no clear one
PARTLY_HAN = ("Jpan", "Kore")
HAN_SHARE = 0.15  # of a frame's probability of Han, which counts for each of those too


class PageScores:
    """Each array has a row for each frame of each line, and any columns are for `scripts`.

    `logs` holds the log-probabilities, in which a Han character also speaks a little for Japanese
    and Korean. In `strict_logs` it does not. `lettered` is the probability that a frame shows
    letters at all, and `lines` says which frames belong to each line.
    """

    def __init__(
        self, predictions: Sequence[LinePrediction], classes: tuple[str, ...], expect: Sequence[str]
    ) -> None:
        self.predictions = predictions
        self.classes = classes
        self.expected = {variant for code in expect for variant in with_variants(code)}
        self.lines = Spans([len(prediction.probabilities) for prediction in predictions])
        # Its columns alone are for `classes`.
        self.probabilities = np.concatenate([each.probabilities for each in predictions])

        unlettered = self.of_class(NO_SCRIPT) + self.of_class(NO_TEXT)
        self.lettered = np.maximum(1 - unlettered, 0) + 1e-5
        self.scripts, by_script = self._candidates()
        by_script /= self.lettered[:, None]
        favoured = {*map(family_of, self.expected)}
        self.prior = EXPECTED * np.array([script in favoured for script in self.scripts], "f4")
        self.strict_logs = self._logs(by_script)
        for script in PARTLY_HAN:
            if script in self.scripts and "Hani" in self.scripts:
                han = by_script[:, self.scripts.index("Hani")]
                by_script[:, self.scripts.index(script)] += HAN_SHARE * han
        self.logs = self._logs(by_script)
        # The median frame's probability of being in another script than its likeliest
        self.doubt = 1 - weighted_quantile(by_script.max(axis=1), self.lettered, 0.5)

        # How much of its line's length in letters each frame stands for
        line_lengths = np.array([prediction.line.length for prediction in predictions])
        self.lengths = (line_lengths / self.lines.counts)[self.lines.owner] * self.lettered
        # The page's mean log-odds of handwriting
        handwritten = np.array([prediction.handwritten for prediction in predictions])
        self.handwritten = float(handwritten[self.lines.owner] @ self.lengths / self.lengths.sum())

    def of_class(self, code: str) -> np.ndarray:
        """Return each frame's probability of one of the network's classes."""
        return self.probabilities[:, self.classes.index(code)]

    def _candidates(self) -> tuple[list[str], np.ndarray]:
        """Return the scripts that are worth weighing, and each frame's probability of each."""
        scripts, members = families(self.classes)
        # In squares, a few sure frames count for more than a faint leaning all over the page.
        support = np.einsum("fc,fc->c", self.probabilities, self.probabilities) @ members
        best = np.sort(np.argsort(-support, kind="stable")[:CANDIDATES])
        # One row at a time, since a larger product would wake BLAS's idle threads.
        by_script = (self.probabilities[:, None] @ members[:, best])[:, 0]
        return [scripts[number] for number in best], by_script

    def _logs(self, probabilities: np.ndarray) -> np.ndarray:
        """A frame counts as far as it shows letters."""
        logs = np.log(probabilities + np.exp(FLOOR, dtype="f4"))
        return (logs + self.prior) * self.lettered[:, None]
