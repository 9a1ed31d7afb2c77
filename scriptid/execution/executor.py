"""Cuts a stream of items into batches for a pool, and isolates and retries those that fail."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from itertools import islice
from math import ceil
from typing import Any, Generic, TypeVar

from scriptid.archive import Archive
from scriptid.errors import FatalError
from scriptid.execution.batch import ItemFailure, Outcome, Work, run_batch
from scriptid.execution.outages import OutageMonitor
from scriptid.execution.pool import Death, Pool

T = TypeVar("T")
R = TypeVar("R")

logger = logging.getLogger(__name__)

# A death loses its batch, so a batch takes only seconds. But each costs the driver about 5 ms, so
# on a large cluster they take longer, up to a limit.
BATCH_SECONDS = 5.0
LARGE_CLUSTER = 16  # threads
LARGEST_STRETCH = 4
SHORTEST_SECONDS = 0.3  # at the end of a run, where batches shrink
FIRST_SIZE = 8
GROWTH = 4
LARGEST_SIZE = 1_000
TRIES = 3  # of an item on its own
PAUSE = 1.0  # seconds between tries
MOST_PAUSED = 200
# So many items in a row that cannot be fetched or survived are not the items' fault.
LONGEST_STREAK = 500
MOST_TRACEBACKS = 20


@dataclass(frozen=True)
class _Batch(Generic[T]):
    items: Sequence[T]
    tries: int = 0
    not_before: float = 0.0


class Pace:
    """What is known of one kind of work so far. The executors of all shards share it."""

    def __init__(self, archive: Archive) -> None:
        self.batch_size = FIRST_SIZE
        self.smallest_size = 1
        self.streak = 0  # of items that failed in a row
        self.outages = OutageMonitor(archive)

    def learn(self, seconds_an_item: float, threads: int) -> None:
        stretch = min(max(threads / LARGE_CLUSTER, 1), LARGEST_STRETCH)
        items_a_second = 1 / max(seconds_an_item, 1e-6)
        fitting = int(BATCH_SECONDS * stretch * items_a_second)
        self.batch_size = max(1, min(fitting, self.batch_size * GROWTH, LARGEST_SIZE))
        self.smallest_size = int(SHORTEST_SECONDS * items_a_second)


@dataclass(frozen=True)
class Done(Generic[T]):
    """Some items that have come to an end."""

    items: Sequence[T] = ()  # those that succeeded
    results: Any = None  # theirs, as `pack` made them
    failures: Sequence[tuple[T, ItemFailure]] = ()
    seconds: float = 0.0  # that a worker spent


@dataclass
class Executor(Generic[T]):
    """Iterating over it does the work, and yields each item exactly once, as done or as failed."""

    pool: Pool
    archive: Archive  # its rate is for the whole pool
    items: Iterable[T]
    work: Work[T, Any]
    _: KW_ONLY
    total: int | None = None  # the number of items, where that is known
    timeout: float = 120.0  # seconds for one item
    pack: Callable[[list[Any]], Any] = list  # runs on the worker
    failed_before: Callable[[T], bool] = lambda _: False  # such an item adds to no streak
    one_by_one: bool = False  # so that a worker's death repeats no item that it had finished
    pace: Pace | None = None
    items_later: int = 0  # that other executors will bring after these

    def __post_init__(self) -> None:
        self._pace = self.pace or Pace(self.archive)
        self._items = iter(self.items)
        self._left = None if self.total is None else self.total + self.items_later
        self._is_drained = False
        self._urgent: deque[_Batch[T]] = deque()
        self._paused: deque[_Batch[T]] = deque()
        self._done: deque[Done[T]] = deque()
        self._failures: list[tuple[T, ItemFailure]] = []
        self._turns = self.pool.turns(self._feed, self._has_submitted_all)

    def __iter__(self) -> Iterator[Done[T]]:
        for _ in self._turns:
            while self._done or self._failures:
                done = self._done.popleft() if self._done else Done()
                failures, self._failures = self._failures, []
                yield replace(done, failures=failures)

    def call(self, call: partial[R]) -> R:
        """Make another call in the middle of the work, which goes on meanwhile."""
        results: list[R] = []
        self.pool.insist(call, results.append)
        while not results:
            next(self._turns)
        return results[0]

    def _has_submitted_all(self) -> bool:
        return self._is_drained and not (self._urgent or self._paused)

    def _feed(self) -> bool:
        """Submit one batch, if one is ready."""
        if (batch := self._next()) is None:
            return False
        archive = replace(self.archive, rate=self.archive.rate / self.pool.size)
        call = partial(
            run_batch, archive, batch.items, work=self.work, pack=self.pack, timeout=self.timeout
        )
        self.pool.submit(call, partial(self._ended, batch), partial(self._died, batch))
        return True

    def _next(self) -> _Batch[T] | None:
        if self._paused and self._paused[0].not_before <= time.monotonic():
            return self._paused.popleft()
        if self._urgent:
            return self._urgent.popleft()
        if len(self._paused) >= (1 if self._pace.outages.is_down else MOST_PAUSED):
            return None
        size = 1 if self.one_by_one else self._pace.batch_size
        if self._left is not None:  # batches shrink towards the end, so workers finish together
            share = ceil(self._left / self.pool.size)
            size = min(size, max(share, self._pace.smallest_size, 1))
        items = list(islice(self._items, size))
        if self._left is not None:
            self._left -= len(items)
        self._is_drained = len(items) < size
        return _Batch(items) if items else None

    def _ended(self, batch: _Batch[T], outcome: Outcome[Any]) -> None:
        begun = list(zip(batch.items, outcome.failures, strict=False))
        if any(not (failure and failure.may_pass_soon) for _, failure in begun):
            self._pace.outages.saw_success()
            self._pace.learn(outcome.seconds / len(begun), self.pool.size)
        if succeeded := [item for item, failure in begun if failure is None]:
            self._pace.streak = 0
            self._done.append(Done(succeeded, outcome.results, seconds=outcome.seconds))
        for position, (item, failure) in enumerate(begun):
            if failure and not failure.may_pass_soon:
                self._fail(item, failure, is_suspicious=not failure.is_lasting)
            elif failure and self._pace.outages.is_outage(failure.is_storage_down):
                self._pause(_Batch(batch.items[position:], batch.tries))
                return
            elif failure:
                self._try_again(_Batch([item], batch.tries), failure)
        self._send_again(batch.items[len(begun) :], self._pace.batch_size)

    def _died(self, batch: _Batch[T], death: Death) -> None:
        items, position = batch.items, death.position
        if death.is_stall and self._pace.outages.is_outage(is_storage_down=True):
            self._pause(batch)
        elif len(items) == 1:
            # Only a process that died on the item, with its bytes in hand, says that it is bad.
            is_lasting = position is not None and not death.is_stall
            self._try_again(batch, ItemFailure(death.cause, is_lasting))
        elif position is None:
            self._send_again(items, ceil(len(items) / 2))
        else:
            self._send_again([items[position]], 1)
            self._send_again([*items[:position], *items[position + 1 :]], self._pace.batch_size)

    def _send_again(self, items: Sequence[T], size: int) -> None:
        starts = range(0, len(items), size)
        self._urgent.extend(_Batch(items[start : start + size]) for start in starts)

    def _try_again(self, batch: _Batch[T], failure: ItemFailure) -> None:
        if batch.tries + 1 < TRIES:
            self._pause(replace(batch, tries=batch.tries + 1))
        else:
            self._fail(batch.items[0], failure, is_suspicious=True)

    def _pause(self, batch: _Batch[T]) -> None:
        self._paused.append(replace(batch, not_before=time.monotonic() + PAUSE))

    def _fail(self, item: T, failure: ItemFailure, is_suspicious: bool) -> None:
        known = self.pool.tracebacks
        if failure.traceback and failure.traceback not in known and len(known) < MOST_TRACEBACKS:
            known.append(failure.traceback)
            logger.error("An unexpected error on a worker failed a page:\n%s", failure.traceback)
        self._pace.streak += is_suspicious and not self.failed_before(item)
        if self._pace.streak > LONGEST_STREAK:
            raise FatalError(
                f"{LONGEST_STREAK} pages failed in a row, so the run has stopped. "
                f"The next met this: {failure.cause}"
            )
        self._failures.append((item, failure))
