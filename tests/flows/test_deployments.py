"""The topology of `infra/compose.yaml` as plain processes, which share nothing but S3."""

import subprocess
from functools import partial

import httpx2
import pytest
from distributed import Client, Security

import scriptid
from scriptid.execution.dask_pool import DaskPool
from tests.loopback import confine, hosts_asked_for
from tests.prefect_server import PrefectServer
from tests.runs import ROOT
from tests.servers import free_port, wait_for

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def key(tmp_path):
    """A cluster's key, made as `docs/operating.md` and `infra/compose.yaml` make it."""
    command = "openssl req -x509 -newkey rsa:2048 -noenc -days 36500 -subj /CN=dask"
    subprocess.run(f"{command} -keyout - -out - > dask.pem", shell=True, cwd=tmp_path, check=True)
    return str(tmp_path / "dask.pem")


@pytest.fixture
def server(key, minio, bucket, tmp_path):
    tls = "DASK_DISTRIBUTED__COMM__TLS__"
    with PrefectServer(
        tmp_path,
        **confine(tmp_path),
        **{f"{tls}{role}__CERT": key for role in ("CLIENT", "SCHEDULER", "WORKER")},
        DASK_DISTRIBUTED__COMM__TLS__CA_FILE=key,
        DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION="True",
        TMPDIR=str(tmp_path),
        SCRIPTID_ARCHIVE=f"{bucket}/scans",
        SCRIPTID_INDEX=f"{bucket}/index",
        SCRIPTID_TEXT=f"{bucket}/text",
        SCRIPTID_SCHEDULER=f"tls://127.0.0.1:{free_port()}",
        SCRIPTID_MODEL="default",
    ) as server:
        yield server


def test_the_deployments_run_on_a_separate_cluster(server, key, minio, bucket, tmp_path):
    scan = (ROOT / "tests/vision/pages/latin.webp").read_bytes()
    minio.fs.pipe({f"{bucket}/scans/{number}.webp": scan + bytes(number) for number in range(3)})
    minio.fs.pipe(f"{bucket}/scans/torn.webp", scan[:100])
    scheduler = server.environment["SCRIPTID_SCHEDULER"]
    port = scheduler.rpartition(":")[2]
    server.launch("dask", "scheduler", "--protocol", "tls", "--port", port, *LOOPBACK)
    page = httpx2.get(server.api.removesuffix("api"), timeout=120, follow_redirects=True)
    assert "<html" in page.text
    server.deploy("prefect.yaml")
    server.deploy("ocr.yaml")
    deployments = server.deploy("nightly.yaml", SCRIPTID_REPORT=f"{bucket}/report.html")
    assert deployments["nightly"]["schedules"] and deployments["every-night"]["schedules"]
    assert "model" not in deployments["nightly"]["parameters"]["options"]

    flow_run = server.schedule(deployments["new-model"])
    driver = server.start_worker()
    wait_for(lambda: minio.fs.exists(f"{bucket}/index/lock.json") or driver.poll() is not None)
    server.launch("dask", "worker", scheduler, "--nthreads", 1, *LOOPBACK)  # joins a run under way
    assert driver.wait(240) == 0
    assert server.state_of(flow_run)["name"] == "PagesFailed"
    artifacts = {found["key"]: found for found in server.of_run("artifacts", flow_run)}
    assert "Latn" in artifacts["scriptid-scripts"]["data"]
    seen = [server.of_run("flow_runs", flow_run), server.post("logs/filter")]
    assert minio.environment["AWS_SECRET_ACCESS_KEY"] not in str(seen)
    assert scriptid.stats(f"{bucket}/index").models == {scriptid.load_model().fingerprint: 3}

    followers = {"deployment_id": {"any_": [deployments["after-index"]["id"]]}}
    wait_for(lambda: server.post("flow_runs/filter", flow_runs=followers))
    assert server.start_worker().wait(240) == 0
    assert len(minio.fs.glob(f"{bucket}/text/*.hocr")) == 3

    minio.fs.pipe(f"{bucket}/scans/torn.webp", scan + b"scanned again")
    night = server.schedule(deployments["every-night"])
    assert server.start_worker().wait(240) == 0
    assert server.state_of(night)["name"] == "Completed"
    parts = server.post("flow_runs/filter", flow_runs={"parent_flow_run_id": {"any_": [night]}})
    assert {part["name"] for part in parts} == {f"index {bucket}/scans", f"ocr {bucket}/index"}
    assert len(minio.fs.glob(f"{bucket}/text/*.hocr")) == 4
    assert b"Latin" in minio.fs.cat_file(f"{bucket}/report.html")
    [followed] = server.post("flow_runs/filter", flow_runs=followers)
    assert followed["state_name"] == "Completed", followed["state"]

    security = Security(require_encryption=True, tls_ca_file=key, tls_client_cert=key)
    with Client(scheduler, security=security, set_as_default=False) as client:
        assert not DaskPool(client).call(partial(eval, "'prefect' in __import__('sys').modules"))
    assert hosts_asked_for(tmp_path) == {"127.0.0.1"}
