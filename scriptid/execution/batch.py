"""The loop over one batch's items, as it runs on a worker."""

import errno
import math
import time
import traceback
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

from scriptid.archive import Archive
from scriptid.errors import FatalError, ScriptidError, StorageDown, cause_of, is_lasting
from scriptid.execution.heartbeat import NO_ITEM, begin_item

T = TypeVar("T")
R = TypeVar("R")
P = TypeVar("P")

# Yields a result for each item in turn. It fails an item by yielding or raising an exception.
Work = Callable[[Archive, Sequence[T]], Generator[R | Exception, None, None]]

# After this many seconds a batch returns what it has done, so that a kill never loses much.
LONGEST_BATCH = 25.0
DISK_FULL = {errno.ENOSPC, errno.EDQUOT}


@dataclass(frozen=True)
class ItemFailure:
    """Why one item failed, as plain data that can be sent back to the driver."""

    cause: str
    is_lasting: bool = False  # the item would fail again with the same bytes
    traceback: str | None = None  # of an unexpected error
    is_storage_down: bool = False

    @classmethod
    def of(cls, error: Exception) -> Self:
        """Describe an item's error, or raise `FatalError` if it must stop the whole run."""
        if isinstance(error, FatalError):
            raise error
        if isinstance(error, OSError) and error.errno in DISK_FULL:
            raise FatalError(f"A disk is full ({error}). Make room, and run again.") from error
        if isinstance(error, MemoryError):
            return cls("not enough memory for this page")
        if isinstance(error, ScriptidError):
            is_storage_down = isinstance(error, StorageDown)
            return cls(str(error), is_lasting(error), is_storage_down=is_storage_down)
        return cls(cause_of(error), traceback="".join(traceback.format_exception(error)))

    @property
    def is_worth_retrying(self) -> bool:
        """Whether to try again within this run. A damaged file or a bug would only fail again."""
        return not (self.is_lasting or self.traceback)


@dataclass(frozen=True)
class BatchOutcome(Generic[P]):
    """What became of a batch's items. If it stopped early, this covers only its first ones."""

    failures: list[ItemFailure | None]  # one for each item; None if it has a result
    results: P  # of the items that succeeded, as `pack` made them
    seconds: float


def run_batch(
    archive: Archive,
    items: Sequence[T],
    *,
    work: Work[T, R],
    pack: Callable[[list[R]], P],
    timeout: float,
) -> BatchOutcome[P]:
    """Do `work` on some items, with `timeout` seconds for each, and `pack` their results.

    It stops early after a temporary failure, after an error that `work` raises, or when it has
    taken too long. The executor then sends the remaining items again.
    """
    started = time.monotonic()
    results: list[R] = []
    failures: list[ItemFailure | None] = []
    with closing(work(archive, items)) as answers:
        for position in range(len(items)):
            begin_item(position, timeout)
            try:
                answer = next(answers)
            except Exception as error:  # the generator has ended, so the batch must end too
                failures.append(ItemFailure.of(error))
                break
            if isinstance(answer, Exception):
                failures.append(failure := ItemFailure.of(answer))
                if failure.is_worth_retrying:  # the next would probably wait and fail as well
                    break
            else:
                failures.append(None)
                results.append(answer)
            if time.monotonic() > started + LONGEST_BATCH:
                break
        begin_item(NO_ITEM, math.inf)
    return BatchOutcome(failures, pack(results), time.monotonic() - started)
