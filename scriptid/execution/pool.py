"""A pool makes calls, elsewhere or in this process, and reports on each in the caller's thread."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, Self, TypeVar

from scriptid.errors import FatalError
from scriptid.execution.keys import address_of
from scriptid.execution.slots import Inbox, Slots

if TYPE_CHECKING:
    from distributed.deploy import Cluster

R = TypeVar("R")

POLL = 0.5  # seconds that a pool waits for a result before it looks for more to do
MOST_DEATHS = 10  # of workers that were making the same call


@dataclass(frozen=True)
class Death:
    """The end of the process that was making a call."""

    cause: str
    position: int | None = None  # of the item under way, if the call had got to one
    is_stall: bool = False  # it was waiting for storage


class Pool(ABC):
    """One thread uses a pool. `share` gives another thread its own, on the same workers."""

    def __init__(self, slots: Slots, tracebacks: list[str] | None) -> None:
        self.slots = slots
        self.tracebacks = [] if tracebacks is None else tracebacks  # of unexpected errors
        self._running: dict[Any, tuple[Callable[[Any], None], Callable[[Death], None]]] = {}
        self._ended: Inbox = SimpleQueue()

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of calls that can run at once."""

    @contextmanager
    def share(self) -> Iterator[Self]:
        """Give a pool for calls of its own. Those that have not ended with it are dropped."""
        own = copy(self)
        own._running = {}
        own._ended = SimpleQueue()
        try:
            yield own
        finally:
            for handle in own._running:
                self._drop(handle)
            self.slots.give_back(len(own._running))
            self.slots.withdraw(own._ended)

    def submit(
        self,
        call: partial[R],
        on_result: Callable[[R], None],
        on_death: Callable[[Death], None],
        is_urgent: bool = False,
    ) -> None:
        """Start a call. Whatever it raises, `turns` raises."""
        self.slots.require_running()
        self._running[self._start(call, is_urgent)] = on_result, on_death
        self.slots.take()

    def turns(self, feed: Callable[[], bool], is_finished: Callable[[], bool]) -> Iterator[None]:
        """Keep the pool busy until all is done, and yield whenever a call may have ended.

        `feed` submits one call, and says whether it had one.
        """
        while True:
            while self.slots.has_room(self._ended) and feed():
                pass
            if not self._running and is_finished():
                self.slots.withdraw(self._ended)
                return
            self._take_turn()
            yield

    def call(self, call: partial[R]) -> R:
        """Make one call that is safe to repeat, ahead of those that wait, and return its result."""
        results: list[R] = []
        with self.share() as own:
            own.insist(call, results.append)
            while not results:
                own._take_turn()
        return results[0]

    def call_each(self, calls: Iterable[partial[R]]) -> Iterator[R]:
        """Make calls that are safe to repeat, and yield their results as they come."""
        results: deque[R] = deque()
        remaining = iter(calls)
        upcoming = next(remaining, None)

        def feed() -> bool:
            nonlocal upcoming
            if upcoming is None:
                return False
            own.insist(upcoming, results.append)
            upcoming = next(remaining, None)
            return True

        with self.share() as own:
            for _ in own.turns(feed, lambda: upcoming is None):
                while results:
                    yield results.popleft()

    def insist(self, call: partial[R], on_result: Callable[[R], None], deaths: int = 0) -> None:
        """Submit a call ahead of those that wait, and again whenever its worker dies."""

        def on_death(death: Death) -> None:
            if deaths + 1 >= MOST_DEATHS:
                raise FatalError(
                    f"Workers keep dying in `{name_of(call)}` ({death.cause}). "
                    "Give them more memory."
                )
            self.insist(call, on_result, deaths + 1)

        self.submit(call, on_result, on_death, is_urgent=True)

    def _take_turn(self) -> None:
        """Wait a moment for a call to end, and report on it."""
        self.slots.require_running()
        handle = self._wait()
        if handle is None:
            return
        on_result, on_death = self._running.pop(handle)
        try:
            answer = self._collect(handle)
        finally:
            self.slots.give_back()
        if isinstance(answer, Death):
            on_death(answer)
        else:
            on_result(answer)

    def _next_ended(self, seconds: float) -> Any:
        try:
            return self._ended.get(timeout=seconds)
        except Empty:
            return None

    @abstractmethod
    def _start(self, call: partial[Any], is_urgent: bool) -> Any:
        """Return a handle for the call, and put it in `_ended` when the call has ended."""

    @abstractmethod
    def _wait(self) -> Any:
        """Return the handle of a call that has ended, or None if none does soon."""

    @abstractmethod
    def _collect(self, handle: Any) -> Any:
        """Return a call's result or `Death`, or raise what it raised."""

    def _drop(self, handle: Any) -> None:  # noqa: B027
        """Give up a call whose result is no longer wanted."""


class InProcessPool(Pool):
    """Starts nothing, and so has no time limit and survives no crash. Shards run one by one."""

    def __init__(self, tracebacks: list[str] | None = None) -> None:
        super().__init__(Slots(capacity=1, most_preparing=1), tracebacks)

    @property
    def size(self) -> int:
        return 1

    def _start(self, call: partial[Any], is_urgent: bool) -> partial[Any]:
        handle = partial(call)  # a copy, since the same call may be submitted twice
        self._ended.put(handle)
        return handle

    def _wait(self) -> partial[Any] | None:
        return self._next_ended(POLL / 10)

    def _collect(self, handle: partial[Any]) -> Any:
        return handle()


@contextmanager
def open_pool(
    workers: int | None = None,
    scheduler: "str | Cluster | None" = None,
    tracebacks: list[str] | None = None,
) -> Iterator[Pool]:
    """Give a pool on the user's Dask cluster, or on a local one that lives as long as the pool."""
    from scriptid.execution.local_cluster import local_cluster

    with ExitStack() as stack:
        address = address_of(scheduler or stack.enter_context(local_cluster(workers)))
        from scriptid.execution.dask_pool import DaskPool, connect

        client = stack.enter_context(connect(address))
        yield DaskPool(client, tracebacks, may_grow=bool(scheduler))


def name_of(call: Callable[..., Any]) -> str:
    """Return the name of the function that does a call's work."""
    while isinstance(call, partial):
        call = call.keywords.get("work", call.func)
    return getattr(call, "__name__", "call")
