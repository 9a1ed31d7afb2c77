"""Finds the stretches of a video in which the same text is on screen."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from scriptid.records import Box, overlap
from scriptid.vision.tracking import TrackedLine

# Seconds between searches for new text: after some was lost, while there is none, and while some
# is shown. A search costs twenty times as much as checking that known text is still there.
SEARCH_SOON, SEARCH_BLANK, SEARCH_SHOWN = 0.4, 0.8, 2.0
STILL_LEVELS = 12  # the largest change of gray in a thumbnail of a picture that has not changed
KEPT_SHARE = 0.7  # of the length of a caption's lines, below which the caption has ended
NEW_SHARE = 0.15  # of the length of a picture's lines, above which new ones start a caption


class Sample(NamedTuple):
    """One picture of a video."""

    time: float
    pixels: np.ndarray


class Caption(NamedTuple):
    time: float
    until: float | None  # None if it stays to the end
    shown: float  # the time of a sample that shows it


@dataclass(frozen=True)
class _OnScreen:
    """The caption that has not yet ended."""

    time: float
    sample: Sample
    length: int  # of all its lines, in pixels

    def until(self, time: float | None) -> Caption:
        return Caption(self.time, time, self.sample.time)


def find_captions(
    samples: Iterable[Sample], find_lines: Callable[[np.ndarray], Sequence[Box]]
) -> Iterator[Caption]:
    """Yield each caption as it ends. Text that only remains of an earlier one is no caption."""
    recent: list[Sample] = []  # since the last search
    tracked: list[TrackedLine] = []
    current: _OnScreen | None = None
    last_searched: Sample | None = None
    interval = 0.0  # until the next search
    last_end = 0.0
    for sample in samples:
        kept = [line for line in tracked if line.follow(sample.pixels)]
        if len(kept) < len(tracked):
            tracked = kept
            interval = SEARCH_SOON
            if current and _length(kept) < KEPT_SHARE * current.length:
                yield current.until(sample.time)
                current = None
                last_end = sample.time
        recent.append(sample)
        if sample.time < recent[0].time + interval:
            continue
        if not (last_searched and _is_still(last_searched.pixels, sample.pixels)):
            last_searched = sample
            lines = [TrackedLine(sample.pixels, box) for box in find_lines(sample.pixels)]
            new = [line for line in lines if not _is_known(line, tracked, current)]
            if _length(new) > NEW_SHARE * _length(lines):
                start = max(_first_time(new, recent), last_end)
                if current and start > current.time:
                    yield current.until(start)
                current = _OnScreen(start, sample, _length(lines))
                tracked = lines
        recent = [sample]
        interval = SEARCH_SHOWN if current else SEARCH_BLANK
    if current:
        yield current.until(None)


def _is_known(line: TrackedLine, tracked: Sequence[TrackedLine], current: _OnScreen | None) -> bool:
    """Say whether a line is being tracked, or was there unnoticed when the caption began."""
    _, _, width, height = line.box
    is_tracked = (
        sum(overlap(line.box, other.box) for other in tracked) > KEPT_SHARE * width * height
    )
    return is_tracked or bool(current and line.find(current.sample.pixels))


def _length(lines: Sequence[TrackedLine]) -> int:
    return sum(line.length for line in lines)


def _first_time(lines: Sequence[TrackedLine], samples: Sequence[Sample]) -> float:
    """Return since when the longest of the lines has been on screen."""
    longest = max(lines, key=lambda line: line.length)
    time = samples[-1].time
    for sample in reversed(samples):
        if not longest.find(sample.pixels):
            break
        time = sample.time
    return time


def _is_still(before: np.ndarray, after: np.ndarray) -> bool:
    change = cv2.resize(cv2.absdiff(before, after), None, None, 1 / 8, 1 / 8, cv2.INTER_AREA)
    return bool(change.max() < STILL_LEVELS)
