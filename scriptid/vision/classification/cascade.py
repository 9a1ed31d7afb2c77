"""Run the classifier on windows, and spare it those that a far smaller network can confirm."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from scriptid.vision.classification.scores import FLOOR, RUN, PageScores, families
from scriptid.vision.inputs import FrameNetwork, Orientation, product, softmax
from scriptid.vision.spans import weighted_quantile

# A sample is enlarged for Han, whose form shows in few characters, and where its doubt comes near
# to what makes the decoder suspect a look-alike. Past `MOST_DOUBT` it is no guide at all.
SAMPLE, LARGE_SAMPLE = 6, 48  # windows
SMALL_DOUBT, MOST_DOUBT = 0.08, 0.5
SURE, SURE_FRAMES = (
    0.8,
    5,
)  # how likely, and how many, the frames are that show a script in a sample
# The least mean log of a known script, over any run of frames in a confirmed window. On rendered
# mixed pages this confirms four windows in five, and one in 400 of those with a guest word.
LEAST_FIT = -1.2
LEAST_LETTERS = 1.5  # frames
SURE_UPRIGHT = 0.8


class _Sample:
    """Frames that the classifier has read: the scripts that they show, and how clearly."""

    def __init__(
        self,
        probabilities: np.ndarray,
        members: np.ndarray,
        handwritten: float,
        known: Sequence[int] = (),
    ) -> None:
        self._probabilities, self._members, self.handwritten = probabilities, members, handwritten
        self._scripts = scripts = product(probabilities, members)
        is_shown = (scripts > SURE).sum(axis=0) >= SURE_FRAMES
        self.known = [*known] or np.flatnonzero(is_shown).tolist()
        letters, best = scripts.sum(axis=1) + 1e-6, scripts[:, self.known].max(axis=1, initial=0)
        self.doubt = 1 - weighted_quantile(best / letters, letters, 0.5)

    def usual(self) -> np.ndarray:
        """Return a typical frame's probabilities for each known script, with this doubt."""
        weights = self._scripts[:, self.known].T ** 2
        logs = np.log(self._probabilities + 1e-9)
        mean = np.exp(product(weights, logs) / weights.sum(axis=1, keepdims=True))
        own = mean * self._members[:, self.known].T
        others = mean * self._members.any(axis=1) - own
        own, others = (part / part.sum(axis=1, keepdims=True) for part in (own, others))
        return (1 - self.doubt) * own + self.doubt * others


class Cascade:
    def __init__(self, scout: FrameNetwork, classifier: FrameNetwork) -> None:
        self._scout, self._classifier, self._at = scout, classifier, classifier.channels
        self._scripts, self._members = families(classifier.classes)
        self._is_script = self._members.any(axis=1)

    def is_upright(self, windows: np.ndarray) -> bool:
        """Say whether the windows are all print that is plainly the right way up."""
        means = self._scout.logits(windows).mean(axis=1)
        upright = softmax(means[:, self._at.orientations])[:, Orientation.UPRIGHT]
        return bool((upright > SURE_UPRIGHT).all() and (means[:, self._at.handwritten] < 0).all())

    def logits(self, windows: np.ndarray, so_far: PageScores | None) -> np.ndarray:
        """Answer as the classifier would. Without scores `so_far`, it reads a sample first."""
        if so_far:
            known = so_far.handwritten, so_far.present
            return self._confirm(windows, _Sample(so_far.probabilities, self._members, *known))
        if len(windows) < 3 * SAMPLE:
            return self._classifier.logits(windows)
        unread, order, parts = np.arange(len(windows)), [], []
        for size in (SAMPLE, LARGE_SAMPLE):
            order.append(_spread(unread, size))
            parts.append(self._classifier.logits(windows[order[-1]]))
            unread, read = np.setdiff1d(unread, order[-1], True), np.vstack(parts)
            read = read.reshape(-1, read.shape[2])
            handwritten = read[:, self._at.handwritten].mean()
            sample = _Sample(softmax(read[:, self._at.scripts]), self._members, handwritten)
            if sample.doubt < SMALL_DOUBT and self._scripts.index("Hani") not in sample.known:
                break
        if len(unread):
            parts.append(self._confirm(windows[unread], sample))
        return np.vstack(parts)[np.argsort(np.concatenate([*order, unread]))]

    def _confirm(self, windows: np.ndarray, sample: _Sample) -> np.ndarray:
        """Have the scout read windows, and the classifier those not clearly in a known script."""
        if sample.handwritten > 0 or sample.doubt > MOST_DOUBT:
            return self._classifier.logits(windows)
        logits = self._scout.logits(windows)
        probabilities, means = softmax(logits[..., self._at.scripts]), logits.mean(axis=1)
        own = probabilities @ self._members[:, sample.known] + 1e-9
        lettered = probabilities @ self._is_script + 1e-6
        fits = lettered * np.log(own.max(axis=2) / lettered + np.exp(FLOOR))
        runs = sliding_window_view(fits, RUN, axis=1).mean(axis=2)
        orientations = means[:, self._at.orientations].argmax(axis=1)
        is_clear = (runs.min(axis=1) > LEAST_FIT) & (lettered.sum(axis=1) > LEAST_LETTERS)
        is_clear &= means[:, self._at.handwritten] < 0
        is_clear &= (orientations == Orientation.UPRIGHT) | (orientations == Orientation.COLUMN)
        # Letters take the sample's usual probabilities, so confidences stay the classifier's.
        mixed = own * (lettered / own.sum(axis=2))[..., None] @ sample.usual()
        logits[..., self._at.scripts] = np.log(
            np.where(self._is_script, mixed, probabilities) + 1e-9
        )
        if not is_clear.all():
            logits[~is_clear] = self._classifier.logits(windows[~is_clear])
        return logits


def _spread(numbers: np.ndarray, most: int) -> np.ndarray:
    count = min(most, len(numbers))
    return numbers[((np.arange(count) + 0.5) * len(numbers) / count).astype(int)]
