"""A library's nightly work. Edit it to suit yours, and deploy it with `nightly.yaml`.

Inside a flow, `index_archive`, `ocr`, `export` and `audit` each run as a subflow, with one task for
each shard. They take the options of their commands as keywords, and return a summary.
"""

from prefect import flow, task

import scriptid
from scriptid.flows.reporting import final_state
from scriptid.jobs import JobSummary


# Every step resumes, so another try costs little. By then a dead run's lock has run out.
@flow(name="scriptid-nightly", flow_run_name="nightly {archive}", retries=2, retry_delay_seconds=90)
def nightly(
    archive: str,
    index: str,
    text: str | None = None,
    report: str | None = None,
    scheduler: str | None = None,
) -> JobSummary:
    """Label the new and changed pages, read their text, and write the report."""
    cluster = scheduler or None  # a setting that was left empty arrives as ""
    indexed = scriptid.index_archive(archive, index, scheduler=cluster)
    summaries: list[JobSummary] = [indexed]
    if text:
        summaries.append(scriptid.ocr(index, text, format="txt,hocr", scheduler=cluster))
    if report:
        write_report(index, report)
    return final_state(*summaries)


@task(task_run_name="write {file}")
def write_report(index: str, file: str) -> None:
    scriptid.report(index, file)
