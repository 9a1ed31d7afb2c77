"""Label a page, its lines and their words from the evidence, each with a probability."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import exp, log

import numpy as np

from scriptid.records import Share
from scriptid.scripts import NO_SCRIPT, UNKNOWN, VARIANTS
from scriptid.vision.evidence import FAMILIES, Evidence

# Weights of the logistic models that turn `Label.clues` into probabilities, by "page" and "line".
# "blank" is how often no text is right where no line was found, and where each was then rejected.
# "han" is the leaning that lies midway between simplified and traditional pages.
Calibration = Mapping[str, Sequence[float]]
CLUES = {"page": 5, "line": 7}

HAN_DOUBT = 0.15  # mean log-odds within which Han is neither simplified nor traditional
CLOSE_SHARES = 0.015  # the error of a share, which makes a near tie for main script a toss-up
# Print in a known script leaves its usual frame in little doubt. Past this much, it is either badly
# worn or a look-alike that no training has seen, which the calibration's pages cannot show.
STRANGE_DOUBT, LOOK_ALIKE = 0.11, 0.45
LONE_LEAD, LONE_FIT = 14.0, -0.4  # log-odds over a word, and the mean log of its frames
CLEAREST = 6.0  # log-odds past which a lead says no more


@dataclass(frozen=True, slots=True)
class Label:
    script: str
    confidence: float
    clues: tuple[float, ...] = ()  # what the confidence was made from


class Verdict:
    def __init__(self, evidence: Evidence, calibration: Calibration) -> None:
        self._evidence, self._calibration = evidence, calibration
        self._present = evidence.present()
        self.path = evidence.paths(self._present)
        self._digits = evidence.chances[:, evidence.classes.index(NO_SCRIPT)]
        lengths = np.bincount(self.path, evidence.lengths, len(evidence.scripts))
        self._shares = lengths / lengths.sum()
        self._standing = {n: self._stand(n) for n in self._present if self._shares[n]}
        self._leaning = {
            script: self._variant(script, self.path == n)
            for n in self._standing
            if (script := evidence.scripts[n]) in FAMILIES.values()
        }
        self.lines = [self._line(span) for span in evidence.spans]

    def page(self) -> tuple[Label, tuple[Share, ...]]:
        evidence, lengths = self._evidence, defaultdict[str, float](float)
        for span, label in zip(evidence.spans, self.lines, strict=True):
            if label.script != NO_SCRIPT:
                for n, length in enumerate(np.bincount(self.path[span], evidence.lengths[span])):
                    if length:
                        lengths[self._name(n, span)] += float(length)
        if not lengths:
            return max(self.lines, key=lambda label: label.confidence), (Share(NO_SCRIPT, 1.0),)
        total, ranked = sum(lengths.values()), sorted(lengths.items(), key=lambda pair: -pair[1])
        shares = tuple(Share(script, round(n / total, 4)) for script, n in ranked)
        main = shares[0].script
        standing = self._standing[evidence.scripts.index(FAMILIES.get(main, main))]
        lead = shares[0].share - (shares[1].share if shares[1:] else 0)
        confidence = standing.confidence * _logistic(lead / CLOSE_SHARES)
        return Label(main, confidence, standing.clues), shares

    def word(self, line: int, start: float, end: float) -> Label:
        """Label a stretch of a line by the frames that lie in it."""
        span, reading = self._evidence.spans[line], self._evidence.readings[line]
        outside = np.maximum(np.maximum(start - reading.places, reading.places - end), 0)
        inside = np.flatnonzero(outside == outside.min()) + span.start
        frames = slice(inside[0], inside[-1] + 1)
        # The line's path speaks for words too short to speak for themselves.
        votes = self._evidence.logs[frames].sum(axis=0) + np.bincount(
            self.path[frames], minlength=len(self._shares)
        ) / len(inside)
        script, best = max(self._standing, key=lambda n: votes[n]), int(votes.argmax())
        # One word is too little to list a script for its page, but may be beyond doubt itself.
        is_clear = votes[best] - votes[script] > LONE_LEAD and votes[best] > LONE_FIT * len(inside)
        return self._label(frames, best if is_clear else script, span)

    def _line(self, span: slice) -> Label:
        script = int(np.bincount(self.path[span], self._evidence.lettered[span]).argmax())
        return self._label(span, script, span)

    def _label(self, frames: slice, script: int, line: slice) -> Label:
        letters, digits = self._evidence.lettered[frames].sum(), self._digits[frames].sum()
        if digits > letters and letters < 3:
            return Label(NO_SCRIPT, float(digits / (digits + letters)))
        own = self.path[frames] == script
        lead, fit, amount = self._clues(frames, own if own.any() else ~own, script)
        page = self._standing[script].confidence if script in self._standing else 0.5
        odds = min(log(page / (1 - page + 1e-6) + 1e-6), CLEAREST)
        clues = (1, lead, fit, amount, odds, float(self._shares[script]), float(own.mean()))
        return Label(self._name(script, line), self._chance("line", clues), clues)

    def _stand(self, script: int) -> Label:
        """Return how well a script fits all the frames that were given to it."""
        lead, fit, amount = self._clues(slice(None), self.path == script, script)
        clues = (1, lead, fit, amount, _logistic(self._evidence.handwritten))
        code, chance = self._evidence.scripts[script], self._chance("page", clues)
        if self._evidence.handwritten < 0 and code != UNKNOWN:
            doubt = self._evidence.usual_doubt(script, self.path == script)
            chance *= LOOK_ALIKE + (1 - LOOK_ALIKE) / (1 + (doubt / STRANGE_DOUBT) ** 8)
        return Label(code, chance, clues)

    def _clues(self, frames: slice, own: np.ndarray, script: int) -> tuple[float, float, float]:
        """Return a script's lead over the next, its own mean log, and the log of the amount."""
        amount = float(own @ self._evidence.lettered[frames])
        fit = float(own @ self._evidence.logs[frames, script] / amount)
        means = own @ self._evidence.strict_logs[frames] / amount
        means[script] = -np.inf
        lead = min(fit - float(means.max()), CLEAREST)
        return lead, fit - float(self._evidence.prior[script]), log(1 + min(amount, 200))

    def _chance(self, kind: str, clues: Sequence[float]) -> float:
        return _logistic(
            sum(w * clue for w, clue in zip(self._calibration[kind], clues, strict=True))
        )

    def _variant(self, script: str, frames: slice | np.ndarray) -> float:
        middle = self._calibration["han"][0] if script == "Hani" else 0
        return self._evidence.variant(script, frames) - middle

    def _name(self, number: int, line: slice) -> str:
        """Return a script's code. A line takes its page's variant unless it clearly differs."""
        script = self._evidence.scripts[number]
        if script not in self._leaning:
            return script
        leaning, own = self._leaning[script], self._variant(script, line)
        if abs(own) > 4 and line.stop - line.start >= 8:
            leaning = own
        if script == "Hani" and abs(leaning) < HAN_DOUBT:
            return script
        return (script, *VARIANTS[script])[-2:][leaning > 0]


def _logistic(odds: float) -> float:
    return 1 / (1 + exp(-max(odds, -30)))
