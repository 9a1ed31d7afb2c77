"""Label a page, its lines and their words from its scores, each with a probability."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from scriptid.records import Share
from scriptid.scripts import NO_SCRIPT, UNKNOWN, VARIANTS
from scriptid.vision.classification.scores import FAMILIES, PageScores
from scriptid.vision.inputs import logistic
from scriptid.vision.spans import Spans

# The fitted constants of `model.json`:
# "page", "line": weights of the logistic models that turn `Label.features` into probabilities.
# "blank": how often no text is right where no line was found, and where each was then rejected.
# "handwritten": the same for a page's handwriting.
# "ceilings": the most confidence in each taught script that its tests justify.
# "han": the log-odds that lie midway between simplified and traditional pages.
# "strange_doubt": print whose usual frame has more doubt than this is badly worn, or else is an
# unknown script that looks like a known one. Its confidence is multiplied by "look_alike".
Calibration = Mapping[str, Any]
FEATURES = {"page": 5, "line": 7}

HAN_DOUBT = 0.15  # mean log-odds within which Han is neither simplified nor traditional
OWN_VARIANT, OWN_FRAMES = 4, 8  # log-odds and frames by which a line differs from its page
CLOSE_SHARES = 0.015  # the error of a share, which makes a near tie for main script a toss-up
LONE_LEAD, LONE_FIT = 14.0, -0.4  # log-odds over a word, and the mean log of its frames
SURE_LETTER, WORD_FRAMES = 0.8, 3  # without such a word, a line of figures shows no script
CLEAREST = 6.0  # log-odds past which a lead says no more


class Label(NamedTuple):
    script: str
    confidence: float
    features: Sequence[float] = ()  # what the confidence was made from


class Decoder:
    """`path` holds each frame's script, and `lines` each line's label."""

    def __init__(self, scores: PageScores, calibration: Calibration) -> None:
        self._scores, self._calibration = scores, calibration
        self.path = scores.paths(scores.present)
        lengths = np.bincount(self.path, scores.lengths, len(scores.scripts))
        self._shares = lengths / lengths.sum()
        self._page_labels = {n: self._label_script(n) for n in scores.present if self._shares[n]}
        self._names = {n: self._names_by_line(n) for n in self._page_labels}
        scripts = self._by_script(scores.lines, self.path, scores.lettered).argmax(axis=1)
        self.lines = self._labels(scores.lines, np.arange(len(self.path)), scripts)

    def page(self) -> tuple[Label, tuple[Share, ...]]:
        scores, lengths = self._scores, defaultdict[str, float](float)
        table = self._by_script(scores.lines, self.path, scores.lengths)
        for n, names in self._names.items():
            for name, label, length in zip(names, self.lines, table[:, n].tolist(), strict=True):
                if length and label.script != NO_SCRIPT:
                    lengths[name] += length
        if not lengths:
            return max(self.lines, key=lambda label: label.confidence), (Share(NO_SCRIPT, 1.0),)
        total, ranked = sum(lengths.values()), sorted(lengths.items(), key=lambda pair: -pair[1])
        shares = tuple(Share(script, round(n / total, 4)) for script, n in ranked)
        main = shares[0].script
        label = self._page_labels[scores.scripts.index(FAMILIES.get(main, main))]
        lead = shares[0].share - (shares[1].share if shares[1:] else 0)
        confidence = label.confidence * float(logistic(lead / CLOSE_SHARES))
        return Label(main, confidence, label.features), shares

    def words(self, line: int, stretches: Sequence[tuple[float, float]]) -> list[Label]:
        """Label stretches of a line by the frames that lie in each, or else by the nearest."""
        scores, (starts, ends) = self._scores, np.array(stretches).T[:, :, None]
        places = scores.predictions[line].places
        outside = np.maximum(np.maximum(starts - places, places - ends), 0)
        inside = outside == outside.min(axis=1, keepdims=True)
        words, frames = Spans(inside.sum(axis=1)), inside.nonzero()[1] + scores.lines.firsts[line]
        # The line's path speaks for words too short to speak for themselves.
        votes = self._by_script(words, self.path[frames], 1 / words.counts[words.owner])
        votes += words.sum(scores.logs[frames])
        listed, best = np.array([*self._page_labels]), votes.max(axis=1)
        # One word is too little to list a script for its page, but may be beyond doubt itself.
        lead = best - votes[:, listed].max(axis=1)
        is_clear = (lead > LONE_LEAD) & (best > LONE_FIT * words.counts)
        scripts = np.where(is_clear, votes.argmax(axis=1), listed[votes[:, listed].argmax(axis=1)])
        return self._labels(words, frames, scripts)

    def _by_script(self, spans: Spans, path: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return the weights of frames, summed by span and by the script that each was given."""
        count = len(self._scores.scripts)
        sums = np.bincount(spans.owner * count + path, weights, len(spans.counts) * count)
        return sums.reshape(-1, count)

    def _labels(self, spans: Spans, frames: np.ndarray, scripts: np.ndarray) -> list[Label]:
        scores = self._scores
        letters = spans.sum(scores.lettered[frames])
        digits = spans.sum(scores.probabilities[frames, scores.classes.index(NO_SCRIPT)])
        own = self.path[frames] == scripts[spans.owner]
        purity = spans.sum(own) / spans.counts
        page = np.full(len(scores.scripts), 0.5)
        page[[*self._page_labels]] = [label.confidence for label in self._page_labels.values()]
        odds = np.minimum(np.log(page / (1 - page + 1e-6) + 1e-6), CLEAREST)
        measured = self._features(spans, frames, own | (purity == 0)[spans.owner], scripts)
        features = np.column_stack([measured, odds[scripts], self._shares[scripts], purity])
        probabilities = logistic(features @ self._calibration["line"]).tolist()
        lines = scores.lines.owner[frames[spans.firsts]].tolist()
        names = [
            self._names[script][line] if script in self._names else scores.scripts[script]
            for script, line in zip(scripts.tolist(), lines, strict=True)
        ]
        labels = [*map(Label, names, probabilities, features.tolist())]
        has_word = spans.sum(scores.lettered[frames] > SURE_LETTER) >= WORD_FRAMES
        for n in np.flatnonzero((digits > letters) & ~has_word):
            labels[n] = Label(NO_SCRIPT, float(digits[n] / (digits[n] + letters[n])))
        return labels

    def _label_script(self, script: int) -> Label:
        """Return how well a script fits all the frames that were given to it."""
        scores, own = self._scores, self.path == script
        measured = self._features(Spans([len(own)]), np.arange(len(own)), own, np.array([script]))
        features = [*measured[0].tolist(), float(logistic(scores.handwritten))]
        code = scores.scripts[script]
        probability = logistic(np.dot(features, self._calibration["page"]))
        if scores.handwritten < 0 and code != UNKNOWN:
            doubt = scores.usual_doubt(script, own) / self._calibration["strange_doubt"]
            least = self._calibration["look_alike"]
            probability *= least + (1 - least) / (1 + doubt**8)
        return Label(
            code, min(float(probability), self._calibration["ceilings"].get(code, 1)), features
        )

    def _features(
        self, spans: Spans, frames: np.ndarray, own: np.ndarray, scripts: np.ndarray
    ) -> np.ndarray:
        """Return for each span 1, its script's lead, its mean log, and the log of its amount."""
        scores = self._scores
        amount = spans.sum(own * scores.lettered[frames])
        fit = spans.sum(own * scores.logs[frames, scripts[spans.owner]]) / amount
        means = spans.sum(own[:, None] * scores.strict_logs[frames]) / amount[:, None]
        means[np.arange(len(scripts)), scripts] = -np.inf
        lead = np.minimum(fit - means.max(axis=1), CLEAREST)
        fit -= scores.prior[scripts]
        return np.column_stack([np.ones(len(fit)), lead, fit, np.log1p(np.minimum(amount, 200))])

    def _names_by_line(self, number: int) -> list[str]:
        """Return a script's code. A line takes its page's variant unless it clearly differs."""
        scores, script = self._scores, self._scores.scripts[number]
        if script not in FAMILIES.values():
            return [script] * len(scores.predictions)
        middle, doubt = self._variant_bounds(script)
        page, lines = scores.variant(script, self.path == number)
        differs = (abs(lines - middle) > OWN_VARIANT) & (scores.lines.counts >= OWN_FRAMES)
        first, second = (script, *VARIANTS[script])[-2:]
        return [
            script if abs(leaning) < doubt else second if leaning > 0 else first
            for leaning in (np.where(differs, lines, page) - middle).tolist()
        ]

    def variant_lead(self, code: str) -> float:
        """Return the mean log-odds that part the page from another variant of this script."""
        if (script := FAMILIES.get(code, code)) not in FAMILIES.values():
            return CLEAREST
        middle, doubt = self._variant_bounds(script)
        page, _ = self._scores.variant(script, self.path == self._scores.scripts.index(script))
        return abs(abs(page - middle) - doubt)

    def _variant_bounds(self, script: str) -> tuple[float, float]:
        """Return the log-odds midway between two variants, and how near to those is neither."""
        return (self._calibration["han"][0], HAN_DOUBT) if script == "Hani" else (0, 0)
