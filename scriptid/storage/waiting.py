"""Marks the time spent waiting for bytes, so that slow storage is not taken for a hung decoder."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_thread = threading.local()


def observe(listener: Callable[[bool], None], on_progress: Callable[[], None]) -> None:
    """Have the listener told True when this thread begins to wait, and False when it stops."""
    _thread.listener, _thread.on_progress = listener, on_progress


def progressed() -> None:
    """Say that a long job, such as decoding a video, has moved on, which restarts its clock."""
    getattr(_thread, "on_progress", lambda: None)()


@contextmanager
def waiting() -> Iterator[None]:
    listener = getattr(_thread, "listener", lambda _: None)
    listener(True)
    try:
        yield
    finally:
        listener(False)
