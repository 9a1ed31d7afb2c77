"""The flow behind `scriptid index`."""

from prefect import flow

from scriptid.flows.reporting import final_state, open_flow_run, report_table
from scriptid.flows.tasks import as_task, map_shard_tasks
from scriptid.pipeline import run as indexing
from scriptid.pipeline.options import IndexOptions
from scriptid.pipeline.summary import IndexSummary

discover = as_task(indexing.discover)
make_plan = as_task(indexing.make_plan)
finish = as_task(indexing.finish)


@flow(name="scriptid-index", flow_run_name="index {options.archive}", persist_result=False)
def index_flow(options: IndexOptions) -> IndexSummary:
    """Label the script of every page in an archive that its index lacks."""
    with open_flow_run("index", options) as run:
        listing = discover(run, options)
        plan = make_plan(run, listing)
        with run.timed("process"):
            results = map_shard_tasks(run, indexing.index_shard, plan.shards, stage="Analysing")
        summary = finish(run, plan, results)
    rows = [{"script": script, "pages": pages} for script, pages in summary.scripts.items()]
    report_table(rows, "scriptid-scripts", "Pages by main script")
    return final_state(summary)
