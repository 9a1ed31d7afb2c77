"""The nightly deployment, when the machine or Prefect's server goes down in the middle of a run."""

import json
import shutil

import pytest

import scriptid
from tests.runs import ROOT
from tests.servers import free_port, wait_for

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture(scope="module")
def nightly(server):
    """Deployed over the deployment of 0.2.0, which had a limit of one run at a time."""
    flow = server.post("flows/", name="scriptid-index")
    limit = {"concurrency_limit": 1, "concurrency_options": {"collision_strategy": "CANCEL_NEW"}}
    server.post("deployments/", name="nightly", flow_id=flow["id"], **limit)
    return server.deploy("prefect.yaml", SCRIPTID_ARCHIVE="a", SCRIPTID_INDEX="i")["nightly"]


@pytest.fixture
def places(tmp_path):
    (tmp_path / "scans").mkdir()
    shutil.copy(ROOT / "tests/vision/pages/latin.webp", tmp_path / "scans")
    return {"archive": str(tmp_path / "scans"), "index": str(tmp_path / "index")}


@pytest.fixture
def waiting_run(server, nightly, places, tmp_path):
    """A run that holds its index, and waits for a Dask worker to join."""
    port = free_port()
    server.launch("dask", "scheduler", "--port", port, *LOOPBACK, TMPDIR=str(tmp_path))
    scheduler = f"tcp://127.0.0.1:{port}"
    flow_run = server.schedule(nightly, options=places | {"scheduler": scheduler})
    worker = server.start_worker()
    wait_for(lambda: list(tmp_path.glob("index/runs/*.json")) or worker.poll() is not None)
    assert server.state_of(flow_run)["type"] == "RUNNING"
    return flow_run, worker, scheduler


def outcomes(tmp_path):
    records = sorted(tmp_path.glob("index/runs/*.json"))
    return [json.loads(record.read_text())["outcome"] for record in records]


def run_next(server, nightly, places):
    flow_run = server.schedule(nightly, options=places | {"workers": 1})
    assert server.start_worker().wait(300) == 0
    return server.state_of(flow_run)["name"]


def test_a_run_outlasts_a_restart_of_the_server_and_so_does_the_next(
    server, nightly, places, waiting_run, tmp_path
):
    flow_run, worker, scheduler = waiting_run

    server.kill()
    server.start()
    server.launch("dask", "worker", scheduler, "--nthreads", 1, *LOOPBACK, TMPDIR=str(tmp_path))

    worker.wait(300)
    assert server.state_of(flow_run)["name"] == "Completed"
    assert run_next(server, nightly, places) == "Completed"
    assert outcomes(tmp_path) == ["completed", "completed"]


def test_the_next_run_works_after_a_reboot_in_the_middle_of_one(
    server, nightly, places, waiting_run, tmp_path
):
    server.kill_everything()
    server.start()

    assert run_next(server, nightly, places) == "Completed"
    assert outcomes(tmp_path) == ["unfinished", "completed"]
    assert scriptid.query(places["index"])["script"].to_pylist() == ["Latn"]
