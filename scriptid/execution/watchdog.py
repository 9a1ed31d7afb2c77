"""Ends a worker that is stuck. Nothing gentler gets a thread out of native code."""

import faulthandler
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

# The timer is one for the whole process, and PDFium cannot be used from two threads.
_ONE_AT_A_TIME = threading.Lock()
# Winding the timer starts a thread, which is too dear to do for each entry of a listing.
SLACK = 0.25


@contextmanager
def watchdog() -> Iterator[Callable[[float], None]]:
    """Give a function that allows so many more seconds, after which the process exits."""
    deadline = 0.0

    def allow(seconds: float) -> None:
        nonlocal deadline
        wanted = time.monotonic() + seconds
        if not wanted <= deadline <= wanted + SLACK:
            deadline = wanted + SLACK
            faulthandler.dump_traceback_later(seconds + SLACK, exit=True, file=nowhere)

    with _ONE_AT_A_TIME, Path(os.devnull).open("w") as nowhere:
        try:
            yield allow
        finally:
            faulthandler.cancel_dump_traceback_later()
