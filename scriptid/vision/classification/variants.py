"""Tell simplified Han from traditional, and Naskh from Nastaliq, once the script is known."""

import numpy as np

from scriptid.scripts import VARIANTS
from scriptid.vision.classification.scores import EXPECTED, PageScores

HAN_UNDECIDED = 0.15  # mean log-odds within which Han is neither simplified nor traditional
# A line has another variant than its page only with these log-odds, over so many frames.
OWN_ODDS, OWN_FRAMES = 4, 8


class VariantOdds:
    """The mean log-odds of traditional over simplified Han, or of Nastaliq over Naskh."""

    def __init__(
        self, scores: PageScores, script: str, frames: np.ndarray | bool, han_middle: float
    ) -> None:
        """`frames` marks those in `script`. `han_middle` lies midway between the forms of Han."""
        self._script = script
        self._first, self._second = ("Arab", "Aran") if script == "Arab" else VARIANTS[script]
        self._undecided = HAN_UNDECIDED if script == "Hani" else 0
        self._frame_counts = scores.lines.counts
        first = scores.of_class(self._first) + 1e-4
        second = scores.of_class(self._second) + 1e-4
        favoured = (self._second in scores.expected) - (self._first in scores.expected)
        odds = np.log(second / first) + EXPECTED / 2 * favoured
        if script == "Hani":
            odds -= han_middle
        weights = first + second
        self.page = float(np.average(odds, weights=weights * frames))
        self._lines = scores.lines.sum(weights * odds) / scores.lines.sum(weights)

    def codes_by_line(self) -> list[str]:
        """Return each line's variant, which is its page's unless it clearly differs."""
        differs = (abs(self._lines) > OWN_ODDS) & (self._frame_counts >= OWN_FRAMES)
        return [*map(self._code, np.where(differs, self._lines, self.page).tolist())]

    def lead(self) -> float:
        """Return how far the page's log-odds are from those that would give it another code."""
        return abs(abs(self.page) - self._undecided)

    def _code(self, odds: float) -> str:
        if abs(odds) < self._undecided:
            return self._script
        return self._second if odds > 0 else self._first
