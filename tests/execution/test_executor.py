import logging
import os
from collections import Counter
from dataclasses import replace
from functools import partial

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from scriptid.errors import ScriptidError
from tests.execution.work import HERE, execute
from tests.in_process import InProcessPool


@settings(max_examples=50, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.integers() | st.sampled_from(["bad", "bug", "away"]), max_size=60))
def test_each_item_ends_once_and_only_a_bad_one_fails_for_good(orders):
    results, failures = execute(InProcessPool(), orders)
    assert Counter(order for order, _ in results + failures) == Counter(orders)
    assert all(isinstance(order, int) for order, _ in results)
    assert all(failure.is_lasting == (order == "bad") for order, failure in failures)


@pytest.mark.parametrize(("order", "cause"), [("crash", "crashed"), ("hang", "timed out")])
def test_an_item_that_ends_its_process_fails_alone(pool, cluster, monkeypatch, order, cause):
    monkeypatch.setattr("scriptid.execution.executor.TRIES", 1)
    workers = cluster.nthreads()
    results, [(failed, failure)] = execute(pool, [1, 2, order, 3, 4, 5], timeout=1)
    assert sorted(order for order, _ in results) == [1, 2, 3, 4, 5]
    assert (failed, failure.is_lasting) == (order, True)
    assert cause in failure.cause
    assert cluster.nthreads() == workers


def test_neither_waiting_for_storage_nor_steady_progress_is_taken_for_a_hang(pool):
    results, failures = execute(pool, [("wait", 2.5), ("plod", 2.5)], timeout=1)
    assert (len(results), failures) == (2, [])


def test_a_bug_in_every_item_stops_the_run_and_leaves_its_traceback(pool, monkeypatch, caplog):
    monkeypatch.setattr("scriptid.execution.executor.LONGEST_STREAK", 5)
    with pytest.raises(ScriptidError, match=r"5 pages failed in a row.*IndexError: off the page"):
        execute(pool, ["bug"] * 20)
    [traceback] = pool.tracebacks
    assert ", in obey" in traceback
    assert traceback in caplog.text


@pytest.mark.parametrize(("order", "failed_before"), [("bad", False), ("away", True)])
def test_bad_files_and_old_failures_make_no_streak(monkeypatch, order, failed_before):
    monkeypatch.setattr("scriptid.execution.executor.LONGEST_STREAK", 5)
    _, failures = execute(InProcessPool(), [order] * 20, failed_before=lambda _: failed_before)
    assert len(failures) == 20


def test_an_error_of_the_whole_run_ends_it(pool):
    with pytest.raises(ScriptidError, match="The disk is full"):
        execute(pool, [1, "full disk"])


def test_an_unexpected_error_in_a_call_comes_with_the_workers_traceback(pool):
    with pytest.raises(RuntimeError, match=r"(?s)ZeroDivisionError.*On a worker:\nTraceback"):
        pool.call(partial(divmod, 1, 0))


def test_workers_log_at_the_drivers_level(pool, caplog):
    execute(pool, ["log"])
    with caplog.at_level(logging.INFO, "scriptid"):
        execute(pool, ["log"])
    assert caplog.messages == ["noted on a worker"]


def test_the_rate_is_shared_among_the_processes(pool):
    results, _ = execute(pool, [1, 2, 3], replace(HERE, rate=8.0))
    assert {rate for _, rate in results} == {4.0}


def test_a_large_call_arrives_whole(pool):
    data = os.urandom(300_000)
    assert pool.call(partial(bytes, data)) == data
