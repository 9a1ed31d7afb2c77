import pytest

from scriptid.execution import open_pool


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("scriptid.execution.executor.PAUSE", 0)


@pytest.fixture
def pool(cluster):
    with open_pool(scheduler=cluster.scheduler.address) as pool:
        yield pool
