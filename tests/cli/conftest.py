import sys

import pytest

import scriptid
from scriptid.cli import main
from tests.standin import page, write_pages

HOSTILE = "=HYPERLINK(1)'; DROP \x1b[31m[red]"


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
    scans, index = (
        tmp_path_factory.mktemp("scans"),
        tmp_path_factory.mktemp("i") / "script=it's [1]*",
    )
    write_pages(scans / "hindi", 3, "Deva", "stamped")
    write_pages(scans / "mixed", 2, "Latf")
    (scans / "mixed/3.png").write_bytes(page("Deva", "unsure"))
    (scans / "mixed/4.png").write_bytes(page("Zxxx"))
    (scans / "mixed/5.png").write_bytes(b"not a picture")
    write_pages(scans / HOSTILE, 1, "Grek")
    (scans / "notes.docx").write_text("notes")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SCRIPTID_ENGINE", "tests.standin")
        scriptid.index_archive(scans, index, prefect=False, scheduler=cluster.scheduler.address)
    return index
