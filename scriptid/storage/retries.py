"""Retries an action while storage is briefly out of reach."""

import time
from collections.abc import Callable
from typing import TypeVar

from scriptid.errors import StorageFailure

T = TypeVar("T")

PATIENCE = 60.0  # seconds: a server's restart or a failover fits, and a real outage ends the run
PAUSE = 1.0  # seconds between tries


class Outage(StorageFailure):
    """Storage does not answer, but may soon."""


def retry_on_outage(action: Callable[[], T]) -> T:
    """Call `action`, which must be safe to repeat. Retry it on `Outage` for `PATIENCE` seconds."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return action()
        except Outage:
            if time.monotonic() > deadline:
                raise
            time.sleep(PAUSE)
