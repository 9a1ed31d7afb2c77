"""A dry run: what a run would find and do, and how long it would take. It writes nothing."""

from dataclasses import dataclass, replace
from functools import partial

from scriptid.execution import Executor, Pool
from scriptid.jobs.options import taking
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.options import IndexOptions
from scriptid.pipeline.planned import planned
from scriptid.pipeline.planning.relations import Row
from scriptid.pipeline.stages.analysis import AnalysisSpec, analyse_pages

SAMPLE_PAGES = 24  # about a second's work, and good to within a quarter on most archives


@dataclass(frozen=True)
class Reason:
    reason: str
    files: int
    example: str


@dataclass(frozen=True)
class Preview:
    documents: int
    pages: int
    pages_to_process: int
    pages_to_remove: int
    skipped: tuple[Reason, ...]
    workers: int
    estimated_seconds: float  # of analysis, from a random sample of the pages to process
    refusal: str | None  # why the run itself would stop, if it would


@taking(IndexOptions)
def dry_run(options: IndexOptions) -> Preview:
    """Say what `index_archive` would do with the same arguments."""
    context = RunContext.prepare(options)
    with planned(context) as (pool, listing, plan):
        sample = [*plan.to_analyse.rows(f"ORDER BY page_id LIMIT {SAMPLE_PAGES}")]  # ids are hashes
        seconds = len(plan.to_analyse) * _seconds_a_page(context, pool, sample)
        reasons = listing.skipped.arrow(
            "reason, count(*) AS files, min(source) AS example", "GROUP BY 1 ORDER BY 2 DESC, 1"
        )
        workers = max(pool.size, 1)
        return Preview(
            documents=plan.documents,
            pages=plan.pages,
            pages_to_process=len(plan.to_analyse),
            pages_to_remove=len(plan.to_remove),
            skipped=tuple(Reason(**row) for row in reasons.to_pylist()),
            workers=workers,
            estimated_seconds=round(seconds / workers, 1),
            refusal=plan.refusal,
        )


def _seconds_a_page(context: RunContext, pool: Pool, rows: list[Row]) -> float:
    def ignore(*_: object) -> None: ...

    work = partial(analyse_pages, replace(AnalysisSpec.of(context), files=context.model.files))
    timeout = context.options.timeout
    executor = Executor(pool, context.archive, rows, work, ignore, ignore, len(rows), timeout, len)
    executor.run()
    return executor.seconds / max(len(rows), 1)
