"""The real command with nothing configured: what it listens on, and how it ends."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import httpx2
import psutil
import pytest

from tests.kills import EAGER, index_under_fire
from tests.loopback import confine, hosts_asked_for
from tests.runs import Command, contents, count_pages
from tests.servers import free_port, wait_for
from tests.standin import write_pages

pytestmark = pytest.mark.usefixtures("standin")


def test_a_run_with_prefect_stays_on_loopback_and_stops_on_ctrl_c(archive, index, tmp_path):
    write_pages(archive, 400, kind="slow")
    (scratch := tmp_path / "scratch").mkdir()
    environment = confine(tmp_path) | {"TMPDIR": str(scratch)}
    with Command("index", archive, index, "--workers", 2, **environment) as command:
        command.wait_for_pages(index)
        listening = set()
        for process in command.processes():
            with suppress(psutil.Error):
                sockets = process.net_connections()
                listening |= {end.laddr.ip for end in sockets if end.status == psutil.CONN_LISTEN}
        [server] = (p for p in command.processes() if p.cmdline()[-1].endswith("flows.server"))
        [port] = (e.laddr.port for e in server.net_connections() if e.status == psutil.CONN_LISTEN)
        assert httpx2.post(f"http://127.0.0.1:{port}/api/flow_runs/filter").status_code == 401
        os.killpg(command.process.pid, signal.SIGINT)  # as a terminal does
        assert command.wait() == 130, command.err
        wait_for(lambda: not command.processes())

    assert listening == hosts_asked_for(tmp_path) == {"127.0.0.1"}
    assert "Traceback" not in command.err
    assert not list(scratch.iterdir())
    [record] = index.glob("runs/*.json")
    assert json.loads(record.read_text())["outcome"] == "interrupted"


def test_work_goes_on_while_the_prefect_server_is_away(archive, index):
    write_pages(archive, 100, kind="slow")
    constants = EAGER | {"flows.reporting.REPORT_INTERVAL": 0}
    with Command("index", archive, index, "--workers", 1, constants=constants) as command:
        command.wait_for_pages(index)
        [server] = (p for p in command.processes() if p.cmdline()[-1].endswith("flows.server"))
        server.suspend()
        command.wait_for_pages(index, more_than=99)
        server.resume()
        assert command.wait() == 0, command.err


HOST = """
import logging, os, sys
import dask, distributed, scriptid
from tests.standin import install
install()
logging.basicConfig(filename="host.log", filemode="w", level=logging.INFO)
def state():
    root = logging.getLogger()
    return dict(os.environ), repr(dask.config.config), [*sys.path], [*root.handlers], root.level
before = state()
assert scriptid.index_archive(*sys.argv[1:], workers=1).pages_processed == 2
assert state() == before, [(a, b) for a, b in zip(before, state()) if a != b]
logging.info("still heard")

from prefect.events.worker import EventsWorker
from scriptid.flows.settings import may_have_server
assert not EventsWorker._instances  # it would send the next run's events to this run's server
assert not may_have_server()  # or `ocr` and `export` would now each start one
"""


def test_a_run_changes_nothing_in_the_program_that_calls_it(archive, index, tmp_path):
    write_pages(archive, 2)
    environment = os.environ | {"no_proxy": "", "NO_PROXY": ""}
    del environment["DO_NOT_TRACK"]
    environment["http_proxy"] = f"http://127.0.0.1:{free_port()}"  # which nothing may need
    command = [sys.executable, "-c", HOST, archive, index]
    subprocess.run(command, env=environment | confine(tmp_path), cwd=tmp_path, check=True)
    assert "still heard" in (tmp_path / "host.log").read_text()
    assert hosts_asked_for(tmp_path) == {"127.0.0.1"}


def test_the_kept_prefect_database_serves_the_next_run_and_holds_no_run(archive, index, tmp_path):
    write_pages(archive, 2)
    for _ in range(2):
        with Command("index", archive, index, XDG_CACHE_HOME=str(tmp_path / "cache")) as command:
            assert command.wait() == 0, command.err
    [kept] = tmp_path.glob("cache/scriptid/*")
    with closing(sqlite3.connect(kept)) as database:
        assert database.execute("SELECT count(*) FROM flow_run").fetchone() == (0,)


@pytest.mark.parametrize(
    ("stop", "status", "options"),
    [(signal.SIGKILL, -9, []), (signal.SIGTERM, 130, ["--no-prefect"])],
)
def test_a_stopped_run_leaves_no_process_and_resumes(
    run, archive, index, tmp_path, stop, status, options
):
    write_pages(archive, 120, kind="slow")
    arguments = "index", archive, index, "--workers", 1, *options
    with Command(*arguments, constants=EAGER, TMPDIR=str(tmp_path)) as command:
        command.wait_for_pages(index)
        command.process.send_signal(stop)
        assert command.wait() == status, command.err
        wait_for(lambda: not command.processes())

    kept = count_pages(index)
    summary = run(archive, index)
    assert 0 < kept <= summary.pages_unchanged < 120
    assert count_pages(index) == summary.pages_unchanged + summary.pages_processed == 120


@pytest.mark.parametrize("place", ["disk", "s3"])
def test_kills_at_random_moments_lose_and_repeat_nothing(request, run, archive, tmp_path, place):
    for book in "abc":
        write_pages(archive / book, 50, kind="slow")
    index = f"{tmp_path if place == 'disk' else request.getfixturevalue('bucket')}/index"

    assert index_under_fire(archive, index, rounds=2, seed=place) >= 2
    run(archive, tmp_path / "clean")
    assert contents(index) == contents(tmp_path / "clean")
