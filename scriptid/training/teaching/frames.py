"""Cut a labelled page into the frames that an adapter is fitted to."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from scriptid.models import load_network
from scriptid.models.description import read_description
from scriptid.scripts import NO_SCRIPT, NO_TEXT, VARIANTS
from scriptid.training.teaching.marking import Marked
from scriptid.vision.classification.lessons import windows_of
from scriptid.vision.classification.windows import Windows
from scriptid.vision.inputs import (
    WINDOW_HEIGHT,
    WINDOW_WIDTH,
    Orientation,
    softmax,
    standard_windows,
)
from scriptid.vision.lines import Line

SURE = 0.8
WINDOWS_A_ROW = 40
PASSES = 4  # over a row's lines, each as if in another typeface
# The log-odds that a page is brought to, when it is taught as handwritten or as printed
CLEAR_HANDWRITING = 5.0


@dataclass(frozen=True)
class Frames:
    """What one row teaches. The arrays hold the classifier's features."""

    script: str  # empty if the row is only about handwriting
    is_part: bool  # it is about a box, and not a whole page
    mean: np.ndarray  # over all its frames
    misread: np.ndarray  # each frame upright, and then each upside down
    orientations: np.ndarray  # of the misread frames
    read_right: np.ndarray
    handwriting_shift: float | None  # the log-odds that the classifier falls short by


class FrameCutter:
    def __init__(self, files: Mapping[str, bytes], most_frames: int) -> None:
        self._network = load_network(files["classifier.onnx"], read_description(files))
        self._classes = self._network.classes
        self._most_frames = most_frames

    def frames(self, marked: Marked, rng: Random) -> Frames | None:
        """Return None if the row's lines hold nothing but digits."""
        windows, is_inside, orientations = _varied_windows(marked, rng)
        outputs = self._network.run(standard_windows(windows))
        probabilities = softmax(outputs["answers"][..., self._network.channels.scripts])
        if marked.row.script not in (NO_SCRIPT, NO_TEXT):  # a page's digits are not in its script
            is_inside &= probabilities[..., self._classes.index(NO_SCRIPT)] < 0.5
        if not is_inside.any():
            return None
        script, is_misread, is_right = self._judge(marked.row.script, probabilities, is_inside)
        flipped = self._network.run(standard_windows(windows[:, ::-1, ::-1]))["features"][:, ::-1]
        misread = _some(is_misread, self._most_frames // 2, rng)
        ways = orientations[misread[0]]

        plain, is_line = windows_of(marked.page, marked.lines, WINDOWS_A_ROW)
        as_scanned = self._network.run(standard_windows(plain))
        handwriting = as_scanned["answers"][..., self._network.channels.handwritten].mean()
        return Frames(
            script=script,
            is_part=marked.row.box is not None,
            mean=as_scanned["features"][is_line].mean(axis=0),
            misread=np.concatenate([outputs["features"][misread], flipped[misread]]),
            orientations=np.concatenate([ways, (ways + 2) % len(Orientation)]),
            read_right=outputs["features"][_some(is_right, self._most_frames // 8, rng)],
            handwriting_shift=_handwriting_shift(marked.row.handwritten, float(handwriting)),
        )

    def _judge(
        self, script: str, probabilities: np.ndarray, is_inside: np.ndarray
    ) -> tuple[str, np.ndarray, np.ndarray]:
        """Return the class to teach, the frames that need it, and those that are read right."""
        nowhere = np.zeros_like(is_inside)
        if not script:
            return script, nowhere, nowhere
        if script == "Hani":  # which is either form, so the likelier is taught
            columns = [self._classes.index(form) for form in VARIANTS[script]]
            script = self._classes[max(columns, key=lambda n: probabilities[is_inside, n].sum())]
        elif script in self._classes:
            columns = [self._classes.index(script)]
        else:
            return script, is_inside, nowhere
        own = probabilities[..., columns].sum(axis=-1)
        is_misread = is_inside & (own < SURE)
        if own[is_inside].mean() > 0.5:  # on a page that is read right, sure frames are foreign
            is_misread &= probabilities.max(axis=-1) < SURE
        return script, is_misread, is_inside & ~is_misread


def _handwriting_shift(handwritten: bool | None, log_odds: float) -> float | None:
    if handwritten is None:
        return None
    if handwritten:
        return max(CLEAR_HANDWRITING - log_odds, 0)
    return min(-CLEAR_HANDWRITING - log_odds, 0)


def _some(is_wanted: np.ndarray, most: int, rng: Random) -> tuple[np.ndarray, np.ndarray]:
    """Return the window and the frame of at most so many of the wanted frames."""
    windows, frames = np.nonzero(is_wanted)
    chosen = rng.sample(range(len(windows)), min(len(windows), most))
    return windows[chosen], frames[chosen]


def _varied_windows(marked: Marked, rng: Random) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return windows, which of their frames lie inside a line, and each one's orientation."""
    lines = [
        Line(line.centerline, line.height * rng.lognormvariate(0, 0.1))
        for line in marked.lines * PASSES
    ]
    windows = Windows.along(lines)
    count = min(len(windows), PASSES * WINDOWS_A_ROW)
    windows = windows.only(np.array(rng.sample(range(len(windows)), count)))
    pixels = np.array([_restyled(window, rng) for window in windows.cut(marked.page)])
    is_column = [(lines[owner].quarter - marked.turns) % 2 for owner in windows.owners]
    orientations = np.where(is_column, Orientation.COLUMN, Orientation.UPRIGHT)
    return pixels, windows.is_inside(), orientations


def _restyled(window: np.ndarray, rng: Random) -> np.ndarray:
    """Lean, widen and embolden a window, so that what is taught holds beyond its own typeface."""
    lean, stretch = rng.gauss(0, 0.1), rng.lognormvariate(0, 0.12)
    shift = (1 - stretch) * WINDOW_WIDTH / 2 - lean * WINDOW_HEIGHT / 2
    matrix = np.array([[stretch, lean, shift], [0, 1, rng.gauss(0, 0.8)]])
    moved = cv2.warpAffine(window, matrix, window.shape[::-1], borderMode=cv2.BORDER_REFLECT)
    weighted = rng.choice((cv2.erode, cv2.dilate))(moved, np.ones((2, 2), np.uint8))
    share = rng.random()
    return cv2.addWeighted(weighted, share, moved, 1 - share, 0)
