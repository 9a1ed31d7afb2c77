"""A long sequence that is held compressed, since one folder may have a million files."""

import pickle
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

Row = TypeVar("Row", bound=tuple)

BLOCK_ROWS = 4096  # that are compressed together, and so unpacked at a time


class Packed(Sequence[Row]):
    """A read-only sequence of tuples. `make` turns a plain tuple back into a row's own type."""

    def __init__(self, rows: Sequence[Row], make: Callable[[Iterable[Any]], Row]) -> None:
        self._length = len(rows)
        self._make = make
        self._blocks = [
            _compress(rows[start : start + BLOCK_ROWS]) for start in range(0, len(rows), BLOCK_ROWS)
        ]

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Row]:
        for block in self._blocks:
            yield from map(self._make, _decompress(block))

    def __getitem__(self, index: Any) -> Any:
        """Unpack a row's block, or all blocks for a slice. Iterating is far quicker."""
        if isinstance(index, slice):
            return tuple(self)[index]
        position = range(self._length)[index]  # resolves a negative index, or raises IndexError
        block, row = divmod(position, BLOCK_ROWS)
        return self._make(_decompress(self._blocks[block])[row])


def _compress(rows: Sequence[tuple]) -> bytes:
    return zlib.compress(pickle.dumps([tuple(row) for row in rows]), zlib.Z_BEST_SPEED)


def _decompress(block: bytes) -> list[tuple]:
    return pickle.loads(zlib.decompress(block))
