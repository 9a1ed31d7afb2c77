"""Read lines with the networks: first which way up they are, and then their scripts."""

from collections.abc import Sequence

import numpy as np

from scriptid.scripts import NO_TEXT
from scriptid.vision.classification.cascade import CLASSIFIER_WINDOWS, Cascade
from scriptid.vision.classification.predictions import LinePrediction
from scriptid.vision.classification.rotation import find_rotation
from scriptid.vision.classification.show_through import showing_through
from scriptid.vision.classification.windows import Windows
from scriptid.vision.inputs import FRAMES, FrameNetwork, Orientation, softmax
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid
from scriptid.vision.spans import Spans

FEW_PROBES, MANY_PROBES = 6, 24  # windows that settle the rotation of a clear page, and of any
FEWEST_SCOUTED = 18  # windows. The classifier reads a page with fewer
STRAY_ODDS = 3.0  # log-odds of being upside down, from which one line is turned against its page
# With so few windows, one that is framed badly could decide, so each is read in several framings.
SCANT = 8
FRAMINGS = ((1, 0), (0.8, 0), (1.25, 0), (1.1, -0.12), (1.1, 0.12))  # height and shift, in lines
SCANT_STRETCH = 1.4  # gives a short word more frames, and widens the narrow type of signs


class NetworkClassifier:
    def __init__(self, network: FrameNetwork, cascade: Cascade | None = None) -> None:
        """Without a `cascade`, the `network` reads every page alone."""
        self.classes = network.classes
        self._network = network
        self._cascade = cascade

    def rotation(self, page: Pyramid, lines: Sequence[Line]) -> int:
        """Return how far clockwise the page is turned, in degrees."""
        windows = Windows.along(lines)
        attempts = [(self._network, FEW_PROBES)]
        if len(windows) > FEW_PROBES:
            attempts.append((self._network, MANY_PROBES))
        if self._cascade and len(windows) >= FEWEST_SCOUTED:
            attempts.insert(0, (self._cascade.scout, FEW_PROBES))
        return find_rotation(page, windows, attempts)

    def read(self, page: Pyramid, lines: Sequence[Line], whole: bool) -> list[LinePrediction]:
        """Read the lines of one page.

        One that is upside down among the others is turned, and show-through becomes no text.
        """
        predictions, upside_down = self._read(page, lines, whole)
        strays = np.flatnonzero(upside_down > STRAY_ODDS).tolist()
        if strays and len(lines) > 1:
            turned = [lines[number].reversed() for number in strays]
            for number, prediction, odds in zip(
                strays, *self._read(page, turned, whole), strict=True
            ):
                if odds < -STRAY_ODDS:
                    predictions[number] = prediction
        for number in showing_through(self._network, page, predictions):
            predictions[number].probabilities[:] = np.equal(self.classes, NO_TEXT)
        return predictions

    def _read(
        self, page: Pyramid, lines: Sequence[Line], whole: bool
    ) -> tuple[list[LinePrediction], np.ndarray]:
        """Return each line's prediction, and the log-odds that it is upside down."""
        windows, logits = self._logits(page, Windows.along(lines), whole)
        channels = self._network.channels
        logits = logits.reshape(-1, logits.shape[2])  # one row for each frame
        frames = Spans(FRAMES * np.bincount(windows.owners))
        orientations = frames.mean(logits[:, channels.orientations])
        is_column = orientations[:, Orientation.COLUMN] > orientations[:, Orientation.UPRIGHT]
        handwritten = frames.mean(logits[:, channels.handwritten])

        # Windows overlap, so frames are sorted along their line. Those past its end are dropped.
        places = windows.frame_places().ravel()
        is_inside = windows.is_inside().ravel()
        order = np.lexsort((places, frames.owner))
        order = order[is_inside[order]]
        places = places[order]
        probabilities = softmax(logits[order, channels.scripts])
        kept = Spans(frames.sum(is_inside)).slices()
        predictions = [
            LinePrediction(
                line=line,
                places=places[own],
                probabilities=probabilities[own],
                handwritten=odds,
                column=column,
            )
            for line, own, odds, column in zip(
                lines, kept, handwritten.tolist(), is_column.tolist(), strict=True
            )
        ]
        upright = orientations[:, [Orientation.UPRIGHT, Orientation.COLUMN]].max(axis=1)
        flipped = orientations[:, [Orientation.FLIPPED, Orientation.FLIPPED_COLUMN]].max(axis=1)
        return predictions, flipped - upright

    def _logits(self, page: Pyramid, windows: Windows, whole: bool) -> tuple[Windows, np.ndarray]:
        """Return the windows that were read, and their logits."""
        if len(windows) <= SCANT and page.medium != "sample":  # which holds just one framing
            windows = Windows.along(windows.lines, SCANT_STRETCH)
            framed = (windows.cut_alone(page, height, shift) for height, shift in FRAMINGS)
            return windows, np.mean([*map(self._network.logits, framed)], axis=0)
        if not whole:
            if self._cascade and len(windows) >= FEWEST_SCOUTED:
                return self._cascade.read(page, windows)
            windows = windows.only(windows.some_of_each_line(CLASSIFIER_WINDOWS))
        return windows, self._network.logits(windows.cut(page))
