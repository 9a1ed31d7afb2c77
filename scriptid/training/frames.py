"""Cut a labelled page into the frames that a lesson is learnt from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from scriptid.models import frame_network, load_model
from scriptid.records import Scan
from scriptid.scripts import NO_SCRIPT, NO_TEXT, with_variants
from scriptid.training.labels import Labelled
from scriptid.vision.classifier import log_softmax, windows_of
from scriptid.vision.inputs import WINDOW_HEIGHT, WINDOW_WIDTH, Pose, standard_windows
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

WINDOWS_A_ROW = 40  # so that a dense page does not drown a single line
PASSES = 4  # over a row's lines, each as if in another typeface


@dataclass(frozen=True)
class Frames:
    row: Labelled
    script: str  # the row's, or the variant of it that the frames show
    features: np.ndarray
    poses: np.ndarray


class Cutter:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.model, self._run = load_model(files), frame_network(files)
        self._classes = self.model.analyser.classifier.classes

    def frames(self, scan: Scan, rows: Sequence[Labelled], rng: Random) -> Iterator[Frames]:
        """Yield the frames of each row that has any."""
        analyser = self.model.analyser
        page, lines, segmentation = analyser.segment(scan)
        found = self.model.analyse(scan, segmentation=segmentation)
        # A model that misreads a page cannot tell which way up it is either.
        is_read = any(found.script in with_variants(row.script) for row in rows)
        turns = found.rotation // 90 * is_read
        lines = [line.reversed() if (line.quarter - turns) % 4 > 1 else line for line in lines]
        for row in rows:
            own = _inside(lines, row.box) if row.box else lines
            poses = [Pose.COLUMN if (line.quarter - turns) % 2 else Pose.UPRIGHT for line in own]
            if own and (frames := self._of_lines(page, own, poses, row, rng)):
                yield frames

    def _of_lines(
        self, page: Pyramid, lines: list[Line], poses: list[Pose], row: Labelled, rng: Random
    ) -> Frames | None:
        cut = []
        for line, pose in zip(lines, poses, strict=True):
            for _ in range(PASSES):
                loose = Line(line.spine, line.height * rng.lognormvariate(0, 0.1))
                windows, places = windows_of(page, loose)
                cut += [(w, p < line.length, pose) for w, p in zip(windows, places, strict=True)]
        cut = rng.sample(cut, min(len(cut), PASSES * WINDOWS_A_ROW))
        windows = np.array([_restyled(window, rng) for window, _, _ in cut])
        answers, features = self._run(standard_windows(windows))
        chances = np.exp(log_softmax(answers[..., : len(self._classes)]))
        keep = np.array([is_inside for _, is_inside, _ in cut])
        if row.script not in (NO_SCRIPT, NO_TEXT):  # a page's digits are not in its script
            keep &= chances[..., self._classes.index(NO_SCRIPT)] < 0.5
        if not keep.any():
            return None
        variants = [code for code in with_variants(row.script) if code in self._classes]
        totals = dict(zip(self._classes, chances[keep].sum(axis=0), strict=True))
        script = max(variants, key=totals.__getitem__, default=row.script)
        stances = np.broadcast_to([[pose] for *_, pose in cut], keep.shape)[keep]
        flipped = self._run(standard_windows(windows[:, ::-1, ::-1]))[1][:, ::-1]
        both = np.concatenate([features[keep], flipped[keep]])
        return Frames(row, script, both, np.concatenate([stances, (stances + 2) % 4]))


def _inside(lines: list[Line], box: Sequence[int]) -> list[Line]:
    """Return the parts of lines in a box. Where none was found, the box itself is the line."""
    corner, size = np.array(box[:2]), np.array(box[2:])
    parts = []
    for line in lines:
        steps = np.linspace(0, line.length, 50)
        within = [s for s in steps if (abs(line.at(s) - corner - size / 2) <= size / 2).all()]
        if len(within) > 1:
            parts.append(line.part(within[0], within[-1]))
    if parts or not size.all():
        return parts
    half = size / 2 * (np.arange(2) == size.argmax())
    return [Line(corner + size / 2 + np.array([-half, half]), float(size.min()))]


def _restyled(window: np.ndarray, rng: Random) -> np.ndarray:
    """Lean, widen and embolden a window, so that a lesson holds beyond its own typeface."""
    lean, stretch = rng.gauss(0, 0.1), rng.lognormvariate(0, 0.12)
    shift = (1 - stretch) * WINDOW_WIDTH / 2 - lean * WINDOW_HEIGHT / 2
    matrix = np.array([[stretch, lean, shift], [0, 1, rng.gauss(0, 0.8)]])
    moved = cv2.warpAffine(window, matrix, window.shape[::-1], borderMode=cv2.BORDER_REFLECT)
    weighted = rng.choice((cv2.erode, cv2.dilate))(moved, np.ones((2, 2), np.uint8))
    share = rng.random()
    return cv2.addWeighted(weighted, share, moved, 1 - share, 0)
