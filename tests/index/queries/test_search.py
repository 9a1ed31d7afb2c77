import json

import pytest

import scriptid
from scriptid.index import shards
from scriptid.index.queries.search import find_hits, hit_boxes
from scriptid.storage.store import open_store
from tests.index.built import body, build, line, recognise, scan

ODD = "=1+1 '); DROP TABLE text; -- \x1b[31m"


def fill(index):
    mixed = [line("Latn", 300), line("Deva", 340), line("Latn", 380)]
    build(index, {"b": [scan(body("Latn", 2)), scan(mixed)]})
    recognise(index, {"b/1": ["The law of the", "Inter-"], "b/2": ["national LAW", "धर्म law", ODD]})
    build(index, {"a": [scan(body("Latn", 2))]}, shard=1)
    recognise(index, {"a/1": ["public inter-", "national làw"]}, shard=1)
    return index


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return fill(tmp_path_factory.mktemp("index"))


def places(rows):
    return [(row["document"], row["page"], row["order"]) for row in rows]


LAW = [("a", 1, 1), ("b", 1, 0), ("b", 2, 0), ("b", 2, 1)]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["law"], LAW),
        (["law", "--limit", 2], LAW[:2]),
        (["law", "--script", "devanagari"], LAW[3:]),
        (["law", "--language", "ENG", "--document", "b"], LAW[1:3]),
        (["international law"], [("a", 1, 0), ("a", 1, 1)]),  # and not from page to page
        (["ublic", "--partial"], [("a", 1, 0)]),
        (["');"], [("b", 2, 2)]),
        (["drop table"], [("b", 2, 2)]),
        (["%"], []),
        (["' OR 1=1 --"], []),
    ],
)
def test_search(cli, index, arguments, expected):
    status, out, _ = cli("search", index, *arguments, "--format", "jsonl")
    assert (status, places(map(json.loads, out.splitlines()))) == (0, expected)


def test_a_row_has_the_line_with_its_box(index):
    assert scriptid.search(index, "धर्म").to_pylist() == [
        {"page_id": "b/2", "document": "b", "page": 2, "order": 1}
        | {"x": 100, "y": 340, "width": 800, "height": 30, "script": "Deva", "language": "hin"}
        | {"text": "धर्म law", "confidence": 0.9, "engine": "test"}
    ]


def test_found_text_stays_text_in_a_spreadsheet_and_a_terminal(cli, index):
    assert f",'{ODD}," in cli("search", index, "drop", "--format", "csv")[1]
    assert ODD.replace("\x1b", r"\x1b") in cli("search", index, "drop")[1]


def test_a_screen_of_hits_has_the_totals_however_the_files_are_cut(store, monkeypatch):
    monkeypatch.setattr("scriptid.index.text.table.GROUP_LINES", 1)
    monkeypatch.setattr("scriptid.index.readers.parts.SMALL", 0)
    fill(store.url)
    hits = find_hits(store, "law", offset=1, limit=2)
    assert (places(hits.rows.to_pylist()), hits.lines, hits.pages) == (LAW[1:3], 4, 3)
    assert places(scriptid.search(store.url, "law धर्म").to_pylist()) == LAW[2:]


def test_a_large_result_is_sorted_on_disk(index, monkeypatch):
    monkeypatch.setattr("scriptid.index.queries.search.SORTED_IN_MEMORY", 1)
    with scriptid.stream_search(index, "law") as batches:
        assert batches.read_all().equals(scriptid.search(index, "law"))


def test_the_words_of_a_hit_are_boxed(index):
    lines = shards.read(open_store(index), "text", 1).to_pylist()
    boxes = hit_boxes(lines, "INTERNATIONAL")
    assert [(box["order"], box["x"], box["width"]) for box in boxes] == [(0, 150, 40), (1, 100, 40)]


def test_mistakes_are_named(cli, index, tmp_path):
    for arguments in ([" "], ["x" * 501], ["law", "--language", "english"]):
        assert cli("search", index, *arguments)[0] == 2
    assert cli("search", index, "absent") == (0, "", "Nothing matches.\n")
    build(tmp_path, {"a": [scan(body("Latn", 2))]})
    assert "run `scriptid ocr`" in cli("search", tmp_path, "law")[2]
