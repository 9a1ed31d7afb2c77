"""An index of each released format must open whole in every later release.

`format-1` holds two models, a pinned page, a removed page, a failed page and three corrections.
`format-1-taught` holds a real taught model, a folder, a ZIP, a PDF and two corrections.
`format-2` holds two shards, two models, a trial, a rescan, a removed page, a failed page, samples
and corrections. `format-2-read` holds three sample scans with a real model's results and samples,
a correction, and Tesseract's text.
Never write them again: a new format gets a new folder.
"""

import json
import os
import shutil
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

import av
import pytest

import scriptid
from scriptid.index import samples, transcripts
from scriptid.index.queries.rows import stream_sql
from scriptid.storage.store import Store, open_store
from tests.histories import Killed
from tests.runs import ROOT, by_source, contents, counts, run_here
from tests.standin import StandIn

KEPT = Path(__file__).with_name("format-1")


@pytest.fixture
def kept(tmp_path):
    return shutil.copytree(KEPT, tmp_path / "kept")


def placed(name, parent):
    """Copy an index with its archive, whose files get the times that format 1 knows them by."""
    folder = shutil.copytree(KEPT.with_name(name), parent / name)
    for file in (folder / "scans").rglob("*.*"):
        os.utime(file, (0, 1_700_000_000))
    for file in (folder / "index/index.json", folder / "expected.json"):
        file.write_text(file.read_text().replace("/library/scans", str(folder / "scans")))
    return folder


@pytest.fixture
def taught(tmp_path):
    return placed("format-1-taught", tmp_path)


def assert_whole(index):
    """Later releases may add columns."""
    expected = json.loads((index.parent / "expected.json").read_text())
    found = {level: scriptid.query(index, level=level) for level in ("page", "block", "line")}
    found |= {"corrections": scriptid.corrections(index), "skipped": scriptid.skipped(index)}
    text = 'SELECT * REPLACE (len(words) AS words) FROM text ORDER BY document, page, "order"'
    with stream_sql(index, text) as lines:
        found["text"] = lines.read_all()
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


def test_format_2_keeps_its_trial_its_samples_and_the_scans_that_have_left(standin, tmp_path):
    folder = placed("format-2", tmp_path)
    scans, index = folder / "scans", folder / "index"
    for _ in range(2):  # as it was stored, and upgraded
        assert_whole(index)
        own, tried = scriptid.list_models(index)
        assert [(model.pages, model.results) for model in (own, tried)] == [(5, 9), (2, 2)]
        assert scriptid.diff(index, own.fingerprint, tried.fingerprint).pages_changed == 2
        assert counts(run_here(scans, index)) == (0, 8, 0)
    assert not list(index.glob("state/*"))

    (folder / "removed.png").rename(scans / "book/8.png")
    (folder / "replaced.png").rename(scans / "book/9.png")
    assert counts(run_here(scans, index)) == (0, 10, 0)
    scripts = by_source(index)
    assert [scripts[f"book/{number}.png"] for number in (1, 8, 9)] == ["Taml", "Khmr", "Grek"]
    assert run_here(scans, index, model=StandIn("default+Cyrl"), screen=True).pages_screened == 7


def test_format_2_keeps_its_text_and_samples_which_then_follow_a_rename(cluster, tmp_path):
    folder = placed("format-2-read", tmp_path)
    scans, index = folder / "scans", folder / "index"
    files = {file: file.read_bytes() for file in index.rglob("*.*")}
    store = open_store(index)
    stored = transcripts.read(store, 0), samples.read(store, 0)
    assert [len(table) for table in stored] == [3, 3]
    assert_whole(index)
    assert scriptid.verify(index, scheduler=cluster.scheduler.address) == []
    assert {file: file.read_bytes() for file in index.rglob("*.*")} == files

    assert counts(run_here(scans, index)) == (0, 3, 0)
    assert_whole(index)
    (scans / "europe").rename(scans / "renamed")
    assert counts(run_here(scans, index)) == (0, 3, 0)
    assert (transcripts.read(store, 0), samples.read(store, 0)) == stored


def killed_at_write(number, monkeypatch, action):
    """Say whether `action` got as far as so many changes of files. None is made from then on."""
    changes = count()

    def mortal(change):
        def call(*arguments):
            if next(changes) >= number:
                raise Killed
            change(*arguments)

        return call

    with monkeypatch.context() as patch, suppress(Killed):
        patch.setattr(Store, "replace", mortal(Store.replace))
        patch.setattr(Store, "delete", mortal(Store.delete))
        action()
        return False
    return True


@pytest.mark.parametrize(("name", "pages"), [("format-1", 4), ("format-2", 8)])
def test_an_upgrade_that_is_killed_loses_nothing(standin, tmp_path, monkeypatch, name, pages):
    """Each run gets a few writes further than the last, from wherever that one was killed."""
    folder = shutil.copytree(KEPT.with_name(name), tmp_path / name)
    if name == "format-2":
        folder = placed(name, tmp_path / "placed")
    index = folder / "index"
    run = partial(run_here, folder / "scans", index, moved=True)
    monkeypatch.setattr(StandIn, "analyse", lambda *_, **__: pytest.fail("a page was analysed"))
    for number in count(2, 2):
        was_killed = killed_at_write(number, monkeypatch, run)
        (index / "lock.json").write_text("damaged, as by a power cut")
        assert_whole(index)
        if not was_killed:
            break
    assert number > 8
    assert counts(run()) == (0, pages, 0)
    assert_whole(index)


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
