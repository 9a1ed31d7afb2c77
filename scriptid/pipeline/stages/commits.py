"""The commits that an indexing run makes to one shard, each on a worker.

A scan is one image of a page, named by its digest. A place says which scan a page has. See
`index/state.py` for the changes that a commit can make.
"""

import time
from collections.abc import Collection
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.index import samples, shards
from scriptid.index.lease import require_holder
from scriptid.index.schema import PLACES, RESULTS, SAMPLES, Row
from scriptid.index.state import (
    State,
    of_scans,
    pruned,
    with_departures,
    with_places,
    with_results,
    with_transcripts,
)
from scriptid.pipeline.planning.identity import replaced_scans
from scriptid.storage.retries import retry_on_outage
from scriptid.storage.store import Store

# A commit rewrites its shard, so results are collected for this many seconds first. Together with a
# batch's own time, a kill then loses under a minute of work.
LONGEST_WAIT = 20.0
# They wait no longer than this share of the run so far, so that the first ones show at once.
SHARE_OF_RUN = 0.25


def is_due(waiting_since: float, run_started: float) -> bool:
    """Say whether results have waited long enough to be committed. The times are monotonic."""
    now = time.monotonic()
    return now >= waiting_since + min(LONGEST_WAIT, SHARE_OF_RUN * (now - run_started))


def rearrange(
    store: Store, run: str, shard: int, *, pages: pa.Table | None, departures: pa.Table | None
) -> None:
    """Commit the changes that need no analysis: new rows of `places`, and departures.

    A scan that comes from another shard brings its results, text and sample along.
    """
    brought = _fetch_from_other_shards(store, run, shard, pages) if pages else []

    def change(state: State) -> State:
        for other in brought:
            state = with_transcripts(with_results(state, other.results), other.transcripts)
        if departures:
            state = with_departures(state, departures)
        if pages:
            state = with_places(state, pages.select(PLACES.names).cast(PLACES))
        return state

    shards.commit(store, run, shard, change)


def _fetch_from_other_shards(store: Store, run: str, shard: int, pages: pa.Table) -> list[State]:
    """Return what each other shard has on these pages' scans, and copy their samples here."""
    states = []
    for other in sorted(set(pages["from_shard"].to_pylist()) - {shard, None}):
        scans = pages.filter(pc.equal(pages["from_shard"], other))["scan"].to_pylist()
        states.append(of_scans(retry_on_outage(partial(shards.read_state, store, other)), scans))
        _add_samples(store, run, shard, retry_on_outage(partial(samples.read, store, other, scans)))
    return states


def store_analyses(
    store: Store,
    run: str,
    shard: int,
    *,
    pages: pa.Table,
    results: pa.Table,
    override_version: int | None,
) -> None:
    """Commit analysed pages. `pages` are rows of the plan, and `results` has one row for each.

    A result without a `scan` is a temporary failure, of which only the error is kept.
    """
    outcomes = results.select(["scan", "analysis_key", "error"]).to_pylist()
    rows = [
        _place_after_analysis(page, outcome, override_version)
        for page, outcome in zip(pages.to_pylist(), outcomes, strict=True)
    ]
    places = pa.Table.from_pylist(rows, PLACES)
    lasting = results.filter(results["scan"].is_valid())
    _add_samples(store, run, shard, lasting.select(["scan", "sample"]).drop_null())

    def change(state: State) -> State:
        return with_places(with_results(state, lasting.select(RESULTS.names)), places)

    shards.commit(store, run, shard, change)


def _place_after_analysis(page: Row, result: Row, override_version: int | None) -> Row:
    """Return a planned page's row of `places`. After a temporary failure it keeps its old scan."""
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
    """Delete all that a shard has on scans that no page shows, unless they are `spared`.

    The samples go first, because once the places have gone no later run would look for them.
    """
    kept = pruned(retry_on_outage(partial(shards.read_state, store, shard)), spared)
    retry_on_outage(partial(require_holder, store, run))
    samples.update(store, shard, SAMPLES.empty_table(), only=kept.places["scan"].to_pylist())
    shards.commit(store, run, shard, partial(pruned, spared=spared))


def _add_samples(store: Store, run: str, shard: int, new: pa.Table) -> None:
    """Store rows of a scan and its sample, provided that the run still holds the lock."""
    if len(new):
        retry_on_outage(partial(require_holder, store, run))
        samples.update(store, shard, new.rename_columns(SAMPLES.names))
