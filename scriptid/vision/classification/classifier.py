"""Read lines with the classifier network: first which way up they are, then their scripts."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from scriptid.vision.classification.cascade import Cascade
from scriptid.vision.classification.predictions import LinePrediction
from scriptid.vision.classification.scores import PageScores
from scriptid.vision.classification.windows import Place, cut, middles, spread, tiling
from scriptid.vision.inputs import (
    FRAMES,
    INK_HEIGHT,
    WINDOW_WIDTH,
    FrameNetwork,
    Orientation,
    log_softmax,
    softmax,
)
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid
from scriptid.vision.spans import Spans, weighted_quantile

LEGIBLE_HEIGHT = 17  # pixels; a page whose lines were decoded smaller is decoded again
PROBES = (4, 12, 40)  # windows that settle the rotation, from a clear page to a doubtful one
CLEAR_ROTATION = 3.0  # mean log-odds of the best rotation over the next
UPRIGHT_PRIOR = 2.5  # log-odds: most pages are stored upright
STRAY_ODDS = 3.0  # log-odds that turn one line against its page
SKIM_WINDOWS = 60  # for a page, though each line gets at least one
SCANT = 8  # windows; so little text is read from several views, since one may be framed badly
VIEWS = ((1, 0), (0.8, 0), (1.25, 0), (1.1, -0.12), (1.1, 0.12))  # height and shift, in lines
GOLDEN = 0.618  # staggers samples, so that they do not line up under each other


class NetworkClassifier:
    def __init__(self, network: FrameNetwork, scout: FrameNetwork | None = None) -> None:
        self._network, self._at, self.classes = network, network.channels, network.classes
        self._cascade = scout and Cascade(scout, network)
        self._cache = WeakKeyDictionary[Pyramid, dict[Place, np.ndarray]]()

    def rotation(self, page: Pyramid, lines: Sequence[Line]) -> int:
        """Return how far clockwise the page is turned, in degrees."""
        lengths = [line.length for line in lines]
        page.need(LEGIBLE_HEIGHT / weighted_quantile([ln.height for ln in lines], lengths, 0.3))
        places = [place for line in lines for place in tiling(line)]
        for most in PROBES:
            count = len(probes := spread(places, most))
            windows = cut(page, probes)
            is_level = count == PROBES[0] and not any(line.quarter for line, _ in probes)
            if is_level and self._cascade and self._cascade.is_upright(windows):
                return 0
            logits = self._network.logits(np.concatenate([windows, windows[:, ::-1, ::-1]]))
            orientations = log_softmax(logits[..., self._at.orientations].mean(axis=1))
            orientations = (orientations[:count] + np.roll(orientations[count:], 2, axis=1)) / 2
            # A short line is mostly paper, and digits look much the same either way up.
            weights = [
                min(line.length / line.height * INK_HEIGHT / WINDOW_WIDTH, 1) for line, _ in probes
            ]
            turns = [
                np.roll(orientation, line.quarter)
                for orientation, (line, _) in zip(orientations, probes, strict=True)
            ]
            scores = np.average(np.maximum(turns, -6), axis=0, weights=weights)
            if count == len(places) or np.diff(np.sort(scores))[-1] > CLEAR_ROTATION:
                break
        scores[0] += UPRIGHT_PRIOR / sum(weights) ** 0.5
        return 90 * int(scores.argmax())

    def read(
        self, page: Pyramid, lines: Sequence[Line], whole: bool, so_far: PageScores | None = None
    ) -> list[LinePrediction]:
        """Read all of each line, or else samples. A line found to be upside down is turned."""
        predictions, flipped = self._read(page, lines, whole, so_far)
        strays = np.flatnonzero(flipped > STRAY_ODDS).tolist()
        if strays:
            turned, still = self._read(page, [lines[n].reversed() for n in strays], whole, so_far)
            for number, prediction, odds in zip(strays, turned, still, strict=True):
                if odds < -STRAY_ODDS:
                    predictions[number] = prediction
        return predictions

    def _read(
        self, page: Pyramid, lines: Sequence[Line], whole: bool, so_far: PageScores | None
    ) -> tuple[list[LinePrediction], np.ndarray]:
        """Return predictions, and the log-odds that each line is upside down."""
        tilings = [tiling(line) for line in lines]
        is_scant = sum(map(len, tilings)) <= SCANT
        whole |= is_scant
        chosen = tilings if whole else _skim(tilings)
        places = [place for own in chosen for place in own]
        if is_scant:
            logits = np.mean([self._network.logits(cut(page, places, *view)) for view in VIEWS], 0)
        else:
            logits = self._logits(page, places, whole, so_far)
        logits = logits.reshape(-1, logits.shape[2])
        probabilities = softmax(logits[:, self._at.scripts])
        frames = Spans([FRAMES * len(starts) for starts in chosen])
        means = frames.sum(logits[:, self._at.orientations]) / frames.counts[:, None]
        handwritten = (frames.sum(logits[:, self._at.handwritten]) / frames.counts).tolist()
        along = middles(places).ravel()
        order = np.lexsort((along, frames.owner))
        along, probabilities = along[order], probabilities[order]
        lengths = np.array([line.length for line in lines])
        ends = frames.firsts + np.maximum(frames.sum(along < lengths[frames.owner]), 1)
        columns = (means[:, Orientation.COLUMN] > means[:, Orientation.UPRIGHT]).tolist()
        predictions = []
        for n, own in enumerate(map(slice, frames.firsts.tolist(), ends.tolist())):
            prediction = LinePrediction(
                line=lines[n],
                places=along[own],
                probabilities=probabilities[own],
                handwritten=handwritten[n],
                column=columns[n],
                whole=len(chosen[n]) == len(tilings[n]),
            )
            predictions.append(prediction)
        flipped = means[:, [Orientation.FLIPPED, Orientation.FLIPPED_COLUMN]].max(axis=1)
        return predictions, flipped - means[:, [Orientation.UPRIGHT, Orientation.COLUMN]].max(
            axis=1
        )

    def _logits(
        self, page: Pyramid, places: list[Place], whole: bool, so_far: PageScores | None
    ) -> np.ndarray:
        """Answer for windows, without reading again those that a skim of the page has read."""
        known = self._cache.setdefault(page, {})
        if fresh := [place for place in places if place not in known]:
            windows = cut(page, fresh)
            # The search for a second script goes without the scout, which may overlook a word.
            if self._cascade and (so_far or not whole):
                known |= zip(fresh, self._cascade.logits(windows, so_far), strict=True)
            else:
                known |= zip(fresh, self._network.logits(windows), strict=True)
        return np.array([known[place] for place in places])


def _skim(tilings: list[list[Place]]) -> list[list[Place]]:
    share = min(SKIM_WINDOWS / sum(map(len, tilings)), 1)
    counts = (max(round(share * len(places)), 1) for places in tilings)
    return [spread(tilings[n], count, n * GOLDEN % 1) for n, count in enumerate(counts)]
