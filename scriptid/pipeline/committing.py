"""Has the workers make an indexing run's commits.

A commit reads and writes a whole shard, which would overload the driver. So the driver only lists
the shard in its lock, and a worker does the rest.
"""

import time
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial

from scriptid.index import shards
from scriptid.index.shards import Change
from scriptid.jobs import Run
from scriptid.pipeline.context import RunContext
from scriptid.storage.store import open_store

worker_store = lru_cache(maxsize=1)(open_store)  # opens the index once for each worker process

# A function that makes one commit. It takes the store, the run's name and the shard's number.
Commit = partial[None]


def commit_on_worker(run: Run, context: RunContext, shard: int, commit: Commit) -> float:
    """Have a worker make one commit, and return the seconds that it took."""
    with context.held_lease.committing(shard):
        return run.call(partial(make_commit, commit, context.store.url, run.name, shard))[1]


def commit_each(run: Run, context: RunContext, changes: Iterable[tuple[int, Change]]) -> float:
    """Make one change to each of some shards, and return the seconds that the workers took."""
    commits = ((shard, partial(shards.commit, change=change)) for shard, change in changes)
    return commit_all(run, context, commits)


def commit_all(run: Run, context: RunContext, commits: Iterable[tuple[int, Commit]]) -> float:
    """Have the workers make many commits at once, and return the seconds that they took in all."""

    def calls() -> Iterator[partial[tuple[int, float]]]:
        for shard, commit in commits:
            context.held_lease.begin_commit(shard)
            yield partial(make_commit, commit, context.store.url, run.name, shard)

    total = 0.0
    for shard, seconds in run.call_each(calls()):
        context.held_lease.end_commit(shard)
        total += seconds
    return total


def make_commit(commit: Commit, index: str, run: str, shard: int) -> tuple[int, float]:
    """Make a commit on a worker, and return its shard with the seconds that it took."""
    started = time.monotonic()
    commit(worker_store(index), run, shard)
    return shard, time.monotonic() - started
