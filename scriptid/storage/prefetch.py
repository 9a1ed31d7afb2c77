"""Fetches ahead in threads, so that waiting for storage overlaps with computing."""

import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from scriptid.storage.blobs import Blob
from scriptid.storage.waiting import waiting

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS = 8  # hides a round trip of 30 ms behind pages that take 4 ms or more
BLOCK = 512 * 1024  # about one page of a scanned PDF
BLOCKS_AHEAD, BLOCKS_KEPT = 4, 32


@contextmanager
def threads(count: int = THREADS) -> Iterator[ThreadPoolExecutor]:
    """Lend a pool that drops its waiting work when the caller stops early."""
    pool = ThreadPoolExecutor(count, "scriptid-fetch")
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def awaited(future: Future[Result]) -> Result:
    with waiting():
        return future.result()


def ahead(
    start: Callable[[Item], Result], items: Iterable[Item], cost: Callable[[Item], float]
) -> Iterator[tuple[Item, Result]]:
    """Yield each item with `start(item)`, having started later ones until their costs sum to 1."""
    started: deque[tuple[Item, Result]] = deque()
    spent = 0.0
    for item in items:
        started.append((item, start(item)))
        spent += cost(item)
        while started and spent >= 1:
            spent -= cost(started[0][0])
            yield started.popleft()
    while started:
        yield started.popleft()


def in_threads(
    call: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[tuple[Item, Result]]:
    """Yield each item with its result, in order, with a few calls under way at a time."""
    with threads() as pool:
        for item, result in ahead(
            lambda item: pool.submit(call, item), items, lambda _: 1 / THREADS
        ):
            yield item, awaited(result)


class ReadAhead(Blob):
    """Serves the many small reads of a parser from a few large requests."""

    def __init__(self, blob: Blob) -> None:
        super().__init__(blob.size)
        self._blob = blob
        self._blocks: OrderedDict[int, Future[bytes]] = OrderedDict()
        self._pool = ThreadPoolExecutor(BLOCKS_AHEAD, "scriptid-fetch")  # ends when collected
        self._lock = threading.Lock()

    def fetch(self, start: int, end: int) -> bytes:
        first, last = start // BLOCK, (end - 1) // BLOCK
        with self._lock:
            onward = BLOCKS_AHEAD if first - 1 in self._blocks else 0
            blocks = [self._block(number) for number in range(first, last + onward + 1)]
        return b"".join(
            awaited(block)[max(start - number * BLOCK, 0) : end - number * BLOCK]
            for number, block in zip(range(first, last + 1), blocks, strict=False)
        )

    def _block(self, number: int) -> Future[bytes]:
        block = self._blocks.pop(number, None)
        if block is None or (block.done() and block.exception()):
            block = self._pool.submit(self._blob.read, number * BLOCK, (number + 1) * BLOCK)
        self._blocks[number] = block
        if len(self._blocks) > BLOCKS_KEPT:
            self._blocks.popitem(last=False)
        return block


def buffered(blob: Blob) -> Blob:
    return ReadAhead(blob) if blob.remote else blob
