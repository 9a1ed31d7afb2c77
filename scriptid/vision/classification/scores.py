"""Weigh a page's lines together: which scripts are really there, and which frame is in which."""

from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from scriptid.scripts import NO_SCRIPT, NO_TEXT, UNKNOWN, VARIANTS, with_variants
from scriptid.vision.classification.predictions import LinePrediction
from scriptid.vision.inputs import product
from scriptid.vision.spans import Spans, weighted_quantile

FLOOR = -7.0  # the most that one frame can count against a script
# Variants that are weighed as one script first, and told apart afterwards
FAMILIES = {"Hans": "Hani", "Hant": "Hani", "Aran": "Arab"}
# Japanese and Korean are partly written in Han, which therefore says little against them.
BORROWS = {"Jpan": ("Hani", 0.3), "Kore": ("Hani", 0.15)}
# Scripts that share many letters, so that doubt between them is no sign of an unknown one
KIN = ({"Latn", "Latf", "Grek", "Cyrl", "Copt"}, {"Hani", "Jpan", "Kore"}, {"Thai", "Laoo"})
# Chinese is on such a page when so many lines, of so many frames each, making such a share of it,
# have this mean log of Han and no frame of kana or Hangul.
HAN_LINES, HAN_FRAMES, HAN_SHARE, HAN_FIT = 3, 12, 0.15, -0.6
# Log-odds of a page's main script, which tell only on a few words. Those seldom prove it unknown.
COMMONNESS = dict.fromkeys(("Latn", "Arab", "Cyrl", "Deva", "Hani"), 0.7) | {UNKNOWN: -3.0}
COMMONNESS |= dict.fromkeys(("Copt", "Cher", "Cans", "Olck", "Thaa", "Mong", "Latf"), -1.5)
EXPECTED = 1.5  # log-odds a frame: settles a close call, and loses to clear evidence
# A second script is on the page when runs of frames prefer it by more than MARGIN log-odds each,
# and the excess adds up to ENTRY, plus ENTRY_RATE for each frame that could have misled. On a clean
# page that is one word. It takes more where the usual frame is in doubt.
MARGIN, HANDWRITING_MARGIN = 3.0, 5.0
ENTRY, ENTRY_RATE, DOUBT_RATE = 7.0, 0.005, 6.0
MISFIT = 2.5  # weight of a script's own doubt: ornaments fit every script badly, but some less so
UNKNOWN_ENTRY = 3.0  # times the entry, as any odd typeface looks unknown
RUN = 3  # frames, about a short word
SWITCH = 5.0  # log-odds that a change of script inside a line costs
MOST_SCRIPTS = 8


class PageScores:
    """Log-probabilities of each script for the frames of a page's lines, laid end to end."""

    def __init__(
        self, predictions: Sequence[LinePrediction], classes: tuple[str, ...], expect: Sequence[str]
    ) -> None:
        self.predictions, self.classes = predictions, classes
        self.scripts, members = families(classes)
        self.expected = {variant for code in expect for variant in with_variants(code)}
        self.probabilities = np.concatenate(
            [prediction.probabilities for prediction in predictions]
        )
        self.lines = Spans([len(prediction.probabilities) for prediction in predictions])

        probabilities = product(self.probabilities, members)
        # The probability that a frame shows letters, and not digits or paper
        self.lettered = probabilities.sum(axis=1) + 1e-6
        probabilities /= self.lettered[:, None]
        favoured = {FAMILIES.get(code, code) for code in self.expected}
        self.prior = EXPECTED * np.array([script in favoured for script in self.scripts], "f4")
        self.strict_logs = self._logs(probabilities)  # with nothing borrowed
        for script, (lender, share) in BORROWS.items():
            if script in self.scripts and lender in self.scripts:
                lent = probabilities[:, self.scripts.index(lender)]
                probabilities[:, self.scripts.index(script)] += share * lent
        self.logs, self._likeliest = self._logs(probabilities), probabilities.max(axis=1)
        lengths = np.array([prediction.line.length for prediction in predictions])
        # How much of its line each frame stands for
        self.lengths = (lengths / self.lines.counts)[self.lines.owner] * self.lettered
        handwritten = [prediction.handwritten for prediction in predictions]
        self.handwritten = float(np.average(handwritten, weights=self.lines.sum(self.lengths)))

    def of(self, predictions: list[LinePrediction]) -> "PageScores":
        """Return the scores of other predictions of the same page."""
        is_same = predictions == self.predictions
        return self if is_same else PageScores(predictions, self.classes, [*self.expected])

    def _logs(self, probabilities: np.ndarray) -> np.ndarray:
        logs = np.log(probabilities + np.exp(FLOOR, dtype="f4"))
        return (logs + self.prior) * self.lettered[:, None]

    @cached_property
    def present(self) -> list[int]:
        """The scripts that are on the page, as columns of `logs`."""
        runs = self._runs
        margin = HANDWRITING_MARGIN if self.handwritten > 0 else MARGIN
        doubt = weighted_quantile(1 - self._likeliest, self.lettered, 0.5)
        entry = (ENTRY + ENTRY_RATE * self.lettered.sum()) * (1 + DOUBT_RATE * doubt)
        misfit = MISFIT * (runs - self.prior * self.lettered[:, None])
        rarity = np.where(np.array(self.scripts) == UNKNOWN, UNKNOWN_ENTRY, 1)
        found = [self._main()]
        while len(found) < MOST_SCRIPTS:
            best = runs[:, found].max(axis=1, keepdims=True)
            gains = self.lettered**4 @ np.maximum(runs - best - margin + misfit, 0) / rarity
            if gains.max() < entry:
                break
            found.append(int(gains.argmax()))
        return found + self._chinese_beside(found)

    def _main(self) -> int:
        """Neighbouring frames err together, so their weight is the root of their count."""
        means = self.lengths @ self.logs / self.lengths.sum()
        commonness = [COMMONNESS.get(script, 0) for script in self.scripts]
        return int((means * self.lettered.sum() ** 0.5 + commonness).argmax())

    def _chinese_beside(self, found: list[int]) -> list[int]:
        """Return Han if whole lines are in it alone. Inside Japanese or Korean it is borrowed."""
        borrowers = [n for n in found if self.scripts[n] in BORROWS]
        if not borrowers or (han := self.scripts.index("Hani")) in found:
            return []
        frames = self.lines.sum(self.lettered)
        is_han = self.lines.sum(self.strict_logs[:, han]) > HAN_FIT * frames
        lead = self.strict_logs[:, borrowers].max(axis=1) - self.strict_logs[:, han]
        is_han &= (frames >= HAN_FRAMES) & (self.lines.max(lead) < MARGIN)
        is_enough = is_han.sum() >= HAN_LINES and frames[is_han].sum() > HAN_SHARE * frames.sum()
        return [han] if is_enough else []

    @cached_property
    def _runs(self) -> np.ndarray:
        """Each frame's logs, averaged with its neighbours in the line."""
        total = self.logs.copy()
        for shift in range(1, RUN // 2 + 1):
            same = (self.lines.owner[shift:] == self.lines.owner[:-shift])[:, None]
            total[shift:] += self.logs[:-shift] * same
            total[:-shift] += self.logs[shift:] * same
        return total / RUN

    def paths(self, present: list[int]) -> np.ndarray:
        """Return each frame's script: in each line, the likeliest sequence with few changes."""
        logs = self.logs[:, present]
        # A line keeps to its best script, unless leaving it could gain more than a change costs.
        sums = self.lines.sum(logs)
        is_plain = self.lines.sum(logs.max(axis=1)) - sums.max(axis=1) <= SWITCH
        path = sums.argmax(axis=1)[self.lines.owner]
        for line in np.flatnonzero(~is_plain).tolist():
            span = self.lines.of(line)
            path[span] = _viterbi(logs[span].tolist())
        return np.array(present)[path]

    def usual_doubt(self, script: int, frames: np.ndarray) -> float:
        """Return the median frame's probability of being neither in a script nor in its kin."""
        name = self.scripts[script]
        group = next((group for group in KIN if name in group), {name})
        kin = [FAMILIES.get(code, code) in group for code in self.classes]
        probabilities = self.probabilities[frames][:, kin].sum(axis=1) / self.lettered[frames]
        return 1 - weighted_quantile(probabilities, self.lettered[frames], 0.5)

    def variant(self, script: str, own: np.ndarray | bool = True) -> tuple[float, np.ndarray]:
        """Return the mean log-odds of Traditional over Simplified, or of Nastaliq over Naskh.

        The first is over the script's `own` frames, and the others over each line.
        """
        first, second = (script, *VARIANTS[script])[-2:]
        a, b = (self.probabilities[:, self.classes.index(code)] + 1e-4 for code in (first, second))
        prior = EXPECTED / 2 * ((second in self.expected) - (first in self.expected))
        odds, weights = np.log(b / a) + prior, a + b
        page = float(np.average(odds, weights=weights * own))
        return page, self.lines.sum(weights * odds) / self.lines.sum(weights)


@cache
def families(classes: tuple[str, ...]) -> tuple[list[str], np.ndarray]:
    """Return the scripts that are weighed, and which of the classes belong to each."""
    codes = [code for code in classes if code not in (NO_SCRIPT, NO_TEXT)]
    scripts = [*dict.fromkeys(FAMILIES.get(code, code) for code in codes)]
    return scripts, np.array([[FAMILIES.get(c, c) == s for s in scripts] for c in classes], "f4")


def _viterbi(logs: list[list[float]]) -> list[int]:
    scores = [logs[0]]
    for frame in logs[1:]:
        switched = max(scores[-1]) - SWITCH
        scores.append([max(s, switched) + log for s, log in zip(scores[-1], frame, strict=True)])
    path = [scores[-1].index(max(scores[-1]))]
    for score in scores[-2::-1]:
        stays = score[path[-1]] >= max(score) - SWITCH
        path.append(path[-1] if stays else score.index(max(score)))
    return path[::-1]
