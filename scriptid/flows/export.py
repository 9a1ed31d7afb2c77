"""The flow behind `scriptid export`."""

from prefect import flow, get_run_logger

from scriptid.exports import run as exporting
from scriptid.exports.options import Exported, ExportOptions
from scriptid.flows.reporting import final_state, open_flow_run
from scriptid.flows.tasks import as_task, map_shard_tasks

plan_export = as_task(exporting.plan_export)
finish = as_task(exporting.finish)


@flow(name="scriptid-export", flow_run_name="export {options.index}", persist_result=False)
def export_flow(options: ExportOptions) -> Exported:
    """Write an index in a format that library systems take in."""
    with open_flow_run("export", options) as run:
        plan = plan_export(run, options)
        results = map_shard_tasks(run, exporting.export_part, plan.parts, stage="Exporting")
        summary = finish(run, plan, results)
    if note := "\n".join(summary.about_files()):
        get_run_logger().warning(note)
    return final_state(summary)
