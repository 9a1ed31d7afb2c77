"""Finds folded words in folded lines. Arrow stores those end to end, so one search spans them."""

import numpy as np
import pyarrow as pa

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
        letters = np.frombuffer(folded.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]
        offsets = offsets - offsets[0]
        starts = _places(letters, self._needle)
        breaks = offsets[1:][hyphenated & (np.diff(offsets) > 0)] - 1
        plain = np.column_stack([starts, starts + len(self._needle) - 1])
        matches = np.concatenate([plain, self._across(letters, breaks)])
        if not self.partial:  # before the first word, -1 is the space that ends the last
            matches = matches[letters[matches[:, 0] - 1] == _SPACE]
        return np.searchsorted(offsets, matches, "right") - 1

    def _across(self, letters: np.ndarray, breaks: np.ndarray) -> np.ndarray:
        """Return the first and last byte of each match that joins a word at one of these spaces."""
        size = len(self._needle)
        around = breaks[:, None] + np.r_[1 - size : 0, 1 : size + 1]
        joined = letters.take(around, mode="clip")
        joined[:, -1] = 0  # so that no match runs from one break's letters into the next one's
        starts = around.ravel()[_places(joined.ravel(), self._needle)]
        starts = starts[(starts >= 0) & (starts + size < len(letters))]
        return np.column_stack([starts, starts + size])


def _places(letters: np.ndarray, needle: bytes) -> np.ndarray:
    """Compare four bytes at a time, which unlike `bytes.find` lets other threads run."""
    step, room = 4 if len(needle) >= 4 else 1, len(letters) - len(needle) + 1
    kind, found = np.dtype(f"u{step}"), [np.empty(0, int)]
    # In most scripts the last bytes of a character tell most, and a space tells nothing.
    probe = max(len(needle) - step - 1, 0)
    wanted = np.frombuffer(needle, kind, 1, probe)
    for shift in range(min(step, room)):
        groups = np.frombuffer(letters, kind, (room - shift + step - 1) // step, probe + shift)
        found.append(np.flatnonzero(groups == wanted[0]) * step + shift)
    places = np.concatenate(found)
    for number, byte in enumerate(needle if len(places) else b""):
        places = places[letters[places + number] == byte]
    return places


def within(spans: np.ndarray, count: int) -> np.ndarray:
    """Return the numbers, below `count`, that lie in any of these spans."""
    steps = np.bincount(spans[:, 0], minlength=count + 1)
    steps -= np.bincount(spans[:, 1] + 1, minlength=count + 1)
    return np.flatnonzero(np.cumsum(steps))
