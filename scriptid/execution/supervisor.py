"""What runs on a Dask worker: hands a call to a child process, and ends one that is stuck.

Nothing gentler gets a thread out of native code, and PDFium cannot be used from two threads.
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
from scriptid.execution.companion import import_path
from scriptid.execution.pool import Death

POLL = 0.2  # seconds between looks at a busy child
LONGEST_STALL = 600.0  # seconds for one read; the clients of S3 and the web give up sooner
# There is a child for each core, so more threads would only spin.
ONE_THREAD = dict.fromkeys(
    (
        *("OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
        "OPENCV_FOR_THREADS_NUM",
    ),
    "1",
)

_idle: LifoQueue["Child"] = LifoQueue()  # the one that was used last has its models loaded


@cache
def release() -> str:
    return version("scriptid")


def run(request: bytes, drivers_release: str) -> bytes:
    """Return a pickled `Reply` or `Death`. As bytes, they need no scriptid on the scheduler."""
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
    with suppress(Empty):
        while (child := _idle.get_nowait()).process.poll() is not None:
            pass
        return child
    return Child()


class Child:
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
                env=os.environ | ONE_THREAD | import_path(),
                pass_fds=descriptors,
                process_group=0,  # so that the programs that it starts can be ended with it
            )
        self.connection = Connection(ours.detach())

    def ask(self, request: bytes, memory_limit: int | None) -> bytes | Death:
        self.heartbeat.reset()
        try:
            self.connection.send_bytes(request)
            if not (cause := self._watch(memory_limit)):
                return self.connection.recv_bytes()
        except (EOFError, OSError, psutil.NoSuchProcess):
            cause = "crashed its worker, or ran it out of memory"
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        with suppress(subprocess.TimeoutExpired):  # a dead mount may not let it go
            self.process.wait(10)
        position = self.heartbeat.position
        return Death(cause, position if position >= 0 else None, cause.startswith("stalled"))

    def _watch(self, memory_limit: int | None) -> str | None:
        """Wait for the child's answer, or return why it must be ended."""
        beat, process = self.heartbeat, psutil.Process(self.process.pid)
        steps, waits, busy, stalled, then = -1, -1, 0.0, 0.0, time.monotonic()
        while not self.connection.poll(POLL):
            now = time.monotonic()
            elapsed = min(now - then, 5 * POLL)  # the job may have been suspended
            busy = 0 if beat.steps != steps else busy + elapsed * (not beat.depth)
            stalled = stalled + elapsed if beat.depth and beat.waits == waits else 0
            steps, waits, then = beat.steps, beat.waits, now
            if busy > beat.allowance:
                return f"timed out: not done in {beat.allowance:g} seconds"
            if stalled > LONGEST_STALL:
                return f"stalled: the storage sent nothing for {LONGEST_STALL:g} seconds"
            if memory_limit and process.memory_info().rss > memory_limit:
                return f"ran its worker out of memory: over {memory_limit / 2**30:.1f} GiB"
        return None
