import os

import pytest
from hypothesis import settings

from tests.servers import MINIO, Minio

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
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
)


@pytest.fixture(scope="session", autouse=True)
def prefect_home(tmp_path_factory):
    os.environ["PREFECT_HOME"] = str(tmp_path_factory.mktemp("prefect"))


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    """A real MinIO server, which the AWS settings point at. `minio.fs` is a client."""
    if not MINIO:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("MinIO is not installed: `make test` gets it with micromamba, mamba or conda")
    with Minio(tmp_path_factory.mktemp("minio")) as server:
        os.environ.update(server.environment)
        yield server


@pytest.fixture
def bucket(minio):
    """The URL of an empty bucket."""
    return minio.new_bucket()
