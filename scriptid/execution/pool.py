"""Hands plain Dask futures to the workers, one at a time each."""

import time
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from queue import Empty, SimpleQueue
from typing import Any

from distributed import Client, Future, KilledWorker

from scriptid.errors import ScriptidError

POLL = 0.5  # seconds between looks at who has joined or left
TIDYING = 30.0  # seconds
LONGEST_WITHOUT_WORKERS = 600.0  # time for a cloud to replace its machines


class Pool:
    """Dask blames a worker's death on every task that it was given, so none is given two."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.size = 0
        self._checked: set[str] = set()
        self._running: dict[Future, tuple[Callable[[Any], None], Callable[[], None]]] = {}
        self._ended: SimpleQueue[Future] = SimpleQueue()
        self._counted = self._last_staffed = self._tidied = time.monotonic()
        self._count()

    def submit(
        self, call: partial[Any], on_result: Callable[[Any], None], on_death: Callable[[], None]
    ) -> None:
        future = self.client.submit(call, key=f"{call.func.__name__}-{uuid.uuid4().hex}")
        self._running[future] = on_result, on_death
        future.add_done_callback(self._ended.put)

    def work(self, feed: Callable[[], bool], is_finished: Callable[[], bool]) -> None:
        """Keep the workers busy until all is done. `feed` submits one task, if it has one."""
        while True:
            while len(self._running) < self.size and feed():
                pass
            if not self._running and is_finished():
                return
            try:
                with suppress(Empty):
                    self._collect(self._ended.get(timeout=POLL))
                if time.monotonic() > self._counted + POLL:
                    self._count()
            except CancelledError as error:
                raise ScriptidError(
                    f"The Dask scheduler dropped this run ({error}). "
                    "Run the same command again to go on."
                ) from error

    def _collect(self, future: Future) -> None:
        on_result, on_death = self._running.pop(future)
        try:
            result = future.result()
        except KilledWorker:
            self._count()
            on_death()
        else:
            on_result(result)
        finally:
            future.release()

    def _count(self) -> None:
        try:
            workers = set(self.client.nthreads())
            if joined := workers - self._checked:
                self._check_versions(joined)
            if time.monotonic() > self._tidied + TIDYING:
                self._tidy_scheduler()
        except (OSError, AttributeError) as error:  # a closed client has no `scheduler`
            raise ScriptidError(
                f"The Dask scheduler no longer answers ({error}). "
                "Start it again, and run the same command to go on."
            ) from error
        self.size, self._counted = len(workers), time.monotonic()
        if workers:
            self._last_staffed = self._counted
        elif self._counted > self._last_staffed + LONGEST_WITHOUT_WORKERS:
            raise ScriptidError("The cluster has had no worker for ten minutes. Start one.")

    def _tidy_scheduler(self) -> None:
        """By default a scheduler keeps each worker's last thousand tasks, pages and all."""

        def forget_messages(dask_scheduler: Any) -> None:  # sent by value: it may lack scriptid
            for stream in dask_scheduler.stream_comms.values():
                getattr(stream, "recent_message_log", []).clear()

        self.client.run_on_scheduler(forget_messages)
        self._tidied = time.monotonic()

    def _check_versions(self, workers: set[str]) -> None:
        # The question uses the standard library alone, so any worker can answer it.
        answers = self.client.run(version, "scriptid", workers=list(workers), on_error="return")
        for worker, answer in answers.items():
            if isinstance(answer, str | ImportError) and answer != version("scriptid"):
                found = f"scriptid {answer}" if isinstance(answer, str) else "no scriptid"
                raise ScriptidError(
                    f"The worker at {worker} has {found}, and this machine has scriptid "
                    f"{version('scriptid')}. Install the same release on both."
                )
            if isinstance(answer, str):
                self._checked.add(worker)
