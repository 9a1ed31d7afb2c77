"""The base of pools. A pool makes calls on workers, and runs callbacks in the caller's thread."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Self, TypeVar

from scriptid.errors import FatalError
from scriptid.execution.messages import Death
from scriptid.execution.slots import Inbox, Slots

R = TypeVar("R")

POLL = 0.5  # seconds that a pool waits for a result before it looks for more to do
MOST_DEATHS = 10  # of workers that were making the same call


class Pool(ABC):
    """Submits calls and collects their outcomes. A subclass says where the calls are made.

    A pool is for one thread. `share` gives another thread a pool of its own on the same workers,
    and `slots` divides the workers among them.
    """

    def __init__(self, slots: Slots, tracebacks: list[str] | None) -> None:
        self.slots = slots
        self.tracebacks = [] if tracebacks is None else tracebacks  # of unexpected errors
        # The callbacks for a result and for a death, by the handle of each call under way.
        self._running: dict[Any, tuple[Callable[[Any], None], Callable[[Death], None]]] = {}
        self._ended: Inbox = SimpleQueue()

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of calls that can run at once."""

    @contextmanager
    def share(self) -> Iterator[Self]:
        """Give a new pool on the same workers. Its unfinished calls are dropped after the block."""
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
        """Start a call. A later step of `turns` runs one of its callbacks, or raises its error."""
        self.slots.require_running()
        self._running[self._start(call, is_urgent)] = on_result, on_death
        self.slots.take()

    def turns(self, feed: Callable[[], bool], is_finished: Callable[[], bool]) -> Iterator[None]:
        """Keep the pool busy until `is_finished` and no call is left, yielding after each turn.

        In a turn, `feed` is called while slots are free. It submits one call, and says whether it
        had one. Then the pool waits a moment for a call to end, and runs its callback.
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
            own.submit_until_done(call, results.append)
            while not results:
                own._take_turn()
        return results[0]

    def call_each(self, calls: Iterable[partial[R]]) -> Iterator[R]:
        """Make calls that are safe to repeat, ahead of others, and yield results as they come."""
        results: deque[R] = deque()
        remaining = iter(calls)
        upcoming = next(remaining, None)

        def feed() -> bool:
            nonlocal upcoming
            if upcoming is None:
                return False
            own.submit_until_done(upcoming, results.append)
            upcoming = next(remaining, None)
            return True

        with self.share() as own:
            for _ in own.turns(feed, lambda: upcoming is None):
                while results:
                    yield results.popleft()

    def submit_until_done(
        self, call: partial[R], on_result: Callable[[R], None], deaths: int = 0
    ) -> None:
        """Submit a call ahead of those that wait, and again if its worker dies.

        `deaths` counts the workers that have died of it so far. At `MOST_DEATHS` the run stops.
        """

        def on_death(death: Death) -> None:
            if deaths + 1 >= MOST_DEATHS:
                raise FatalError(
                    f"Workers keep dying at the same step ({death.cause}). Give them more memory."
                )
            self.submit_until_done(call, on_result, deaths + 1)

        self.submit(call, on_result, on_death, is_urgent=True)

    def _take_turn(self) -> None:
        """Wait a moment for a call to end, and run its callback if one does."""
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
        """Return the handle of a call that ends within `seconds`, or None."""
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


def name_of(call: Callable[..., Any]) -> str:
    """Return the name of the function behind a `partial`. For a batch, that is its `work`."""
    while isinstance(call, partial):
        call = call.keywords.get("work", call.func)
    return getattr(call, "__name__", "call")
