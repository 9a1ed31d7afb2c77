import json
import time
from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from scriptid.errors import FatalError, ScriptidError
from scriptid.jobs import Failure, JobSummary, map_shards, open_run
from scriptid.jobs.options import JobOptions
from scriptid.storage.store import open_store
from tests.execution.work import HERE, obey, touch_each, wait_for_files
from tests.in_process import InProcessPool


@dataclass(frozen=True)
class Orders:
    name: str
    orders: tuple

    @property
    def pages(self):
        return len(self.orders)


def shards_of(*lists):
    return [Orders(str(number), tuple(orders)) for number, orders in enumerate(lists)]


def obey_shard(run, shard):
    ended = []
    for done in run.map(obey, HERE, shard.orders):
        failures = [Failure(str(order), 1, failure.cause) for order, failure in done.failures]
        run.report(len(done.items) + len(failures), failures)
        ended += [*done.items, *(order for order, _ in done.failures)]
    return ended


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("scriptid.execution.executor.PAUSE", 0)
    monkeypatch.setattr("scriptid.jobs.shards.RETRY_PAUSE", 0)


@pytest.fixture
def run(cluster):
    with open_run("test", JobOptions(scheduler=cluster.scheduler.address)) as run:
        yield run


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.integers() | st.sampled_from(["bad", "bug", "refused"])), max_size=6))
def test_each_item_ends_once_in_its_own_shard(lists):
    with (
        patch("scriptid.jobs.run.open_pool", lambda *_: nullcontext(InProcessPool())),
        open_run("test", JobOptions()) as run,
    ):
        results = map_shards(run, obey_shard, shards_of(*lists), stage="Obeying")
    assert list(map(Counter, results)) == list(map(Counter, lists))
    failed = sum(isinstance(order, str) for orders in lists for order in orders)
    status = run.progress.status
    assert (status.done, status.failed) == (sum(map(len, lists)), failed)
    assert status.is_complete
    assert len(run.tally.failures) == failed


@pytest.mark.parametrize("sizes", [[2], [1, 1]])
def test_the_cluster_is_filled_by_one_shard_or_by_several(run, tmp_path, sizes):
    meeting = "meet", str(tmp_path), 2  # neither ends before both run
    shards = shards_of(*([meeting] * size for size in sizes))
    assert sum(map(len, map_shards(run, obey_shard, shards, stage="Meeting"))) == 2


def test_no_more_shards_are_under_way_than_fill_the_cluster(run):
    under_way, counts = set(), []

    def watched(run, shard):
        under_way.add(shard.name)
        counts.append(len(under_way))
        for _ in run.map(obey, HERE, shard.orders):
            assert run.call(partial(abs, -1)) == 1
        under_way.remove(shard.name)
        return shard.name

    shards = shards_of(*[range(3)] * 20)
    assert map_shards(run, watched, shards, stage="Obeying") == [shard.name for shard in shards]
    assert max(counts) <= 8


def test_a_shard_s_pages_go_on_while_it_waits_for_a_call(run, tmp_path, monkeypatch):
    monkeypatch.setattr("scriptid.execution.executor.LARGEST_SIZE", 1)
    files = [tmp_path / str(number) for number in range(60)]
    ended = []
    for done in run.map(touch_each, HERE, files):
        if not ended:
            run.call(partial(wait_for_files, tmp_path, len(files)))
        ended += done.items
    assert sorted(ended) == sorted(files)


def test_a_shard_that_fails_is_tried_again_and_counted_once(run):
    tries = Counter()

    def unsteady(run, shard):
        tries[shard.name] += 1
        ended = obey_shard(run, shard)
        if shard.name == "1" and tries["1"] < 3:
            raise OSError("a hiccup")
        return ended

    map_shards(run, unsteady, shards_of([1], [2, "bad"]), stage="Obeying")
    assert tries == {"0": 1, "1": 3}
    assert (run.progress.status.done, run.tally.failures) == (3, [Failure("bad", 1, "bad")])


def test_a_shard_that_keeps_failing_costs_no_other(run):
    finished = set()

    def broken(run, shard):
        finished.add(1 / int(shard.name))

    with pytest.raises(ScriptidError, match="Shard 0 failed 3 times: unexpected ZeroDivision"):
        map_shards(run, broken, shards_of(*[[1]] * 20), stage="Dividing")
    assert len(finished) == 19


def test_a_fatal_error_stops_every_shard_and_is_the_one_raised(run):
    shards = shards_of(["full disk"], *[[("wait", 0.05)] * 100] * 50)
    with pytest.raises(FatalError, match="The disk is full"):
        map_shards(run, obey_shard, shards, stage="Obeying")
    assert run.progress.status.shards_done < 10


def test_many_calls_each_give_their_result(run):
    assert sorted(run.call_each(partial(abs, -number) for number in range(9))) == [*range(9)]


def test_a_run_with_nothing_to_do_starts_no_cluster_and_leaves_its_record(tmp_path):
    with patch("scriptid.jobs.run.open_pool") as opened, open_run("test", JobOptions()) as run:
        run.record_in(open_store(tmp_path), colour="red")
        record = tmp_path / "runs" / f"{run.name}.json"
        assert json.loads(record.read_text())["outcome"] == "unfinished"
        with run.timed("rest"):
            time.sleep(0.02)
        assert map_shards(run, obey_shard, [], stage="Obeying") == []
        assert [*run.map(obey, HERE, []), *run.call_each([])] == []
        summary = run.conclude(JobSummary())
    opened.assert_not_called()
    written = json.loads(record.read_text())
    assert (written["outcome"], written["job"], written["colour"]) == ("completed", "test", "red")
    assert written["seconds"]["rest"] == summary.seconds["rest"] > 0
