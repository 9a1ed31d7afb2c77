"""Finds a phrase in folded text (see `folding`), in which each word is followed by a space.

Arrow stores a column of strings end to end in one buffer. That buffer is searched as a whole, so a
phrase is also found where it runs from one line into the next.
"""

import numpy as np
import pyarrow as pa

from scriptid.errors import UsageError
from scriptid.index.text.folding import fold

LONGEST = 500  # characters
_SPACE = ord(" ")


class Phrase:
    """What a person searches for: whole words in this order.

    With `partial`, the first word may be the end of a longer one, and the last the start of one.
    """

    def __init__(self, text: str, partial: bool = False) -> None:
        if not text.strip():
            raise UsageError("Give some text to search for.")
        if len(text) > LONGEST:
            raise UsageError(f"The text to search for can have {LONGEST} characters at most.")
        self.text = text.strip()
        self.partial = partial
        self.folded = fold(text)
        self._needle = (self.folded.rstrip() if partial else self.folded).encode()

    def spans(self, folded: pa.Array, hyphenated: np.ndarray) -> np.ndarray:
        """Return a row for each match, with the positions in `folded` where it starts and ends.

        `folded` holds lines or words. `hyphenated` says of each whether its last word may go on in
        the next.
        """
        if not (len(folded) and self._needle):
            return np.empty((0, 2), int)
        data, offsets = _bytes_and_offsets(folded)
        starts = _find_all(data, self._needle)
        unbroken = np.column_stack([starts, starts + len(self._needle) - 1])
        is_empty = np.diff(offsets) == 0
        breaks = offsets[1:][hyphenated & ~is_empty] - 1  # the spaces that end hyphenated lines
        matches = np.concatenate([unbroken, self._across_breaks(data, breaks)])
        if not self.partial:
            # A match must follow a space. For one at byte 0, index -1 is the final space of `data`.
            matches = matches[data[matches[:, 0] - 1] == _SPACE]
        return np.searchsorted(offsets, matches, "right") - 1

    def _across_breaks(self, data: np.ndarray, breaks: np.ndarray) -> np.ndarray:
        """Return the first and last byte of each match that skips one of the spaces at `breaks`.

        The bytes on both sides of each such space are copied into a row, and the rows are searched.
        """
        size = len(self._needle)
        before_and_after = np.concatenate([np.arange(1 - size, 0), np.arange(1, size + 1)])
        positions = breaks[:, None] + before_and_after
        joined = data.take(positions, mode="clip")
        joined[:, -1] = 0  # so that no match runs from one row into the next
        starts = positions.ravel()[_find_all(joined.ravel(), self._needle)]
        starts = starts[(starts >= 0) & (starts + size < len(data))]
        return np.column_stack([starts, starts + size])


def _bytes_and_offsets(strings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Return the bytes of all strings, and the offsets where each starts and the last one ends."""
    _, offset_buffer, data_buffer = strings.buffers()
    skipped = strings.offset * np.dtype(np.int32).itemsize  # the array may be a slice of another
    offsets = np.frombuffer(offset_buffer, np.int32, count=len(strings) + 1, offset=skipped)
    data = np.frombuffer(data_buffer or b"", np.uint8)
    return data[offsets[0] : offsets[-1]], offsets - offsets[0]


def _find_all(data: np.ndarray, needle: bytes) -> np.ndarray:
    """Return every position at which `needle` starts in an array of bytes, in no particular order.

    Unlike `bytes.find`, NumPy lets other threads run. It first finds candidates by comparing four
    bytes of the needle as one integer, and then checks only those byte by byte.
    """
    width = 4 if len(needle) >= 4 else 1
    integer = np.dtype(f"u{width}")
    # Use the bytes just before the needle's last one. In most scripts the last bytes of a character
    # differ most, and the very last byte is usually a space.
    probe_at = max(len(needle) - width - 1, 0)
    probe = np.frombuffer(needle, integer, count=1, offset=probe_at)[0]
    possible_starts = len(data) - len(needle) + 1
    candidates = [np.empty(0, int)]
    for alignment in range(min(width, possible_starts)):
        count = len(range(alignment, possible_starts, width))
        integers = np.frombuffer(data, integer, count=count, offset=probe_at + alignment)
        candidates.append(np.flatnonzero(integers == probe) * width + alignment)
    starts = np.concatenate(candidates)
    if len(starts):
        for position, byte in enumerate(needle):
            starts = starts[data[starts + position] == byte]
    return starts


def within(spans: np.ndarray, count: int) -> np.ndarray:
    """Return in order the positions below `count` that lie in any span, its ends included."""
    starting = np.bincount(spans[:, 0], minlength=count + 1)
    ended = np.bincount(spans[:, 1] + 1, minlength=count + 1)
    return np.flatnonzero(np.cumsum(starting - ended))
