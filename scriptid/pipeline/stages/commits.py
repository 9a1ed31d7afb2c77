"""Has the workers commit to shards, since a commit reads and writes a whole one."""

import time
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache, partial

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.index import samples, shards
from scriptid.index.lease import require_holder
from scriptid.index.schema import PLACES, RESULTS, SAMPLES
from scriptid.index.shards import Change
from scriptid.index.state import (
    State,
    of_scans,
    pruned,
    with_departures,
    with_places,
    with_results,
    with_transcripts,
)
from scriptid.jobs import Run
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.identity import replaced_scans
from scriptid.pipeline.planning.workspace import Row
from scriptid.storage.retries import retry_on_outage
from scriptid.storage.store import Store, open_store

# A commit rewrites its shard, so results wait a while. With a batch's own time, a kill then loses
# under a minute. They wait less early in a run, so that the first ones show at once.
LONGEST_WAIT = 20.0
SHARE_OF_RUN = 0.25

worker_store = lru_cache(maxsize=1)(open_store)

# Commits to a shard, given the store, the name of the run that holds it, and the shard's number.
Commit = partial[None]


def is_due(waiting_since: float, run_started: float) -> bool:
    now = time.monotonic()
    return now >= waiting_since + min(LONGEST_WAIT, SHARE_OF_RUN * (now - run_started))


def commit_on_worker(run: Run, context: RunContext, shard: int, commit: Commit) -> float:
    """Return the seconds that it took."""
    with context.held.committing(shard):
        return run.call(partial(make_commit, commit, context.store.url, run.name, shard))[1]


def commit_each(run: Run, context: RunContext, changes: Iterable[tuple[int, Change]]) -> float:
    """Make one change to each of some shards, and return the seconds that the workers took."""
    commits = ((shard, partial(shards.commit, change=change)) for shard, change in changes)
    return commit_all(run, context, commits)


def commit_all(run: Run, context: RunContext, commits: Iterable[tuple[int, Commit]]) -> float:
    def calls() -> Iterator[partial[tuple[int, float]]]:
        for shard, commit in commits:
            context.held.announce(shard)
            yield partial(make_commit, commit, context.store.url, run.name, shard)

    total = 0.0
    for shard, seconds in run.call_each(calls()):
        context.held.settle(shard)
        total += seconds
    return total


def make_commit(commit: Commit, index: str, run: str, shard: int) -> tuple[int, float]:
    started = time.monotonic()
    commit(worker_store(index), run, shard)
    return shard, time.monotonic() - started


def rearrange(
    store: Store, run: str, shard: int, *, pages: pa.Table | None, departures: pa.Table | None
) -> None:
    """Commit what needs no analysis. A scan that comes from another shard brings what it has."""
    brought: list[State] = []
    for other in sorted(set(pages["from_shard"].to_pylist()) - {shard, None}) if pages else ():
        assert pages
        scans = pages.filter(pc.equal(pages["from_shard"], other))["scan"].to_pylist()
        brought.append(of_scans(retry_on_outage(partial(shards.read_state, store, other)), scans))
        _add_samples(store, run, shard, retry_on_outage(partial(samples.read, store, other, scans)))

    def change(state: State) -> State:
        for scans in brought:
            state = with_transcripts(with_results(state, scans.results), scans.transcripts)
        if departures:
            state = with_departures(state, departures)
        if pages:
            state = with_places(state, pages.select(PLACES.names).cast(PLACES))
        return state

    shards.commit(store, run, shard, change)


def store_analyses(
    store: Store,
    run: str,
    shard: int,
    *,
    pages: pa.Table,
    results: pa.Table,
    override_version: int | None,
) -> None:
    """Commit a result for each of some planned rows. One without a scan is a passing failure."""
    outcomes = results.select(["scan", "analysis_key", "error"]).to_pylist()
    rows = [
        _analysed(page, outcome, override_version)
        for page, outcome in zip(pages.to_pylist(), outcomes, strict=True)
    ]
    places = pa.Table.from_pylist(rows, PLACES)
    lasting = results.filter(results["scan"].is_valid())
    _add_samples(store, run, shard, lasting.select(["scan", "sample"]).drop_null())

    def change(state: State) -> State:
        return with_places(with_results(state, lasting.select(RESULTS.names)), places)

    shards.commit(store, run, shard, change)


def _analysed(page: Row, result: Row, override_version: int | None) -> Row:
    if result["scan"] is None:
        return page | {"last_error": result["error"]}
    return page | {
        "version": page["listed_version"],
        "size": page["listed_size"],
        "place_hash": page["listed_hash"],
        "scan": result["scan"],
        "replaces": replaced_scans(page, result["scan"]),
        "analysis_key": result["analysis_key"],
        "override_version": override_version,
        "last_error": None,
    }


def prune(store: Store, run: str, shard: int, *, spared: Collection[str]) -> None:
    """The samples go first: once the places have gone, no run would know to look for them."""
    kept = pruned(retry_on_outage(partial(shards.read_state, store, shard)), spared)
    retry_on_outage(partial(require_holder, store, run))
    samples.update(store, shard, SAMPLES.empty_table(), only=kept.places["scan"].to_pylist())
    shards.commit(store, run, shard, partial(pruned, spared=spared))


def _add_samples(store: Store, run: str, shard: int, new: pa.Table) -> None:
    if len(new):
        retry_on_outage(partial(require_holder, store, run))
        samples.update(store, shard, new.rename_columns(SAMPLES.names))
