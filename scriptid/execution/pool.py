"""A pool makes calls, elsewhere or in this process, and reports on each in the caller's thread."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from time import sleep
from typing import Any, TypeVar

from scriptid.errors import ScriptidError

R = TypeVar("R")

POLL = 0.5  # seconds that a pool waits for a result before it looks for more to do


@dataclass(frozen=True)
class Death:
    """The end of the process that was making a call."""

    cause: str
    position: int | None = None  # of the item under way, if the call had got to one
    is_stall: bool = False  # it was waiting for storage


class Pool(ABC):
    size = 1  # the calls that can run at once

    def __init__(self, tracebacks: list[str] | None = None) -> None:
        self.tracebacks = [] if tracebacks is None else tracebacks  # of unexpected errors

    @abstractmethod
    def submit(
        self,
        call: partial[R],
        on_result: Callable[[R], None],
        on_death: Callable[[Death], None],
    ) -> None:
        """Start a call. Whatever it raises, `work` raises."""

    @abstractmethod
    def work(self, feed: Callable[[], bool], is_finished: Callable[[], bool]) -> None:
        """Keep the pool busy until all is done. `feed` submits one call, if it has one."""

    def call(self, call: partial[R]) -> R:
        """Make one call, and return its result."""

        def died(death: Death) -> None:
            raise ScriptidError(f"A worker could not run {name_of(call)}: {death.cause}.")

        results: list[R] = []
        self.submit(call, results.append, died)
        self.work(lambda: False, lambda: True)
        return results[0]


class InProcessPool(Pool):
    """Starts nothing, and so has no time limit and survives no crash."""

    def __init__(self, tracebacks: list[str] | None = None) -> None:
        super().__init__(tracebacks)
        self._calls: deque[tuple[partial[Any], Callable[[Any], None]]] = deque()

    def submit(
        self,
        call: partial[R],
        on_result: Callable[[R], None],
        on_death: Callable[[Death], None],
    ) -> None:
        self._calls.append((call, on_result))

    def work(self, feed: Callable[[], bool], is_finished: Callable[[], bool]) -> None:
        while True:
            if self._calls or feed():
                call, on_result = self._calls.popleft()
                on_result(call())
            elif is_finished():
                return
            else:
                sleep(POLL / 10)


@contextmanager
def open_pool(
    workers: int | None = None, scheduler: str | None = None, tracebacks: list[str] | None = None
) -> Iterator[Pool]:
    """Give a pool on the user's Dask cluster, or on a local one that lives as long as the pool."""
    from scriptid.execution.local_cluster import local_cluster

    with ExitStack() as stack:
        local = None if scheduler else stack.enter_context(local_cluster(workers))
        from scriptid.execution.dask_pool import DaskPool, connect  # while the cluster starts

        client = stack.enter_context(connect(local.address() if local else str(scheduler)))
        yield DaskPool(client, tracebacks, may_grow=not local)


def name_of(call: Callable[..., Any]) -> str:
    """Return the name of the function that does a call's work."""
    while isinstance(call, partial):
        call = call.keywords.get("work", call.func)
    return getattr(call, "__name__", "call")
