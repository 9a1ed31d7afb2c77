"""Runs on a Dask worker: hands each call to a child process, and kills one that is stuck.

A process is needed because a thread cannot be stopped inside native code, and because PDFium cannot
be used from two threads.
"""

import ctypes
import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from multiprocessing.connection import Connection
from queue import Empty, LifoQueue

import psutil
from distributed import get_worker

from scriptid.errors import FatalError
from scriptid.execution import heartbeat
from scriptid.execution.companion import child_environment
from scriptid.execution.messages import Death

POLL = 0.2  # seconds between looks at a busy child
LONGEST_STALL = 600.0  # seconds for one read; the clients of S3 and the web give up sooner
KILL_WAIT = 10.0  # seconds for a killed child to end. One that waits on a dead mount may never end
# There is a child for each core, so more threads would only spin.
ONE_THREAD = dict.fromkeys(
    (
        *("OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
        "OPENCV_FOR_THREADS_NUM",
    ),
    "1",
)

_idle: LifoQueue["Child"] = LifoQueue()  # last in, first out: that one has its models loaded


@cache
def release() -> str:
    return version("scriptid")


def run(request: bytes, drivers_release: str) -> bytes:
    """Make a pickled call in a child, and return a pickled `Reply` or `Death`.

    Both ways it is bytes, so that the scheduler can pass them on without scriptid.
    """
    worker = get_worker()
    if release() != drivers_release:
        raise FatalError(
            f"The worker at {worker.address} has scriptid {release()}, and this machine has "
            f"{drivers_release}. Install the same release on both."
        )
    child = _take_child()
    answer = child.ask(request, worker.memory_manager.memory_limit)
    if isinstance(answer, Death):
        return pickle.dumps(answer)
    _idle.put(child)
    return answer


def _take_child() -> "Child":
    """Return an idle child that is still alive, or else start a new one."""
    with suppress(Empty):
        while True:
            child = _idle.get_nowait()
            if child.process.poll() is None:
                return child
    return Child()


class Child:
    """A child process, with the socket to it and the heartbeat that it shares."""

    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs, tempfile.TemporaryFile() as shared:
            shared.truncate(ctypes.sizeof(heartbeat.Heartbeat))
            self.heartbeat = heartbeat.in_file(shared.fileno())
            descriptors = theirs.fileno(), shared.fileno()
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "scriptid.execution.child", *map(str, descriptors)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env=os.environ | ONE_THREAD | child_environment(),
                pass_fds=descriptors,
                process_group=0,  # so that the programs that it starts can be ended with it
            )
        self.connection = Connection(ours.detach())

    def ask(self, request: bytes, memory_limit: int | None) -> bytes | Death:
        """Send a request, and return the pickled reply.

        If the child crashes or goes over a limit, it is killed with all that it started, and a
        `Death` is returned.
        """
        self.heartbeat.reset()
        try:
            self.connection.send_bytes(request)
            if not (cause := self._watch(memory_limit)):
                return self.connection.recv_bytes()
        except (EOFError, OSError, psutil.NoSuchProcess):
            cause = "crashed its worker, or ran it out of memory"
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(KILL_WAIT)
        position = self.heartbeat.position
        return Death(
            cause,
            position=None if position == heartbeat.NO_ITEM else position,
            is_stall=cause.startswith("stalled"),
        )

    def _watch(self, memory_limit: int | None) -> str | None:
        """Return None once the child's reply is ready, or else why the child must be killed."""
        beat = self.heartbeat
        process = psutil.Process(self.process.pid)
        busy = 0.0  # seconds of work since the child last restarted its clock
        stalled = 0.0  # seconds in the same wait for storage
        last_steps = last_waits = -1
        last_look = time.monotonic()
        while not self.connection.poll(POLL):
            now = time.monotonic()
            elapsed = min(now - last_look, 5 * POLL)  # time while the job is suspended is left out
            is_waiting = beat.depth > 0
            if beat.steps != last_steps:
                busy = 0
            elif not is_waiting:
                busy += elapsed
            is_same_wait = is_waiting and beat.waits == last_waits
            stalled = stalled + elapsed if is_same_wait else 0
            last_steps = beat.steps
            last_waits = beat.waits
            last_look = now
            if busy > beat.allowance:
                return f"timed out: not done in {beat.allowance:g} seconds"
            if stalled > LONGEST_STALL:
                return f"stalled: the storage sent nothing for {LONGEST_STALL:g} seconds"
            if memory_limit and process.memory_info().rss > memory_limit:
                return f"ran its worker out of memory: over {memory_limit / 2**30:.1f} GiB"
        return None
