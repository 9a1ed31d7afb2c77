"""Waiting for storage that is away for a moment."""

import time
from collections.abc import Callable
from typing import TypeVar

from scriptid.errors import FatalError

T = TypeVar("T")

PATIENCE = 60.0  # seconds: a server's restart or a failover fits, and a real outage ends the run
PAUSE = 1.0


class Outage(FatalError):
    """Storage does not answer, but may soon."""


def retry_on_outage(action: Callable[[], T]) -> T:
    """Do something that is safe to repeat, and try again for a while during an outage."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return action()
        except Outage:
            if time.monotonic() > deadline:
                raise
            time.sleep(PAUSE)
