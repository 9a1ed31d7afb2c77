"""One shard's part of a run: rearrange its places, screen its pages, and analyse those left."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.errors import FatalError, ScriptidError, StorageFailure
from scriptid.index import shards
from scriptid.index.schema import PRESENT, Row, with_column
from scriptid.jobs import Failure, Run
from scriptid.pipeline.committing import Commit, commit_on_worker
from scriptid.pipeline.planning.plan import DEPARTURES, WORK, ShardPlan
from scriptid.pipeline.planning.sharding import read_shard
from scriptid.pipeline.stages import commits
from scriptid.pipeline.stages.analysis import (
    AnalysisSpec,
    analyse_pages,
    failed_row,
    result_table,
    tasks_of,
)
from scriptid.pipeline.stages.screening import screen
from scriptid.storage.retries import retry_on_outage


@dataclass
class ShardResult:
    """The counts of one shard's work, which `finish` adds up."""

    pages_processed: int = 0  # analysed, or counted as failed because they cannot be read now
    pages_failed: int = 0
    pages_screened: int = 0  # that keep their result
    pages_checked: int = 0  # that passed the screen, and were analysed all the same
    pages_missed: int = 0  # of those, the ones whose main script changed
    analysing_seconds: float = 0.0
    committing_seconds: float = 0.0


def index_shard(run: Run, shard: ShardPlan) -> ShardResult:
    """Do a shard's work on the cluster, and commit it. A retry skips the pages that are done."""
    result = ShardResult()
    pages = read_shard(shard.folder, WORK)
    if pages:
        unfinished = _without_finished(shard, pages)
        _count(run, result, len(pages) - len(unfinished), [])
        pages = unfinished
    _rearrange(run, shard, pages, result)
    if pages:
        pages = pages.filter(pages["needs_analysis"])
    if pages and shard.context.is_screening:
        pages = _screen(run, shard, pages, result)
    if pages:
        _analyse(run, shard, pages.sort_by("failed_before"), result)
    return result


def _without_finished(shard: ShardPlan, pages: pa.Table) -> pa.Table:
    """Leave out the pages that an earlier try of this shard has analysed."""
    columns = "presence", "place_hash", "analysis_key", "status", "last_error"
    read = partial(shards.read, shard.context.store, "places", shard.number, columns)
    analysed = retry_on_outage(read).filter(
        (pc.field("presence") == PRESENT)
        & (pc.field("analysis_key") == shard.context.settings.analysis_key)
        & (pc.field("status") == "ok")
        & pc.field("last_error").is_null()
    )
    is_finished = pc.and_(
        pages["needs_analysis"], pc.is_in(pages["listed_hash"], analysed["place_hash"])
    )
    return pages.filter(pc.invert(is_finished))


def _rearrange(run: Run, shard: ShardPlan, pages: pa.Table | None, result: ShardResult) -> None:
    """Commit the moves, removals and other changes that need no analysis.

    Pages that cannot be read just now are counted as failed here.
    """
    to_store = pages.filter(pages["needs_storing"]) if pages else None
    departures = read_shard(shard.folder, DEPARTURES)
    if to_store or departures:
        commit = partial(commits.rearrange, pages=to_store, departures=departures)
        result.committing_seconds += commit_on_worker(run, shard.context, shard.number, commit)
    if to_store:
        away = to_store.filter(pc.equal(to_store["change"], "away"))
        _count(run, result, len(away), _failures(away, away["error"]))


def _screen(run: Run, shard: ShardPlan, pages: pa.Table, result: ShardResult) -> pa.Table:
    """Screen pages, and return those that still need analysing.

    Those that pass are committed with an override, so that no later run screens them again.
    """
    screening = screen(run, shard, pages)
    result.pages_checked = screening.checked
    result.pages_missed = screening.missed
    is_passed = pc.is_in(pa.arange(0, len(pages)), pa.array(screening.passed, pa.int64()))
    if passed := pages.filter(is_passed):
        version = pa.scalar(shard.context.settings_version, pa.int32())
        passed = with_column(passed, "override_version", pa.repeat(version, len(passed)))
        passed = with_column(passed, "last_error", pa.nulls(len(passed), pa.string()))
        commit = partial(commits.rearrange, pages=passed, departures=None)
        result.committing_seconds += commit_on_worker(run, shard.context, shard.number, commit)
        result.pages_screened = len(passed)
        run.report(len(passed))
    return pages.filter(pc.invert(is_passed))


def _analyse(run: Run, shard: ShardPlan, pages: pa.Table, result: ShardResult) -> None:
    """Analyse pages on the cluster, and commit their results every so often and at the end."""
    context = shard.context
    positions: list[int] = []  # in `pages`, of the results that are waiting
    waiting: list[pa.Table] = []  # results that are not committed yet
    waiting_since = 0.0

    def commit_of_waiting() -> Commit:
        return partial(
            commits.store_analyses,
            pages=pages.take(positions),
            results=pa.concat_tables(waiting).combine_chunks(),
            override_version=context.override_version,
        )

    def flush() -> None:
        seconds = commit_on_worker(run, context, shard.number, commit_of_waiting())
        result.committing_seconds += seconds
        positions.clear()
        waiting.clear()

    try:
        for tasks, results in _analyses(run, shard, pages, result):
            if not waiting:
                waiting_since = time.monotonic()
            positions += [task["position"] for task in tasks]
            waiting.append(results)
            if commits.is_due(waiting_since, shard.planned_at):
                flush()
        if waiting:
            flush()
    except StorageFailure:
        raise  # the driver has the same storage, so it could commit no better
    except FatalError:
        # The run is stopping, or the cluster has failed, so the driver commits what is waiting.
        if waiting:
            with suppress(ScriptidError), context.held_lease.committing(shard.number):
                commit_of_waiting()(context.store, run.name, shard.number)
        raise


def _analyses(
    run: Run, shard: ShardPlan, pages: pa.Table, result: ShardResult
) -> Iterator[tuple[list[Row], pa.Table]]:
    """Yield each batch of finished tasks with a table of their results, and count them."""
    context = shard.context
    spec = AnalysisSpec.of(context, run.name)
    for done in run.map(
        partial(analyse_pages, spec),
        context.archive,
        tasks_of(pages),
        total=len(pages),
        timeout=context.options.timeout,
        pack=result_table,
        failed_before=lambda task: task["failed_before"],
    ):
        result.analysing_seconds += done.seconds
        tasks = [*done.items, *(task for task, _ in done.failures)]
        tables = [done.results] if done.items else []
        if done.failures:
            tables.append(result_table([failed_row(spec, *failure) for failure in done.failures]))
        results = pa.concat_tables(tables)
        failures = []
        if results["error"].null_count < len(results):
            failures = _failures(pages.take([task["position"] for task in tasks]), results["error"])
        _count(run, result, len(tasks), failures)
        yield tasks, results


def _failures(pages: pa.Table, errors: pa.ChunkedArray) -> list[Failure]:
    """Return a `Failure` for each page whose error is not null."""
    rows = pages.select(["source", "page"]).append_column("error", errors)
    return [Failure(**row) for row in rows.filter(errors.is_valid()).to_pylist()]


def _count(run: Run, result: ShardResult, pages: int, failures: list[Failure]) -> None:
    """Add pages, with the failed ones among them, to the shard's result and the run's progress."""
    result.pages_processed += pages
    result.pages_failed += len(failures)
    if pages:
        run.report(pages, failures)
