import pytest

from tests.prefect_server import PrefectServer


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """One server for these tests, since a new one takes ten seconds to make its database."""
    with PrefectServer(
        tmp_path_factory.mktemp("server"), PREFECT_SERVER_UI_ENABLED="false"
    ) as server:
        yield server
