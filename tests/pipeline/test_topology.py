"""The topology of `infra/compose.yaml` as plain processes, which share nothing but S3."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
import pytest
from distributed import Client, Security

import scriptid
from scriptid.execution.dask_pool import DaskPool
from tests.loopback import confine, hosts_asked_for
from tests.runs import ROOT
from tests.servers import free_port, is_listening, wait_for

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def start(tmp_path):
    """Starts a program of this environment, in a folder of its own unless one is named."""
    environment = confine(tmp_path)

    def stop(process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    with ExitStack() as stack:

        def start(program, *arguments, cwd=None):
            process = subprocess.Popen(
                [Path(sys.executable).with_name(program), *map(str, arguments)],
                cwd=cwd or stack.enter_context(TemporaryDirectory(dir=tmp_path)),
                env=os.environ | environment | {"TMPDIR": str(tmp_path)},
                start_new_session=True,
            )
            stack.callback(stop, process)
            return process

        yield start


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """Dask's TLS settings, in the environment alone."""
    security = Security.temporary()
    (tmp_path / "cert.pem").write_text(security.tls_ca_file)
    (tmp_path / "key.pem").write_text(security.tls_client_key)
    prefix = "DASK_DISTRIBUTED__COMM__"
    monkeypatch.setenv(f"{prefix}REQUIRE_ENCRYPTION", "True")
    monkeypatch.setenv(f"{prefix}TLS__CA_FILE", str(tmp_path / "cert.pem"))
    for role in ("CLIENT", "SCHEDULER", "WORKER"):
        for part in ("cert", "key"):
            monkeypatch.setenv(f"{prefix}TLS__{role}__{part.upper()}", f"{tmp_path}/{part}.pem")
    return security


def test_a_deployment_runs_on_a_separate_cluster(start, tls, minio, bucket, tmp_path, monkeypatch):
    scan = (ROOT / "tests/vision/pages/latin.webp").read_bytes()
    minio.fs.pipe({f"{bucket}/scans/{number}.webp": scan + bytes(number) for number in range(3)})
    project = shutil.copytree(ROOT / "flows", tmp_path / "project/flows").parent
    api_port, dask_port = free_port(), free_port()
    api, scheduler = f"http://127.0.0.1:{api_port}/api", f"tls://127.0.0.1:{dask_port}"
    for name, value in {
        "PREFECT_API_URL": api,
        "PREFECT_HOME": str(tmp_path / "prefect"),
        "SCRIPTID_ARCHIVE": f"{bucket}/scans",
        "SCRIPTID_INDEX": f"{bucket}/index",
        "SCRIPTID_TEXT": f"{bucket}/text",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(tmp_path / "ui"),  # as in the image
        "SCRIPTID_SCHEDULER": scheduler,
        "SCRIPTID_MODEL": "default",
    }.items():
        monkeypatch.setenv(name, value)

    def post(path, **body):
        return httpx2.post(f"{api}/{path}", json=body, timeout=120).raise_for_status().json()

    start("prefect", "server", "start", "--port", api_port)
    start("dask", "scheduler", "--protocol", "tls", "--port", dask_port, *LOOPBACK)
    wait_for(lambda: is_listening(api_port))
    post("work_pools/", name="scriptid", type="process")
    assert "<html" in httpx2.get(api.removesuffix("api"), timeout=120, follow_redirects=True).text
    for file in ("flows/prefect.yaml", "flows/ocr.yaml"):
        deploy = "--no-prompt", "deploy", "--all", "--prefect-file", file
        assert start("prefect", *deploy, cwd=project).wait(240) == 0
    deployments = {found["name"]: found for found in post("deployments/filter")}
    assert deployments["nightly"]["schedules"]
    assert "model" not in deployments["nightly"]["parameters"]["options"]
    post(f"deployments/{deployments['nightly']['id']}/pause_deployment")

    flow_run = post(f"deployments/{deployments['new-model']['id']}/create_flow_run")["id"]
    driver = start("prefect", "worker", "start", "--pool", "scriptid", "--run-once")
    wait_for(lambda: minio.fs.exists(f"{bucket}/index/lock.json") or driver.poll() is not None)
    start("dask", "worker", scheduler, "--nthreads", 1, *LOOPBACK)  # joins a run under way
    assert driver.wait(240) == 0

    ours = {"id": {"any_": [flow_run]}}
    [ended] = post("flow_runs/filter", flow_runs=ours)
    assert ended["state_type"] == "COMPLETED", ended["state"]
    wait_for(lambda: len(post("task_runs/filter", flow_runs=ours)) == 4)
    steps = {found["name"].partition("-")[0] for found in post("task_runs/filter", flow_runs=ours)}
    assert steps == {"discover", "plan", "process", "finish"}
    artifacts = {found["type"]: found for found in post("artifacts/filter", flow_runs=ours)}
    assert artifacts["progress"]["data"] == 100
    assert "Latn" in artifacts["table"]["data"]
    assert minio.environment["AWS_SECRET_ACCESS_KEY"] not in str([ended, post("logs/filter")])

    assert scriptid.stats(f"{bucket}/index").models == {scriptid.load_model().fingerprint: 3}

    followers = {"deployment_id": {"any_": [deployments["after-index"]["id"]]}}
    wait_for(lambda: post("flow_runs/filter", flow_runs=followers))
    assert start("prefect", "worker", "start", "--pool", "scriptid", "--run-once").wait(240) == 0
    [followed] = post("flow_runs/filter", flow_runs=followers)
    assert followed["state_type"] == "COMPLETED", followed["state"]
    assert len(minio.fs.glob(f"{bucket}/text/*.hocr")) == 3

    with Client(scheduler, security=tls, set_as_default=False) as client:
        assert not DaskPool(client).call(partial(eval, "'prefect' in __import__('sys').modules"))
    assert hosts_asked_for(tmp_path) == {"127.0.0.1"}
