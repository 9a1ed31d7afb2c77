"""The first half of a run, which a dry run and a check share: list the archive, and plan."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from scriptid.archive import Document, Skipped, discover
from scriptid.index import sql
from scriptid.pipeline.batches import Batches
from scriptid.pipeline.cluster import open_client
from scriptid.pipeline.crew import Crew
from scriptid.pipeline.job import Job
from scriptid.pipeline.listing import CHUNK_ROWS, Chunk, expand_batch, left_out, stand_in
from scriptid.pipeline.plan import Counts, Plan
from scriptid.pipeline.progress import Progress, on_console
from scriptid.pipeline.work import Outcome

# With these the driver stays under 1 GB at five million pages.
PLANNING_MEMORY, PLANNING_THREADS = "400MB", 2


@contextmanager
def open_plan(job: Job, is_thorough: bool = False) -> Iterator[Plan]:
    with (
        sql.connect(job.store, memory_limit=PLANNING_MEMORY, threads=PLANNING_THREADS) as database,
        TemporaryDirectory(prefix="scriptid-") as spool,
    ):
        yield Plan(job, database, Path(spool), is_thorough)


@contextmanager
def surveyed(job: Job, is_thorough: bool = False) -> Iterator[tuple[Crew, Plan, Counts]]:
    """Plan a run without taking the index. A thorough plan opens unchanged documents too."""
    options = job.options
    with (
        on_console(options.progress) as listener,
        open_client(options.workers, options.scheduler) as client,
        open_plan(job, is_thorough) as plan,
    ):
        crew = Crew(client)
        list_archive(job, crew, plan, Progress(listener))
        yield crew, plan, plan.make()


def list_archive(job: Job, crew: Crew, plan: Plan, progress: Progress) -> None:
    """Walk the archive here, open its documents on the workers, and give the plan their pages."""
    given_up = plan.holdings.given_up()

    def documents() -> Iterator[Document]:
        skipped = []
        for found in discover(job.archive):
            if isinstance(found, Skipped):
                skipped.append(found)
            elif given_up and (cause := given_up.get((found.path, found.version))):
                on_failure(found, cause, False)
            elif not plan.holdings.pass_over(found):
                yield found
            if len(skipped) >= CHUNK_ROWS:
                plan.add(left_out(skipped))
                skipped = []
        plan.add(left_out(skipped))

    def on_result(_: Sequence[Document], outcome: Outcome[Chunk]) -> None:
        plan.add(outcome.result)
        progress.advance(outcome.result.page_count)

    def on_failure(document: Document, cause: str, may_pass: bool) -> None:
        plan.add(stand_in(document, cause, may_pass))

    progress.start("Listing")
    work = partial(expand_batch, job.options.timeout)
    Batches(job, crew, documents(), work, on_result, on_failure).run()
