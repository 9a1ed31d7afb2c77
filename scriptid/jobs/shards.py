"""Calls a job's function for each shard, in as many threads as it takes to fill the cluster."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from typing import Generic, Protocol, TypeVar

from scriptid.errors import FatalError, ScriptidError, cause_of
from scriptid.jobs.run import Run

logger = logging.getLogger(__name__)

RETRIES = 2  # of a shard whose function raised
RETRY_PAUSE = 2.0  # seconds
MOST_FAILED_SHARDS = 5  # so many are not the shards' own fault


class Shard(Protocol):
    """A part of a job. The value also holds all else that the job's function needs."""

    @property
    def name(self) -> str: ...

    @property
    def pages(self) -> int: ...


S = TypeVar("S", bound=Shard)
R = TypeVar("R")


@dataclass(frozen=True)
class Outcome(Generic[R]):
    """What a shard's function returned, and the pages that it reported."""

    result: R
    pages_done: int
    pages_failed: int
    seconds: float

    def __str__(self) -> str:
        return f"{self.pages_done:,} pages in {self.seconds:.1f} s, {self.pages_failed:,} failed"


# Takes a shard, and the function that tries it once. It tries again as it sees fit.
Retrying = Callable[[Shard, Callable[[], Outcome[R]]], Outcome[R]]


def is_worth_retrying(error: BaseException) -> bool:
    return isinstance(error, Exception) and not isinstance(error, FatalError)


def with_retries(shard: Shard, attempt: Callable[[], R]) -> R:
    for _ in range(RETRIES):
        try:
            return attempt()
        except Exception as error:
            if not is_worth_retrying(error):
                raise
            logger.info("Shard %s is tried again", shard.name, exc_info=True)
            time.sleep(RETRY_PAUSE)
    return attempt()


def map_shards(
    run: Run,
    function: Callable[[Run, S], R],
    shards: Sequence[S],
    *,
    stage: str,
    retrying: Retrying[R] = with_retries,
) -> list[R]:
    """Return each shard's result, in order. The function must be safe to call again.

    A shard that keeps failing costs no other, and its error is raised when they have ended.
    """
    pages_later = sum(shard.pages for shard in shards)
    run.progress.start(stage, pages_later, len(shards))
    if not shards:
        return []
    slots = run.pool.slots
    results: dict[int, R] = {}
    errors: list[tuple[Shard, BaseException]] = []

    def drive(position: int, shard: S, pages_later: int) -> None:
        try:
            attempt = partial(_try_once, run, function, shard, pages_later)
            results[position] = retrying(shard, attempt).result
        except BaseException as error:
            errors.append((shard, error))
            if not is_worth_retrying(error) or len(errors) >= MOST_FAILED_SHARDS:
                slots.stop()
        finally:
            slots.leave()

    threads: list[threading.Thread] = []
    try:
        for position, shard in enumerate(shards):
            if not slots.admit():
                break
            pages_later -= shard.pages
            # Prefect knows a task's flow by the context.
            arguments = drive, position, shard, pages_later
            thread = threading.Thread(target=copy_context().run, args=arguments, daemon=True)
            thread.start()
            threads.append(thread)
        _join(threads)
    except BaseException:  # Ctrl-C, which only this thread hears
        slots.stop()
        _join(threads)
        raise
    if errors:
        raise _explained(errors)
    return [results[position] for position in range(len(shards))]


def _try_once(run: Run, function: Callable[[Run, S], R], shard: S, pages_later: int) -> Outcome[R]:
    started = time.monotonic()
    with run.for_shard(pages_later) as view:
        result = function(view, shard)
        outcome = Outcome(result, view.tally.done, view.tally.failed, time.monotonic() - started)
        run.log(f"Shard {shard.name}: {outcome}")
    return outcome


def _join(threads: list[threading.Thread]) -> None:
    for thread in threads:
        thread.join()


def _explained(errors: list[tuple[Shard, BaseException]]) -> BaseException:
    """Return the error to end the run with. Those after the first may only be its effects."""
    shard, first = errors[0]
    if not is_worth_retrying(first):
        return first
    error = ScriptidError(
        f"Shard {shard.name} failed {RETRIES + 1} times: {cause_of(first)}. "
        "What was done is kept, and the same command goes on from there."
    )
    error.__cause__ = first
    return error
