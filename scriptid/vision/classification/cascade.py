"""Have a far smaller network, the scout, read most of a printed page in the classifier's place."""

import numpy as np

from scriptid.scripts import NO_TEXT
from scriptid.vision.classification.scores import FLOOR, families
from scriptid.vision.classification.windows import spread
from scriptid.vision.inputs import FrameNetwork, Orientation, product, softmax
from scriptid.vision.spans import weighted_quantile

# Windows that the classifier reads first. It takes the larger sample for Han, whose form shows in
# few characters, and where its doubt comes near to what makes the decoder suspect a look-alike.
SAMPLE, LARGE_SAMPLE = 6, 24
SMALL_DOUBT, MOST_DOUBT = 0.08, 0.5  # past the second, a sample is no guide at all
SURE, SURE_FRAMES = 0.8, 5  # so many frames, each so likely, show a script in a sample
SURELY_PRINT = -0.5  # log-odds of handwriting
# A window is checked by the classifier when the scout's mean log of a known script is below this
# over any two frames. The worst are checked first, in rounds, as they may show a new script.
LEAST_FIT = -1.2
CHECKS, CHECKED_SHARE = (10, 24), 0.1  # windows in each round, and more in a page of very many
SURE_UPRIGHT = 0.8


class Sample:
    """Windows that the classifier has read: the scripts that they show, and how clearly."""

    def __init__(self, network: FrameNetwork, logits: np.ndarray) -> None:
        frames, (names, self._members) = (
            logits.reshape(-1, logits.shape[2]),
            families(network.classes),
        )
        self._probabilities = softmax(frames[:, network.channels.scripts])
        self._scripts = scripts = product(self._probabilities, self._members)
        self.known = np.flatnonzero((scripts > SURE).sum(axis=0) >= SURE_FRAMES).tolist()
        letters, best = scripts.sum(axis=1) + 1e-6, scripts[:, self.known].max(axis=1, initial=0)
        self.doubt = 1 - weighted_quantile(best / letters, letters, 0.5)
        self.handwritten = frames[:, network.channels.handwritten].mean()
        self.is_print = self.handwritten < SURELY_PRINT
        has_han = any(names[n] in ("Hani", "Jpan", "Kore") for n in self.known)
        self.is_enough = self.doubt < SMALL_DOUBT and not has_han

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
        self._members = families(classifier.classes)[1]
        self._is_script = self._members.any(axis=1)
        self._no_text = classifier.classes.index(NO_TEXT)

    def is_upright(self, windows: np.ndarray) -> bool:
        """Say whether the windows are all print that is plainly the right way up."""
        means = self._scout.logits(windows).mean(axis=1)
        upright = softmax(means[:, self._at.orientations])[:, Orientation.UPRIGHT]
        return bool((upright > SURE_UPRIGHT).all() and (means[:, self._at.handwritten] < 0).all())

    def sample(self, windows: np.ndarray, read: dict[int, np.ndarray]) -> Sample | None:
        """Read some windows into `read`. Return None if the scout would be no help on this page."""
        for size in (SAMPLE, LARGE_SAMPLE):
            self._read(
                windows, spread([n for n in range(len(windows)) if n not in read], size), read
            )
            sample = Sample(self._classifier, np.array([*read.values()]))
            if sample.is_enough or not sample.is_print:
                break
        return sample if sample.is_print and sample.doubt < MOST_DOUBT else None

    def logits(
        self, windows: np.ndarray, sample: Sample, read: dict[int, np.ndarray]
    ) -> np.ndarray:
        """Answer for all windows about as the classifier would, which has `read` some."""
        logits = self._scout.logits(windows)
        probabilities = softmax(logits[..., self._at.scripts])
        lettered = probabilities @ self._is_script + 1e-6
        is_odd = self._is_odd(logits, probabilities)
        known, usual = sample.known, sample.usual()
        for most in CHECKS:
            own = probabilities @ self._members[:, known] + 1e-9
            fits = lettered * np.log(own.max(axis=2) / lettered + np.exp(FLOOR))
            misfit = np.maximum(
                (fits[:, 1:] + fits[:, :-1]).min(axis=1) / 2 / LEAST_FIT, 1.5 * is_odd
            )
            unclear = [
                n for n in np.argsort(-misfit)[: (misfit > 1).sum()].tolist() if n not in read
            ]
            self._read(windows, unclear[: most + int(CHECKED_SHARE * len(windows))], read)
            if len(unclear) <= most or most == CHECKS[-1]:
                break
            wider = Sample(self._classifier, np.array([*read.values()]))
            wider.doubt = sample.doubt  # which these windows, chosen as unclear, would overstate
            known, usual = wider.known, wider.usual()
        # Letters take the sample's usual probabilities, so confidences stay the classifier's.
        mixed = own * (lettered / own.sum(axis=2))[..., None] @ usual
        blended = np.where(self._is_script, mixed, probabilities)
        logits[..., self._at.scripts] = np.log(blended + 1e-9)
        logits[~is_odd, :, self._at.handwritten] = sample.handwritten
        logits[[*read]] = [*read.values()]
        return logits

    def _is_odd(self, logits: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """Say which windows the scout takes for handwriting, upside down or no text."""
        means = logits.mean(axis=1)
        orientations = means[:, self._at.orientations].argmax(axis=1)
        is_odd = (orientations != Orientation.UPRIGHT) & (orientations != Orientation.COLUMN)
        is_odd |= means[:, self._at.handwritten] > 0
        return is_odd | (probabilities[:, :2, self._no_text].min(axis=1) > 0.3)

    def _read(self, windows: np.ndarray, which: list[int], read: dict[int, np.ndarray]) -> None:
        if which:
            read |= zip(which, self._classifier.logits(windows[which]), strict=True)
