"""A pool of plain Dask futures. It asks nothing of the scheduler but to be Dask's."""

import logging
import operator
import pickle
import pkgutil
import time
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

import cloudpickle
import dask
from dask.task_spec import Task
from distributed import Client, Future, KilledWorker

from scriptid.errors import ScriptidError
from scriptid.execution import supervisor
from scriptid.execution.pool import POLL, Death, Pool, name_of

R = TypeVar("R")

logger = logging.getLogger(__name__)

# A scheduler keeps each worker's last thousand tasks, so large ones travel as data, which it drops.
LARGEST_TASK = 100_000  # bytes
FIRST_NOTICE, NOTICE_INTERVAL = 30.0, 600.0  # seconds without a worker


@contextmanager
def connect(scheduler: str) -> Iterator[Client]:
    try:
        # A client would keep its own last thousand messages too. It reads Dask's TLS settings.
        with dask.config.set({"distributed.admin.low-level-log-length": 0}):
            client = Client(scheduler, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise ScriptidError(
            f"Cannot reach a Dask scheduler at {scheduler} ({error}). "
            "Start one with `dask scheduler`, or leave --scheduler out."
        ) from error
    try:
        yield client
    finally:
        client.close()


class DaskPool(Pool):
    def __init__(
        self, client: Client, tracebacks: list[str] | None = None, may_grow: bool = True
    ) -> None:
        super().__init__(tracebacks)
        self._client = client
        # An adaptive cluster grows only while it has more tasks than threads.
        self._calls_per_thread = 2 if may_grow else 1
        self._running: dict[Future, tuple[Callable[[Any], None], Callable[[Death], None]]] = {}
        self._ended: SimpleQueue[Future] = SimpleQueue()
        self._next_notice = time.monotonic() + FIRST_NOTICE
        self._count_threads()

    def submit(
        self,
        call: partial[R],
        on_result: Callable[[R], None],
        on_death: Callable[[Death], None],
    ) -> None:
        request = cloudpickle.dumps((logger.getEffectiveLevel(), call))
        # The scheduler unpickles a task, so this one names our function for the worker to import.
        run = Task(None, pkgutil.resolve_name, f"{supervisor.__name__}:run")
        key = f"{name_of(call)}-{uuid.uuid4().hex}"
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            arguments = run, self._send(request), supervisor.release()
            future = self._client.submit(operator.call, *arguments, key=key)
        self._running[future] = on_result, on_death
        future.add_done_callback(self._ended.put)

    def work(self, feed: Callable[[], bool], is_finished: Callable[[], bool]) -> None:
        while True:
            while len(self._running) < self._calls_per_thread * self.size and feed():
                pass
            if not self._running and is_finished():
                return
            with suppress(Empty):
                self._collect(self._ended.get(timeout=POLL))
            if time.monotonic() > self._counted + POLL:
                self._count_threads()

    def _send(self, request: bytes) -> bytes | Future:
        if len(request) > LARGEST_TASK and self._has_workers:
            with suppress(OSError):  # the worker has just left
                return self._client.scatter(request, hash=False, direct=False)
        return request

    def _collect(self, future: Future) -> None:
        on_result, on_death = self._running.pop(future)
        try:
            answer = pickle.loads(future.result())
        except (KilledWorker, CancelledError):  # cancelled: a worker left with the scattered data
            self._count_threads()
            answer = Death("its worker was lost")
        except ImportError as error:
            raise ScriptidError(
                f"A worker has no scriptid {supervisor.release()} ({error}). "
                "Install the same release on the workers as on this machine."
            ) from error
        finally:
            future.release()
        if isinstance(answer, Death):
            logger.info("%s: %s", future.key, answer.cause)
            on_death(answer)
            return
        for record in answer.logs:
            logging.getLogger(record.name).handle(record)
        if answer.error:
            raise answer.error
        on_result(answer.result)

    def _count_threads(self) -> None:
        try:
            threads = sum(self._client.nthreads().values())
        except (OSError, RuntimeError, CancelledError, AttributeError) as error:
            raise ScriptidError(  # AttributeError: a closed client has no `scheduler`
                f"The Dask scheduler no longer answers ({error}). "
                "Start it again, and run the same command to go on."
            ) from error
        self.size, self._has_workers, self._counted = max(threads, 1), threads > 0, time.monotonic()
        if threads:
            self._next_notice = self._counted + FIRST_NOTICE
        elif self._counted > self._next_notice:
            self._next_notice = self._counted + NOTICE_INTERVAL
            logger.warning("The Dask cluster has no worker. The run waits until one joins.")
