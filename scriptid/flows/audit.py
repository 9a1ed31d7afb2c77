"""The flow behind `scriptid audit`."""

from prefect import flow

from scriptid.flows.reporting import final_state, open_flow_run, report_table
from scriptid.flows.tasks import as_task, map_shard_tasks
from scriptid.jobs.run import FAILURES_KEPT
from scriptid.recognition.audit import run as auditing
from scriptid.recognition.audit.options import AuditOptions

plan_audit = as_task(auditing.plan_audit)
finish = as_task(auditing.finish)


@flow(name="scriptid-audit", flow_run_name="audit {options.index}", persist_result=False)
def audit_flow(options: AuditOptions) -> auditing.AuditReport:
    """List the pages whose existing text is not in the scripts of their image."""
    with open_flow_run("audit", options) as run:
        shards = plan_audit(run, options)
        results = map_shard_tasks(run, auditing.audit_shard, shards, stage="Auditing")
        report = finish(run, results)
    rows = report.rows.select(["document", "page", "text_source"])[:FAILURES_KEPT].to_pylist()
    report_table(rows, "scriptid-audit", "The first pages that disagree with their text")
    return final_state(report)
