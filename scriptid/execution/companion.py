"""A server in a process of its own, which ends when its parent does, even by `kill -9`.

It has its own session, so that Ctrl-C reaches the parent alone, which can then stop in order.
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

# What scriptid and Dask set for their own processes, and where the user's values are kept meanwhile
_CHANGED_FOR_WORKERS = (
    *("PYTHONPATH", "PYTHONHASHSEED", "MALLOC_TRIM_THRESHOLD_"),
    *("OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
)
_USERS_SETTINGS = "SCRIPTID_USERS_SETTINGS"


@dataclass(frozen=True)
class Companion:
    output: IO[bytes]
    log: IO[bytes]
    complaint: str

    def first_line(self) -> str:
        """Wait until the server has printed how to reach it."""
        if line := self.output.readline().strip():
            return line.decode()
        self.log.seek(0)
        raise FatalError(f"{self.complaint}\n{self.log.read()[-2000:].decode(errors='replace')}")


@contextmanager
def start(
    module: str, *arguments: str, environment: Mapping[str, str], complaint: str
) -> Iterator[Companion]:
    """Run a module whose main program calls `serve`. `complaint` says that it did not start."""
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            [sys.executable, "-P", "-m", module, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env={**environment, **import_path()},
            start_new_session=True,
        ) as process,
    ):
        assert process.stdout
        yield Companion(process.stdout, log, complaint)


def import_path() -> dict[str, str]:
    """Return the setting with which a new process imports the same modules as this one."""
    users = json.dumps({name: os.environ.get(name) for name in _CHANGED_FOR_WORKERS})
    return {
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        _USERS_SETTINGS: os.environ.get(_USERS_SETTINGS, users),
    }


def users_environment() -> dict[str, str]:
    """Return the environment for a user's own program, which must not import our packages."""
    environment = dict(os.environ)
    for name, value in json.loads(environment.pop(_USERS_SETTINGS, "{}")).items():
        if value is not None:
            environment[name] = value
        elif name.startswith(("PYTHON", "MALLOC")):  # the limits on threads stay
            environment.pop(name, None)
    return environment


def serve(server: Callable[[str], None]) -> None:
    """Run a server with a scratch folder until standard input closes, and leave nothing behind."""
    stack = ExitStack()
    scratch = stack.enter_context(scratch_folder())
    leaving = threading.Lock()

    def leave() -> None:
        leaving.acquire()  # for good: the other thread must not exit in the middle of this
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
        os.read(sys.stdin.fileno(), 1)
        leave()

    threading.Thread(target=follow_parent, daemon=True).start()
    try:
        server(str(scratch))
    except Exception:
        traceback.print_exc()
    finally:
        leave()
