"""Decide which pages a taught model may answer differently: those that look like a taught one.

A page's look is the mean of the classifier's features over its frames. Every other page goes
through the untaught networks, and so keeps its answers exactly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scriptid.vision.classification.adapter import AdapterHead
from scriptid.vision.classification.classifier import NetworkClassifier
from scriptid.vision.classification.presence import RUN
from scriptid.vision.classification.windows import Windows, evenly_spaced
from scriptid.vision.inputs import FrameNetwork, standard_windows
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

# The windows that give a page's look, and those that are searched for a few taught words
WINDOWS, SEARCHED_WINDOWS = 16, 96
# A lesson counts only if the page is nearly as like it as it is like any other.
MARGIN = 0.08
# Of the least likeness, for a page's sample. Its compression makes it less like anything.
SAMPLE_ALLOWANCE = 0.75


@dataclass(frozen=True, eq=False)
class Lessons:
    """One lesson for each row that was taught. These are the arrays of `lessons.npz`."""

    usual: np.ndarray  # the mean features of all scripts
    whitening: np.ndarray  # makes every direction in which looks vary count about equally
    looks: np.ndarray  # of unit length
    least_likeness: np.ndarray  # the cosine from which a page counts as like each
    scripts: np.ndarray  # empty where a lesson is only about handwriting
    is_local: np.ndarray  # it also applies to a few words of a page that is otherwise unlike it
    handwriting_shifts: np.ndarray  # log-odds to add. NaN where a lesson says nothing of that

    def likeness(self, features: np.ndarray) -> np.ndarray:
        """Return how like each lesson some frames are, from -1 to 1."""
        return self.looks @ look_of(features, self.usual, self.whitening)


class Advice(NamedTuple):
    """What the lessons that a page is like move its answer towards."""

    scripts: frozenset[str]
    handwriting_shift: float  # log-odds, so above 0 for handwriting and below 0 for print

    def contradicts(self, script: str, is_handwritten: bool) -> bool:
        """Say whether the advice could turn this answer into another."""
        shift_away = -self.handwriting_shift if is_handwritten else self.handwriting_shift
        return bool(self.scripts - {script}) or shift_away > 0


def look_of(features: np.ndarray, usual: np.ndarray, whitening: np.ndarray) -> np.ndarray:
    look = (features.mean(axis=0) - usual) @ whitening
    return look / np.linalg.norm(look)


def windows_of(page: Pyramid, lines: Sequence[Line], most: int) -> tuple[np.ndarray, np.ndarray]:
    """Return windows from all over the lines, and which of their frames lie inside a line."""
    windows = Windows.along(lines).spread(most)
    return windows.cut(page), windows.is_inside()


@dataclass(frozen=True)
class Teaching:
    network: FrameNetwork  # the untaught classifier
    head: AdapterHead
    lessons: Lessons

    def advice_for(self, page: Pyramid, lines: Sequence[Line]) -> Advice | None:
        """Return the advice of the lessons which the page is like, if they have any."""
        lessons = self.lessons
        likeness = self._likeness(page, lines)
        allowance = SAMPLE_ALLOWANCE if page.medium == "sample" else 1
        applies = likeness > allowance * lessons.least_likeness
        applies &= lessons.is_local | (likeness > likeness.max() - MARGIN)
        scripts = frozenset(lessons.scripts[applies].tolist()) - {""}
        judges = applies & ~np.isnan(lessons.handwriting_shifts)
        shift = 0.0
        if judges.any():
            shift = float(lessons.handwriting_shifts[judges][likeness[judges].argmax()])
        return Advice(scripts, shift) if scripts or shift else None

    def classifier_for(self, page: Pyramid, lines: Sequence[Line]) -> NetworkClassifier | None:
        """Return a classifier that follows the advice for the page, if there is any."""
        advice = self.advice_for(page, lines)
        if advice is None:
            return None
        head = self.head.only(advice.scripts)
        return NetworkClassifier(head.on(self.network, advice.handwriting_shift))

    def _likeness(self, page: Pyramid, lines: Sequence[Line]) -> np.ndarray:
        """Return the page's likeness to each lesson, whichever way up that is greater."""
        lessons = self.lessons
        is_searched = lessons.is_local.any()
        windows, is_inside = windows_of(page, lines, SEARCHED_WINDOWS if is_searched else WINDOWS)
        upright = self._features(windows)[is_inside]
        # Which way up a page lies shows in a few windows.
        few = evenly_spaced(len(windows), WINDOWS)
        flipped = self._features(windows[few, ::-1, ::-1])[:, ::-1][is_inside[few]]
        best = np.maximum(lessons.likeness(upright), lessons.likeness(flipped))
        for script in set(lessons.scripts[lessons.is_local].tolist()):
            claimed = upright[self.head.only([script]).gate(upright)[:, 0] < 0.5]
            if len(claimed) >= RUN:
                is_own = lessons.is_local & (lessons.scripts == script)
                best = np.where(is_own, np.maximum(best, lessons.likeness(claimed)), best)
        return best

    def _features(self, windows: np.ndarray) -> np.ndarray:
        return self.network.run(standard_windows(windows))["features"]
