"""With the shipped model and a real Tesseract."""

import json
import shutil
from difflib import SequenceMatcher
from functools import partial
from statistics import median

import pytest
from lxml import etree
from PIL import Image, ImageOps

import scriptid
from tests.recognition.typeset import ENGLISH, FRENCH, LEFT, typeset, with_drop_capital
from tests.runs import ROOT

PAGES = ROOT / "tests/recognition/pages"
TRUTH = json.loads((PAGES / "labels.jsonl").read_text("utf-8"))
HEBREW = ["כל אדם זכאי להשתתף בחיים של הציבור", "וליהנות מן האמנות עם כל האנשים בעיר"]


def likeness(lines):
    wanted = " ".join(line["text"] for line in TRUTH["lines"])
    return SequenceMatcher(None, wanted, " ".join(lines), False).ratio()


def test_a_mixed_page_is_read_in_order_however_it_lies(shelf):
    shelf.install("hin", "Devanagari")
    page = Image.open(PAGES / TRUTH["file"]).convert("L")
    turn = partial(
        page.rotate, resample=Image.BICUBIC, expand=True, fillcolor=page.getpixel((9, 9))
    )
    for number, image in enumerate([page, turn(90), turn(186), ImageOps.invert(page)], 1):
        image.save(shelf.scans / f"{number}.png")
    assert shelf.read().languages == {"eng": 4, "hin": 4}

    assert min(likeness(shelf.lines(f"000{number}.txt")) for number in range(1, 5)) > 0.95
    word = etree.parse(shelf.out / "0002.hocr").xpath("//*[@class='ocrx_word']")[0]
    left, _, right, bottom = map(int, word.get("title").split(";")[0].split()[1:])
    first = TRUTH["lines"][0]
    assert word.text == "full" and left < first["y"] + first["height"] / 2 < right
    assert bottom == pytest.approx(page.width - first["x"], abs=4)


@pytest.mark.parametrize("words", [False, True])
def test_words_of_another_direction_come_in_logical_order(shelf, words):
    shelf.install("heb")
    guest = "האנשים בעיר הגדולה"
    shelf.add(
        "1.png", [*ENGLISH, f"they called them {guest[::-1]} in those days"], font="DejaVuSans"
    )
    mixed = f"{'בספר החדש'[::-1]} Oxford University {'הדברים האלה נכתבו'[::-1]}"
    shelf.add("2.png", [line[::-1] for line in HEBREW * 2] + [mixed], font="DejaVuSans")
    shelf.update(words=words)
    shelf.read()

    assert shelf.lines()[-1] == f"they called them {guest} in those days"
    assert shelf.lines("0002.txt") == [*HEBREW * 2, "הדברים האלה נכתבו Oxford University בספר החדש"]
    boxes = [word["x"] for word in shelf.rows()[3]["words"]]
    assert boxes[0] == pytest.approx(LEFT, abs=4) and boxes[3] > boxes[4] > boxes[5] > boxes[2]


def test_the_language_is_found_and_its_missing_model_is_named(shelf):
    shelf.install("Latin")
    shelf.add("fr/1.png", FRENCH)
    shelf.add("fr/2.png", ["Page 12"])
    shelf.add("en/1.png", ENGLISH)
    assert shelf.read().missing == {"tesseract-ocr-fra": 2}
    languages = {(row["document"], row["page"], row["language"]) for row in shelf.rows()}
    assert languages == {("en", 1, "eng"), ("fr", 1, "fra"), ("fr", 2, "fra")}
    again = shelf.read()
    assert (again.pages_read, again.missing) == (0, {"tesseract-ocr-fra": 2})

    shelf.install("fra")
    again = shelf.read()
    assert (again.pages_read, again.missing, shelf.lines("fr/0001.txt")) == (2, {}, FRENCH)


def test_each_paragraph_has_its_own_language(shelf):
    shelf.install("Latin", "fra")
    shelf.add("1.png", [*ENGLISH * 2, "", "", *FRENCH * 2])
    shelf.read()
    assert [row["language"] for row in shelf.rows()] == ["eng"] * 6 + ["fra"] * 6


def test_the_user_s_languages_overrule(shelf, tmp_path):
    shelf.install("fra")
    shelf.add("book/1.png", ENGLISH)
    (catalogue := tmp_path / "books.csv").write_text("document,language\nbook,fre\n")
    assert shelf.read(catalogue=catalogue).languages == {"fra": 1}
    assert shelf.read(catalogue=catalogue, languages="Hindi, en").languages == {"eng": 1}
    with pytest.raises(scriptid.ScriptidError, match="no language 'Englsh'"):
        shelf.read(languages="Englsh")


def test_a_model_that_the_user_names_is_the_only_one_used(shelf):
    shelf.install("fra")
    shelf.add("1.png", FRENCH)
    assert shelf.read("{engine = 'tesseract', model = 'eng'}").languages == {"fra": 1}
    assert "î" not in "".join(shelf.lines())


def test_the_long_s_is_not_read_as_f(shelf):
    shelf.install("Fraktur")
    text = [
        "the first person must present himself",
        "for these reasons she insisted most",
        "of those who desire such useful music",
    ]
    old = [" ".join(w[:-1].replace("s", "\u017f") + w[-1] for w in line.split()) for line in text]
    shelf.add("1.png", old * 2)
    shelf.read()
    read = " ".join(shelf.lines())
    assert read.count("\u017f") >= 20 and "of" in read.split()


@pytest.mark.parametrize("depth", [2, 3])
def test_a_drop_capital_joins_its_word(shelf, depth):
    text = [*ENGLISH, "and nobody may take that right away from them"]
    with_drop_capital(text, depth).save(shelf.scans / "1.png")
    shelf.read()
    assert shelf.lines() == text


def test_korean_has_spaces_only_between_words(shelf):
    shelf.install("kor")
    shutil.copy(ROOT / "samples/archive/east-asia/korean.jpg", shelf.scans)
    shelf.read()
    words = " ".join(shelf.lines()).split()
    assert len("".join(words)) / len(words) > 2


def test_a_doubtful_page_is_read(shelf, tmp_path):
    shelf.add("1.png", ENGLISH)
    (table := tmp_path / "table.toml").write_text(
        "review_below = 1\nroutes = [{engine = 'tesseract', model = 'eng'}]"
    )
    shelf.update()
    assert scriptid.route(shelf.index, tmp_path / "lists", routes=table) == {"review.jsonl": 1}
    scriptid.ocr(shelf.index, shelf.out, routes=table, prefect=False)
    assert shelf.lines() == ENGLISH


def test_corrections_of_script_handwriting_and_rotation_are_followed(shelf):
    shelf.install("heb")
    for number in range(1, 5):
        shelf.add(f"{number}.png", [*ENGLISH, f"and this is page number {number}"])
    shelf.read()
    scriptid.correct(shelf.index, ".", 1, "Hebr", line=1)
    scriptid.correct(shelf.index, ".", 2, handwritten=True)
    scriptid.correct(shelf.index, ".", 3, rotation=180)

    done = shelf.read(
        "{engine = 'tesseract', script = 'Hebr', model = 'heb'}, "
        "{engine = 'tesseract', model = 'eng'}"
    )
    assert done.left == {"handwriting": 1} and "0002.txt" not in shelf.files()
    assert done.unreadable == {".": [3]}  # it has been read upside down
    shelf.read(min_confidence=0)
    assert {row["page"] for row in shelf.rows()} == {1, 3, 4}
    assert [line in ENGLISH for line in shelf.lines()[:3]] == [True, False, True]
    assert shelf.rows()[1]["script"] == "Hebr"
    assert not {*shelf.lines("0003.txt")} & {*ENGLISH}


def test_a_page_without_lines_is_read_once_a_person_gives_it_a_script(shelf, monkeypatch):
    typeset(ENGLISH).rotate(-90, expand=True).save(shelf.scans / "1.png")
    shelf.update()
    scriptid.correct(shelf.index, ".", 1, "Latn", rotation=90)
    monkeypatch.setattr("scriptid.exports.pages.IndexedPage.blocks", lambda _: [])
    shelf.read()
    assert shelf.lines() == ENGLISH


def test_a_line_without_spaces_is_not_doubted_for_its_length(shelf):
    shelf.install("jpn")
    shutil.copy(ROOT / "samples/archive/east-asia/japanese.jpg", shelf.scans)
    shelf.read()
    assert median(row["confidence"] for row in shelf.rows()) > 0.8
