"""The same command does the first run and every later one, and does only what it must."""

import io
import json
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import scriptid
from scriptid.index.shards import SHARD_PAGES
from scriptid.pipeline.planning.sharding import room_in_shards
from tests.here import working_here
from tests.runs import by_source, counts, read_table
from tests.standin import StandIn, page, write_pages


def files_of(index):
    return {path: path.read_bytes() for path in Path(index).glob("*/*.parquet")}


def test_a_second_run_analyses_and_rewrites_nothing(run, archive, index):
    write_pages(archive / "book", 3, "Deva")
    (archive / "book/4.png").write_bytes(b"")
    first = run(archive, index)
    before = files_of(index)
    second = run(archive, index)

    assert (counts(first), first.pages_failed, first.scripts) == ((4, 0, 0), 1, {"Deva": 3})
    assert (counts(second), second.has_failures) == ((0, 4, 0), False)
    assert files_of(index) == before
    assert counts(run(archive, index, retry_failed=True)) == (1, 3, 0)


def test_an_inserted_page_renumbers_its_neighbours_without_analysing_them(run, archive, index):
    write_pages(archive, 2)
    run(archive, index)
    ids = by_source(index, "page_id")
    (archive / "0.png").write_bytes(page("Grek"))

    assert counts(run(archive, index)) == (1, 2, 0)
    assert by_source(index, "page") == {"0.png": 1, "1.png": 2, "2.png": 3}
    assert ids.items() < by_source(index, "page_id").items()
    assert {row["page"] for row in read_table(index, "regions")} == {1, 2, 3}


def test_settings_are_remembered_and_a_change_is_noticed(run, archive, index):
    write_pages(archive, 1, "Taml")
    run(archive, index, model=StandIn("second"), words=True, expect="tamil")
    write_pages(archive / "more", 1, "Taml")

    assert counts(run(archive, index)) == (1, 1, 0)
    assert scriptid.query(index, level="word")["confidence"].to_pylist() == [0.95, 0.95]
    assert len(set(by_source(index, "model").values())) == 1
    assert counts(run(archive, index, expect="")) == (2, 0, 0)
    assert counts(run(archive, index, words=False)) == (2, 0, 0)
    assert not scriptid.query(index, level="word")


def test_an_upgrade_relabels_nothing_until_it_is_asked_to(run, archive, index, monkeypatch):
    write_pages(archive, 1)
    old = run(archive, index).model
    monkeypatch.setattr("scriptid.models.model_files", lambda name: {"name.txt": b"newer"})
    write_pages(archive / "more", 1)

    assert counts(run(archive, index)) == (1, 1, 0)
    assert scriptid.stats(index).models == {old: 2}
    assert counts(run(archive, index, model="default")) == (2, 0, 0)
    assert old not in scriptid.stats(index).models
    assert counts(run(archive, index, model=old)) == (0, 2, 0)
    assert scriptid.stats(index).models == {old: 2}


def test_a_narrower_pattern_removes_nothing_and_is_remembered(run, archive, index):
    for book in "ab":
        write_pages(archive / book, 2)
    run(archive, index)

    assert counts(run(archive, index, include="a/*")) == (0, 2, 0)
    (archive / "a/2.png").unlink()
    (archive / "b/3.png").write_bytes(page())
    assert counts(run(archive, index)) == (0, 1, 1)
    assert set(by_source(index)) == {"a/1.png", "b/1.png", "b/2.png"}
    assert counts(run(archive, index, include="", exclude="1.png")) == (1, 1, 2)


def test_a_lost_mount_removes_nothing(run, archive, index, tmp_path):
    write_pages(archive / "here", 89)
    write_pages(archive / "mounted", 11)
    run(archive, index)
    (archive / "mounted").rename(tmp_path / "away")

    with pytest.raises(scriptid.ScriptidError, match=r"11 of the index's 100 .*--allow-removals"):
        run(archive, index)
    assert len(by_source(index)) == 100
    assert counts(run(archive, index, allow_removals=True)) == (0, 89, 11)
    assert len(by_source(index)) == 89
    (tmp_path / "away").rename(archive / "mounted")
    assert counts(run(archive, index)) == (0, 100, 0)


def test_an_emptied_archive_removes_nothing(run, archive, index):
    write_pages(archive, 1)
    run(archive, index)
    (archive / "1.png").unlink()
    with pytest.raises(scriptid.ScriptidError, match="has no pages"):
        run(archive, index)
    assert by_source(index) == {"1.png": "Latn"}


def test_an_index_inside_its_archive_is_no_part_of_it(run, archive):
    write_pages(archive, 1)
    run(archive, archive / "index")
    assert counts(run(archive, archive / "index")) == (0, 1, 0)
    assert not any(
        "index/" in name for name in scriptid.skipped(archive / "index")["source"].to_pylist()
    )


def test_each_run_leaves_a_record(run, archive, index):
    with pytest.raises(scriptid.ScriptidError):
        run(archive, index)
    write_pages(archive, 2)
    summary = run(archive, index)

    records = [json.loads(path.read_text()) for path in index.glob("runs/*.json")]
    done, failed = sorted(records, key=lambda record: record["outcome"])
    assert (failed["outcome"], "has no pages" in failed["error"]) == ("failed", True)
    assert (done["outcome"], done["model"], done["pages_processed"]) == (
        "completed",
        summary.model,
        2,
    )
    assert list(done["seconds"]) == ["discover", "plan", "process", "finish"]


def test_one_changed_member_of_a_zip_costs_one_page(run, archive, index):
    first = page("Deva")
    for script in ("Deva", "Beng"):
        with zipfile.ZipFile(archive / "book.zip", "w") as book:
            book.writestr("1.png", first)
            book.writestr("2.png", page(script))
        summary = run(archive, index)
    assert counts(summary) == (1, 1, 0)
    assert by_source(index) == {"book.zip/1.png": "Deva", "book.zip/2.png": "Beng"}


def test_a_run_with_nothing_to_do_opens_no_file(run_quickly, archive, index, monkeypatch):
    write_pages(archive / "loose", 2)
    with zipfile.ZipFile(archive / "book.zip", "w") as book:
        book.writestr("1.png", page())
        book.writestr("1.txt", "its text")
    opened, is_watching = [], True
    sys.addaudithook(
        lambda event, given: is_watching and event == "open" and opened.append(given[0])
    )
    try:
        run_quickly(archive, index)
        assert str(archive / "book.zip") in map(str, opened)
        skipped = scriptid.skipped(index)
        for _ in range(2):
            opened.clear()
            assert counts(run_quickly(archive, index)) == (0, 3, 0)
            assert not [name for name in opened if str(archive) in str(name)]
            assert scriptid.skipped(index) == skipped and len(skipped) == 1
    finally:
        is_watching = False


def test_a_page_that_two_entries_lead_to_is_there_while_either_is(run, archive, index):
    write_pages(archive / "book", 2)
    listed, both = archive / "list.txt", "book\nbook/1.png\n"
    for entries, pages in [(both, 2), (both, 2), ("book/1.png\n", 1), (both, 2)]:
        listed.write_text(entries)
        run(listed, index)
        assert len(by_source(index)) == pages


@given(st.dictionaries(st.integers(0, 9), st.integers(0, SHARD_PAGES)), st.integers(0, 60_000))
def test_new_pages_fill_the_old_shards_before_they_start_others(sizes, new):
    grown = dict(sizes)
    left = new
    for shard, room in room_in_shards(sizes):
        if not left:
            break
        assert room > 0
        grown[shard] = grown.get(shard, 0) + min(room, left)
        left -= min(room, left)

    assert sum(grown.values()) == sum(sizes.values()) + new
    assert max(grown.values(), default=0) <= SHARD_PAGES
    assert len(grown) == max(len(sizes), -(-sum(grown.values()) // SHARD_PAGES))


def test_a_rerun_of_some_pages_says_why_it_had_nothing_to_do(run_quickly, cli, archive, index):
    write_pages(archive / "book", 2)
    run_quickly(archive, index)
    arguments = "index", archive, index, "--no-prefect", "--only-document", "book"
    with working_here():
        assert "Nothing was analysed" in cli(*arguments)[2]
        assert "Nothing was analysed" not in cli(*arguments, "--words")[2]


@pytest.mark.parametrize("name", ["book.zip", "book.pdf"])
def test_a_repaired_document_loses_no_page(run_quickly, archive, index, name):
    write_pages(archive / "other", 1)
    (archive / name).write_bytes(b"cut short")
    assert run_quickly(archive, index).pages_failed_in_index == 1
    if name == "book.zip":
        with zipfile.ZipFile(archive / name, "w") as book:
            book.writestr("1.png", page("Grek"))
    else:
        Image.open(io.BytesIO(page("Grek"))).save(archive / name, resolution=300)

    summary = run_quickly(archive, index)

    assert (counts(summary), summary.pages_failed_in_index) == ((1, 1, 0), 0)
