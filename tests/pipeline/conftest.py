import pytest


@pytest.fixture
def archive(tmp_path):
    (tmp_path / "scans").mkdir()
    return tmp_path / "scans"


@pytest.fixture
def index(tmp_path):
    return tmp_path / "index"


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr("scriptid.execution.executor.PAUSE", 0)
