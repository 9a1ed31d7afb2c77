"""The `Run` that a job's steps share: its cluster, its progress, its timings and its record."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import AbstractContextManager, ExitStack, contextmanager
from copy import copy
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from typing import Any, Self, TypeVar

from scriptid.archive import Archive
from scriptid.execution import Done, Executor, Pace, Pool, open_pool
from scriptid.execution.batch import Work
from scriptid.execution.pool import name_of
from scriptid.execution.progress import Listener, Progress, on_console
from scriptid.jobs.options import JobOptions
from scriptid.jobs.record import recorded
from scriptid.jobs.summary import FAILURES_SHOWN, Failure, JobSummary
from scriptid.storage.store import Store

T = TypeVar("T")
R = TypeVar("R")
S = TypeVar("S", bound=JobSummary)

WriteLog = Callable[[str], None]  # takes a line for the operator

logger = logging.getLogger(__name__)

FAILURES_KEPT = 1_000  # for Prefect's table and log


@dataclass
class Tally:
    """Counts the pages that a run, or one try of a shard, has reported."""

    done: int = 0
    failed: int = 0
    failures: list[Failure] = field(default_factory=list)  # the first ones

    def add(self, done: int, failed: int, failures: Sequence[Failure]) -> None:
        self.done += done
        self.failed += failed
        self.failures += failures[: FAILURES_KEPT - len(self.failures)]


class Run:
    """One run of a job, made by `open_run`.

    It holds what the steps use, and none of their results, which they pass to each other as values.
    Each shard's function gets a copy from `for_shard`.
    """

    def __init__(
        self, job: str, options: JobOptions, progress: Progress, stack: ExitStack, log: WriteLog
    ) -> None:
        self.job = job
        self.name = f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{uuid.uuid4().hex[:8]}"
        self.progress = progress
        self.log = log
        self.tally = Tally()
        self._options = options
        self._stack = stack
        self._pool: Pool | None = None
        self._executor: Executor[Any] | None = None  # of the `map` that is under way
        self._paces: dict[str, Pace] = {}  # by the name of the work, and shared by all shards
        self._pages_later = 0  # in the shards that start after this one
        self._tracebacks: list[str] = []
        self._seconds: dict[str, float] = {}
        self._summary: JobSummary | None = None
        self._lock = threading.Lock()

    @property
    def pool(self) -> Pool:
        """The cluster. It starts on first use, so a run with nothing to do does not wait for it."""
        if self._pool is None:
            options = self._options
            self._pool = self.hold(open_pool(options.workers, options.scheduler, self._tracebacks))
        return self._pool

    def hold(self, resource: AbstractContextManager[R]) -> R:
        """Keep something open, such as a lock or a scratch folder, until the run ends."""
        return self._stack.enter_context(resource)

    def map(
        self,
        work: Work[T, Any],
        archive: Archive,
        items: Iterable[T],
        *,
        total: int | None = None,
        timeout: float = 120.0,
        pack: Callable[[list[Any]], Any] = list,
        failed_before: Callable[[T], bool] = lambda _: False,
        one_by_one: bool = False,
    ) -> Iterator[Done[T]]:
        """Do `work` on the cluster, and yield each item once, when it has succeeded or failed.

        `Executor` explains the keywords. With no items, the cluster is not started.
        """
        if isinstance(items, Sized):
            total = len(items)
        if total == 0:
            return
        outer = self._executor
        with self.pool.share() as pool:
            self._executor = Executor(
                pool,
                archive,
                items,
                work,
                total=total,
                timeout=timeout,
                pack=pack,
                failed_before=failed_before,
                one_by_one=one_by_one,
                pace=self._paces.setdefault(name_of(work), Pace(archive)),
                items_later=self._pages_later,
            )
            try:
                yield from self._executor
            finally:
                self._executor = outer

    def call(self, call: partial[R]) -> R:
        """Make one call on a worker, again if the worker dies. Any `map` goes on meanwhile."""
        return (self._executor or self.pool).call(call)

    def call_each(self, calls: Iterable[partial[R]]) -> Iterator[R]:
        """Make many calls on the workers, and yield their results in any order."""
        calls = iter(calls)
        if (first := next(calls, None)) is not None:
            yield from self.pool.call_each(chain([first], calls))

    def report(self, done: int, failures: Sequence[Failure] = ()) -> None:
        """Add to the pages that are done, and count and log the `failures`.

        A failed page is also done, so it must be counted in `done`, by this call or another.
        """
        for failure in failures[: FAILURES_KEPT - len(self.tally.failures)]:
            self.log(f"Failed: {failure}")
        self.tally.add(done, len(failures), failures)
        self.progress.advance(done, len(failures))

    @contextmanager
    def timed(self, step: str) -> Iterator[None]:
        """Add the block's time on the clock to the summary's `seconds` for this step."""
        started = time.monotonic()
        yield
        seconds = self._seconds.get(step, 0) + time.monotonic() - started
        self._seconds[step] = round(seconds, 2)

    def record_in(self, store: Store, **details: object) -> None:
        """Write the run's record in `runs/`, now and again when the run ends."""

        def describe() -> dict[str, Any]:
            so_far = {"run": self.name, "progress": str(self.progress.status)}
            outcome = so_far if self._summary is None else asdict(self._summary)
            return {"job": self.job, **details, **outcome}

        self.hold(recorded(store, self.name, describe, self._tracebacks))

    def conclude(self, summary: S) -> S:
        """Complete a summary with what the run knows, and keep it for the record."""
        summary = replace(
            summary,
            run=self.name,
            first_failures=(summary.first_failures or self.tally.failures)[:FAILURES_SHOWN],
            seconds=self._seconds,
        )
        self._summary = summary
        return summary

    @contextmanager
    def for_shard(self, pages_later: int) -> Iterator[Self]:
        """Give a copy of the run with a tally of its own, for one try of a shard.

        If the try succeeds, its tally is added to the run's. If it fails, its progress is taken
        back. `pages_later` is the number of pages in the shards that start after this one.
        """
        view = copy(self)
        view.tally = tally = Tally()
        view._pages_later = pages_later
        try:
            yield view
        except Exception:
            self.progress.advance(-tally.done, -tally.failed)
            raise
        with self._lock:
            self.tally.add(tally.done, tally.failed, tally.failures)
        self.progress.end_shard()


@contextmanager
def open_run(
    job: str, options: JobOptions, *listeners: Listener, log: WriteLog = logger.info
) -> Iterator[Run]:
    """Start a run of the named job, and close all that it holds at the end.

    Its progress goes to the `listeners`, and to the terminal if the options ask for that.
    """
    with on_console(options.progress) as console, ExitStack() as stack:
        yield Run(job, options, Progress(console, *listeners), stack, log)
