"""Runs a server, such as the local Dask cluster, in a companion process.

The companion ends when its parent does, even by `kill -9`, because it watches a pipe from the
parent. It has its own session, so that Ctrl-C reaches the parent alone, which can then stop in
order.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import IO

import psutil

from scriptid.errors import FatalError
from scriptid.storage.scratch import scratch_folder

# The environment variables that scriptid and Dask set for their own processes.
_CHANGED_FOR_WORKERS = (
    *("PYTHONPATH", "PYTHONHASHSEED", "MALLOC_TRIM_THRESHOLD_"),
    *("OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
)
_USERS_SETTINGS = "SCRIPTID_USERS_SETTINGS"  # the variable that keeps the user's values of those
LOG_TAIL = 2000  # bytes of a server's log that are shown if it does not start


@dataclass(frozen=True)
class Companion:
    """A companion process, with its standard output and the file that takes its errors."""

    output: IO[bytes]
    log: IO[bytes]
    failure_message: str

    def first_line(self) -> str:
        """Wait for the line in which the server says how to reach it, or raise if it has died."""
        if line := self.output.readline().strip():
            return line.decode()
        self.log.seek(0)
        log_tail = self.log.read()[-LOG_TAIL:].decode(errors="replace")
        raise FatalError(f"{self.failure_message}\n{log_tail}")


@contextmanager
def start(
    module: str, *arguments: str, environment: Mapping[str, str], failure_message: str
) -> Iterator[Companion]:
    """Run a module whose main program calls `serve`, until the block ends.

    `failure_message` is what the user is told if the server does not start.
    """
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            [sys.executable, "-P", "-m", module, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env={**environment, **child_environment()},
            start_new_session=True,
        ) as process,
    ):
        assert process.stdout
        yield Companion(process.stdout, log, failure_message)


def child_environment() -> dict[str, str]:
    """Return environment variables with which a new process imports the same modules as this one.

    They also carry the user's own settings, for `users_environment` to restore.
    """
    users = json.dumps({name: os.environ.get(name) for name in _CHANGED_FOR_WORKERS})
    return {
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        _USERS_SETTINGS: os.environ.get(_USERS_SETTINGS, users),
    }


def users_environment() -> dict[str, str]:
    """Return the environment for a user's own program, such as an OCR engine, started on a worker.

    The user's settings are restored, so that the program does not import scriptid's packages.
    """
    environment = dict(os.environ)
    for name, value in json.loads(environment.pop(_USERS_SETTINGS, "{}")).items():
        if value is not None:
            environment[name] = value
        elif name.startswith(("PYTHON", "MALLOC")):  # the limits on threads stay
            environment.pop(name, None)
    return environment


def serve(server: Callable[[str], None]) -> None:
    """Run a server in the companion process, until it fails or the parent closes standard input.

    `server` is given a scratch folder. At the end its child processes are killed and the folder is
    deleted.
    """
    stack = ExitStack()
    scratch = stack.enter_context(scratch_folder())
    leaving = threading.Lock()

    def leave() -> None:
        leaving.acquire()  # never released, so that only one thread cleans up and exits
        children = psutil.Process().children(recursive=True)
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.kill()
        with suppress(ChildProcessError):
            for _ in children:
                os.wait()  # so that their CPU time counts as the command's
        stack.close()
        os._exit(0)

    def follow_parent() -> None:
        os.read(sys.stdin.fileno(), 1)  # returns when the parent's end of the pipe closes
        leave()

    threading.Thread(target=follow_parent, daemon=True).start()
    try:
        server(str(scratch))
    except Exception:
        traceback.print_exc()
    finally:
        leave()
