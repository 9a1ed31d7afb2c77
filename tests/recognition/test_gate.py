"""Text that was read too badly is withheld, counted and listed."""

import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scriptid
from scriptid.errors import UsageError
from scriptid.recognition.gate import judged
from scriptid.transcripts import TextLine, Transcript
from tests.here import working_here
from tests.runs import read_table
from tests.scribes import SCRIBES


def transcript(*lines):
    """Each line is a confidence, and perhaps its number of letters."""
    box = {"x": 0, "y": 0, "width": 9, "height": 9, "angle": 0, "direction": "ltr"}
    labels = {"script": "Latn", "language": None, "engine": "e", "words": ()}
    pairs = (line if isinstance(line, tuple) else (line, 50) for line in lines)
    made = (
        TextLine(order=order, text="a" * letters, confidence=confidence, **box, **labels)
        for order, (confidence, letters) in enumerate(pairs)
    )
    return Transcript("key", tuple(made))


def published(*lines):
    return [line.order for line in judged(transcript(*lines), 0.55).lines]


def test_a_page_that_is_half_good_keeps_its_good_half():
    assert published(0.9, 0.8, 0.9, 0.3, 0.2, 0.4) == [0, 1, 2]
    assert published(0.2, 0.3, 0.9, 0.9, 0.9, 0.1, 0.2) == [2, 3, 4]


def test_a_line_goes_with_its_neighbours_unless_it_clearly_differs():
    assert published(0.9, 0.45, 0.9, (0.1, 4), 0.9) == [0, 1, 2, 3, 4]
    assert published(0.9, 0.9, 0.1, 0.9) == [0, 1, 3]
    assert published(0.3, (0.95, 3), 0.3, 0.6, 0.3) == []


def test_a_stamp_does_not_make_a_manuscript_readable():
    page = judged(transcript((0.95, 30), *[0.3] * 10), 0.55)
    assert (page.status, page.lines, len(page.withheld)) == ("unreadable", (), 11)


CONFIDENCES = st.floats(0, 1)


@given(st.lists(st.tuples(st.none() | CONFIDENCES, st.integers(1, 80))), CONFIDENCES, CONFIDENCES)
def test_judging_loses_no_line_and_forgets_the_gate_before(lines, first, second):
    page = transcript(*lines)
    once = judged(page, first)
    assert judged(once, second) == judged(page, second)
    assert judged(once, 0).lines == page.lines
    assert all(line.confidence is not None for line in once.withheld)


@pytest.fixture
def books(books):
    SCRIBES["press"].hard = {books.printed.name}
    return books


def test_an_unreadable_page_has_no_text_anywhere_and_is_listed(books, cli):
    done = books.read("quill", format="txt,pdf")
    assert (done.pages_read, done.pages_unreadable, done.unreadable) == (2, 1, {"book": [1]})
    assert "book/0001.txt" not in books.files()
    assert {row["page"] for row in read_table(books.index, "text")} == {2, 3}
    pdf = pypdfium2.PdfDocument(books.files()["book/document.pdf"])
    assert [bool(page.get_textpage().get_text_range()) for page in pdf] == [False, True, True]
    books.export("alto", format="alto")
    assert "press" not in (books.folder / "alto/book/0001.xml").read_text()

    pages = scriptid.query(books.index).to_pylist()
    answers = [(page["text_status"], page["text_confidence"]) for page in pages]
    assert answers == [("unreadable", 0.2), ("read", 0.9), ("read", 0.9)]
    assert cli("query", books.index, "--unreadable", "--count")[1] == "1\n"
    assert cli("query", books.index, "--unreadable")[1].split()[-1] == "0.20"
    assert scriptid.stats(books.index).pages_unreadable == 1
    scriptid.report(books.index, report := books.folder / "report.html", pictures=False)
    assert "OCR read 1 page too badly" in report.read_text()
    with working_here():
        status, printed, _ = cli("ocr", "--no-prefect", books.index, books.out)
    assert status == 0 and "1 unreadable" in printed and "  book: page 1" in printed


def test_a_page_s_status_says_whether_ocr_has_seen_it(books):
    def statuses():
        return scriptid.query(books.index)["text_status"].to_pylist()

    assert statuses() == [None] * 3
    books.read("nobody")
    assert statuses() == ["unreadable", "left out", "read"]
    scriptid.correct(books.index, "book", 3, rotation=180)
    assert statuses() == ["unreadable", "left out", None]


def test_another_gate_reads_nothing_and_is_remembered(books):
    books.read("quill")
    before = books.files()
    SCRIBES["press"].mood = SCRIBES["quill"].mood = "failing"
    assert books.read(min_confidence=0).pages_unreadable == 0
    assert books.words("book/0001.txt") == [f"press-{books.printed.name}"]
    assert "--min-confidence 0" in books.read().remembered
    assert books.read(min_confidence="0.95").pages_unreadable == 3
    assert books.files() == {}
    assert books.read(min_confidence="auto").pages_failed == 0
    assert books.files() == before
    with pytest.raises(UsageError, match="from 0 to 1"):
        books.read(min_confidence=60)


def test_a_bad_reading_does_not_replace_a_good_one(books):
    books.read("quill")
    before = books.files()
    SCRIBES["pen"].hard = {books.hand.name, books.mixed.name}
    assert books.read("pen").unreadable == {"book": [1]}
    assert books.files() == before
