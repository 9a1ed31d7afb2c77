"""Cuts a stream of items into batches for the crew, and isolates the items that fail."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from math import ceil
from typing import Generic, TypeVar

from scriptid.archive import StorageDown
from scriptid.execution.outages import OutageMonitor
from scriptid.execution.pool import Pool
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.stages.analysis import Outcome

T = TypeVar("T")
R = TypeVar("R")

# A future costs about 10 ms, and a death loses its batch, so a batch takes a few seconds.
BATCH_SECONDS = 5.0
FIRST_SIZE, GROWTH, LARGEST_SIZE = 8, 4, 1_000
TRIES = 3  # of an item on its own
PAUSE = 1.0  # seconds between tries
MOST_PAUSED = 200


@dataclass(frozen=True)
class _Batch(Generic[T]):
    items: Sequence[T]
    tries: int = 0
    not_before: float = 0.0


@dataclass
class Batches(Generic[T, R]):
    """Each item ends in `on_result`, as part of a batch, or in `on_failure` with its cause."""

    context: RunContext
    pool: Pool
    items: Iterator[T]
    work: partial[Outcome[R]]  # takes the archive and some items
    on_result: Callable[[Sequence[T], Outcome[R]], None]
    on_failure: Callable[[T, str, bool], None]  # the last says whether the trouble may pass
    left: int | None = None  # items not yet taken, where that is known

    def __post_init__(self) -> None:
        self._size, self._in_flight, self._is_drained = FIRST_SIZE, 0, False
        self._urgent: deque[_Batch[T]] = deque()
        self._paused: deque[_Batch[T]] = deque()
        self._watch = OutageMonitor(self.context.archive)

    def run(self) -> None:
        self.pool.work(self.feed, self.is_finished)

    def is_finished(self) -> bool:
        return self._is_drained and not (self._in_flight or self._urgent or self._paused)

    def feed(self) -> bool:
        if (batch := self._next()) is None:
            return False
        archive = replace(self.context.archive, rate=self.context.archive.rate / self.pool.size)
        self._in_flight += 1
        self.pool.submit(
            partial(self.work, archive, batch.items),
            partial(self._ended, batch),
            partial(self._died, batch, time.monotonic()),
        )
        return True

    def _next(self) -> _Batch[T] | None:
        if self._paused and self._paused[0].not_before <= time.monotonic():
            return self._paused.popleft()
        if self._urgent:
            return self._urgent.popleft()
        if len(self._paused) >= (1 if self._watch.is_down else MOST_PAUSED):
            return None
        # Batches shrink towards the end, so that the workers finish together.
        fair = self._size if self.left is None else ceil(self.left / self.pool.size)
        items = list(islice(self.items, max(1, min(self._size, fair))))
        if self.left is not None:
            self.left -= len(items)
        self._is_drained = not items
        return _Batch(items) if items else None

    def _ended(self, batch: _Batch[T], outcome: Outcome[R]) -> None:
        self._in_flight -= 1
        rest = batch.items[outcome.done :]
        if outcome.done:
            self._watch.saw_success()
            fitting = int(BATCH_SECONDS * outcome.done / max(outcome.seconds, 1e-6))
            self._size = max(1, min(fitting, self._size * GROWTH, LARGEST_SIZE))
            self.on_result(batch.items[: outcome.done], outcome)
        if outcome.setback and self._watch.is_outage(isinstance(outcome.setback, StorageDown)):
            self._pause(_Batch(rest, batch.tries))
            return
        if outcome.setback:
            self._try_again(_Batch(rest[:1], batch.tries), str(outcome.setback), may_pass=True)
            rest = rest[1:]
        starts = range(0, len(rest), self._size)
        self._urgent.extend(_Batch(rest[start : start + self._size]) for start in starts)

    def _died(self, batch: _Batch[T], started: float) -> None:
        self._in_flight -= 1
        if len(batch.items) > 1:
            self._urgent.extend(_Batch([item]) for item in batch.items)
        elif time.monotonic() - started > (limit := self.context.options.timeout):
            self._try_again(batch, f"timed out: not done in {limit:g} seconds", may_pass=False)
        else:
            self._try_again(batch, "crashed its worker, or ran it out of memory", may_pass=False)

    def _try_again(self, batch: _Batch[T], cause: str, may_pass: bool) -> None:
        if batch.tries + 1 < TRIES:
            self._pause(replace(batch, tries=batch.tries + 1))
        else:
            self.on_failure(batch.items[0], cause, may_pass)

    def _pause(self, batch: _Batch[T]) -> None:
        self._paused.append(replace(batch, not_before=time.monotonic() + PAUSE))
