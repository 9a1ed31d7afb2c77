"""Let the scout, a fast network, read a page, and the large classifier what it leaves in doubt."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scriptid.scripts import NO_SCRIPT, NO_TEXT
from scriptid.vision.classification.families import families
from scriptid.vision.classification.windows import Windows, evenly_spaced
from scriptid.vision.inputs import FrameNetwork, softmax
from scriptid.vision.pyramid import Pyramid
from scriptid.vision.spans import weighted_quantile

# The windows of a page that each network reads at the most. Every line gets one, however many.
SCOUT_WINDOWS = 320
CLASSIFIER_WINDOWS = 88
MOST_SUSPECTS = 24  # windows that are read again because they may show another script
SUSPECT = 0.8  # the probability of other scripts, over two frames, that makes a window such
SPOT_CHECKS = 3  # windows that are read again in any case, since the scout can be surely wrong
ESTABLISHED_SHARE = 0.1  # of a page's letters. A script with so many needs no second look


class Doubt(NamedTuple):
    """How unsure the scout is of a page. A model states the most of each that it can trust."""

    script: float  # the median frame's probability of being in another script than its likeliest
    handwriting: float  # the mean log-odds of handwriting


class Scouting:
    """The scout's reading of one page."""

    def __init__(self, scout: FrameNetwork, page: Pyramid, windows: Windows) -> None:
        self.pixels = windows.cut(page)
        self.logits = scout.logits(self.pixels)
        self._scout = scout
        self._is_inside = windows.is_inside()
        self._probabilities = softmax(self.logits[..., scout.channels.scripts])
        self._families = families(scout.classes)
        self._amounts = self._amounts_in(self._probabilities)
        self._is_established = self._amounts > ESTABLISHED_SHARE * self._amounts.sum()

    def _amounts_in(self, probabilities: np.ndarray) -> np.ndarray:
        """Return how many frames of some windows are in each script."""
        return np.einsum("wfc->c", probabilities) @ self._families.members

    def main_script(self) -> str:
        return self._families.scripts[self._amounts.argmax()]

    def agrees_with(self, logits: np.ndarray) -> bool:
        """Say whether other logits of some windows show one of the page's main scripts."""
        amounts = self._amounts_in(softmax(logits[..., self._scout.channels.scripts]))
        return bool(self._is_established[amounts.argmax()])

    def doubt(self) -> Doubt:
        classes = self._scout.classes
        frames = self._probabilities[self._is_inside]
        frames[:, [classes.index(NO_SCRIPT), classes.index(NO_TEXT)]] = 0
        lettered = frames @ np.ones(len(classes), "f4") + 1e-6
        likeliest = frames[np.arange(len(frames)), frames.argmax(axis=1)]
        handwriting = self.logits[..., self._scout.channels.handwritten].mean()
        return Doubt(1 - weighted_quantile(likeliest / lettered, lettered, 0.5), float(handwriting))

    def suspects(self) -> np.ndarray:
        """Return the windows with two frames in a row that fit none of the page's main scripts."""
        is_foreign = self._families.members @ ~self._is_established  # 1 or 0 for each class
        misfits = self._probabilities @ is_foreign * self._is_inside
        worst_pairs = (misfits[:, 1:] + misfits[:, :-1]).max(axis=1) / 2
        worst_first = np.argsort(-worst_pairs, kind="stable")[:MOST_SUSPECTS]
        return worst_first[worst_pairs[worst_first] > SUSPECT]


@dataclass(frozen=True)
class Cascade:
    scout: FrameNetwork
    classifier: FrameNetwork
    trusted: Doubt  # a page with more of either doubt goes to the classifier

    def read(self, page: Pyramid, windows: Windows) -> tuple[Windows, np.ndarray]:
        """Return the windows that were read, and their logits."""
        windows = windows.only(windows.some_of_each_line(SCOUT_WINDOWS))
        scouting = Scouting(self.scout, page, windows)
        suspects = scouting.suspects()
        doubt = scouting.doubt()
        if doubt.script < self.trusted.script and doubt.handwriting < self.trusted.handwriting:
            spot_checks = evenly_spaced(len(windows), SPOT_CHECKS)
            chosen = np.union1d(spot_checks, suspects)
            scouting.logits[chosen] = self.classifier.logits(scouting.pixels[chosen])
            if scouting.agrees_with(scouting.logits[spot_checks]):
                return windows, scouting.logits
        chosen = np.union1d(windows.some_of_each_line(CLASSIFIER_WINDOWS - len(suspects)), suspects)
        return windows.only(chosen), self.classifier.logits(scouting.pixels[chosen])
