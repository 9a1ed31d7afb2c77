from dataclasses import replace

import pytest

from scriptid.index import scans, sql, transcripts
from scriptid.index.text.rows import from_rows, shown, to_rows
from scriptid.storage.store import open_store
from scriptid.transcripts import Transcript
from tests.exports.transcribed import LINES, transcript
from tests.index.built import body, build, scan
from tests.runs import read_table
from tests.standin import write_pages


def reading(reader, generation, line):
    lines = transcript([LINES[line]]).lines
    return Transcript(f"key {generation}", lines, reader=reader, generation=generation)


@pytest.fixture
def store(tmp_path):
    pages = [scan(body("Latn", 1), content="a"), scan(body("Latn", 1), content="b")]
    return open_store(build(tmp_path / "index", {"book": pages}))


def test_a_scan_keeps_each_reader_s_latest_transcript_and_shows_the_last(store):
    readings = [reading("kraken", 1, 0), reading("tesseract", 2, 1), reading("tesseract", 3, 2)]
    for each in readings:
        transcripts.commit(store, 0, to_rows([("a", each)]))
    assert from_rows(transcripts.read(store, 0)) == [readings[2], readings[0]]
    assert [row["text"] for row in read_table(store.url, "text")] == [readings[2].lines[0].text]

    again = replace(readings[0], generation=4)
    transcripts.commit(store, 0, to_rows([("a", again)]))
    assert from_rows(transcripts.read(store, 0)) == [again, readings[2]]


def test_a_late_commit_does_not_undo_a_newer_one(store):
    transcripts.commit(store, 0, to_rows([("a", reading("tesseract", 2, 1))]))
    transcripts.commit(store, 0, to_rows([("a", reading("tesseract", 1, 0))]))
    assert from_rows(transcripts.read(store, 0)) == [reading("tesseract", 2, 1)]


def test_each_page_s_transcript_is_known_without_its_text(store):
    transcripts.commit(store, 0, to_rows([("b", reading("kraken", 1, 0))]))
    [digest] = shown(transcripts.read(store, 0))["digest"].to_pylist()
    with sql.connect(store) as database:
        rows = database.sql(f"SELECT page, scan, transcript FROM {scans.shown_sql(store)}")
        assert sorted(rows.fetchall()) == [(1, "a", None), (2, "b", digest)]


def test_the_index_tells_removed_scans_from_pruned_ones(run, tmp_path):
    write_pages(tmp_path / "scans", 3)
    run(tmp_path / "scans", tmp_path / "index")
    store = open_store(tmp_path / "index")
    [last] = [row["scan"] for row in scans.places(store, 0).to_pylist() if row["page"] == 3]

    def removed():
        with sql.connect(store) as database:
            return database.sql(f"SELECT scan, source FROM {scans.removed_sql(store)}").fetchall()

    (tmp_path / "scans/3.png").unlink()
    run(tmp_path / "scans", tmp_path / "index")
    assert (removed(), len(scans.pruned(store))) == ([(last, "3.png")], 0)
    run(tmp_path / "scans", tmp_path / "index", prune=True)
    assert removed() == []
    assert scans.pruned(store).to_pylist() == [
        {"scan": last, "document": ".", "page": 3, "source": "3.png"}
    ]
