"""One run of `scriptid index`, in the four stages that the flow shows as its tasks."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.errors import ScriptidError
from scriptid.execution import Executor, ItemFailure, Pool, open_pool
from scriptid.execution.progress import Listener, Progress, on_console
from scriptid.index import samples
from scriptid.index.corrections.publishing import publish_corrections
from scriptid.index.manifest import create
from scriptid.index.queries.statistics import tally
from scriptid.index.schema import DIGESTS_FOLDER, OPENED_FILE, SKIPPED_FILE
from scriptid.index.writing import writing
from scriptid.jobs.record import recorded
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.options import IndexOptions
from scriptid.pipeline.planning.identity import identify
from scriptid.pipeline.planning.listing import settle
from scriptid.pipeline.planning.plan import make_plan
from scriptid.pipeline.planning.relations import Row, Scratch, open_scratch
from scriptid.pipeline.planning.state import read_state
from scriptid.pipeline.stages.analysis import AnalysisSpec, analyse_pages, failed_row, state_table
from scriptid.pipeline.stages.commits import Commits
from scriptid.pipeline.stages.digests import read_digests
from scriptid.pipeline.stages.discovery import list_archive
from scriptid.pipeline.stages.maintenance import delete_folder, filling_in, pruning, returning
from scriptid.pipeline.stages.screening import screen
from scriptid.pipeline.summary import FAILURES_SHOWN, Failure, Summary
from scriptid.storage.retries import retry_on_outage

Counts = dict[str, int]
Step = Callable[[], Counts]

logger = logging.getLogger(__name__)


def run_index(
    options: IndexOptions,
    perform: Callable[[Step], Counts] = lambda stage: stage(),
    *listeners: Listener,
) -> Summary:
    """Bring an index up to date with its archive. `perform` calls each stage."""
    context = RunContext.prepare(options)
    name, store = context.run, context.store
    if context.manifest.archive is None:
        create(store)
    with ExitStack() as stack:
        progress = Progress(stack.enter_context(on_console(options.progress)), *listeners)
        lease = stack.enter_context(writing(store, name))
        context = context.refreshed()
        summary, settings = (
            Summary(run=name, model=context.model.fingerprint),
            asdict(context.settings),
        )
        tracebacks: list[str] = []
        stack.enter_context(
            recorded(store, name, lambda: {"settings": settings, **asdict(summary)}, tracebacks)
        )
        pool = stack.enter_context(open_pool(options.workers, options.scheduler, tracebacks))
        scratch = stack.enter_context(open_scratch(store))
        run = IndexRun(context, scratch, pool, Commits(lease, pool), progress, summary)
        for stage in (run.discover, run.plan, run.process, run.finish):
            started = time.monotonic()
            logger.info("%s: %s", stage.__name__, perform(stage))
            summary.seconds[stage.__name__] = round(time.monotonic() - started, 2)
    return summary


@dataclass
class IndexRun:
    """Each stage builds on the one before, adds to the summary, and returns what it did."""

    context: RunContext
    scratch: Scratch
    pool: Pool
    commits: Commits
    progress: Progress
    summary: Summary

    def discover(self) -> Counts:
        """List the archive, and open the documents that are new or have changed."""
        self._state = state = read_state(self.scratch, self.context, is_thorough=False)
        found = list_archive(self.scratch, self.context, state, self.pool, self.progress)
        self._listing = listing = settle(self.scratch, state, found)
        if not self.context.options.is_partial:
            for name, rows in {SKIPPED_FILE: listing.skipped, OPENED_FILE: listing.opened}.items():
                data = self.scratch.to_parquet(rows)
                retry_on_outage(partial(self.context.store.write, name, data))
        self.summary.documents_unopened = listing.unopened
        self.summary.files_skipped = len(listing.skipped)
        return {"pages_listed": len(listing.pages), "files_skipped": self.summary.files_skipped}

    def plan(self) -> Counts:
        """Read the digests of changed pages, and move their results to where the scans now are."""
        scratch, context, listing, summary = self.scratch, self.context, self._listing, self.summary
        digests = read_digests(scratch, context, listing, self.pool, self.progress, may_write=True)
        self.progress.start("Planning")
        identities = identify(scratch, context, self._state, listing, digests)
        self._plan = plan = make_plan(scratch, context, self._state, listing, identities)
        if plan.refusal:
            raise ScriptidError(plan.refusal)
        self.commits.run(filling_in(context.store, identities))
        retry_on_outage(context.remember)
        self.commits.run(plan.rearrangements())
        if context.options.screen:
            screening = screen(scratch, context, plan.to_analyse, self.pool, self.progress)
            self.commits.run(screening.pins(context.era))
            self._plan = plan = replace(plan, to_analyse=screening.to_analyse)
            summary.pages_screened, summary.pages_checked = len(screening.passed), screening.checked
            summary.estimated_missed = screening.missed
        summary.pages_unchanged = plan.pages - len(plan.to_analyse) - len(plan.away)
        summary.pages_moved = plan.to_show.value("count(*) FILTER (has_moved)")
        summary.pages_removed = len(plan.to_remove)
        return {"pages_moved": summary.pages_moved, "pages_removed": summary.pages_removed}

    def process(self) -> Counts:
        """Analyse pages shard by shard, with earlier failures last, and commit the results."""
        plan, commits, summary = self._plan, self.commits, self.summary
        spec, total = AnalysisSpec.of(self.context), len(plan.to_analyse)

        def fail(row: Row, failure: ItemFailure) -> None:
            self._keep([row], state_table([failed_row(spec, row, failure)]))

        self.progress.start("Analysing", total + len(plan.away))
        for rows in plan.away.batches("ORDER BY shard"):
            self._keep(
                rows, state_table([failed_row(spec, r, ItemFailure(r["error"])) for r in rows])
            )
            commits.flush()
        executor = Executor(
            self.pool,
            self.context.archive,
            plan.to_analyse.rows("ORDER BY failed_before, shard, origin, document, page"),
            partial(analyse_pages, spec),
            self._keep,
            fail,
            total=total,
            timeout=self.context.options.timeout,
            pack=state_table,
            failed_before=lambda row: row["failed_before"],
        )
        try:
            self.pool.work(
                lambda: commits.feed(at_once=executor.is_finished()) or executor.feed(),
                lambda: executor.is_finished() and commits.is_finished(),
            )
        except ScriptidError:
            commits.salvage()
            raise
        summary.worker_seconds["analyse"] = round(executor.seconds, 2)
        return {"pages_processed": summary.pages_processed, "pages_failed": summary.pages_failed}

    def finish(self) -> Counts:
        """Settle which scans are rescans, prune if asked, and count the pages by script."""
        self.progress.start("Finishing")
        summary, store, stored = self.summary, self.context.store, self._state.stored
        if self.commits.made or self._state.origins.value("bool_or(has_rescans)"):
            self.commits.run(returning(self.scratch, stored))
        if self.context.options.prune:
            is_all_seen = not (summary.documents_unopened or self._plan.away)
            self.commits.run(pruning(self.scratch, store, stored, is_all_seen))
        publish_corrections(store)
        delete_folder(store, DIGESTS_FOLDER)
        if not self.context.settings.samples:
            delete_folder(store, samples.FOLDER)
        summary.worker_seconds["commit"] = round(self.commits.seconds, 2)
        summary.scripts, summary.corrected_but_changed = retry_on_outage(lambda: tally(store))
        return summary.scripts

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
