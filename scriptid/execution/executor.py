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
from scriptid.execution.batch import BatchOutcome, ItemFailure, Work, run_batch
from scriptid.execution.messages import Death
from scriptid.execution.outages import OutageMonitor
from scriptid.execution.pool import Pool

T = TypeVar("T")
R = TypeVar("R")

logger = logging.getLogger(__name__)

# When a worker dies its batch is lost, so a batch is sized to take only this many seconds.
BATCH_SECONDS = 5.0
# But each batch costs the driver about 5 ms. Beyond this many threads, batches therefore take
# longer in proportion, up to a factor of LARGEST_STRETCH.
LARGE_CLUSTER = 16
LARGEST_STRETCH = 4
SHORTEST_SECONDS = 0.3  # for a batch at the end of a run, where they shrink
FIRST_SIZE = 8  # items in a batch before any has been timed
GROWTH = 4  # a batch is at most this many times as large as the last
LARGEST_SIZE = 1_000
TRIES = 3  # of an item on its own
PAUSE = 1.0  # seconds between tries
MOST_PAUSED = 200  # batches that wait for another try, beyond which no new one is started
# If more items than this in a row cannot be read or kill their worker, the cause is probably not in
# the items, and the run stops.
LONGEST_STREAK = 500
MOST_TRACEBACKS = 20  # different ones that are logged and kept in the run's record


@dataclass(frozen=True)
class _Batch(Generic[T]):
    """Items that go to a worker together."""

    items: Sequence[T]
    tries: int = 0  # that have failed so far
    not_before: float = 0.0  # the monotonic time at which a paused batch may be sent again


class Pace:
    """The batch size and the recent failures of one kind of work, shared by all shards."""

    def __init__(self, archive: Archive) -> None:
        self.batch_size = FIRST_SIZE
        self.smallest_size = 1
        self.streak = 0  # of items that failed in a row
        self.outages = OutageMonitor(archive)

    def learn(self, seconds_per_item: float, threads: int) -> None:
        """Size the next batches from the time that the last one took for each item."""
        stretch = min(max(threads / LARGE_CLUSTER, 1), LARGEST_STRETCH)
        items_per_second = 1 / max(seconds_per_item, 1e-6)
        fitting = int(BATCH_SECONDS * stretch * items_per_second)
        self.batch_size = max(1, min(fitting, self.batch_size * GROWTH, LARGEST_SIZE))
        self.smallest_size = int(SHORTEST_SECONDS * items_per_second)


@dataclass(frozen=True)
class Done(Generic[T]):
    """Some items that have succeeded, or have failed for good."""

    items: Sequence[T] = ()  # those that succeeded
    results: Any = None  # theirs, as `pack` made them
    failures: Sequence[tuple[T, ItemFailure]] = ()
    seconds: float = 0.0  # that a worker spent


@dataclass
class Executor(Generic[T]):
    """Does `work` on a pool. Iterating over it yields each item once, as succeeded or failed.

    It sizes batches by their measured time. An item that fails temporarily or kills its worker is
    tried again on its own, and all work waits while the archive's storage is down.
    """

    pool: Pool
    archive: Archive  # its rate of requests is divided among the workers
    items: Iterable[T]
    work: Work[T, Any]
    _: KW_ONLY
    total: int | None = None  # the number of items, where that is known
    timeout: float = 120.0  # seconds for one item
    pack: Callable[[list[Any]], Any] = list  # makes one value of a batch's results, on the worker
    # Says whether an item is expected to fail, so that it does not count towards LONGEST_STREAK.
    failed_before: Callable[[T], bool] = lambda _: False
    one_by_one: bool = False  # so that a worker's death repeats no item that it had finished
    pace: Pace | None = None
    items_later: int = 0  # that other executors will bring after these

    def __post_init__(self) -> None:
        self._pace = self.pace or Pace(self.archive)
        self._items = iter(self.items)
        # The items of the whole run that are not yet submitted, where that is known.
        self._left = None if self.total is None else self.total + self.items_later
        self._has_taken_all_items = False
        self._to_resend: deque[_Batch[T]] = deque()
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
        """Make one other call on the pool and return its result, while batches go on being sent."""
        results: list[R] = []
        self.pool.submit_until_done(call, results.append)
        while not results:
            next(self._turns)
        return results[0]

    def _has_submitted_all(self) -> bool:
        return self._has_taken_all_items and not (self._to_resend or self._paused)

    def _feed(self) -> bool:
        """Submit one batch if one is ready, and say whether it was."""
        if (batch := self._next_batch()) is None:
            return False
        archive = replace(self.archive, rate=self.archive.rate / self.pool.size)
        call = partial(
            run_batch, archive, batch.items, work=self.work, pack=self.pack, timeout=self.timeout
        )
        self.pool.submit(call, partial(self._on_outcome, batch), partial(self._on_death, batch))
        return True

    def _next_batch(self) -> _Batch[T] | None:
        """Return the batch to submit now, if any. Retries go before new items."""
        if self._paused and self._paused[0].not_before <= time.monotonic():
            return self._paused.popleft()
        if self._to_resend:
            return self._to_resend.popleft()
        if len(self._paused) >= (1 if self._pace.outages.is_down else MOST_PAUSED):
            return None
        size = 1 if self.one_by_one else self._pace.batch_size
        if self._left is not None:  # batches shrink towards the end, so workers finish together
            share = ceil(self._left / self.pool.size)
            size = min(size, max(share, self._pace.smallest_size, 1))
        items = list(islice(self._items, size))
        if self._left is not None:
            self._left -= len(items)
        self._has_taken_all_items = len(items) < size
        return _Batch(items) if items else None

    def _on_outcome(self, batch: _Batch[T], outcome: BatchOutcome[Any]) -> None:
        """Hand on a batch's results, and retry or fail its other items.

        The items that the batch did not begin are sent again. If the whole archive is down, they
        wait together with the one that failed, and that does not count as a try.
        """
        begun = list(zip(batch.items, outcome.failures, strict=False))
        has_reached_storage = any(
            not failure or not failure.is_worth_retrying for _, failure in begun
        )
        if has_reached_storage:
            self._pace.outages.saw_success()
            self._pace.learn(outcome.seconds / len(begun), self.pool.size)
        if succeeded := [item for item, failure in begun if failure is None]:
            self._pace.streak = 0
            self._done.append(Done(succeeded, outcome.results, seconds=outcome.seconds))
        for position, (item, failure) in enumerate(begun):
            if failure and not failure.is_worth_retrying:
                self._fail(item, failure, is_suspicious=not failure.is_lasting)
            elif failure and self._pace.outages.is_outage(failure.is_storage_down):
                self._pause(_Batch(batch.items[position:], batch.tries))
                return
            elif failure:
                self._try_again(_Batch([item], batch.tries), failure)
        self._send_again(batch.items[len(begun) :], self._pace.batch_size)

    def _on_death(self, batch: _Batch[T], death: Death) -> None:
        """Send a batch again after its process has died, so that the item to blame ends up alone.

        If the heartbeat shows which item it died on, that one is split off. Otherwise the batch is
        halved.
        """
        items = batch.items
        position = death.position
        if death.is_stall and self._pace.outages.is_outage(is_storage_down=True):
            self._pause(batch)
        elif len(items) == 1:
            # The item is bad only if the process died working on it, and not waiting for storage.
            is_lasting = position is not None and not death.is_stall
            self._try_again(batch, ItemFailure(death.cause, is_lasting))
        elif position is None:
            self._send_again(items, ceil(len(items) / 2))
        else:
            self._send_again([items[position]], 1)
            self._send_again([*items[:position], *items[position + 1 :]], self._pace.batch_size)

    def _send_again(self, items: Sequence[T], size: int) -> None:
        """Queue items ahead of new ones, in batches of this size."""
        starts = range(0, len(items), size)
        self._to_resend.extend(_Batch(items[start : start + size]) for start in starts)

    def _try_again(self, batch: _Batch[T], failure: ItemFailure) -> None:
        """Queue a batch of one item after a pause, or fail the item if it has had all its tries."""
        if batch.tries + 1 < TRIES:
            self._pause(replace(batch, tries=batch.tries + 1))
        else:
            self._fail(batch.items[0], failure, is_suspicious=True)

    def _pause(self, batch: _Batch[T]) -> None:
        self._paused.append(replace(batch, not_before=time.monotonic() + PAUSE))

    def _fail(self, item: T, failure: ItemFailure, is_suspicious: bool) -> None:
        """Give up on an item, and stop the run if too many in a row fail suspiciously.

        A failure `is_suspicious` unless the item's file was simply found to be damaged.
        """
        known = self.pool.tracebacks
        if failure.traceback and failure.traceback not in known and len(known) < MOST_TRACEBACKS:
            known.append(failure.traceback)
            logger.error("An unexpected error on a worker failed a page:\n%s", failure.traceback)
        if is_suspicious and not self.failed_before(item):
            self._pace.streak += 1
        if self._pace.streak > LONGEST_STREAK:
            raise FatalError(
                f"{LONGEST_STREAK} pages failed in a row, so the run has stopped. "
                f"The last error was: {failure.cause}"
            )
        self._failures.append((item, failure))
