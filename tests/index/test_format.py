"""An index of each released format must open whole in every later release.

`format-1` holds two models, a pinned page, a removed page, a failed page and three corrections.
`format-1-taught` holds a real taught model, a folder, a ZIP, a PDF and two corrections.
Never write them again: a new format gets a new folder.
"""

import json
import os
import shutil
from functools import partial
from pathlib import Path

import av
import pytest

import scriptid
from tests.runs import ROOT, by_source, contents, counts, run_here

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


def test_scans_that_were_renamed_before_the_upgrade_keep_their_corrections(taught):
    (taught / "scans/loose").rename(taught / "scans/renamed")
    (taught / "scans/book.pdf").rename(taught / "scans/other.pdf")
    for folder in ("renamed", "copied"):
        assert counts(run_here(taught / "scans", taught / "index")) == (0, 5, 0)
        rows = [row for row in contents(taught / "index")[0].values() if row["corrected"]]
        found = {(row["document"], row["page"], row["source_changed"]) for row in rows}
        assert found == {(folder, 1, False), ("other.pdf", 2, False)}
        (taught / "scans" / folder).rename(taught / "scans/copied")
        os.utime(taught / "scans/copied/1.webp")  # so that only its content is left to go by


def test_an_upgraded_index_starts_on_videos_only_when_it_is_asked_to(standin, kept):
    with av.open(kept / "scans/clip.mkv", "w") as clip:
        stream = clip.add_stream("ffv1", rate=1, width=32, height=32)
        clip.mux([*stream.encode(av.VideoFrame(32, 32)), *stream.encode()])
    run = partial(run_here, kept / "scans", kept / "index", moved=True)
    assert run().pages_processed == 0
    assert "clip.mkv" in scriptid.skipped(kept / "index")["source"].to_pylist()
    for options in ({"video": True}, {}):
        run(**options)
        assert "clip.mkv" in by_source(kept / "index")
