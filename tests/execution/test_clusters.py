"""Clusters as libraries have them."""

import logging
import os
import subprocess
import sys
import venv
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import dask
import distributed
import psutil
import pytest
from distributed import Client, LocalCluster, Security

from scriptid.errors import ScriptidError
from scriptid.execution import open_pool
from scriptid.jobs import open_run
from scriptid.jobs.options import JobOptions
from tests.execution.work import execute
from tests.servers import free_port, wait_for

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
ON_LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@contextmanager
def dask_program(*arguments, python=sys.executable, **options):
    command = [python, "-P", "-m", "dask", *map(str, arguments), *ON_LOOPBACK]
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """What runs a program in an environment that has every package but scriptid."""
    home = tmp_path_factory.mktemp("bare")
    venv.create(home)
    [packages] = home.glob("lib/*/site-packages")
    for package in Path(distributed.__file__).parents[1].iterdir():
        if "scriptid" not in package.name:
            (packages / package.name).symlink_to(package)
    environment = os.environ | {"PYTHONPATH": "", "TMPDIR": str(home)}
    return {"python": home / "bin/python", "cwd": home, "env": environment}


@pytest.fixture(scope="module")
def scheduler(bare):
    port = free_port()
    with dask_program("scheduler", "--port", port, **bare):
        Client(address := f"tcp://127.0.0.1:{port}", timeout=120, set_as_default=False).close()
        yield address


@pytest.fixture
def worker(scheduler, tmp_path):
    """Starts a worker with no nanny."""

    @contextmanager
    def start(*arguments, **options):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        options = {"env": environment | {"TMPDIR": str(tmp_path)}} | options
        with Client(scheduler, set_as_default=False) as client:
            with dask_program("worker", scheduler, "--no-nanny", *arguments, **options) as process:
                client.wait_for_workers(1, timeout=120)
                yield process
            wait_for(lambda: not client.nthreads())

    return start


def test_a_plain_scheduler_without_scriptid_serves_a_worker_with_threads(
    scheduler, worker, tmp_path, monkeypatch
):
    monkeypatch.setattr("scriptid.execution.executor.TRIES", 1)
    (meeting := tmp_path / "meeting").mkdir()
    with worker("--nthreads", 2) as process, open_pool(scheduler=scheduler) as pool:
        results, _ = execute(pool, [("meet", str(meeting), 2)] * 2)  # neither ends before both run
        assert len(results) == 2
        _, [(_, failure)] = execute(pool, ["crash", 1])
        assert failure.is_lasting
        assert pool.call(partial(os.getenv, "OPENBLAS_NUM_THREADS")) == "1"
        children = psutil.Process(process.pid).children()
    assert children
    wait_for(lambda: not any(map(is_alive, children)))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_worker_without_scriptid_is_named_as_the_cause(scheduler, worker, bare):
    with (
        worker("--nthreads", 1, **bare),
        open_pool(scheduler=scheduler) as pool,
        pytest.raises(ScriptidError, match="A worker has no scriptid"),
    ):
        execute(pool, [1])


def test_a_worker_of_another_release_is_refused(pool, monkeypatch):
    monkeypatch.setattr("scriptid.execution.supervisor.release", lambda: "99")
    with pytest.raises(ScriptidError, match="this machine has 99"):
        execute(pool, [1])


def test_an_adaptive_cluster_that_starts_empty_is_waited_for_and_grows(
    tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr("scriptid.execution.dask_pool.FIRST_NOTICE", 0)
    with LocalCluster(n_workers=0, threads_per_worker=1, **LOOPBACK) as cluster:
        cluster.adapt(minimum=0, maximum=2, interval="100ms", target_duration="100ms")
        with open_pool(scheduler=cluster.scheduler_address) as pool:
            results, _ = execute(pool, [("meet", str(tmp_path), 2)] * 9, timeout=300)
    assert len(results) == 9
    notice = "The Dask cluster has no worker. The run waits until one joins."
    assert ("scriptid.execution.dask_pool", logging.WARNING, notice) in caplog.record_tuples


def test_a_scheduler_that_dies_ends_the_run_with_the_cause(bare):
    address = f"tcp://127.0.0.1:{(port := free_port())}"
    with dask_program("scheduler", "--port", port, **bare) as process:
        Client(address, timeout=120, set_as_default=False).close()
        patience = dask.config.set({"distributed.comm.timeouts.connect": "5s"})  # not the usual 30
        with patience, open_pool(scheduler=address) as pool:
            pool.submit(partial(os.getpid), print, lambda _: None)
            process.kill()
            with pytest.raises(ScriptidError, match="no longer answers"):
                list(pool.turns(lambda: False, lambda: False))


def test_a_local_cluster_listens_only_for_those_that_have_its_key(cluster):
    [worker] = cluster.nthreads()
    [process] = map(psutil.Process, cluster.run(os.getpid).values())
    sockets = [end for end in process.net_connections() if end.status == psutil.CONN_LISTEN]
    addresses = {f"tls://{end.laddr.ip}:{end.laddr.port}" for end in sockets}
    assert addresses == {cluster.scheduler.address, worker}

    others = Security.temporary()
    others.tls_ca_file = cluster.security.tls_ca_file  # so that only the scheduler objects
    plain = cluster.scheduler.address.replace("tls", "tcp")
    for address, security in [(plain, None), (cluster.scheduler.address, others)]:
        with pytest.raises(OSError):
            Client(address, security=security, timeout=1, set_as_default=False)


def test_a_cluster_that_is_passed_brings_its_keys():
    with LocalCluster(n_workers=1, security=True, **LOOPBACK) as cluster:
        options = JobOptions(scheduler=cluster)
        assert options.scheduler == cluster.scheduler_address
        with open_run("test", options) as run:
            assert run.call(partial(abs, -1)) == 1
