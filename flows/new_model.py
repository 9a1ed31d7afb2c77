"""Tries a new model on the checked pages, and rolls it out unless it is worse.

Edit it to suit your library, and deploy it with `new_model.yaml`.
"""

from functools import partial

from prefect import flow, get_run_logger, task
from prefect.states import Failed, State

import scriptid
from scriptid.assessment.verdict import Verdict
from scriptid.assessment.wording import verdict_in_words
from scriptid.flows.reporting import final_state, report_table
from scriptid.jobs import JobSummary

ROWS_SHOWN = 1_000


@flow(name="scriptid-new-model", flow_run_name="try {model}")
def new_model(
    archive: str, index: str, model: str, scheduler: str | None = None
) -> JobSummary | State:
    """Compare `model` with the index's own on the checked pages, and switch unless it is worse.

    If the index keeps its old model, the flow ends in the failed state `Rejected`, with the reason.
    """
    cluster = scheduler or None  # a setting that was left empty arrives as ""
    run_index = partial(scriptid.index_archive, archive, index, scheduler=cluster)
    old = str(scriptid.stats(index).settings.model)
    try:
        new = run_index(model=model, only_checked=True).model
    finally:
        # This gives the old model every checked page too, and shows its answers again.
        run_index(model=old, only_checked=True)

    verdict = judge(index, old, new)
    reasons = " ".join(verdict_in_words(verdict))
    # A page that a model fails on has no answer to judge, which must not count in its favour.
    if verdict.conclusion in ("worse", "untested") or verdict.unanalysed:
        return Failed(name="Rejected", message=f"The index keeps model {old}. {reasons}")
    return final_state(run_index(model=new))


@task(task_run_name="judge {new} against {old}", persist_result=False)
def judge(index: str, old: str, new: str) -> Verdict:
    """Compare two models on the checked pages, and show the verdict and its pages in Prefect."""
    verdict = scriptid.verdict_on(index, old, new)
    description = " ".join(verdict_in_words(verdict))
    get_run_logger().info(description)
    pages = verdict.pages[:ROWS_SHOWN].drop_columns("page_id").to_pylist()
    report_table(pages, "scriptid-verdict", description)
    return verdict
