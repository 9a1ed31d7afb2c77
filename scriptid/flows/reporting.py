"""Shows a run to an operator in Prefect: its log, its progress, its failed pages and its state."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import asdict
from queue import SimpleQueue
from typing import Any, TypeVar, cast

from prefect import get_run_logger
from prefect.artifacts import (
    create_progress_artifact,
    create_table_artifact,
    update_progress_artifact,
)
from prefect.context import FlowRunContext
from prefect.exceptions import MissingContextError
from prefect.states import Completed

from scriptid.execution.progress import Listener, Status, throttle
from scriptid.jobs import JobSummary, Run, open_run
from scriptid.jobs.options import JobOptions

S = TypeVar("S", bound=JobSummary)

logger = logging.getLogger(__name__)

# The name of the state in which a run or a shard ends if it went to the end, but pages failed.
PAGES_FAILED = "PagesFailed"
REPORT_INTERVAL = 10.0  # seconds
LAST_REPORT = 30.0  # seconds that a finished run waits for the server to take it


@contextmanager
def open_flow_run(job: str, options: JobOptions) -> Iterator[Run]:
    """Open a job's run inside its flow, and keep Prefect informed of it."""
    key = "scriptid-progress" if job == "index" else f"scriptid-{job}-progress"
    with (
        _warnings_in_run_log(),
        _reported_progress(key) as listener,
        open_run(job, options, listener, log=_log) as run,
    ):
        try:
            yield run
        except Exception:  # the pages that failed may be why
            _report_failures(run)
            raise
    _report_failures(run)


def final_state(summary: S, *others: JobSummary) -> S:
    """Return the Prefect state that a flow ends in: `Completed`, or `PagesFailed` if any did.

    Its message has all the summaries. When a flow returns this state, Prefect gives its caller
    `summary`, which is why that is the declared type.
    """
    summaries: list[JobSummary] = [summary, *others]
    message = ". ".join(map(str, summaries))
    _log(message)
    name = PAGES_FAILED if any(each.has_failures for each in summaries) else "Completed"
    return cast(S, Completed(name=name, message=message, data=summary))


def report_table(rows: list[dict[str, Any]], key: str, description: str) -> None:
    """Show rows in Prefect as a table artifact, unless there are none."""
    if rows:
        _in_background(lambda: create_table_artifact(rows, key, description)).join(LAST_REPORT)


def _report_failures(run: Run) -> None:
    """Show the run's first failed pages as a table, with their causes."""
    failures = run.tally.failures
    description = f"Pages that failed: {run.tally.failed:,}"
    if len(failures) < run.tally.failed:
        description += f", of which these are the first {len(failures):,}"
    report_table([*map(asdict, failures)], f"scriptid-{run.job}-failures", description)


def _log(message: str) -> None:
    """Write to the log of the task that this thread is in, or else to the flow's."""
    logger.info(message)
    get_run_logger().info(message)


@contextmanager
def _warnings_in_run_log() -> Iterator[None]:
    """Copy scriptid's warnings into the log of the current flow run, during the block."""
    flow_run = FlowRunContext.get()

    class Forwarder(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if FlowRunContext.get() is flow_run:  # a program may have several flows under way
                with suppress(MissingContextError):
                    get_run_logger().log(record.levelno, record.getMessage())

    forwarder = Forwarder(logging.WARNING)
    logging.getLogger("scriptid").addHandler(forwarder)
    try:
        yield
    finally:
        logging.getLogger("scriptid").removeHandler(forwarder)


@contextmanager
def _reported_progress(key: str) -> Iterator[Listener]:
    """Give a listener that logs the run's progress, and shows it in the artifact named `key`."""
    statuses: SimpleQueue[Status | None] = SimpleQueue()
    flow_log = get_run_logger()

    def listen(status: Status) -> None:
        flow_log.info(str(status))
        if status.total is not None:
            statuses.put(status)

    sender = _in_background(lambda: _send_progress(statuses, key))
    try:
        yield throttle(listen, REPORT_INTERVAL)
    finally:
        statuses.put(None)
    sender.join(LAST_REPORT)


def _send_progress(statuses: SimpleQueue[Status | None], key: str) -> None:
    """Show each status from the queue in one progress artifact, until None ends the queue."""
    artifact: Any = None
    while status := statuses.get():
        # Skip a status if a newer one is waiting. A single waiting item may be the final None.
        if statuses.qsize() > 1:
            continue
        percent = min(100 * status.done / status.total, 100) if status.total else 100
        # An artifact's card shows only the start of its description.
        left = f", {status.time_left} left" if status.time_left else ""
        description = f"{percent:.0f}%{left}. {status}"
        with _ignoring_errors():
            if artifact is None:
                artifact = create_progress_artifact(percent, key, description)
            else:
                update_progress_artifact(artifact, percent, description)


def _in_background(report: Callable[[], object]) -> threading.Thread:
    """Send a report from a thread, since Prefect's client tries an absent server for a minute."""

    def send() -> None:
        with _ignoring_errors():
            report()

    thread = threading.Thread(target=copy_context().run, args=(send,), daemon=True)
    thread.start()
    return thread


@contextmanager
def _ignoring_errors() -> Iterator[None]:
    """Log any error in the block and go on, so that a failed report cannot end hours of work."""
    try:
        yield
    except Exception as error:
        logger.info("Prefect's server did not take a report: %s", error)
