"""Finds the stretches of a video in which the same text is on screen."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from scriptid.records import overlap

Box = tuple[int, int, int, int]

# Seconds between searches for new text. A search costs twenty times as much as checking that known
# text is still there, and the loss of that text starts a search sooner.
SEARCH_SOON, SEARCH_BLANK, SEARCH_SHOWN = 0.4, 0.8, 2.0
STILL_LEVELS = 12  # the largest change of gray in a thumbnail of a picture that has not changed
KEPT_SHARE = 0.7  # of the length of a caption's lines, below which the caption has ended
NEW_SHARE = 0.15  # of the length of a picture's lines, above which new ones start a caption
LINE_HEIGHT = 24  # pixels, at which lines are compared
DRIFT = 16  # pixels at that size, which a line may move between frames, as in a hand-held shot
STROKE = np.ones((7, 7), np.uint8)  # wider than a stroke at that size
OUTLINED = 0.6  # light letters may stand out from their ground this much less than their outline
FILL = 0.8  # of the strongest strokes. The picture that shows between two outlines is weaker
# The share of a letter's strokes whose loss makes another line. A moving line also deforms.
LOST_STILL, LOST_MOVING = 0.2, 0.9


class Sample(NamedTuple):
    time: float
    pixels: np.ndarray


class Caption(NamedTuple):
    time: float
    until: float | None  # None if it stays to the end
    shown: float  # the time of a sample that shows it


def find_captions(
    samples: Iterable[Sample], find_lines: Callable[[np.ndarray], Sequence[Box]]
) -> Iterator[Caption]:
    """Yield each caption as it ends. Text that only remains of an earlier one is no caption."""
    recent: list[Sample] = []  # since the last search
    tracked: list[_Line] = []
    current: _Current | None = None
    searched, interval, ended = None, 0.0, 0.0
    for sample in samples:
        kept = [line for line in tracked if line.follow(sample.pixels)]
        if len(kept) < len(tracked):
            tracked, interval = kept, SEARCH_SOON
            if current and _length(kept) < KEPT_SHARE * current.length:
                yield current.until(sample.time)
                current, ended = None, sample.time
        recent.append(sample)
        if sample.time < recent[0].time + interval:
            continue
        if not (searched and _is_still(searched.pixels, sample.pixels)):
            searched = sample
            lines = [_Line(sample.pixels, box) for box in find_lines(sample.pixels)]
            new = [line for line in lines if not line.is_known(tracked, current)]
            if _length(new) > NEW_SHARE * _length(lines):
                start = max(_first_time(new, recent), ended)
                if current and start > current.time:
                    yield current.until(start)
                current, tracked = _Current(start, sample, _length(lines)), lines
        recent, interval = [sample], SEARCH_SHOWN if current else SEARCH_BLANK
    if current:
        yield current.until(None)


@dataclass(frozen=True)
class _Current:
    """The caption that is on screen."""

    time: float
    sample: Sample
    length: int

    def until(self, time: float | None) -> Caption:
        return Caption(self.time, time, self.sample.time)


class _Line:
    """A line's strokes, which stay the same whatever moves behind them."""

    def __init__(self, pixels: np.ndarray, box: Box) -> None:
        self.box, self._zoom, self._has_moved = box, LINE_HEIGHT / min(box[2:]), False
        darkest, ground, lightest = np.quantile(self._cut(pixels, 2), (0.03, 0.5, 0.97))
        is_light = lightest - ground > OUTLINED * (ground - darkest)
        self._filter = cv2.MORPH_TOPHAT if is_light else cv2.MORPH_BLACKHAT
        self._template = self._strokes(pixels, 0)
        self._level = max(float(np.quantile(self._template, 0.97)), 8)
        self._ink = self._template > FILL * self._level

    def follow(self, pixels: np.ndarray) -> bool:
        """Say whether the line is in this picture too, and move its box to where it now is."""
        if box := self.find(pixels):
            self.box, self._has_moved = box, self._has_moved or box != self.box
        return box is not None

    def find(self, pixels: np.ndarray) -> Box | None:
        if self._lost(self._strokes(pixels, 0)) < LOST_STILL:
            return self.box
        around, (rows, columns) = self._strokes(pixels, DRIFT), self._ink.shape
        left, top = cv2.minMaxLoc(cv2.matchTemplate(around, self._template, cv2.TM_CCOEFF))[3]
        across, down = (round((place - DRIFT) / self._zoom) for place in (left, top))
        most = LOST_MOVING if self._has_moved or across or down else LOST_STILL
        if self._lost(around[top : top + rows, left : left + columns]) >= most:
            return None
        x, y, width, height = self.box
        return x + across, y + down, width, height

    def is_known(self, tracked: Sequence["_Line"], current: _Current | None) -> bool:
        """Say whether it is being tracked, or was there unnoticed when the caption began."""
        shared = sum(overlap(self.box, other.box) for other in tracked)
        is_tracked = shared > KEPT_SHARE * self.box[2] * self.box[3]
        return is_tracked or bool(current and self.find(current.sample.pixels))

    def _cut(self, pixels: np.ndarray, margin: int) -> np.ndarray:
        x, y, width, height = self.box
        size = [round(side * self._zoom) + 2 * margin for side in (width, height)]
        source = [max(round(side / self._zoom), 1) for side in size]
        middle = x + (width - 1) / 2, y + (height - 1) / 2
        return cv2.resize(
            cv2.getRectSubPix(pixels, source, middle), size, None, 0, 0, cv2.INTER_AREA
        )

    def _strokes(self, pixels: np.ndarray, margin: int) -> np.ndarray:
        return cv2.morphologyEx(self._cut(pixels, margin), self._filter, STROKE)

    def _lost(self, strokes: np.ndarray) -> float:
        """Return the largest share of its strokes that any letter's worth of the line has lost."""
        lost = (self._ink & (strokes < self._level / 4)).astype(np.float32)
        worst = cv2.blur(lost, (LINE_HEIGHT * 2 // 3, LINE_HEIGHT)).max()
        return float(worst / max(self._ink.mean(), 0.01))


def _length(lines: Sequence[_Line]) -> int:
    return sum(max(line.box[2:]) for line in lines)


def _first_time(lines: Sequence[_Line], samples: Sequence[Sample]) -> float:
    """Return since when the longest of the lines has been on screen."""
    longest, time = max(lines, key=lambda line: max(line.box[2:])), samples[-1].time
    for sample in reversed(samples):
        if not longest.find(sample.pixels):
            break
        time = sample.time
    return time


def _is_still(before: np.ndarray, after: np.ndarray) -> bool:
    change = cv2.resize(cv2.absdiff(before, after), None, None, 1 / 8, 1 / 8, cv2.INTER_AREA)
    return bool(change.max() < STILL_LEVELS)
