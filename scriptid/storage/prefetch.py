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
BLOCK_BYTES = 512 * 1024  # about one page of a scanned PDF
BLOCKS_AHEAD = 4
BLOCKS_KEPT = 32
_THREAD_NAME = "scriptid-fetch"


@contextmanager
def thread_pool(count: int = THREADS) -> Iterator[ThreadPoolExecutor]:
    """Yield a pool that, when the block ends, cancels its queued work and waits for nothing."""
    pool = ThreadPoolExecutor(count, _THREAD_NAME)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def wait_for(future: Future[Result]) -> Result:
    """Return a future's result, and count the time as waiting for storage."""
    with waiting():
        return future.result()


def ahead(
    start: Callable[[Item], Result], items: Iterable[Item], cost: Callable[[Item], float]
) -> Iterator[tuple[Item, Result]]:
    """Yield each item with `start(item)`, in order, while starting later items in advance.

    `start` should return at once, with a future or the like. `cost` gives an item's share of the
    budget: items are started until the costs of those not yet yielded add up to 1.
    """
    started: deque[tuple[Item, Result]] = deque()
    spent = 0.0
    for item in items:
        started.append((item, start(item)))
        spent += cost(item)
        while started and spent >= 1:
            oldest, _ = started[0]
            spent -= cost(oldest)
            yield started.popleft()
    while started:
        yield started.popleft()


def in_threads(
    call: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[tuple[Item, Result]]:
    """Yield each item with `call(item)`, in order, with up to `THREADS` calls under way."""
    with thread_pool() as pool:
        started = ahead(lambda item: pool.submit(call, item), items, cost=lambda _: 1 / THREADS)
        for item, future in started:
            yield item, wait_for(future)


class ReadAheadBlob(Blob):
    """Serves the many small reads of a parser from a few large requests, and keeps the latest.

    When reading moves on from one block to the next, the following blocks are fetched in threads.
    fsspec's `BackgroundBlockCache` fetches only one block ahead.
    """

    def __init__(self, blob: Blob) -> None:
        super().__init__(blob.size)
        self._blob = blob
        self._blocks: OrderedDict[int, Future[bytes]] = OrderedDict()  # the latest used is last
        self._pool = ThreadPoolExecutor(BLOCKS_AHEAD, _THREAD_NAME)  # ends when it is collected
        self._lock = threading.Lock()

    def fetch(self, start: int, end: int) -> bytes:
        """Return a range of bytes. A reader who goes straight on has later blocks fetched early."""
        first = start // BLOCK_BYTES
        last = (end - 1) // BLOCK_BYTES
        with self._lock:
            is_sequential = first - 1 in self._blocks
            needed = {number: self._request(number) for number in range(first, last + 1)}
            if is_sequential:
                for number in range(last + 1, last + 1 + BLOCKS_AHEAD):
                    self._request(number)
        parts = []
        for number, block in needed.items():
            offset = number * BLOCK_BYTES
            parts.append(wait_for(block)[max(start - offset, 0) : end - offset])
        return b"".join(parts)

    def _request(self, number: int) -> Future[bytes]:
        """Return a block's future, and start to fetch it if it is not kept or has failed."""
        block = self._blocks.pop(number, None)
        if block is None or (block.done() and block.exception()):
            start = number * BLOCK_BYTES
            block = self._pool.submit(self._blob.read, start, start + BLOCK_BYTES)
        self._blocks[number] = block
        if len(self._blocks) > BLOCKS_KEPT:
            self._blocks.popitem(last=False)
        return block


def with_read_ahead(blob: Blob) -> Blob:
    """Wrap a remote blob in a `ReadAheadBlob`, and return any other as it is."""
    return ReadAheadBlob(blob) if blob.remote else blob
