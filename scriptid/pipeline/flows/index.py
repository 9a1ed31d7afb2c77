"""The flow that indexes. A task costs 250 ms, so there are four, which drive plain Dask futures."""

from prefect import flow, get_run_logger

from scriptid.pipeline.flows.reporting import report_table
from scriptid.pipeline.options import IndexOptions
from scriptid.pipeline.run import run_index
from scriptid.pipeline.summary import Summary


@flow(name="scriptid-index", persist_result=False)
def index_flow(options: IndexOptions) -> Summary:
    """Label the script of every page in an archive that its index lacks."""
    summary = run_index(options)
    get_run_logger().info(
        f"{summary.pages_processed:,} pages analysed, {summary.pages_failed:,} failed, "
        f"{summary.pages_unchanged:,} unchanged, {summary.pages_removed:,} removed"
    )
    rows = [{"script": script, "pages": pages} for script, pages in summary.scripts.items()]
    report_table(rows, "scriptid-scripts", "Pages by main script")
    return summary
