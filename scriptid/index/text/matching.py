"""Finds folded words in folded lines. Arrow stores those end to end, so one search spans them."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from numpy.lib.stride_tricks import sliding_window_view

from scriptid.errors import UsageError
from scriptid.index.text.folding import fold

LONGEST = 500  # characters
_SPACE = ord(" ")


class Phrase:
    """What a person searches for: whole words in this order, or with `partial` also their ends."""

    def __init__(self, text: str, partial: bool = False) -> None:
        if not text.strip():
            raise UsageError("Give some text to search for.")
        if len(text) > LONGEST:
            raise UsageError(f"The text to search for can have {LONGEST} characters at most.")
        self.text, self.partial, self.folded = text.strip(), partial, fold(text)
        self._needle = (self.folded.rstrip() if partial else self.folded).encode()

    def spans(self, folded: pa.Array, hyphenated: np.ndarray) -> np.ndarray:
        """Return the first and the last piece of each match, among lines or among words."""
        if not (len(folded) and self._needle):
            return np.empty((0, 2), int)
        offsets = np.frombuffer(folded.buffers()[1], np.int32, len(folded) + 1, 4 * folded.offset)
        data = b" " + memoryview(folded.buffers()[2] or b"")[offsets[0] : offsets[-1]]
        offsets = offsets - offsets[0] + 1
        starts = np.fromiter(_places(data, self._needle), int)
        matches = np.column_stack([starts, starts + len(self._needle) - 1])
        letters = np.frombuffer(data, np.uint8)
        breaks = offsets[1:][hyphenated & (np.diff(offsets) > 0)] - 1
        matches = np.concatenate([matches, self._across(letters, breaks)])
        if not self.partial:
            matches = matches[letters[matches[:, 0] - 1] == _SPACE]
        return np.searchsorted(offsets, matches, "right") - 1

    def _across(self, letters: np.ndarray, breaks: np.ndarray) -> np.ndarray:
        """Return the first and last byte of each match that joins a word at one of these spaces."""
        reach = len(self._needle) - 1
        if not (len(breaks) and reach):
            return np.empty((0, 2), int)
        windows = sliding_window_view(np.pad(letters, reach), reach)
        ends = np.zeros((len(breaks), 1), np.uint8)
        joined = np.hstack([windows[breaks], windows[breaks + reach + 1], ends])
        places = np.fromiter(_places(joined.tobytes(), self._needle), int)
        number, column = np.divmod(places, 2 * reach + 1)
        starts = breaks[number] - reach + column
        return np.column_stack([starts, starts + reach + 1])


def _places(data: bytes, needle: bytes) -> Iterator[int]:
    place = -1
    while (place := data.find(needle, place + 1)) >= 0:
        yield place


def within(spans: np.ndarray, count: int) -> np.ndarray:
    """Return the numbers, below `count`, that lie in any of these spans."""
    steps = np.bincount(spans[:, 0], minlength=count + 1)
    steps -= np.bincount(spans[:, 1] + 1, minlength=count + 1)
    return np.flatnonzero(np.cumsum(steps))
