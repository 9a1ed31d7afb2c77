"""One run of `scriptid index`, as four functions. The Prefect flow calls the same four as tasks."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

from scriptid.errors import ScriptidError
from scriptid.index import samples
from scriptid.index.editing.publishing import publish_corrections
from scriptid.index.manifest import create
from scriptid.index.schema import DIGESTS_FOLDER, OPENED_FILE, SKIPPED_FILE
from scriptid.index.script_counts import totals
from scriptid.index.writing import writing
from scriptid.jobs import Run, map_shards, open_run
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.options import IndexOptions
from scriptid.pipeline.planning.listing import Listing, list_archive
from scriptid.pipeline.planning.plan import Plan, plan_pages
from scriptid.pipeline.stages import maintenance
from scriptid.pipeline.stages.shard import ShardResult, index_shard
from scriptid.pipeline.summary import IndexSummary
from scriptid.storage.retries import retry_on_outage
from scriptid.storage.store import Store

__all__ = ["discover", "finish", "index_shard", "make_plan", "run_index"]


def run_index(options: IndexOptions) -> IndexSummary:
    """Bring an index up to date with its archive."""
    with open_run("index", options) as run:
        listing = discover(run, options)
        plan = make_plan(run, listing)
        with run.timed("process"):
            results = map_shards(run, index_shard, plan.shards, stage="Analysing")
        return finish(run, plan, results)


def discover(run: Run, options: IndexOptions) -> Listing:
    """Lock the index, list the archive, and open the documents that are new or have changed."""
    context = RunContext.prepare(options)
    store = context.store
    if context.manifest.archive is None:
        create(store)
    context = context.with_lease(run.hold(writing(store, run.name, is_brief=False)))
    run.record_in(store, settings=asdict(context.settings), model=context.model.fingerprint)
    with run.timed("discover"):
        listing = list_archive(run, context)
        if not options.is_partial:
            for name in (SKIPPED_FILE, OPENED_FILE):
                retry_on_outage(partial(store.write, name, (listing.folder / name).read_bytes()))
    return listing


def make_plan(run: Run, listing: Listing) -> Plan:
    """Work out what each shard has to do. Unless the run is refused, save its settings."""
    with run.timed("plan"):
        plan = plan_pages(run, listing)
        if plan.refusal:
            raise ScriptidError(plan.refusal)
        retry_on_outage(listing.context.remember)
    return plan


def finish(run: Run, plan: Plan, results: Sequence[ShardResult]) -> IndexSummary:
    """Do what needs every shard to be done, and return the run's summary.

    That is to hand corrections back to scans that have reappeared, to prune if asked, to publish
    the corrections, and to delete the files that are no longer needed.
    """
    context = plan.listing.context
    store = context.store
    run.progress.start("Finishing")
    with run.timed("finish"):
        if plan.shards or store.names(DIGESTS_FOLDER):  # a stopped run has left its digests
            maintenance.end_inheritance(run, context)
        scans_pruned = 0
        if context.options.prune:
            is_all_seen = not (plan.listing.documents_unopened or plan.pages_away)
            scans_pruned = maintenance.prune(run, context, is_all_seen)
        publish_corrections(store)
        _empty(store, DIGESTS_FOLDER)
        if not context.settings.samples:
            _empty(store, samples.FOLDER)
        summary = _summary(plan, results, scans_pruned)
    return run.conclude(summary)


def _empty(store: Store, folder: str) -> None:
    for name in store.names(folder):
        store.delete(f"{folder}/{name}")


def _summary(plan: Plan, results: Sequence[ShardResult], scans_pruned: int) -> IndexSummary:
    """Add up the shards' results, and count the whole index by script."""
    listing = plan.listing
    context = listing.context
    pages = listing.pages_indexed if context.options.is_partial else listing.pages
    processed = sum(result.pages_processed for result in results)
    screened = sum(result.pages_screened for result in results)
    checked = sum(result.pages_checked for result in results)
    missed = sum(result.pages_missed for result in results)
    # Checked pages count as screened unless they were missed.
    unchecked = screened - (checked - missed)
    counts = retry_on_outage(partial(totals, context.store, save=True))
    return IndexSummary(
        model=context.model.fingerprint,
        pages_processed=processed,
        pages_failed=sum(result.pages_failed for result in results),
        pages_unchanged=pages - processed,
        pages_moved=plan.pages_moved,
        pages_removed=plan.pages_removed,
        scans_pruned=scans_pruned,
        pages_screened=screened,
        pages_checked=checked,
        estimated_missed=round(unchecked * missed / max(checked, 1)),
        pages_failed_in_index=counts.failed,
        documents_unopened=listing.documents_unopened,
        files_skipped=listing.files_skipped,
        corrected_but_changed=counts.source_changed,
        scripts=counts.scripts,
        worker_seconds={
            "analyse": round(sum(result.analysing_seconds for result in results), 2),
            "commit": round(sum(result.committing_seconds for result in results), 2),
        },
    )
