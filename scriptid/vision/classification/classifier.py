"""Read lines with the classifier network: first which way up they are, then their scripts."""

from collections.abc import Sequence
from math import ceil
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from scriptid.vision.classification.cascade import Cascade
from scriptid.vision.classification.predictions import LinePrediction
from scriptid.vision.classification.scores import PageScores
from scriptid.vision.inputs import (
    FRAME_WIDTH,
    FRAMES,
    INK_HEIGHT,
    WINDOW_HEIGHT,
    WINDOW_WIDTH,
    FrameNetwork,
    Orientation,
    log_softmax,
    softmax,
)
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid
from scriptid.vision.spans import Spans, weighted_quantile

Place = tuple[Line, float]  # a window's line, and how far along it the window starts

LEGIBLE_HEIGHT = 17  # pixels; a page whose lines were decoded smaller is decoded again
PROBES = (4, 12, 40)  # windows that settle the rotation, from a clear page to a doubtful one
CLEAR_ROTATION = 3.0  # mean log-odds of the best rotation over the next
UPRIGHT_PRIOR = 2.5  # log-odds: most pages are stored upright
STRAY_ODDS = 3.0  # log-odds that turn one line against its page
SKIM_WINDOWS = 60  # for a page, though each line gets at least one
MARGIN = 0.1  # heights of paper before a line's first letter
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
        places = [(line, start) for line in lines for start in _starts(line)]
        for most in PROBES:
            count = min(most, len(places))
            probes = [places[int((n + 0.5) * len(places) / count)] for n in range(count)]
            windows = _cut(page, probes)
            is_level = count == PROBES[0] and not any(line.quarter for line, _ in probes)
            if is_level and self._cascade and self._cascade.is_upright(windows):
                return 0
            logits = self._network.logits(np.concatenate([windows, windows[:, ::-1, ::-1]]))
            orientations = log_softmax(logits[..., self._at.orientations].mean(axis=1))
            orientations = (orientations[:count] + np.roll(orientations[count:], 2, axis=1)) / 2
            # A short line is mostly paper, and digits look much the same either way up.
            weights = [min(line.length / _step(line) / WINDOW_WIDTH, 1) for line, _ in probes]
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
        tilings = [_starts(line) for line in lines]
        is_scant = sum(map(len, tilings)) <= SCANT
        whole |= is_scant
        chosen = tilings if whole else _skim(tilings)
        places = [(ln, start) for ln, starts in zip(lines, chosen, strict=True) for start in starts]
        if is_scant:
            logits = np.mean([self._network.logits(_cut(page, places, *view)) for view in VIEWS], 0)
        else:
            logits = self._logits(page, places, whole, so_far)
        logits = logits.reshape(-1, logits.shape[2])
        probabilities = softmax(logits[:, self._at.scripts])
        frames = Spans([FRAMES * len(starts) for starts in chosen])
        means = frames.sum(logits[:, self._at.orientations]) / frames.counts[:, None]
        handwritten = (frames.sum(logits[:, self._at.handwritten]) / frames.counts).tolist()
        along = _middles(places).ravel()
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
            windows = _cut(page, fresh)
            # The search for a second script goes without the scout, which may overlook a word.
            if self._cascade and (so_far or not whole):
                known |= zip(fresh, self._cascade.logits(windows, so_far), strict=True)
            else:
                known |= zip(fresh, self._network.logits(windows), strict=True)
        return np.array([known[place] for place in places])


def windows_of(page: Pyramid, line: Line) -> tuple[np.ndarray, np.ndarray]:
    """Return the windows that tile a line, and how far along it each of their frames lies."""
    places = [(line, start) for start in _starts(line)]
    return _cut(page, places), _middles(places)


def _middles(places: list[Place]) -> np.ndarray:
    starts, steps = np.array([(start, _step(line)) for line, start in places]).T[:, :, None]
    return starts + (np.arange(FRAMES) + 0.5) * FRAME_WIDTH * steps


def _step(line: Line) -> float:
    """Return the page's pixels to one of a window's."""
    return line.height / INK_HEIGHT


def _starts(line: Line) -> list[float]:
    """Return where the windows start that tile a line."""
    width, margin = WINDOW_WIDTH * _step(line), MARGIN * line.height
    count = max(ceil(line.length / width - 0.1), 1)
    stride = (line.length + 2 * margin - width) / max(count - 1, 1)
    return [n * stride - margin for n in range(count)]


def _skim(tilings: list[list[float]]) -> list[list[float]]:
    share, chosen = min(SKIM_WINDOWS / sum(map(len, tilings)), 1), []
    for number, starts in enumerate(tilings):
        count, stagger = max(round(share * len(starts)), 1), number * GOLDEN % 1
        chosen.append([starts[int((n + stagger) * len(starts) / count)] for n in range(count)])
    return chosen


def _cut(page: Pyramid, places: list[Place], height: float = 1, shift: float = 0) -> np.ndarray:
    """Another `height` or `shift` leaves each frame at its place along the line."""
    rows = round(WINDOW_HEIGHT * height)
    down = round(INK_HEIGHT * shift)
    shape = (rows + 2 * abs(down), WINDOW_WIDTH)
    windows = [line.cut(page, start, _step(line), shape) for line, start in places]
    if shape[0] != WINDOW_HEIGHT:
        views = (window[abs(down) + down :][:rows] for window in windows)
        windows = [cv2.resize(view, (WINDOW_WIDTH, WINDOW_HEIGHT)) for view in views]
    return np.array(windows)
