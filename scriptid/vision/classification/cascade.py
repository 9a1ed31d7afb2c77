"""Run the classifier on windows, and spare it those that a far smaller network can confirm."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from scriptid.vision.classification.scores import FLOOR, RUN, PageScores, families
from scriptid.vision.inputs import FRAMES, Orientation, softmax, standard_windows
from scriptid.vision.spans import weighted_quantile

# Takes standard windows, and answers by window and frame: classes, then poses, then the hand.
Reader = Callable[[np.ndarray], np.ndarray]

BATCH = 32  # windows; larger batches fall out of the processor's cache
# A sample is enlarged for Han, whose form shows in few characters, and where its doubt comes near
# to what makes the verdict suspect a look-alike. Past `MOST_DOUBT` it is no guide at all.
SAMPLE, LARGE_SAMPLE = 6, 48  # windows
SMALL_DOUBT, MOST_DOUBT = 0.08, 0.5
SURE, SURE_FRAMES = 0.8, 5  # the chance and the number of frames that show a script in a sample
# The least mean log of a known script, over any run of frames in a confirmed window. On rendered
# mixed pages this confirms four windows in five, and one in 400 of those with a guest word.
LEAST_FIT = -1.2
LEAST_LETTERS = 1.5  # frames
SURE_UPRIGHT = 0.8


class _Sample:
    """Frames that the reader has read: the scripts that they show, and how clearly."""

    def __init__(
        self, probabilities: np.ndarray, members: np.ndarray, hand: float, known: Sequence[int] = ()
    ) -> None:
        self._chances, self._members, self.hand = probabilities, members, hand
        self._scripts = scripts = probabilities @ members
        is_shown = (scripts > SURE).sum(axis=0) >= SURE_FRAMES
        self.known = [*known] or np.flatnonzero(is_shown).tolist()
        letters, best = scripts.sum(axis=1) + 1e-6, scripts[:, self.known].max(axis=1, initial=0)
        self.doubt = 1 - weighted_quantile(best / letters, letters, 0.5)

    def usual(self) -> np.ndarray:
        """Return a typical frame's chances for each known script, with the sample's own doubt."""
        weights = self._scripts[:, self.known].T ** 2
        mean = np.exp(weights @ np.log(self._chances + 1e-9) / weights.sum(axis=1, keepdims=True))
        own = mean * self._members[:, self.known].T
        others = mean * self._members.any(axis=1) - own
        own, others = (part / part.sum(axis=1, keepdims=True) for part in (own, others))
        return (1 - self.doubt) * own + self.doubt * others


class Cascade:
    def __init__(self, scout: Reader, reader: Reader, classes: tuple[str, ...]) -> None:
        self._scout, self._reader, self._count = scout, reader, len(classes)
        self._scripts, self._members = families(classes)
        self._is_script = self._members.any(axis=1)

    def is_upright(self, windows: np.ndarray) -> bool:
        """Say whether the windows are all print that is plainly the right way up."""
        means = run(self._scout, windows)[..., self._count :].mean(axis=1)
        upright = softmax(means[:, :-1])[:, Orientation.UPRIGHT]
        return bool((upright > SURE_UPRIGHT).all() and (means[:, -1] < 0).all())

    def answer(self, windows: np.ndarray, so_far: PageScores | None) -> np.ndarray:
        """Answer as the reader would. Without evidence `so_far`, the reader takes a sample."""
        if so_far:
            sample = _Sample(
                so_far.probabilities, self._members, so_far.handwritten, so_far.present
            )
            return self._confirm(windows, sample)
        if len(windows) < 3 * SAMPLE:
            return run(self._reader, windows)
        answers = np.empty((len(windows), FRAMES, self._count + len(Orientation) + 1), np.float32)
        unread = np.ones(len(windows), bool)
        for size in (SAMPLE, LARGE_SAMPLE):
            chosen = _spread(np.flatnonzero(unread), size)
            answers[chosen], unread[chosen] = run(self._reader, windows[chosen]), False
            read = answers[~unread].reshape(-1, answers.shape[2])
            sample = _Sample(softmax(read[:, : self._count]), self._members, read[:, -1].mean())
            if sample.doubt < SMALL_DOUBT and self._scripts.index("Hani") not in sample.known:
                break
        if unread.any():
            answers[unread] = self._confirm(windows[unread], sample)
        return answers

    def _confirm(self, windows: np.ndarray, sample: _Sample) -> np.ndarray:
        """Have the scout read the windows, and the reader those not clearly in a known script."""
        if sample.hand > 0 or sample.doubt > MOST_DOUBT:
            return run(self._reader, windows)
        answers = run(self._scout, windows)
        probabilities = softmax(answers[..., : self._count])
        means = answers[..., self._count :].mean(axis=1)
        own = probabilities @ self._members[:, sample.known] + 1e-9
        lettered = probabilities @ self._is_script + 1e-6
        fits = lettered * np.log(own.max(axis=2) / lettered + np.exp(FLOOR))
        runs = sliding_window_view(fits, RUN, axis=1).mean(axis=2)
        poses = means[:, :-1].argmax(axis=1)
        is_clear = (runs.min(axis=1) > LEAST_FIT) & (lettered.sum(axis=1) > LEAST_LETTERS)
        is_clear &= means[:, -1] < 0
        is_clear &= (poses == Orientation.UPRIGHT) | (poses == Orientation.COLUMN)
        # Letters take the sample's usual chances, so confidences and variants are the reader's.
        mixed = own * (lettered / own.sum(axis=2))[..., None] @ sample.usual()
        answers[..., : self._count] = np.log(np.where(self._is_script, mixed, probabilities) + 1e-9)
        if not is_clear.all():
            answers[~is_clear] = run(self._reader, windows[~is_clear])
        return answers


def run(reader: Reader, windows: np.ndarray) -> np.ndarray:
    batches = (windows[n : n + BATCH] for n in range(0, len(windows), BATCH))
    return np.concatenate([reader(standard_windows(batch)) for batch in batches])


def _spread(numbers: np.ndarray, most: int) -> np.ndarray:
    count = min(most, len(numbers))
    return numbers[((np.arange(count) + 0.5) * len(numbers) / count).astype(int)]
