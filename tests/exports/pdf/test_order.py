"""Viewers copy a page's text in its order."""

import math
import shutil
import subprocess

import pypdfium2 as pdfium
import pytest

from scriptid.transcripts import TextLine, TextWord, Transcript
from tests.exports.pdf.test_pdf import CARRIERS, written
from tests.programs import require

PARAGRAPH = [
    "Some sea can come as we were",
    "walking over the long grey hills above our old harbour",
    "on a warm summer noon",
    "and nobody in the village had thought of bringing a boat",
    "so we swam across",
]
COLUMNS = [
    "山の上に小さな家があります",
    "川の水はとても冷たいです",
    "鳥が鳴く",
    "空",
    "雨が降りそうです",
]


def line_of(order, words, text, direction, angle):
    left, top = min(w.x for w in words), min(w.y for w in words)
    right, bottom = max(w.x + w.width for w in words), max(w.y + w.height for w in words)
    box = {"x": left, "y": top, "width": right - left, "height": bottom - top}
    labels = {"script": words[0].script, "language": None, "confidence": 0.9, "engine": "test"}
    return TextLine(
        order=order, **box, **labels, angle=angle, direction=direction, text=text, words=(*words,)
    )


def justified(skew):
    """Short lines have wide gaps, and a word without tall letters has a low box."""
    lines = []
    for order, text in enumerate(PARAGRAPH):
        gap = min((900 - 16 * len(text.replace(" ", ""))) / text.count(" "), 45)
        words, x = [], 60.0
        for word in text.split():
            width, height = 16 * len(word), 26 if {*word} & {*"bdfhkltS"} else 17
            baseline = 200 + 50 * order + (x + width / 2) * math.tan(math.radians(skew))
            box = round(x), round(baseline - height), width, height
            words.append(TextWord(*box, "Latn", None, word, 0.9))
            x += width + gap
        lines.append(line_of(order, words, text, "ltr", skew))
    return Transcript("key", (*lines,))


def in_columns():
    lines = []
    for order, text in enumerate(COLUMNS):
        word = TextWord(900 - 70 * order, 80, 40, 42 * len(text), "Jpan", None, text, 0.9)
        lines.append(line_of(order, [word], text, "ttb", 0))
    return Transcript("key", (*lines,))


def copied(tmp_path, text, viewer):
    file, _ = written(tmp_path, {"1.png": CARRIERS["1.png"]}, lambda _: text)
    if viewer == "PDFium":
        return pdfium.PdfDocument(file)[0].get_textpage().get_text_range().split()
    require(shutil.which("pdftotext"), "Poppler is not installed: Debian has poppler-utils")
    return subprocess.check_output(["pdftotext", file, "-"], text=True).split()


@pytest.mark.parametrize("viewer", ["PDFium", "Poppler"])
@pytest.mark.parametrize("skew", [0, 0.4, -0.4, 1.5, -3])
def test_a_skewed_and_justified_paragraph(tmp_path, viewer, skew, request):
    if (viewer, skew) == ("Poppler", -3):
        reason = "Poppler parts a line that slopes by more than its height"
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    assert copied(tmp_path, justified(skew), viewer) == " ".join(PARAGRAPH).split()


@pytest.mark.parametrize("viewer", ["PDFium", "Poppler"])
def test_vertical_columns_that_start_at_one_height(tmp_path, viewer):
    assert copied(tmp_path, in_columns(), viewer) == COLUMNS
