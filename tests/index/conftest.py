import pytest

from scriptid.index.store import open_store


@pytest.fixture(params=["disk", "s3"])
def store(request, tmp_path):
    place = tmp_path if request.param == "disk" else request.getfixturevalue("bucket")
    return open_store(f"{place}/index")
