"""The overview, the search, documents and model changes, at the server."""

import html
import re
from dataclasses import replace
from itertools import combinations
from unicodedata import normalize

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scriptid
from scriptid.explorer import paging, palette
from scriptid.explorer.languages import language_codes, language_name
from scriptid.explorer.views.documents import _strip
from scriptid.scripts import SCRIPTS
from tests.index import built
from tests.index.built import body, build, recognise, scan, with_models

FAILED = {"status": "failed", "error": "damaged JPEG", "script": None, "confidence": None}


def total(answer):
    return int(re.search(r'id="total">(\d+)', answer.text)[1])


def cards(answer):
    found = re.findall(r'class="quiet place"><bdi>(.*?)</bdi>, page (\d+)', answer.text)
    return [(document, int(page)) for document, page in found]


@pytest.fixture
def index(tmp_path):
    """Two shards, which share a document."""
    vol2 = [scan(body("Latn")), scan(body("Latf")), scan(body("Latf") + body("Deva", 3, 1200))]
    vol10 = [scan(body("Qaaa"), confidence=0.5), scan([], handwritten=True), scan([], **FAILED)]
    index = build(tmp_path / "index", {"vol10": vol10, "vol2": vol2})
    late = [scan(body("Deva"), page=9, page_id="late", source=normalize("NFD", "vol2/Café.png"))]
    build(index, {"vol2": late, "Vol1": [scan(body("Deva"), handwritten=True)]}, shard=1)
    recognise(index, {"vol2/1": ["A tale of", "two cities"], "vol2/2": ["Two towns"]})
    return index


def test_every_count_of_the_overview_is_what_its_link_shows(index, client_of):
    client = client_of(index)
    text = client.get("/").text
    figures = re.findall(r'href="(search[^"]*)"><strong>(\d+)', text)
    bars = re.findall(r'"row"><a href="(.*?)".*?"figure">(\d+)', text, re.S)
    assert [int(count) for _, count in figures] == [8, 1, 1, 0, 1, 0]
    assert len(bars) == 5
    for address, count in figures + bars:
        assert total(client.get(html.unescape(address))) == int(count)


def test_results_come_in_natural_order_across_screens(index, client_of, monkeypatch):
    monkeypatch.setattr(paging, "CARDS", 3)
    client = client_of(index)
    screens = [cards(client.get(f"/search?screen={number}")) for number in (1, 2, 3, 99)]
    assert screens == [
        [("Vol1", 1), ("vol2", 1), ("vol2", 2)],
        [("vol2", 3), ("vol2", 9), ("vol10", 1)],
        *2 * [[("vol10", 2), ("vol10", 3)]],
    ]
    names = re.findall(r"<h2><a.*?<bdi>(.*?)<", client.get("/documents").text)
    assert names == ["Vol1", "vol2", "vol10"]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("name=CAFÉ.png", [("vol2", 9)]),
        ("name=%25", []),
        ("script=Latn&role=main", [("vol2", 1), ("vol2", 2), ("vol2", 3)]),
        ("script=Deva&kind=mixed", [("vol2", 3)]),
        ("script=Qaaa", [("vol10", 1)]),
        ("text=two", [("vol2", 1), ("vol2", 2)]),
        ("text=of+TWO", [("vol2", 1)]),
        ("text=two&script=Latf", [("vol2", 2)]),
        ("text=');--", []),
        ("language=English", [("vol2", 1)]),
        ("text=two&language=hi", []),
    ],
)
def test_search_finds(index, client_of, query, found):
    answer = client_of(index).get(f"/search?{query}")
    assert (cards(answer), total(answer)) == (found, len(found))


def test_a_taught_script_is_offered_and_a_failed_card_has_its_cause(index, client_of):
    text = client_of(index).get("/search?kind=failed").text
    assert '<option value="Qaaa"' in text
    assert ("damaged JPEG" in text, "vol10/3.png" in text) == (True, True)


def test_the_viewer_is_told_of_a_gap_in_the_numbers(index, client_of):
    assert '"numbers": [1, 2, 3, 9]' in client_of(index).get("/page?document=vol2&page=3").text


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        *[("istanbul", "İSTANBUL"), ("İSTANBUL", "istanbul"), ("ΟΔΟΣ", "οδός"), ("ecole", "école")],
        *[("STRASSE", "Straße"), ("काल", "काल")],
    ],
)
def test_a_name_is_found_whatever_its_case_and_accents(tmp_path, client_of, typed, name):
    index = build(tmp_path, {each: [scan(body("Latn"))] for each in (name, "किला")})
    client = client_of(index)
    assert cards(client.get("/search", params={"name": typed})) == [(name, 1)]
    assert "<h1>1 document<" in client.get("/documents", params={"name": typed}).text


def test_a_page_is_found_by_its_second_language(tmp_path, client_of, monkeypatch):
    def latin_on_the_last_line(region, text):
        line = text_line(region, text)
        return replace(line, language="lat", words=()) if text == "finis" else line

    text_line = built._text_line
    monkeypatch.setattr(built, "_text_line", latin_on_the_last_line)
    index = build(tmp_path, {"book": [scan(body("Latn")), scan(body("Latn"))]})
    recognise(index, {"book/1": ["a long English line", "finis"], "book/2": ["only English"]})
    assert cards(client_of(index).get("/search?language=Latin")) == [("book", 1)]


@pytest.mark.parametrize(
    ("typed", "codes"),
    [("Greek", {"ell", "grc"}), ("farsi", {"fas", "pes"}), ("Norwegian", {"nob"}), ("hi", {"hin"})],
)
def test_a_language_is_known_by_its_usual_name(typed, codes):
    assert codes <= {*language_codes(typed)}


@pytest.mark.parametrize("code", ["grc", "ell", "enm", "ori", "msa", "swa", "nep", "ota", "lao"])
def test_a_language_is_found_by_the_name_that_the_page_prints(code):
    assert code in language_codes(language_name(code))


def test_a_script_that_is_in_the_strip_alone_is_explained(tmp_path, client_of):
    pages = [scan(body("Deva")) for _ in range(30)] + [scan(body("Thai", 1), confidence=0.4)]
    text = client_of(build(tmp_path, {"book": pages})).get("/documents").text
    assert re.search("Not counted among the document's scripts.*: Thai", text)


def test_a_range_is_corrected_across_shards_unless_the_document_has_changed(index, client_of):
    client = client_of(index)
    version = re.search('data-version="(.*?)"', client.get("/document?document=vol2").text)[1]
    said = {"document": "vol2", "pages": "2-9", "version": version, "author": "Reader"}
    said["step"] = "a" * 32

    assert client.post("/api/range", json=said | {"script": "Grantha"}).status_code == 200
    said["step"] = "b" * 32
    refused = client.post("/api/range", json=said | {"script": "Tamil"})

    assert (refused.status_code, "has changed" in refused.text) == (409, True)
    assert sorted(scriptid.query(index, script="Gran", main=True)["page"].to_pylist()) == [2, 3, 9]
    assert {*scriptid.corrections(index)["author"].to_pylist()} == {"Reader"}


def test_any_two_models_are_compared_and_judged(tmp_path, client_of):
    def answers(model, scripts, **more):
        own = {"model": model, "analysis_key": model} | more
        return {name: [scan(body(script), content=name, **own)] for name, script in scripts.items()}

    build(tmp_path, answers("a", dict.fromkeys(SCRIPTS, "Zzzz")))
    build(tmp_path, answers("b", {script: script for script in SCRIPTS[:30]}))
    build(tmp_path, answers("c", {script: script for script in SCRIPTS}, handwritten=True))
    scriptid.correct(with_models(tmp_path, a=[], b=["Latn"], c=[]), "Grek", 1, "Grek")
    client = client_of(tmp_path)

    first = client.get("/changes?old=a&new=b").text
    assert (first.count("&amp;move="), "fixes 1 and breaks 0 of 1 page" in first) == (30, True)
    assert "Model 2 (b, taught from 1 of your pages)" in first
    assert total(client.get("/changes?old=a&new=c")) == len(SCRIPTS)
    assert cards(client.get("/changes?old=a&new=b&move=script Zzzz to Grek")) == [("Grek", 1)]
    assert total(client.get("/changes?move=handwriting printed to handwritten")) == 30


@given(st.dictionaries(st.integers(1, 60), st.sampled_from(["Latn", "Deva", None]), min_size=1))
def test_a_strip_shows_each_page_in_its_place(pages):
    drawn = {
        int(start) + n + 1: script
        for script, _, path in _strip(sorted(pages.items()))["strip"]
        for start, length in re.findall(r"M(\d+) 0h(\d+)", path)
        for n in range(int(length))
    }
    assert drawn == pages


def test_any_two_scripts_differ_plainly_in_colour():
    colours = [*map(palette.Palette(["Qaaa"]).colour, ["Qaaa", *SCRIPTS, "Hani", "Zxxx", None])]
    assert min(np.linalg.norm(a - b) for a, b in combinations(palette._lab(colours), 2)) > 17
