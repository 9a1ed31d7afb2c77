"""The first half of a run, which a dry run and a check share: list the archive, and plan."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from scriptid.archive import Document, Skipped, discover
from scriptid.execution.batching import Batches
from scriptid.execution.cluster import open_client
from scriptid.execution.pool import Pool
from scriptid.execution.progress import Progress, on_console
from scriptid.index import sql
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.listing import CHUNK_ROWS, Chunk, expand_batch, left_out, stand_in
from scriptid.pipeline.planning.plan import Counts, Plan
from scriptid.pipeline.stages.analysis import Outcome

# With these the driver stays under 1 GB at five million pages.
PLANNING_MEMORY, PLANNING_THREADS = "400MB", 2


@contextmanager
def open_plan(context: RunContext, is_thorough: bool = False) -> Iterator[Plan]:
    with (
        sql.connect(
            context.store, memory_limit=PLANNING_MEMORY, threads=PLANNING_THREADS
        ) as database,
        TemporaryDirectory(prefix="scriptid-") as spool,
    ):
        yield Plan(context, database, Path(spool), is_thorough)


@contextmanager
def surveyed(context: RunContext, is_thorough: bool = False) -> Iterator[tuple[Pool, Plan, Counts]]:
    """Plan a run without taking the index. A thorough plan opens unchanged documents too."""
    options = context.options
    with (
        on_console(options.progress) as listener,
        open_client(options.workers, options.scheduler) as client,
        open_plan(context, is_thorough) as plan,
    ):
        pool = Pool(client)
        list_archive(context, pool, plan, Progress(listener))
        yield pool, plan, plan.make()


def list_archive(context: RunContext, pool: Pool, plan: Plan, progress: Progress) -> None:
    """Walk the archive here, open its documents on the workers, and give the plan their pages."""
    given_up = plan.state.given_up()

    def documents() -> Iterator[Document]:
        skipped = []
        for found in discover(context.archive):
            if isinstance(found, Skipped):
                skipped.append(found)
            elif given_up and (cause := given_up.get((found.path, found.version))):
                on_failure(found, cause, False)
            elif not plan.state.pass_over(found):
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
    work = partial(expand_batch, context.options.timeout)
    Batches(context, pool, documents(), work, on_result, on_failure).run()
