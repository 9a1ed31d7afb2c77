import pytest

from tests.runs import run_here


@pytest.fixture
def archive(tmp_path):
    (tmp_path / "scans").mkdir()
    return tmp_path / "scans"


@pytest.fixture
def index(tmp_path):
    return tmp_path / "index"


@pytest.fixture
def run_quickly(standin, no_pauses):
    """As `run`, but in this process, where a test can make any step fail."""
    return run_here


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr("scriptid.execution.executor.PAUSE", 0)
