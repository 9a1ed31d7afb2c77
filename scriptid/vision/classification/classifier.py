"""Read lines with the classifier network: first which way up they are, then their scripts."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from scriptid.vision.classification.cascade import Cascade
from scriptid.vision.classification.predictions import LinePrediction
from scriptid.vision.classification.windows import Place, cut, middles, spread, tiling
from scriptid.vision.inputs import FRAMES, FrameNetwork, Orientation, log_softmax, softmax
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid
from scriptid.vision.spans import Spans

PROBES = (4, 10, 24)  # windows that settle the rotation, from a clear page to a doubtful one
CLEAR_ROTATION = 3.0  # mean log-odds of the best rotation over the next
UPRIGHT_PRIOR = 2.5  # log-odds: most pages are stored upright
STRAY_ODDS = 3.0  # log-odds that turn one line against its page
# The most windows of a page that the scout reads, and that the classifier reads where the scout is
# no help. Each line gets at least one.
SCOUTED, SKIMMED = 400, 64
FEWEST_SCOUTED = 18  # windows
SCANT = 8  # windows; so little text is read from several views, since one may be framed badly
VIEWS = ((1, 0), (0.8, 0), (1.25, 0), (1.1, -0.12), (1.1, 0.12))  # height and shift, in lines
GOLDEN = 0.618  # staggers samples, so that they do not line up under each other

T = TypeVar("T")
Tilings = list[list[Place]]


class NetworkClassifier:
    def __init__(self, network: FrameNetwork, scout: FrameNetwork | None = None) -> None:
        self._network, self._at, self.classes = network, network.channels, network.classes
        self._cascade = scout and Cascade(scout, network)

    def rotation(self, page: Pyramid, lines: Sequence[Line]) -> int:
        """Return how far clockwise the page is turned, in degrees."""
        places = [place for line in lines for place in tiling(line)]
        for most in PROBES:
            count = len(probes := spread(places, most))
            windows = cut(page, probes)
            is_level = count == PROBES[0] and not any(line.quarter for line, _ in probes)
            if is_level and self._cascade and self._cascade.is_upright(windows):
                return 0
            logits = self._network.logits(np.concatenate([windows, windows[:, ::-1, ::-1]]))
            logs = log_softmax(logits[..., self._at.orientations].mean(axis=1))
            logs = (logs[:count] + np.roll(logs[count:], 2, axis=1)) / 2
            turns = [
                np.roll(own, line.quarter) for own, (line, _) in zip(logs, probes, strict=True)
            ]
            weights = [place.filled for place in probes]  # a short line is mostly paper
            scores = np.average(np.maximum(turns, -6), axis=0, weights=weights)
            if count == len(places) or np.diff(np.sort(scores))[-1] > CLEAR_ROTATION:
                break
        scores[0] += UPRIGHT_PRIOR / sum(weights) ** 0.5
        return 90 * int(scores.argmax())

    def read(self, page: Pyramid, lines: Sequence[Line], whole: bool) -> list[LinePrediction]:
        """Read the lines of one page. One that is upside down among the others is turned."""
        tilings = [tiling(line) for line in lines]
        if sum(map(len, tilings)) <= SCANT and page.medium != "sample":  # which has just one view
            views = [self._network.logits(cut(page, _flat(tilings), *view)) for view in VIEWS]
            predictions, flipped = self._predictions(tilings, np.mean(views, axis=0))
        else:
            predictions, flipped = self._predictions(*self._logits(page, tilings, whole))
        if len(lines) > 1 and (strays := np.flatnonzero(flipped > STRAY_ODDS).tolist()):
            tilings = [tiling(lines[n].reversed()) for n in strays]
            turned, still = self._predictions(*self._logits(page, tilings, whole))
            for number, prediction, odds in zip(strays, turned, still, strict=True):
                if odds < -STRAY_ODDS:
                    predictions[number] = prediction
        return predictions

    def _logits(self, page: Pyramid, tilings: Tilings, whole: bool) -> tuple[Tilings, np.ndarray]:
        """Return the windows that were read, by line, and their logits."""
        if whole:
            return tilings, self._network.logits(cut(page, _flat(tilings)))
        tilings, read = _skim(tilings, SCOUTED), dict[int, np.ndarray]()
        windows = cut(page, _flat(tilings))
        cascade = self._cascade if len(windows) >= FEWEST_SCOUTED else None
        if cascade and (sample := cascade.sample(windows, read)):
            return tilings, cascade.logits(windows, sample, read)
        # The windows of the sample count, and the others that are needed are spread between them.
        numbers = [[*range(own.start, own.stop)] for own in Spans([*map(len, tilings)]).slices()]
        chosen = [
            sorted({*some, *(n for n in own if n in read)})
            for some, own in zip(_skim(numbers, SKIMMED - len(read) // 2), numbers, strict=True)
        ]
        if fresh := [n for n in _flat(chosen) if n not in read]:
            read |= zip(fresh, self._network.logits(windows[fresh]), strict=True)
        places = _flat(tilings)
        logits = np.array([read[n] for n in _flat(chosen)])
        return [[places[n] for n in own] for own in chosen], logits

    def _predictions(
        self, tilings: Tilings, logits: np.ndarray
    ) -> tuple[list[LinePrediction], np.ndarray]:
        """Return each line's prediction, and the log-odds that it is upside down."""
        lines, logits = [own[0].line for own in tilings], logits.reshape(-1, logits.shape[2])
        frames = Spans([FRAMES * len(own) for own in tilings])
        ways = frames.sum(logits[:, self._at.orientations]) / frames.counts[:, None]
        columns = (ways[:, Orientation.COLUMN] > ways[:, Orientation.UPRIGHT]).tolist()
        handwritten = (frames.sum(logits[:, self._at.handwritten]) / frames.counts).tolist()
        along = middles(_flat(tilings)).ravel()
        order = np.lexsort((along, frames.owner))
        along, probabilities = along[order], softmax(logits[order, self._at.scripts])
        lengths = np.array([line.length for line in lines])
        ends = frames.firsts + np.maximum(frames.sum(along < lengths[frames.owner]), 1)
        predictions = [
            LinePrediction(
                line=lines[n],
                places=along[own],
                probabilities=probabilities[own],
                handwritten=handwritten[n],
                column=columns[n],
            )
            for n, own in enumerate(map(slice, frames.firsts.tolist(), ends.tolist()))
        ]
        upright = ways[:, [Orientation.UPRIGHT, Orientation.COLUMN]].max(axis=1)
        flipped = ways[:, [Orientation.FLIPPED, Orientation.FLIPPED_COLUMN]].max(axis=1)
        return predictions, flipped - upright


def _flat(groups: list[list[T]]) -> list[T]:
    return [item for group in groups for item in group]


def _skim(groups: list[list[T]], most: int) -> list[list[T]]:
    """Keep about `most` items in all, and at least one of each group."""
    if (share := most / sum(map(len, groups))) >= 1:
        return groups
    counts = (max(round(share * len(group)), 1) for group in groups)
    return [spread(groups[n], count, n * GOLDEN % 1) for n, count in enumerate(counts)]
