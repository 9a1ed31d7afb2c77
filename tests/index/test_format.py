"""An index of each released format must open whole in every later release.

`format-1` holds two models, a pinned page, a removed page, a failed page and three corrections.
`format-1-taught` holds a real taught model, a folder, a ZIP, a PDF and two corrections.
Never write them again: a new format gets a new folder.
"""

import json
import os
import shutil
from pathlib import Path

import pytest

import scriptid
from tests.runs import ROOT, by_source, contents, counts

KEPT = Path(__file__).with_name("format-1")


@pytest.fixture
def kept(tmp_path):
    return shutil.copytree(KEPT, tmp_path / "kept")


@pytest.fixture
def taught(tmp_path):
    """The index beside its archive, whose files have the times that the index knows."""
    folder = shutil.copytree(KEPT.with_name("format-1-taught"), tmp_path / "taught")
    for file in (folder / "scans").rglob("*.*"):
        os.utime(file, (0, 1_700_000_000))
    for file in (folder / "index/index.json", folder / "expected.json"):
        file.write_text(file.read_text().replace("/library/scans", str(folder / "scans")))
    return folder


def assert_whole(index):
    """Later releases may add columns."""
    expected = json.loads((index.parent / "expected.json").read_text())
    found = {level: scriptid.query(index, level=level) for level in ("page", "block", "line")}
    found |= {"corrections": scriptid.corrections(index), "skipped": scriptid.skipped(index)}
    for name, rows in expected.items():
        assert found[name].select(rows[0]).to_pylist() == rows


def test_it_opens_whole(kept):
    assert_whole(kept / "index")
    own, tried = scriptid.list_models(kept / "index")
    assert (own.results, tried.results) == (4, 1)
    assert scriptid.diff(kept / "index", own.fingerprint, tried.fingerprint).pages_changed == 1


def test_a_run_carries_on_from_it_and_loses_nothing(run, kept):
    assert counts(run(kept / "scans", kept / "index", moved=True)) == (0, 4, 0)
    assert_whole(kept / "index")

    (kept / "removed.png").rename(kept / "scans/book/5.png")
    assert counts(run(kept / "scans", kept / "index", moved=True)) == (0, 5, 0)
    [back] = [row for row in contents(kept / "index")[0].values() if row["page"] == 5]
    assert (back["script"], back["corrected"]) == ("Thai", True)


def test_a_plain_run_analyses_nothing_and_new_pages_get_the_taught_model(cluster, taught):
    index = taught / "index"
    files = {file: file.read_bytes() for file in index.rglob("*.*")}
    assert_whole(index)
    assert scriptid.verify(index, scheduler=cluster.scheduler.address) == []
    assert {file: file.read_bytes() for file in index.rglob("*.*")} == files

    options = {"prefect": False, "scheduler": cluster.scheduler.address}
    assert counts(scriptid.index_archive(taught / "scans", index, **options)) == (0, 5, 0)
    assert_whole(index)
    shutil.copy(ROOT / "tests/vision/pages/unknown.webp", taught / "scans")
    assert counts(scriptid.index_archive(taught / "scans", index, **options)) == (1, 5, 0)
    assert by_source(index)["unknown.webp"] == "Qaaa"
