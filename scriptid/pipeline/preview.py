"""A dry run: what a run would find and do, and how long it would take. It writes nothing."""

from dataclasses import dataclass, replace
from functools import partial

from scriptid.index.schema import SKIPPED_FILE
from scriptid.jobs import Run, open_run
from scriptid.jobs.options import taking
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.options import IndexOptions
from scriptid.pipeline.planning.listing import list_archive
from scriptid.pipeline.planning.plan import WORK, Plan, plan_pages
from scriptid.pipeline.planning.workspace import files_sql, open_workspace
from scriptid.pipeline.stages.analysis import AnalysisSpec, analyse_pages, tasks_of

SAMPLE_PAGES = 24  # about a second's work, and good to within a quarter on most archives


@dataclass(frozen=True)
class Reason:
    """Why some files are skipped, how many they are, and the name of one."""

    reason: str
    files: int
    example: str


@dataclass(frozen=True)
class Preview:
    """What a run would find and do."""

    documents: int
    pages: int
    pages_to_process: int
    pages_to_remove: int
    pages_moved: int  # that have another name, and need no analysis
    skipped: tuple[Reason, ...]
    workers: int
    estimated_seconds: float  # of analysis, from a random sample of the pages to process
    refusal: str | None  # why the run itself would stop, if it would


@taking(IndexOptions)
def dry_run(options: IndexOptions) -> Preview:
    """Say what `index_archive` would do with the same arguments."""
    context = RunContext.prepare(options)
    with open_run("dry run", options) as run:
        listing = list_archive(run, context)
        plan = plan_pages(run, listing)
        with open_workspace(context) as workspace:
            reasons = workspace.arrow(f"""
                SELECT reason, count(*) AS files, min(source) AS example
                FROM {files_sql(listing.folder, SKIPPED_FILE)} GROUP BY 1 ORDER BY 2 DESC, 1
            """)
        seconds = plan.pages_to_analyse * _seconds_per_page(run, plan)
        workers = max(run.pool.size, 1)
    return Preview(
        documents=listing.documents,
        pages=listing.pages_indexed if options.is_partial else listing.pages,
        pages_to_process=plan.pages_to_analyse,
        pages_to_remove=plan.pages_removed,
        pages_moved=plan.pages_moved,
        skipped=tuple(Reason(**row) for row in reasons.to_pylist()),
        workers=workers,
        estimated_seconds=round(seconds / workers, 1),
        refusal=plan.refusal,
    )


def _seconds_per_page(run: Run, plan: Plan) -> float:
    """Return the mean time to analyse a page, from a random sample whose results are discarded."""
    if not plan.pages_to_analyse:
        return 0
    context = plan.listing.context
    with open_workspace(context) as workspace:
        # Ids are hashes, so their order is random.
        sample = workspace.arrow(f"""
            FROM {files_sql(plan.shards[0].folder.parent, f"*/*.{WORK}")} WHERE needs_analysis
            ORDER BY page_id LIMIT {SAMPLE_PAGES}
        """)
    # The model is sent along, since a dry run has not copied it into the index.
    spec = replace(AnalysisSpec.of(context, run.name), files=context.model.files)
    timed = run.map(
        partial(analyse_pages, spec),
        context.archive,
        [*tasks_of(sample)],
        timeout=context.options.timeout,
        pack=len,
    )
    return sum(done.seconds for done in timed) / len(sample)
