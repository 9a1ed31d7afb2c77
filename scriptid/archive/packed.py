"""A long sequence that is held compressed, since one folder may have a million files."""

import pickle
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

Row = TypeVar("Row", bound=tuple)

BLOCK = 4096  # rows that are unpacked at a time


class Packed(Sequence[Row]):
    def __init__(self, rows: Sequence[Row], make: Callable[[Iterable[Any]], Row]) -> None:
        self._length, self._make = len(rows), make
        blocks = ([*map(tuple, rows[at : at + BLOCK])] for at in range(0, len(rows), BLOCK))
        self._blocks = [zlib.compress(pickle.dumps(block), 1) for block in blocks]

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Row]:
        for block in self._blocks:
            yield from map(self._make, pickle.loads(zlib.decompress(block)))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        block, place = divmod(range(self._length)[index], BLOCK)
        return self._make(pickle.loads(zlib.decompress(self._blocks[block]))[place])
