import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import pytest

from scriptid.errors import ScriptidError
from scriptid.index import lease as leases
from scriptid.index import shards
from scriptid.index.lease import LEASE, LOCK, Lease, Lock
from tests.index.rows import result, storing
from tests.runs import by_source
from tests.servers import wait_for


def edit_lock(store, **fields):
    lock = replace(Lock.parse(store.read(LOCK)), **fields)
    store.write(LOCK, json.dumps(asdict(lock)).encode())


def test_a_second_run_is_refused_until_the_first_ends(store):
    with Lease(store, "first"), pytest.raises(ScriptidError, match="Another run is writing"):
        Lease(store, "second").__enter__()
    with Lease(store, "second"):
        assert Lock.parse(store.read(LOCK)).run == "second"


def test_a_run_waits_for_a_commit_of_text_and_is_not_refused(store):
    def run():
        with Lease(store, "index"):
            return Lock.parse(store.read(LOCK)).run

    with ThreadPoolExecutor(1) as pool:
        with Lease(store, "ocr", is_brief=True):
            waiting = pool.submit(run)
            with pytest.raises(TimeoutError):
                waiting.result(timeout=0.3)
        assert waiting.result() == "index"


def test_a_dead_run_on_this_host_is_taken_over_at_once(store):
    with subprocess.Popen([sys.executable, "-c", ""]) as dead, Lease(store, "first"):
        dead.wait()
        edit_lock(store, pid=dead.pid)
        with Lease(store, "second"):
            assert Lock.parse(store.read(LOCK)).run == "second"


def test_a_run_elsewhere_is_taken_over_only_after_its_lease(store):
    with Lease(store, "first"):
        edit_lock(store, host="elsewhere", pid=2**22 + 1)
        with pytest.raises(ScriptidError, match="on elsewhere"):
            Lease(store, "second").__enter__()
        edit_lock(store, renewed=time.time() - LEASE - 1)
        second = Lease(store, "second").__enter__()
    assert Lock.parse(store.read(LOCK)).run == "second"  # the first did not release it
    second.__exit__()


def test_a_live_run_renews_its_lease(store, monkeypatch):
    monkeypatch.setattr(leases, "RENEWAL", 0.05)
    with Lease(store, "run"):
        first = Lock.parse(store.read(LOCK)).renewed
        wait_for(lambda: Lock.parse(store.read(LOCK)).renewed > first)


@pytest.mark.parametrize("stalled_at", ["transcripts", "results", "places", "regions", "pages"])
def test_a_leftover_worker_cannot_write_after_a_takeover(store, monkeypatch, stalled_at):
    """The worker has checked the lock, and stalls before a write while a new run works."""
    replace_file = store.replace

    def stall(name, data, tag):
        if name.startswith(stalled_at):
            monkeypatch.undo()
            edit_lock(store, renewed=0)
            with Lease(store, "new") as new:
                shards.recover(new)
                home = 0 if stalled_at in shards.STATE else 7  # as a plan would, from the state
                shards.commit(store, "new", home, storing(result("a", "new")))
        replace_file(name, data, tag)

    with Lease(store, "old") as old:
        old.begin_commit(7)
        monkeypatch.setattr(store, "replace", stall)
        with pytest.raises(ScriptidError, match="lost its lock"):
            shards.commit(store, "old", 7, storing(result("a", "old")))
    assert by_source(store.url) == {"a": "a new 1"}


def test_a_commit_cut_short_is_published_by_the_next_run(store, monkeypatch):
    replace_file = store.replace

    def die(name, data, tag):
        if name.startswith("regions"):
            raise KeyboardInterrupt
        replace_file(name, data, tag)

    with pytest.raises(KeyboardInterrupt), Lease(store, "old") as old:
        shards.recover(old)
        old.begin_commit(0)
        monkeypatch.setattr(store, "replace", die)
        shards.commit(store, "old", 0, storing(result("a")))
    monkeypatch.undo()
    assert by_source(store.url) == {}
    with Lease(store, "new") as new:
        shards.recover(new)
    assert by_source(store.url) == {"a": "a r 1"}
