"""The Prefect flow. Its tasks are dear, so there are four, which drive plain Dask futures."""

from contextlib import suppress
from typing import Any

from prefect import flow, get_run_logger, task
from prefect.artifacts import (
    create_progress_artifact,
    create_table_artifact,
    update_progress_artifact,
)
from prefect.cache_policies import NO_CACHE

from scriptid.execution.progress import Status, throttle
from scriptid.pipeline.options import IndexOptions
from scriptid.pipeline.run import Step, run_index
from scriptid.pipeline.summary import Summary

REPORT_INTERVAL = 10.0  # seconds


@flow(name="scriptid-index", persist_result=False)
def index_flow(options: IndexOptions) -> Summary:
    """Label the script of every page in an archive that its index lacks."""
    summary = run_index(options, _as_task, throttle(_Reporter().report, REPORT_INTERVAL))
    get_run_logger().info(
        f"{summary.pages_processed:,} pages analysed, {summary.pages_failed:,} failed, "
        f"{summary.pages_unchanged:,} unchanged, {summary.pages_removed:,} removed"
    )
    rows = [{"script": script, "pages": pages} for script, pages in summary.scripts.items()]
    create_table_artifact(rows, key="scriptid-scripts", description="Pages by main script")
    return summary


def _as_task(step: Step) -> None:
    # The index is the only record of what is done, so Prefect must not remember a step.
    task(name=step.__name__, cache_policy=NO_CACHE, persist_result=False)(lambda: step())()


class _Reporter:
    artifact: Any = None

    def report(self, status: Status) -> None:
        get_run_logger().info(str(status))
        if status.total is None:
            return
        percent = 100 * status.done / status.total if status.total else 100
        with suppress(Exception):  # hours of work must not end because Prefect's server blinked
            if self.artifact is None:
                self.artifact = create_progress_artifact(percent, "scriptid-progress", str(status))
            else:
                update_progress_artifact(self.artifact, percent, str(status))
