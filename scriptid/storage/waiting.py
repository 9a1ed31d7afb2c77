"""Marks the time spent waiting for bytes, so that slow storage is not taken for a hung decoder."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_thread = threading.local()


def observe(listener: Callable[[bool], None]) -> None:
    """Have the listener told True when this thread begins to wait, and False when it stops."""
    _thread.listener = listener


@contextmanager
def waiting() -> Iterator[None]:
    listener = getattr(_thread, "listener", lambda _: None)
    listener(True)
    try:
        yield
    finally:
        listener(False)
