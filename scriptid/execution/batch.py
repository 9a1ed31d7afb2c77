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
from scriptid.execution.heartbeat import begin_item

T = TypeVar("T")
R = TypeVar("R")
P = TypeVar("P")

# Yields a result for each item in turn. It fails an item by yielding or raising an exception.
Work = Callable[[Archive, Sequence[T]], Generator[R | Exception, None, None]]

# A batch that proves slow hands back what it has, so that a kill never loses much.
LONGEST_BATCH = 25.0
DISK_FULL = {errno.ENOSPC, errno.EDQUOT}


@dataclass(frozen=True)
class ItemFailure:
    cause: str
    is_lasting: bool = False
    traceback: str | None = None  # of an unexpected error
    is_storage_down: bool = False

    @classmethod
    def of(cls, error: Exception) -> Self:
        """Describe an item's error. Raise one that is about the whole run."""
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
    def may_pass_soon(self) -> bool:
        return not (self.is_lasting or self.traceback)


@dataclass(frozen=True)
class Outcome(Generic[P]):
    """What became of a batch's first items. The rest were not begun."""

    failures: list[ItemFailure | None]  # one for each item; None if it has a result
    results: P
    seconds: float


def run_batch(
    archive: Archive,
    items: Sequence[T],
    *,
    work: Work[T, R],
    pack: Callable[[list[R]], P],
    timeout: float,
) -> Outcome[P]:
    started = time.monotonic()
    results: list[R] = []
    failures: list[ItemFailure | None] = []
    with closing(work(archive, items)) as answers:
        for position in range(len(items)):
            begin_item(position, timeout)
            try:
                answer = next(answers)
            except Exception as error:  # it has ended the generator, but costs no other item
                failures.append(ItemFailure.of(error))
                break
            if isinstance(answer, Exception):
                failures.append(failure := ItemFailure.of(answer))
                if failure.may_pass_soon:  # the next would probably wait and fail as well
                    break
            else:
                failures.append(None)
                results.append(answer)
            if time.monotonic() > started + LONGEST_BATCH:
                break
        begin_item(-1, math.inf)
    return Outcome(failures, pack(results), time.monotonic() - started)
