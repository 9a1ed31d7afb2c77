import pytest

import scriptid
from tests.index.built import body, build, line, recognise, scan

BANNER = [line("Latn", 1420), line("Latn", 1460, 500)]
STAMP = [line("Latn", 700, 400), line("Latn", 740, 400)]


def pages(count, lines, **more):
    return [scan(lines, **more) for _ in range(count)]


DOCUMENTS = {
    "a banner": (pages(10, body("Telu", 6) + BANNER), "Telu"),
    "a banner that outweighs the text": (pages(3, [line("Telu", 700), *BANNER]), "Telu"),
    "a banner, also on the plates": (pages(4, body("Telu", 6) + BANNER) + pages(6, BANNER), "Telu"),
    "a stamp over the text": (pages(10, body("Telu", 6, 600) + STAMP), "Telu"),
    "a shelfmark": (pages(1, [line("Latn", 40), *body("Arab", 4, 600)]), "Arab"),
    "a digitiser's notice": (pages(1, body("Latn")) + pages(99, body("Telu")), "Telu"),
    "a doubtful page": (pages(1, body("Knda"), confidence=0.5) + pages(4, body("Telu")), "Telu"),
    "a sparse preface": (pages(2, body("Latn", 7)) + pages(18, body("Telu")), "Telu Latn"),
    "a short preface": (pages(4, body("Latn")) + pages(196, body("Telu")), "Telu Latn"),
    "a preface and a banner": (
        pages(1, body("Latn") + BANNER) + pages(9, body("Telu") + BANNER),
        "Telu Latn",
    ),
    "a facing translation": (
        [page for _ in range(5) for page in (scan(body("Grek")), scan(body("Latn", 15)))],
        "Grek Latn",
    ),
    "some mixed pages": (
        pages(2, body("Deva", 14) + body("Latn", 6, 900)) + pages(18, body("Deva")),
        "Deva Latn",
    ),
    "captions": (pages(10, [line("Deva", 1400)]), "Deva"),
    "dense and sparse pages": (pages(2, body("Grek")) + pages(3, body("Latn", 8)), "Grek Latn"),
    "Han of no one form": (pages(5, body("Hani")) + pages(3, body("Hant")), "Hant"),
    "tables of digits": (pages(5, body("Zyyy")) + pages(1, body("Latn")), "Latn"),
    "illegible pages": (pages(3, body("Cans")) + pages(2, body("Zzzz")), "Cans"),
    "blank": (pages(2, []), ""),
    "failed": ([{"status": "failed"}], ""),
    "a manuscript with printed labels": (
        pages(2, body("Arab"), handwritten=True, confidence=0.8) + pages(3, body("Arab", 2)),
        "Arab",
    ),
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return build(tmp_path_factory.mktemp("i"), {name: d[0] for name, d in DOCUMENTS.items()})


@pytest.fixture(scope="module")
def answers(index):
    return {row["document"]: row for row in scriptid.query(index, level="document").to_pylist()}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_scripts(answers, name):
    assert " ".join(part["script"] for part in answers[name]["scripts"]) == DOCUMENTS[name][1]


def test_a_document_without_text_says_so(answers):
    assert (answers["blank"]["script"], answers["failed"]["script"]) == ("Zxxx", None)


def test_a_banner_is_in_no_range_and_no_language_but_its_lines_stay(index):
    name = "a preface and a banner"
    recognise(index, {f"{name}/1": ["word"] * 22, "a banner/1": ["word"] * 8})
    rows = scriptid.query(index, level="document", document=[name, "a banner"])
    banner, preface = rows.to_pylist()
    assert (banner["languages"], preface["languages"]) == ([], ["eng"])
    assert preface["ranges"] == [
        {"script": "Telu", "first": 2, "last": 10},
        {"script": "Latn", "first": 1, "last": 1},
    ]
    assert len(scriptid.query(index, level="line", document="a banner", script="Latn")) == 20


def test_handwriting_and_confidence_go_by_the_amount_of_text(answers):
    row = answers["a manuscript with printed labels"]
    assert row["handwritten"]
    assert row["handwritten_share"] == pytest.approx(40 / 46, abs=0.01)
    assert row["confidence"] == pytest.approx((40 * 0.8 + 6 * 0.99) / 46, abs=0.01)


def test_ranges_in_a_spreadsheet(cli, index):
    options = "--level", "document", "--document", "a sparse*", "--format", "csv"
    assert cli("query", index, *options)[1].rstrip().endswith(",Telu:3-20 Latn:1-2")


def test_a_least_share_replaces_the_rules(index):
    names = scriptid.query(index, level="document", script="Latn", min_share=0.009)["document"]
    assert "a digitiser's notice" in names.to_pylist()
    assert "a banner" not in names.to_pylist()
