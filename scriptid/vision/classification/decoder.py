"""Label a page, its lines and their words from its scores, each with a probability.

A frame is a stretch of a line about one letter wide, for which the classifier gives one answer.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scriptid.records import Share
from scriptid.scripts import NO_SCRIPT, UNKNOWN
from scriptid.vision.calibration import Calibration, probability
from scriptid.vision.classification.families import FAMILIES, family_of
from scriptid.vision.classification.paths import best_path
from scriptid.vision.classification.presence import scripts_present
from scriptid.vision.classification.scores import PageScores
from scriptid.vision.classification.variants import VariantOdds
from scriptid.vision.inputs import logistic
from scriptid.vision.spans import Spans, weighted_quantile

SHARE_ERROR = 0.015  # of a script's share of the page. It makes a near tie for the main a toss-up
# A word may be in a script that is not listed for its page, if it leads by these log-odds in all,
# and its frames have this mean log-probability.
LONE_WORD_LEAD, LONE_WORD_FIT = 14.0, -0.4
# A line that is mostly digits has a script only if so many frames are so surely letters.
WORD_FRAMES, SURE_LETTER = 3, 0.8
CLEAREST = 6.0  # log-odds past which a lead says no more
AMPLE_FRAMES = 200  # past which more text says no more
# Scripts that share many letters, so that doubt between them is no sign of an unknown one
RELATIVES = ({"Latn", "Latf", "Grek", "Cyrl", "Copt"}, {"Hani", "Jpan", "Kore"}, {"Thai", "Laoo"})


class Label(NamedTuple):
    script: str
    confidence: float
    features: Sequence[float] = ()  # what the confidence was made from, for fitting its weights


class Decoder:
    """`path` holds each frame's script, and `lines` each line's label.

    A script is given by its number in `scores.scripts`, until it is put in a label.
    """

    def __init__(self, scores: PageScores, calibration: Calibration) -> None:
        self._scores = scores
        self._calibration = calibration
        self.path = best_path(scores, scripts_present(scores))
        lengths = np.bincount(self.path, scores.lengths, len(scores.scripts))
        self._shares = lengths / lengths.sum()
        used = np.flatnonzero(lengths).tolist()
        self._script_labels = {script: self._label_script(script) for script in used}
        self._variants = {
            script: VariantOdds(scores, code, self.path == script, calibration.han_middle)
            for script in used
            if (code := scores.scripts[script]) in FAMILIES.values()
        }
        self._variant_codes = {n: odds.codes_by_line() for n, odds in self._variants.items()}
        line_scripts = self._by_script(scores.lines, self.path, scores.lettered).argmax(axis=1)
        self.lines = self._label_spans(scores.lines, np.arange(len(self.path)), line_scripts)

    def page(self) -> tuple[Label, tuple[Share, ...]]:
        """Return the main script's label, and each script's share of the lines' length.

        A page with nothing but digits is `NO_SCRIPT`. A near tie for the main script lowers the
        confidence.
        """
        lengths = self._lengths_by_code()
        if not lengths:
            return max(self.lines, key=lambda label: label.confidence), (Share(NO_SCRIPT, 1.0),)
        total = sum(lengths.values())
        ranked = sorted(lengths, key=lambda code: -lengths[code])
        shares = tuple(Share(code, round(lengths[code] / total, 4)) for code in ranked)
        main = ranked[0]
        label = self._script_labels[self._scores.scripts.index(family_of(main))]
        lead = shares[0].share - (shares[1].share if len(shares) > 1 else 0)
        confidence = label.confidence * float(logistic(lead / SHARE_ERROR))
        return Label(main, confidence, label.features), shares

    def words(self, line: int, stretches: Sequence[tuple[float, float]]) -> list[Label]:
        """Label stretches of a line by the frames that lie in each, or else by the nearest."""
        scores = self._scores
        starts, ends = np.array(stretches).T[:, :, None]
        places = scores.predictions[line].places
        distances = np.maximum(np.maximum(starts - places, places - ends), 0)
        belongs = distances == distances.min(axis=1, keepdims=True)
        words = Spans(belongs.sum(axis=1))
        frames = belongs.nonzero()[1] + scores.lines.firsts[line]
        # The line's path speaks for words that are too short to speak for themselves.
        votes = self._by_script(words, self.path[frames], 1 / words.counts[words.owner])
        votes += words.sum(scores.logs[frames])
        listed = np.array([*self._script_labels])
        best_listed = listed[votes[:, listed].argmax(axis=1)]
        # One word is too little to list a script for its page, but may be beyond doubt itself.
        best = votes.max(axis=1)
        lead = best - votes[:, listed].max(axis=1)
        is_clear = (lead > LONE_WORD_LEAD) & (best > LONE_WORD_FIT * words.counts)
        scripts = np.where(is_clear, votes.argmax(axis=1), best_listed)
        return self._label_spans(words, frames, scripts)

    def variant_lead(self, code: str) -> float:
        """Return the mean log-odds that part the page from another variant of this script."""
        leads = {self._scores.scripts[n]: odds.lead() for n, odds in self._variants.items()}
        return leads.get(family_of(code), CLEAREST)

    def _code(self, script: int, line: int) -> str:
        """Return a script's code, or that of the variant which a line has of it."""
        codes = self._variant_codes.get(script)
        return codes[line] if codes else self._scores.scripts[script]

    def _lengths_by_code(self) -> dict[str, float]:
        """Return how much text each code has. Lines of digits are left out."""
        table = self._by_script(self._scores.lines, self.path, self._scores.lengths)
        lengths = defaultdict[str, float](float)
        for script in self._script_labels:
            for line, length in enumerate(table[:, script].tolist()):
                if length and self.lines[line].script != NO_SCRIPT:
                    lengths[self._code(script, line)] += length
        return lengths

    def _by_script(self, spans: Spans, path: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return the weights of frames, summed by span and by the script that each was given."""
        count = len(self._scores.scripts)
        sums = np.bincount(spans.owner * count + path, weights, len(spans.counts) * count)
        return sums.reshape(-1, count)

    def _label_spans(self, spans: Spans, frames: np.ndarray, scripts: np.ndarray) -> list[Label]:
        """Label lines or words. `spans` divides `frames` among them, and each has a script.

        Each label has that script with a calibrated confidence, unless the span is only a number.
        """
        scores = self._scores
        is_own = self.path[frames] == scripts[spans.owner]
        purity = spans.mean(is_own)
        is_own |= (purity == 0)[spans.owner]  # a lone word is judged by all its frames
        page_odds = np.zeros(len(scores.scripts))
        for script, label in self._script_labels.items():
            odds = label.confidence / (1 - label.confidence + 1e-6)
            page_odds[script] = min(np.log(odds + 1e-6), CLEAREST)
        own_features = self._features(spans, frames, is_own, scripts)
        features = np.column_stack(
            [own_features, page_odds[scripts], self._shares[scripts], purity]
        )
        confidences = logistic(features @ self._calibration.line).tolist()
        lines = scores.lines.owner[frames[spans.firsts]].tolist()
        codes = map(self._code, scripts.tolist(), lines)
        labels = map(Label, codes, confidences, features.tolist())
        numbers = self._label_numbers(spans, frames)
        return [numbers.get(span, label) for span, label in enumerate(labels)]

    def _label_numbers(self, spans: Spans, frames: np.ndarray) -> dict[int, Label]:
        """Return a label of no script for each span that is mostly digits, and has no word."""
        scores = self._scores
        lettered = scores.lettered[frames]
        letters = spans.sum(lettered)
        digits = spans.sum(scores.of_class(NO_SCRIPT)[frames])
        has_word = spans.sum(lettered > SURE_LETTER) >= WORD_FRAMES
        return {
            span: Label(NO_SCRIPT, float(digits[span] / (digits[span] + letters[span])))
            for span in np.flatnonzero((digits > letters) & ~has_word).tolist()
        }

    def _label_script(self, script: int) -> Label:
        """Return how sure a script is, by how well it fits all the frames that it was given."""
        scores, calibration = self._scores, self._calibration
        code = scores.scripts[script]
        is_own = self.path == script
        whole_page = Spans([len(is_own)])
        measured = self._features(whole_page, np.arange(len(is_own)), is_own, np.array([script]))
        features = [*measured[0].tolist(), float(logistic(scores.handwritten))]
        confidence = probability(features, calibration.page)
        if scores.handwritten < 0 and code != UNKNOWN:
            # This falls steeply from 1 to `look_alike`, where the doubt passes `strange_doubt`.
            strangeness = (self.doubt_beyond_relatives(code) / calibration.strange_doubt) ** 8
            confidence *= calibration.look_alike + (1 - calibration.look_alike) / (1 + strangeness)
        return Label(code, min(confidence, calibration.ceilings.get(code, 1)), features)

    def doubt_beyond_relatives(self, code: str) -> float:
        """Return the median frame's probability of being in neither a script nor its relatives."""
        scores = self._scores
        frames = self.path == scores.scripts.index(code)
        group = next((group for group in RELATIVES if code in group), {code})
        related = sum(scores.of_class(each) for each in scores.classes if family_of(each) in group)
        return 1 - weighted_quantile(
            (related / scores.lettered)[frames], scores.lettered[frames], 0.5
        )

    def _features(
        self, spans: Spans, frames: np.ndarray, is_own: np.ndarray, scripts: np.ndarray
    ) -> np.ndarray:
        """Return a row for each span, measured over those of its frames that are its script's own.

        It holds 1, the script's mean lead over the next best, its mean log-probability, and the
        logarithm of the number of frames.
        """
        scores = self._scores
        amount = spans.sum(is_own * scores.lettered[frames])
        fit = spans.sum(is_own * scores.logs[frames, scripts[spans.owner]]) / amount
        rivals = spans.sum(is_own[:, None] * scores.strict_logs[frames]) / amount[:, None]
        rivals[np.arange(len(scripts)), scripts] = -np.inf
        lead = np.minimum(fit - rivals.max(axis=1), CLEAREST)
        size = np.log1p(np.minimum(amount, AMPLE_FRAMES))
        return np.column_stack([np.ones(len(fit)), lead, fit - scores.prior[scripts], size])
