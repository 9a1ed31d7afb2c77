import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import scriptid
from tests.runs import by_source, contents, count_pages
from tests.servers import wait_for
from tests.standin import StandIn, page, write_pages


def lines(index):
    rows = scriptid.query(index, level="line").to_pylist()
    return [(row["script"], row["corrected"]) for row in rows]


def test_a_correction_wins_over_every_model_until_it_is_taken_back(run, cluster, archive, index):
    write_pages(archive, 1, "Deva", "stamped")
    run(archive, index)
    untouched = contents(index)
    scriptid.correct(index, ".", 1, "bangla")

    for model in (StandIn("second"), "default"):
        [row] = scriptid.query(index, script="Beng").to_pylist()
        assert (row["script"], row["confidence"], row["corrected"]) == ("Beng", 1, True)
        assert [part["script"] for part in row["scripts"]] == ["Beng", "Latn"]
        assert lines(index) == [("Beng", True), ("Latn", False)]
        assert not scriptid.query(index, script="Deva")
        run(archive, index, model=model)
    assert scriptid.verify(index, scheduler=cluster.scheduler.address) == []
    scriptid.correct(index, ".", 1, None)
    assert contents(index) == untouched
    assert not scriptid.corrections(index)


def test_a_line_is_matched_again_and_a_changed_source_is_flagged(run, archive, index):
    write_pages(archive, 1, "Deva", "stamped")
    run(archive, index)
    scriptid.correct(index, ".", 1, "Cyrl", line=1)
    scriptid.correct(index, ".", 1, "Grek", line=1)
    assert by_source(index, "source_changed") == {"1.png": False}
    (archive / "1.png").write_bytes(page("Taml", "stamped"))  # a wider page

    assert run(archive, index).corrected_but_changed == 1
    assert lines(index) == [("Taml", False), ("Grek", True)]
    assert scriptid.corrections(index)["source_changed"].to_pylist() == [True]


def test_corrections_made_during_a_run_all_count(run, archive, index, monkeypatch):
    monkeypatch.setattr("scriptid.execution.executor.BATCH_SECONDS", 0.1)
    monkeypatch.setattr("scriptid.pipeline.stages.commits.LONGEST_WAIT", 0)
    write_pages(archive, 100, kind="slow")
    with ThreadPoolExecutor(4) as pool:
        running = pool.submit(run, archive, index)
        wait_for(lambda: count_pages(index) >= 6)
        numbers = sorted(by_source(index, "page").values())[:6]
        list(pool.map(lambda number: scriptid.correct(index, ".", number, "Grek"), numbers))
        running.result()
    assert scriptid.query(index, script="Grek")["page"].to_pylist() == numbers
    assert count_pages(index) == 100


def test_the_next_run_shows_a_correction_whose_writer_died(run, archive, index, monkeypatch):
    write_pages(archive, 1)
    run(archive, index)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("scriptid.index.shards.publish", lambda *_: 1 / 0)
        scriptid.correct(index, ".", 1, "Grek")
    assert by_source(index) == {"1.png": "Latn"}
    run(archive, index)
    assert by_source(index) == {"1.png": "Grek"}


def test_exported_corrections_lead_to_their_pages(run, archive, index):
    with zipfile.ZipFile(archive / "book.zip", "w") as book:
        book.writestr("1.png", page("Latn"))
        book.writestr("2.png", page("Deva"))
    run(archive, index)
    scriptid.correct(index, "book.zip", 2, "Beng", box=(0, 0, 5, 1))

    [row] = scriptid.corrections(index).to_pylist()
    assert [row[name] for name in ("script", "page", "x", "width")] == ["Beng", 1, 0, 5]
    [found] = scriptid.identify(row["file"])
    assert (found.source, found.script) == (f"{archive}/book.zip/2.png", "Deva")
    [missing] = scriptid.identify(f"{archive}/book.zip/3.png")
    assert "no such page" in missing.error


def test_a_backup_applies_to_an_index_that_is_built_anew(run_quickly, archive, index, tmp_path):
    write_pages(archive / "old", 3)
    run_quickly(archive, index)
    scriptid.correct(index, "old", 1, "Grek")
    scriptid.correct(index, "old", 2, "Cyrl")
    (archive / "old/2.png").write_bytes(page("Taml"))
    run_quickly(archive, index)
    (archive / "old").rename(archive / "new")

    run_quickly(archive, rebuilt := tmp_path / "rebuilt")
    shutil.copy(index / "corrections.parquet", rebuilt)
    assert run_quickly(archive, rebuilt).pages_processed == 0
    assert by_source(rebuilt) == {"new/1.png": "Grek", "new/2.png": "Cyrl", "new/3.png": "Latn"}
    assert [*by_source(rebuilt, "source_changed").values()] == [False, True, False]


def test_so_does_a_backup_of_format_1_which_then_follows_its_scans(run_quickly, index, tmp_path):
    kept = shutil.copytree(Path(__file__).parents[1] / "index/format-1", tmp_path / "kept")
    expected = scriptid.query(kept / "index", level="line").select(["page", "y", "corrected"])
    run_quickly(kept / "scans", index)
    shutil.copy(kept / "index/corrections.parquet", index)
    run_quickly(kept / "scans", index)
    (kept / "scans/book").rename(kept / "scans/tome")
    run_quickly(kept / "scans", index)
    assert scriptid.query(index, level="line").select(expected.column_names).equals(expected)
    assert any(expected["corrected"].to_pylist())
