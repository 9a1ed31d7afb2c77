"""Cut a labelled page into the frames that an adapter is fitted to."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from scriptid.models import load_network
from scriptid.models.description import read_description
from scriptid.scripts import NO_SCRIPT, NO_TEXT, with_variants
from scriptid.training.teaching.marking import Marked
from scriptid.vision.classification import windows as tiles
from scriptid.vision.inputs import (
    WINDOW_HEIGHT,
    WINDOW_WIDTH,
    Orientation,
    log_softmax,
    standard_windows,
)
from scriptid.vision.lines import Line

SURE = 0.8
WINDOWS_A_ROW = 40  # so that a dense page does not drown a single line
PASSES = 4  # over a row's lines, each as if in another typeface


@dataclass(frozen=True)
class Frames:
    script: str  # the row's, or the variant of it that the frames show
    features: np.ndarray
    orientations: np.ndarray


class FrameCutter:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._network = load_network(files["classifier.onnx"], read_description(files))
        self._classes = self._network.classes

    def frames(self, marked: Marked, rng: Random) -> Frames | None:
        row, page, cut = marked.row, marked.page, []
        for line in marked.lines:
            orientation = (
                Orientation.COLUMN if (line.quarter - marked.turns) % 2 else Orientation.UPRIGHT
            )
            for _ in range(PASSES):
                loose = Line(line.centerline, line.height * rng.lognormvariate(0, 0.1))
                own = tiles.tiling(loose)
                windows, places = tiles.cut(page, own), tiles.middles(own)
                cut += [
                    (w, p < line.length, orientation) for w, p in zip(windows, places, strict=True)
                ]
        cut = rng.sample(cut, min(len(cut), PASSES * WINDOWS_A_ROW))
        windows = np.array([_restyled(window, rng) for window, _, _ in cut])
        outputs = self._network.run(standard_windows(windows))
        logits, features = outputs["answers"], outputs["features"]
        probabilities = np.exp(log_softmax(logits[..., self._network.channels.scripts]))
        keep = np.array([is_inside for _, is_inside, _ in cut])
        if row.script not in (NO_SCRIPT, NO_TEXT):  # a page's digits are not in its script
            keep &= probabilities[..., self._classes.index(NO_SCRIPT)] < 0.5
        if not keep.any():
            return None
        variants = [code for code in with_variants(row.script) if code in self._classes]
        totals = dict(zip(self._classes, probabilities[keep].sum(axis=0), strict=True))
        script = max(variants, key=totals.__getitem__, default=row.script)
        if script in self._classes:
            own = probabilities[..., [*map(self._classes.index, variants)]].sum(axis=-1)
            if own[keep].mean() > 0.5:  # on a page that is read right, these are foreign words
                keep &= probabilities.max(axis=-1) < SURE
            keep &= own < SURE  # what is read right needs no teaching
        ways = np.broadcast_to([[orientation] for *_, orientation in cut], keep.shape)[keep]
        flipped = self._network.run(standard_windows(windows[:, ::-1, ::-1]))["features"][:, ::-1]
        both = np.concatenate([features[keep], flipped[keep]])
        return Frames(script, both, np.concatenate([ways, (ways + 2) % 4]))


def _restyled(window: np.ndarray, rng: Random) -> np.ndarray:
    """Lean, widen and embolden a window, so that what is taught holds beyond its own typeface."""
    lean, stretch = rng.gauss(0, 0.1), rng.lognormvariate(0, 0.12)
    shift = (1 - stretch) * WINDOW_WIDTH / 2 - lean * WINDOW_HEIGHT / 2
    matrix = np.array([[stretch, lean, shift], [0, 1, rng.gauss(0, 0.8)]])
    moved = cv2.warpAffine(window, matrix, window.shape[::-1], borderMode=cv2.BORDER_REFLECT)
    weighted = rng.choice((cv2.erode, cv2.dilate))(moved, np.ones((2, 2), np.uint8))
    share = rng.random()
    return cv2.addWeighted(weighted, share, moved, 1 - share, 0)
