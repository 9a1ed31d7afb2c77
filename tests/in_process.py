"""A pool without a cluster, in which a test or a benchmark can watch and break any step."""

from functools import partial
from typing import Any

from scriptid.execution import pool
from scriptid.execution.slots import Slots


class InProcessPool(pool.Pool):
    """Makes each call in the caller's thread, so it has no time limit and survives no crash."""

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
        return self._next_ended(pool.POLL / 10)

    def _collect(self, handle: partial[Any]) -> Any:
        return handle()
