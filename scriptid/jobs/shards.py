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
MOST_FAILED_SHARDS = 5  # then the cause is probably common to all, and the run stops


class Shard(Protocol):
    """What `map_shards` needs to know of a part of a job. Each job adds its own fields."""

    @property
    def name(self) -> str: ...

    @property
    def pages(self) -> int: ...


S = TypeVar("S", bound=Shard)
R = TypeVar("R")


@dataclass(frozen=True)
class ShardOutcome(Generic[R]):
    """What a shard's function returned, and the pages that it reported."""

    result: R
    pages_done: int
    pages_failed: int
    seconds: float

    def __str__(self) -> str:
        return f"{self.pages_done:,} pages in {self.seconds:.1f} s, {self.pages_failed:,} failed"


# Takes a shard and a function that tries it once, and calls that until it succeeds or gives up.
# Under Prefect this is a task with retries, and otherwise it is `with_retries`.
Retrying = Callable[[Shard, Callable[[], ShardOutcome[R]]], ShardOutcome[R]]


def is_worth_retrying(error: BaseException) -> bool:
    """Say whether a shard may succeed on another try. After Ctrl-C or a `FatalError` it cannot."""
    return isinstance(error, Exception) and not isinstance(error, FatalError)


def with_retries(shard: Shard, attempt: Callable[[], R]) -> R:
    """Try a shard up to `RETRIES` more times after an error, with a pause before each."""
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
    """Call `function` for each shard, and return the results in order.

    Each shard gets a thread, which starts when the cluster has room for its work. The function must
    be safe to call again, since it is retried. A shard that keeps failing does not stop the others,
    and its error is raised when they have ended. `stage` names the work in the progress.
    """
    pages_later = sum(shard.pages for shard in shards)
    run.progress.start(stage, pages_later, len(shards))
    if not shards:
        return []
    slots = run.pool.slots
    results: dict[int, R] = {}
    errors: list[tuple[Shard, BaseException]] = []

    def drive(position: int, shard: S, pages_later: int) -> None:
        """Run one shard in its thread, keep its result or error, and stop the run if need be."""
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
            # The thread gets a copy of the context, from which Prefect knows a task's flow.
            arguments = drive, position, shard, pages_later
            thread = threading.Thread(target=copy_context().run, args=arguments, daemon=True)
            thread.start()
            threads.append(thread)
        _join(threads)
    except BaseException:  # Ctrl-C, which is raised only in this thread
        slots.stop()
        _join(threads)
        raise
    if errors:
        raise _final_error(errors)
    return [results[position] for position in range(len(shards))]


def _try_once(
    run: Run, function: Callable[[Run, S], R], shard: S, pages_later: int
) -> ShardOutcome[R]:
    """Call a shard's function with its own copy of the run, and log how it went."""
    started = time.monotonic()
    with run.for_shard(pages_later) as view:
        result = function(view, shard)
        outcome = ShardOutcome(
            result, view.tally.done, view.tally.failed, time.monotonic() - started
        )
        run.log(f"Shard {shard.name}: {outcome}")
    return outcome


def _join(threads: list[threading.Thread]) -> None:
    for thread in threads:
        thread.join()


def _final_error(errors: list[tuple[Shard, BaseException]]) -> BaseException:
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
