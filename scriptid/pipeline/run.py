"""One run of `scriptid index`, in the four steps that the flow shows as its tasks."""

import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.errors import ScriptidError
from scriptid.execution.batching import Batches
from scriptid.execution.cluster import open_client
from scriptid.execution.pool import Pool
from scriptid.execution.progress import Listener, Progress, on_console
from scriptid.index import shards
from scriptid.index.lease import Lease
from scriptid.index.manifest import create
from scriptid.index.queries.statistics import tally
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.options import IndexOptions
from scriptid.pipeline.planning.discovery import list_archive, open_plan
from scriptid.pipeline.planning.maintenance import pruning, restamping
from scriptid.pipeline.planning.plan import Plan
from scriptid.pipeline.record import recorded
from scriptid.pipeline.stages.analysis import Outcome, Row, analyse_batch, failure
from scriptid.pipeline.stages.commits import Commits
from scriptid.pipeline.summary import Failure, Summary
from scriptid.storage.retries import retry_on_outage

Step = Callable[[], None]

FAILURES_SHOWN = 10
# So many new pages in a row that no worker can fetch or survive are not the pages' fault.
LONGEST_STREAK = 500


def run_index(
    options: IndexOptions,
    perform: Callable[[Step], None] = lambda step: step(),
    *listeners: Listener,
) -> Summary:
    """Bring an index up to date with its archive. `perform` calls each step."""
    context = RunContext.prepare(options)
    name = f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{uuid.uuid4().hex[:8]}"
    if context.manifest.archive is None:
        create(context.store)
    with ExitStack() as stack:
        progress = Progress(stack.enter_context(on_console(options.progress)), *listeners)
        lease = stack.enter_context(Lease(context.store, name))
        context = context.refreshed()
        summary = Summary(name, context.method.fingerprint)
        stack.enter_context(recorded(context, summary))
        shards.recover(lease)
        pool = Pool(stack.enter_context(open_client(options.workers, options.scheduler)))
        run = _Run(context, lease, pool, stack.enter_context(open_plan(context)), progress, summary)
        for step in (run.discover, run.plan, run.process, run.finish):
            started = time.monotonic()
            perform(step)
            summary.seconds[step.__name__] = round(time.monotonic() - started, 2)
    return summary


class _Run:
    def __init__(
        self,
        context: RunContext,
        lease: Lease,
        pool: Pool,
        plan: Plan,
        progress: Progress,
        summary: Summary,
    ) -> None:
        self.context, self.lease, self.pool, self._plan = context, lease, pool, plan
        self.progress, self.summary = progress, summary
        self._streak = 0
        self._analysing = 0.0

    def discover(self) -> None:
        list_archive(self.context, self.pool, self._plan, self.progress)

    def plan(self) -> None:
        self.progress.start("Planning")
        self.counts = counts = self._plan.make()
        for name, data in self._plan.findings().items():
            retry_on_outage(partial(self.context.store.write, name, data))
        self._plan.refuse_accidents(counts)
        self.commits = Commits(self.lease, self.pool)
        if self.context.options.moved:
            self.commits.run(restamping(self.context.store, self._plan.database))
        retry_on_outage(self.context.remember)
        self.summary.pages_unchanged = counts.pages - counts.to_analyse
        self.summary.documents_unopened = counts.kept_unopened
        self.summary.files_skipped = counts.skipped

    def process(self) -> None:
        total = self.counts.to_analyse
        self.progress.start("Analysing", total)
        commits = self.commits
        work, rows = partial(analyse_batch, self.context.method), self._plan.to_analyse()
        batches = Batches(self.context, self.pool, rows, work, self._analysed, self._failed, total)
        self.pool.work(
            lambda: commits.feed(at_once=batches.is_finished()) or batches.feed(),
            lambda: batches.is_finished() and commits.is_finished(),
        )

    def finish(self) -> None:
        self.progress.start("Finishing")
        self.commits.run(self._plan.rearrangements())
        if self.context.options.prune:
            self.commits.run(pruning(self.context.store, self._plan.database))
        summary = self.summary
        summary.pages_removed = self.counts.to_remove
        seconds = {"analyse": self._analysing, "commit": self.commits.seconds}
        summary.worker_seconds = {name: round(value, 2) for name, value in seconds.items()}
        summary.scripts, summary.corrected_but_changed = retry_on_outage(
            lambda: tally(self.context.store)
        )

    def _analysed(self, rows: Sequence[Row], outcome: Outcome[pa.Table]) -> None:
        self._streak = 0
        self._analysing += outcome.seconds
        self._keep(rows, outcome.result)

    def _failed(self, row: Row, cause: str, may_pass: bool) -> None:
        self._streak += not row["failed_before"]
        if self._streak > LONGEST_STREAK:
            raise ScriptidError(
                f"{LONGEST_STREAK} pages failed in a row, so the run has stopped. "
                f"The next was {row['source']}: {cause}"
            )
        self._keep([row], failure(self.context.method, row, cause, may_pass))

    def _keep(self, rows: Sequence[Row], results: pa.Table) -> None:
        homes = pa.array([row["shard"] for row in rows])
        for shard in homes.unique():
            self.commits.add(shard.as_py(), results.filter(pc.equal(homes, shard)))
        failed = results.select(["source", "page", "error"]).filter(results["error"].is_valid())
        room = FAILURES_SHOWN - len(self.summary.first_failures)
        self.summary.first_failures += [Failure(**row) for row in failed[:room].to_pylist()]
        self.summary.pages_processed += len(results)
        self.summary.pages_failed += len(failed)
        self.progress.advance(len(results), len(failed))
