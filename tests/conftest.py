import os
import sys
from functools import partial

import pytest
from hypothesis import settings

import scriptid
from scriptid.cli import main
from scriptid.storage.store import open_store
from tests.programs import require
from tests.servers import MINIO, Minio
from tests.standin import HOSTILE, StandIn, install, page, write_pages

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# No test may reach the developer's own cloud account or Prefect server, or call home.
for name in list(os.environ):
    if name.startswith(("AWS_", "PREFECT_", "DASK_", "FSSPEC_", "SCRIPTID_")):
        del os.environ[name]
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    DO_NOT_TRACK="1",
    ORT_DISABLE_TELEMETRY="1",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
)


def pytest_addoption(parser):
    parser.addoption(
        "--update-docs", action="store_true", help="write the examples' real output into the docs"
    )


@pytest.fixture(scope="session", autouse=True)
def prefect_home(tmp_path_factory):
    """Keeps Prefect's files and scriptid's cache out of the developer's home folder."""
    os.environ["PREFECT_HOME"] = str(tmp_path_factory.mktemp("prefect"))
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    """A real MinIO server, which the AWS settings point at. `minio.fs` is a client."""
    require(MINIO, "MinIO is not installed: `make test` gets it with micromamba, mamba or conda")
    with Minio(tmp_path_factory.mktemp("minio")) as server:
        os.environ.update(server.environment)
        yield server


@pytest.fixture
def bucket(minio):
    """The URL of an empty bucket."""
    return minio.new_bucket()


@pytest.fixture
def standin(monkeypatch):
    """Puts the cheap model of `tests/standin.py` in the place of the shipped one."""
    install(monkeypatch.setattr)


@pytest.fixture(scope="session")
def cluster(request):
    """A client of two worker processes that tests share, to spare each the start-up."""
    from scriptid.execution.dask_pool import connect
    from scriptid.execution.local_cluster import local_cluster

    if MINIO:
        request.getfixturevalue("minio")  # workers inherit its settings
    with local_cluster(2) as address, connect(address) as client:
        yield client


@pytest.fixture
def run(cluster, standin):
    """`scriptid.index_archive` on the shared cluster, with the stand-in."""
    return partial(scriptid.index_archive, prefect=False, scheduler=cluster.scheduler.address)


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr("scriptid.index.shards.SHARD_PAGES", 10)


@pytest.fixture
def cli(monkeypatch, capfd):
    """Runs the command line in this process, and returns its status, output and messages."""
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["scriptid", *map(str, arguments)])
        capfd.readouterr()
        with pytest.raises(SystemExit) as end:
            main()
        return (end.value.code or 0, *capfd.readouterr())

    return call


@pytest.fixture(scope="session")
def library(cluster, tmp_path_factory):
    """The index of a small archive, in a folder whose name means something to SQL and globs."""
    scans = tmp_path_factory.mktemp("scans")
    index = tmp_path_factory.mktemp("i") / "script=it's [1]*"
    write_pages(scans / "hindi", 3, "Deva", "stamped")
    write_pages(scans / "mixed", 2, "Latf")
    (scans / "mixed/3.png").write_bytes(page("Deva", "unsure"))
    (scans / "mixed/4.png").write_bytes(page("Zxxx"))
    (scans / "mixed/5.png").write_bytes(b"not a picture")
    write_pages(scans / HOSTILE, 1, "Grek")
    (scans / "notes.docx").write_text("notes")
    address = cluster.scheduler.address
    scriptid.index_archive(scans, index, model=StandIn(), prefect=False, scheduler=address)
    return index


@pytest.fixture(params=["disk", "s3"])
def store(request, tmp_path):
    """An empty index's store, once on a disk and once on S3."""
    place = tmp_path if request.param == "disk" else request.getfixturevalue("bucket")
    return open_store(f"{place}/index")
