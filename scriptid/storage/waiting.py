"""Tells the watchdog when a thread waits for storage, so that it is not taken for a hung decoder.

The callbacks are set for each thread. Where none are set, these functions do nothing.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_thread = threading.local()


def observe(listener: Callable[[bool], None], on_progress: Callable[[], None]) -> None:
    """Set this thread's callbacks.

    `listener` gets True when a `waiting` block begins, and False when it ends. Blocks may nest.
    `on_progress` is called by `progressed`.
    """
    _thread.listener = listener
    _thread.on_progress = on_progress


def progressed() -> None:
    """Report that a long job, such as decoding a video, has moved on. That restarts its timeout."""
    if on_progress := getattr(_thread, "on_progress", None):
        on_progress()


@contextmanager
def waiting() -> Iterator[None]:
    """Report the time in this block as spent waiting for storage."""
    listener = getattr(_thread, "listener", lambda _: None)
    listener(True)
    try:
        yield
    finally:
        listener(False)
