"""Shows a run in Prefect: its stages as tasks, and its progress and tables as artifacts."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from queue import SimpleQueue
from typing import Any, TypeVar

from prefect import get_run_logger, task
from prefect.artifacts import (
    create_progress_artifact,
    create_table_artifact,
    update_progress_artifact,
)
from prefect.cache_policies import NO_CACHE

from scriptid.execution.progress import Listener, Status, throttle

R = TypeVar("R")

logger = logging.getLogger(__name__)

REPORT_INTERVAL = 10.0  # seconds
LAST_REPORT = 30.0  # seconds that a finished run waits for the server to take it


def as_task(stage: Callable[[], R]) -> R:
    """Run a stage as a task of the same name, and return its summary."""
    # The index is the only record of what is done, so Prefect must not remember a stage.
    return task(name=stage.__name__, cache_policy=NO_CACHE, persist_result=False)(stage)()


def report_table(rows: list[dict[str, Any]], key: str, description: str) -> None:
    with _server_may_be_away():
        create_table_artifact(rows, key=key, description=description)


@contextmanager
def reported_progress(key: str) -> Iterator[Listener]:
    """Give a listener that never waits: Prefect's client tries an absent server for a minute."""
    statuses: SimpleQueue[Status | None] = SimpleQueue()
    run_logger = get_run_logger()

    def listen(status: Status) -> None:
        run_logger.info(str(status))
        if status.total is not None:
            statuses.put(status)

    sender = threading.Thread(target=copy_context().run, args=(_send, statuses, key), daemon=True)
    sender.start()
    try:
        yield throttle(listen, REPORT_INTERVAL)
    finally:
        statuses.put(None)
    sender.join(LAST_REPORT)


def _send(statuses: SimpleQueue[Status | None], key: str) -> None:
    artifact: Any = None
    while status := statuses.get():
        if statuses.qsize() > 1:  # one that follows may be the end, but two hold a newer status
            continue
        percent = 100 * status.done / status.total if status.total else 100
        with _server_may_be_away():
            if artifact is None:
                artifact = create_progress_artifact(percent, key, str(status))
            else:
                update_progress_artifact(artifact, percent, str(status))


@contextmanager
def _server_may_be_away() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # hours of work must not end for the sake of a report
        logger.info("Prefect's server did not take a report: %s", error)
