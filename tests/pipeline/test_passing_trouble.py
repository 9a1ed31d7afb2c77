"""Trouble that may pass replaces no result and removes no page, and the next run tries again."""

import json
import os

import pytest

import scriptid
from scriptid.errors import ScriptidError, Unavailable
from scriptid.pipeline.stages import analysis
from tests.runs import by_source, contents, counts
from tests.standin import StandIn, page, write_pages


@pytest.fixture
def run(run_quickly):
    return run_quickly


@pytest.fixture
def sound(run, archive, index):
    """The tables of an index of three pages."""
    write_pages(archive / "book", 3, "Deva")
    run(archive, index)
    return contents(index)


def fail_reading(patch, is_failing=lambda ref: True):
    read = analysis.read

    def fail(archive, pages):
        for ref, scan in read(archive, pages):
            yield ref, Unavailable("503 Service Unavailable") if is_failing(ref) else scan

    patch.setattr(analysis, "read", fail)


def test_a_rerun_that_meets_a_503_keeps_the_rows_it_had(run, archive, index, sound, monkeypatch):
    with monkeypatch.context() as patch:
        fail_reading(patch)
        summary = run(archive, index, model=StandIn("second"))
    assert (summary.pages_failed, contents(index)) == (3, sound)
    assert "503" in summary.first_failures[0].error

    assert counts(run(archive, index)) == (3, 0, 0)
    assert set(by_source(index, "model").values()) == {summary.model}


def test_a_file_that_is_away_keeps_its_result(run, archive, index, sound, tmp_path):
    (file := archive / "book/2.png").rename(tmp_path / "away")
    file.symlink_to("unmounted/2.png")
    assert (run(archive, index).pages_failed, contents(index)) == (1, sound)
    (tmp_path / "away").replace(file)
    assert (counts(run(archive, index)), contents(index)) == ((0, 3, 0), sound)


def test_a_page_that_is_away_is_renumbered_with_the_rest(run, archive, index, sound):
    (archive / "book/0.png").write_bytes(page())
    (archive / "book/2.png").unlink()
    (archive / "book/2.png").symlink_to("unmounted/2.png")
    run(archive, index)
    assert by_source(index, "page") == {f"book/{number}.png": number + 1 for number in range(4)}
    assert set(by_source(index, "status").values()) == {"ok"}


def test_a_folder_that_is_away_keeps_its_pages(run, archive, index, sound, tmp_path, monkeypatch):
    write_pages(archive / "other", 1)

    def scandir(path, scandir=os.scandir):
        if str(path).endswith("/book"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr("os.scandir", scandir)
    summary = run(archive, index, prune=True)
    assert (summary.pages_removed, summary.documents_unopened) == (0, 1)
    assert len(by_source(index)) == 4


def test_pruning_spares_a_corrected_scan_while_a_page_is_away(run, archive, index, sound, tmp_path):
    scriptid.correct(index, "book", 2, "Grek")
    (archive / "book/2.png").rename(tmp_path / "away")
    (archive / "book/9.png").symlink_to("unmounted/9.png")
    run(archive, index, prune=True)
    (tmp_path / "away").replace(archive / "book/9.png")
    assert run(archive, index).pages_processed == 0
    assert by_source(index)["book/9.png"] == "Grek"


def test_a_bug_stops_the_run_leaves_its_traceback_and_fails_no_page_for_good(
    run, archive, index, monkeypatch
):
    monkeypatch.setattr("scriptid.execution.executor.LONGEST_STREAK", 5)
    write_pages(archive, 20)
    with monkeypatch.context() as patch, pytest.raises(ScriptidError, match="in a row"):
        patch.setattr(StandIn, "analyse", lambda *_, **__: 1 / 0)
        run(archive, index)
    [record] = index.glob("runs/*.json")
    [traceback] = json.loads(record.read_text())["tracebacks"]
    assert "label_page" in traceback and "ZeroDivisionError" in traceback
    summary = run(archive, index)
    assert (summary.pages_processed, summary.pages_failed) == (20, 0)


def test_a_dead_server_does_not_hold_up_the_other_pages_for_ever(run, archive, index, monkeypatch):
    monkeypatch.setattr("scriptid.execution.executor.LONGEST_STREAK", 5)
    monkeypatch.setattr("scriptid.execution.executor.TRIES", 1)
    write_pages(archive / "dead", 8)
    write_pages(archive / "live", 2)
    run(archive, index)
    fail_reading(monkeypatch, lambda ref: ref.document == "dead")
    with pytest.raises(ScriptidError, match="in a row"):
        run(archive, index, model=StandIn("second"))
    assert run(archive, index).pages_failed == 8
    assert by_source(index, "model")["live/2.png"] == StandIn("second").fingerprint


@pytest.mark.parametrize(
    "name", ["opened.parquet", "skipped.parquet", "script_counts.json", "lock.json", "digests/1"]
)
@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: bytes(99)])
def test_damage_to_a_file_that_holds_no_result_costs_nothing(
    run, archive, index, sound, name, damage
):
    (index / "digests").mkdir(exist_ok=True)
    (index / "digests/1").write_bytes((index / "opened.parquet").read_bytes())
    (index / name).write_bytes(damage((index / name).read_bytes()))
    assert (counts(run(archive, index)), contents(index)) == ((0, 3, 0), sound)
