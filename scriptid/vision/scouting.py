"""Run the classifier on windows, and spare it those that a far smaller network can confirm."""

from collections.abc import Callable, Sequence

import numpy as np

from scriptid.vision.evidence import Evidence, families
from scriptid.vision.inputs import Pose, log_softmax, standard_windows
from scriptid.vision.spans import weighted_quantile

# Takes standard windows, and answers by window and frame: classes, then poses, then the hand.
Reader = Callable[[np.ndarray], np.ndarray]

BATCH = 32  # windows; larger batches fall out of the processor's cache
SAMPLE, HAN_SAMPLE = 6, 48  # windows. The form of Han shows only in a few of its characters
SAMPLE_DOUBT = 0.07  # of its median frame: well below where the verdict suspects a look-alike
SURE, SURE_FRAMES = 0.8, 5  # the chance and the number of frames that show a script in a sample
# In a confirmed window: the most chance of any one other script in a frame, and of all on average
RIVAL, DOUBT = 0.3, 0.25
LEAST_LETTERS = 1.5  # frames
SURE_UPRIGHT = 0.8


class Scout:
    """Poor print, handwriting and unknown scripts give no clear sample, and go without it."""

    def __init__(self, scout: Reader, reader: Reader, classes: tuple[str, ...]) -> None:
        self._scout, self._reader, self._count = scout, reader, len(classes)
        self._scripts, self._members = families(classes)
        self._is_script = self._members.any(axis=1)

    def is_upright(self, windows: np.ndarray) -> bool:
        """Say whether the windows are all print that is plainly the right way up."""
        means = run(self._scout, windows)[..., self._count :].mean(axis=1)
        upright = np.exp(log_softmax(means[:, :-1])[:, Pose.UPRIGHT])
        return bool((upright > SURE_UPRIGHT).all() and (means[:, -1] < 0).all())

    def answer(self, windows: np.ndarray, so_far: Evidence | None) -> np.ndarray:
        """Answer as the reader would. Without evidence `so_far`, the reader takes a sample."""
        if so_far:
            return self._confirm(windows, so_far.chances, so_far.handwritten, so_far.present)
        if len(windows) < 3 * SAMPLE:
            return run(self._reader, windows)
        sampled = _spread(np.arange(len(windows)), SAMPLE)
        sample = run(self._reader, windows[sampled])
        rest = np.delete(np.arange(len(windows)), sampled)
        if self._scripts.index("Hani") in self._shown(sample):
            more = _spread(rest, HAN_SAMPLE)
            sample = np.concatenate([sample, run(self._reader, windows[more])])
            sampled, rest = np.append(sampled, more), np.setdiff1d(rest, more)
        answers = np.empty((len(windows), *sample.shape[1:]), sample.dtype)
        answers[sampled] = sample
        if len(rest):
            frames, hand = self._chances(sample).reshape(-1, self._count), sample[..., -1].mean()
            answers[rest] = self._confirm(windows[rest], frames, hand, self._shown(sample))
        return answers

    def _confirm(
        self, windows: np.ndarray, sample: np.ndarray, hand: float, known: Sequence[int]
    ) -> np.ndarray:
        """Have the scout read the windows, and the reader those not clearly in `known` scripts."""
        scripts = sample @ self._members
        letters = scripts.sum(axis=1) + 1e-6
        doubt = 1 - weighted_quantile(scripts.max(axis=1) / letters, letters, 0.5)
        if hand > 0 or doubt > SAMPLE_DOUBT or not known:
            return run(self._reader, windows)
        answers = run(self._scout, windows)
        chances, means = self._chances(answers), answers[..., self._count :].mean(axis=1)
        others = chances @ self._members
        own, others[..., known] = others[..., known] + 1e-9, 0
        amount, poses = own.sum(axis=(1, 2)), means[:, :-1].argmax(axis=1)
        is_clear = (others.max(axis=(1, 2)) < RIVAL) & (others.sum(axis=(1, 2)) < DOUBT * amount)
        is_clear &= (amount > LEAST_LETTERS) & (means[:, -1] < 0)
        is_clear &= (poses == Pose.UPRIGHT) | (poses == Pose.COLUMN)
        # Letters take the sample's usual chances, so confidences and variants are the reader's.
        weights = scripts[:, known].T ** 4
        usual = np.exp(weights @ np.log(sample + 1e-9) / weights.sum(axis=1, keepdims=True))
        mixed = own @ (usual * self._is_script)
        mixed *= ((chances @ self._is_script) / mixed.sum(axis=2))[..., None]
        answers[..., : self._count] = np.log(np.where(self._is_script, mixed, chances) + 1e-9)
        if not is_clear.all():
            answers[~is_clear] = run(self._reader, windows[~is_clear])
        return answers

    def _shown(self, answers: np.ndarray) -> list[int]:
        sure = (self._chances(answers) @ self._members > SURE).sum(axis=(0, 1))
        return np.flatnonzero(sure >= SURE_FRAMES).tolist()

    def _chances(self, answers: np.ndarray) -> np.ndarray:
        return np.exp(log_softmax(answers[..., : self._count]))


def run(reader: Reader, windows: np.ndarray) -> np.ndarray:
    batches = (windows[n : n + BATCH] for n in range(0, len(windows), BATCH))
    return np.concatenate([reader(standard_windows(batch)) for batch in batches])


def _spread(numbers: np.ndarray, most: int) -> np.ndarray:
    count = min(most, len(numbers))
    return numbers[((np.arange(count) + 0.5) * len(numbers) / count).astype(int)]
