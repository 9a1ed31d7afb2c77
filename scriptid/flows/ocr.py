"""The flow behind `scriptid ocr`."""

from functools import partial

from prefect import flow, get_run_logger

from scriptid.flows.reporting import final_state, open_flow_run, report_table
from scriptid.flows.tasks import as_task, map_shard_tasks
from scriptid.recognition import run as reading
from scriptid.recognition.options import OcrOptions, OcrSummary, advice
from scriptid.recognition.sending.allowance import Allowance

plan_ocr = as_task(reading.plan_ocr)
finish = as_task(reading.finish)


@flow(name="scriptid-ocr", flow_run_name="ocr {options.index}", persist_result=False)
def ocr_flow(options: OcrOptions) -> OcrSummary:
    """Read the pages of an index that lack text."""
    with open_flow_run("ocr", options) as run:
        plan = plan_ocr(run, options)
        work = partial(reading.ocr_shard, Allowance())
        results = map_shard_tasks(run, work, plan.shards, stage="Reading")
        summary = finish(run, plan, results)
    notes = (
        summary.not_stored,
        advice(summary.missing),
        "\n".join(summary.about_hard_pages()),
        "\n".join(summary.about_files()),
    )
    for note in filter(None, notes):
        get_run_logger().warning(note)
    rows = [{"language": language, "pages": pages} for language, pages in summary.languages.items()]
    report_table(rows, "scriptid-languages", "Pages read, by language")
    return final_state(summary)
