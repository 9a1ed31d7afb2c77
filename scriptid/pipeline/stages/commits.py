"""Gathers results by shard, and has the workers commit them, one commit at a time for a shard."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.errors import ScriptidError
from scriptid.execution import Pool
from scriptid.index import samples, shards
from scriptid.index.changes import Changes
from scriptid.index.lease import Lease, require_holder
from scriptid.index.schema import SAMPLES
from scriptid.storage.retries import retry_on_outage
from scriptid.storage.store import open_store

# A commit rewrites its shard, so results wait a while. With a batch's own time, a kill then loses
# under a minute. They wait less early in a run, so that the first ones show at once.
LONGEST_WAIT, SHARE_OF_RUN = 20.0, 0.25
MOST_DEATHS = 10  # in a row, of workers that were committing one shard

worker_store = lru_cache(maxsize=1)(open_store)


def commit(index: str, run: str, shard: int, changes: Changes) -> float:
    """Commit to a shard from a worker, and return the seconds that it took."""
    started = time.monotonic()
    store, sampled = worker_store(index), [SAMPLES.empty_table()]
    if "sample" in (results := changes.results).column_names:
        sampled += [results.select(SAMPLES.names).drop_null()]
        changes = replace(changes, results=results.drop_columns("sample"))
    if changes.shown and (others := {*changes.shown["donor"].to_pylist()} - {shard}):
        wanted, borrowed = changes.shown["content"].drop_null().to_pylist(), []
        for other in sorted(others):
            state = retry_on_outage(partial(shards.read, store, "state", other))
            borrowed += [state.filter(pc.field("content").isin(wanted))]
            sampled += [retry_on_outage(partial(samples.read, store, other, wanted))]
        changes = replace(changes, borrowed=pa.concat_tables(borrowed))
    if any(sampled):
        retry_on_outage(partial(require_holder, store, run))
        samples.update(store, shard, pa.concat_tables(sampled))
    shards.commit(store, run, shard, changes)
    if changes.pruned:
        left = retry_on_outage(partial(shards.read, store, "state", shard))["content"].to_pylist()
        samples.update(store, shard, SAMPLES.empty_table(), only=left)
    return time.monotonic() - started


class Commits:
    def __init__(self, lease: Lease, pool: Pool) -> None:
        self.lease, self.pool = lease, pool
        self.made, self.seconds = 0, 0.0
        self._started = time.monotonic()
        self._waiting: dict[int, tuple[float, list[pa.Table]]] = {}
        self._again: list[tuple[int, Changes]] = []
        self._busy: set[int] = set()
        self._deaths: Counter[int] = Counter()

    def add(self, shard: int, results: pa.Table) -> None:
        self._waiting.setdefault(shard, (time.monotonic(), []))[1].append(results)

    def is_finished(self) -> bool:
        return not (self._waiting or self._busy)

    def feed(self, at_once: bool = False) -> bool:
        """Submit one commit that is due, if there is one."""
        if self._again:
            self._submit(*self._again.pop())
            return True
        now = time.monotonic()
        wait = 0 if at_once else min(LONGEST_WAIT, SHARE_OF_RUN * (now - self._started))
        for shard, (since, tables) in self._waiting.items():
            is_full = sum(map(len, tables)) >= shards.SHARD_PAGES
            if shard not in self._busy and (is_full or now >= since + wait):
                del self._waiting[shard]
                self._submit(shard, Changes(results=pa.concat_tables(tables).combine_chunks()))
                return True
        return False

    def flush(self) -> None:
        self.pool.work(partial(self.feed, at_once=True), self.is_finished)

    def salvage(self) -> None:
        """Commit from here what is waiting, when an error has stopped the work."""
        with suppress(ScriptidError):  # that error matters more
            for shard, (_, tables) in self._waiting.items():
                self.lease.announce(shard)
                changes = Changes(results=pa.concat_tables(tables))
                commit(self.lease.store.url, self.lease.run, shard, changes)

    def run(self, changes: Iterator[tuple[int, Changes]]) -> None:
        """Commit ready-made changes, each to another shard."""
        upcoming = next(changes, None)

        def feed() -> bool:
            nonlocal upcoming
            if self._again or upcoming is None:
                return self.feed()
            self._submit(*upcoming)
            upcoming = next(changes, None)
            return True

        self.pool.work(feed, lambda: upcoming is None and self.is_finished())

    def _submit(self, shard: int, changes: Changes) -> None:
        self._busy.add(shard)
        self.lease.announce(shard)
        self.pool.submit(
            partial(commit, self.lease.store.url, self.lease.run, shard, changes),
            partial(self._ended, shard),
            lambda _: self._died(shard, changes),
        )

    def _ended(self, shard: int, seconds: float) -> None:
        self.made += 1
        self.seconds += seconds
        self._busy.remove(shard)
        del self._deaths[shard]
        self.lease.settle(shard)

    def _died(self, shard: int, changes: Changes) -> None:
        self._deaths[shard] += 1
        if self._deaths[shard] >= MOST_DEATHS:
            raise ScriptidError(
                f"Workers keep dying while they write shard {shard}. Give them more memory."
            )
        self._again.append((shard, changes))
