"""A pool that makes its calls as plain Dask futures. The scheduler needs no scriptid installed."""

import logging
import operator
import pickle
import pkgutil
import threading
import time
import uuid
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import cloudpickle
import dask
from dask.task_spec import Task
from distributed import Client, Future, KilledWorker

from scriptid.errors import FatalError
from scriptid.execution import supervisor
from scriptid.execution.keys import KEYS
from scriptid.execution.messages import Death
from scriptid.execution.pool import POLL, Pool, name_of
from scriptid.execution.slots import Slots

logger = logging.getLogger(__name__)

# A scheduler keeps each worker's last thousand tasks, so large ones travel as data, which it drops.
LARGEST_TASK = 100_000  # bytes
FIRST_NOTICE = 30.0  # seconds without any worker, after which the user is warned
NOTICE_INTERVAL = 600.0  # seconds between further warnings
MOST_PREPARING = 4  # shards that read their rows at the same time

_submitting = threading.Lock()  # the filters of warnings are shared by all threads


@contextmanager
def connect(scheduler: str) -> Iterator[Client]:
    """Connect with the keys that are known for a scheduler, or else by Dask's TLS settings."""
    try:
        # A client would keep its own last thousand messages too.
        with dask.config.set({"distributed.admin.low-level-log-length": 0}):
            client = Client(scheduler, security=KEYS.get(scheduler), set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise FatalError(
            f"Cannot reach a Dask scheduler at {scheduler} ({error}). "
            "Start one with `dask scheduler`, or leave --scheduler out."
        ) from error
    try:
        yield client
    finally:
        client.close()


class DaskPool(Pool):
    """A pool on a Dask cluster. If the cluster `may_grow`, it is given more calls than threads."""

    def __init__(
        self, client: Client, tracebacks: list[str] | None = None, may_grow: bool = True
    ) -> None:
        super().__init__(Slots(capacity=1, most_preparing=MOST_PREPARING), tracebacks)
        self._client = client
        # An adaptive cluster grows only while it has more tasks than threads.
        self._threads = _ThreadCount(client, self.slots, calls_per_thread=2 if may_grow else 1)

    @property
    def size(self) -> int:
        return max(self._threads.count, 1)

    def _start(self, call: partial[Any], is_urgent: bool) -> Future:
        """Submit a call as a task that hands it to `supervisor.run`. Its future is the handle."""
        request = cloudpickle.dumps((logger.getEffectiveLevel(), call))
        # The scheduler unpickles each task, and may not have scriptid. So the task gives only the
        # name of `supervisor.run`, which the worker imports.
        run = Task(None, pkgutil.resolve_name, f"{supervisor.__name__}:run")
        key = f"{name_of(call)}-{uuid.uuid4().hex}"
        with _submitting, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            arguments = run, self._send(request), supervisor.release()
            future = self._client.submit(
                operator.call, *arguments, key=key, priority=int(is_urgent)
            )
        future.add_done_callback(self._ended.put)
        return future

    def _send(self, request: bytes) -> bytes | Future:
        """Return a small request as it is. Put a large one on a worker, and return its future."""
        if len(request) > LARGEST_TASK and self._threads.count:
            with suppress(OSError):  # the worker has just left
                return self._client.scatter(request, hash=False, direct=False)
        return request

    def _wait(self) -> Future | None:
        self._threads.refresh_if_old()
        self.slots.pass_on()
        return self._next_ended(POLL)

    def _collect(self, handle: Future) -> Any:
        """Unpack a finished future, and pass what the call has logged to the driver's loggers."""
        try:
            answer = pickle.loads(handle.result())
        except (KilledWorker, CancelledError):  # cancelled: a worker left with the scattered data
            self._threads.refresh()
            answer = Death("its worker was lost")
        except ImportError as error:
            raise FatalError(
                f"A worker has no scriptid {supervisor.release()} ({error}). "
                "Install the same release on the workers as on this machine."
            ) from error
        finally:
            handle.release()
        if isinstance(answer, Death):
            logger.info("%s: %s", handle.key, answer.cause)
            return answer
        for record in answer.logs:
            logging.getLogger(record.name).handle(record)
        if answer.error:
            raise answer.error
        return answer.result

    def _drop(self, handle: Future) -> None:
        handle.release()


class _ThreadCount:
    """The number of threads that a cluster has, which changes as workers join and leave."""

    def __init__(self, client: Client, slots: Slots, calls_per_thread: int) -> None:
        self._client = client
        self._slots = slots
        self._calls_per_thread = calls_per_thread
        self._next_notice = time.monotonic() + FIRST_NOTICE
        self.refresh()

    def refresh_if_old(self) -> None:
        if time.monotonic() > self._counted + POLL:
            self.refresh()

    def refresh(self) -> None:
        """Ask the scheduler for its threads, resize the slots, and warn if it has long had none."""
        self._counted = time.monotonic()
        try:
            self.count = sum(self._client.nthreads().values())
        except (OSError, RuntimeError, CancelledError, AttributeError) as error:
            raise FatalError(  # AttributeError: a closed client has no `scheduler`
                f"The Dask scheduler no longer answers ({error}). "
                "Start it again, and run the same command to go on."
            ) from error
        self._slots.resize(self._calls_per_thread * max(self.count, 1))
        if self.count:
            self._next_notice = self._counted + FIRST_NOTICE
        elif self._counted > self._next_notice:
            self._next_notice = self._counted + NOTICE_INTERVAL
            logger.warning("The Dask cluster has no worker. The run waits until one joins.")
