"""A searchable PDF is never worse than its source."""

import io
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pikepdf
import pypdfium2 as pdfium
import pytest
from pikepdf import Dictionary, Name

from scriptid.records import Share
from tests.exports.pdf.test_pdf import (
    PAPER,
    drawn,
    image_streams,
    in_pdfium,
    upright_box,
    write,
    written,
)
from tests.exports.scans import difference, encoded, pages_in, pdf_of, picture
from tests.exports.transcribed import LINES, transcript
from tests.programs import require

LATIN = (Share("Latn", 1.0),)
DEVANAGARI = (Share("Deva", 1.0),)
GERMAN = transcript(LINES[:1])
HINDI = transcript(LINES[1:2])
OWN = "Proofread by somebody"


def text(words, mode=0, at=b"50 905"):
    return b"\nq BT %d Tr /F 36 Tf %s Td (%s) Tj ET Q\n" % (mode, at, words.encode())


def edited(data, change, **options):
    with pikepdf.open(io.BytesIO(data)) as pdf:
        change(pdf)
        pdf.save(sink := io.BytesIO(), **options)
    return sink.getvalue()


def in_a_form(pdf):
    """Both pages draw one form, which has all their content."""
    form = pdf.make_indirect(pdf.pages[0].as_form_xobject())
    form.write(form.read_bytes())
    for page in pdf.pages:
        page.Resources = Dictionary(XObject=Dictionary(Form=form))
        page.Contents = pdf.make_stream(b"/Form Do")


def under_the_image(pdf):
    for page in pdf.pages:
        page.contents_add(text(OWN), prepend=True)


SOURCES = {
    "hidden": pdf_of(PAPER, 2, more=text(OWN, mode=3)),
    "born digital": pdf_of(PAPER, 2, more=text(OWN)),
    "under the image": edited(pdf_of(PAPER, 2), under_the_image),
    "in a form": edited(pdf_of(PAPER, 2, more=text(OWN)), in_a_form),
}


def words(file, page=0):
    """Return a page's words, on which PDFium and Poppler must agree."""
    require(shutil.which("pdftotext"), "Poppler is not installed: Debian has poppler-utils")
    command = ["pdftotext", "-f", str(page + 1), "-l", str(page + 1), file, "-"]
    poppler = subprocess.run(command, capture_output=True, check=True).stdout.decode().split()
    found = pdfium.PdfDocument(file)[page].get_textpage().get_text_range().split()
    assert sorted(found) == sorted(poppler)
    return sorted(found)


def words_of(*texts):
    return sorted(" ".join(getattr(t, "text", t) for t in texts).split())


@pytest.mark.parametrize("source", SOURCES)
def test_a_page_with_good_text_keeps_it_once(tmp_path, source):
    file, _ = written(tmp_path, {"a.pdf": SOURCES[source]}, lambda _: GERMAN, scripts=LATIN)
    assert words(file) == words_of(OWN)
    assert file.read_bytes() == SOURCES[source]


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(
    "options", [{"scripts": DEVANAGARI}, {"scripts": LATIN, "replace_text": True}], ids=str
)
def test_wrong_text_or_any_is_replaced_and_the_page_looks_the_same(tmp_path, source, options):
    files = {"a.pdf": SOURCES[source]}
    file, _ = written(tmp_path, files, lambda page: HINDI if page.page == 1 else None, **options)
    assert words(file) == words_of(*HINDI.lines)
    assert words(file, 1) == words_of(OWN)
    assert difference(drawn(file), drawn(tmp_path / "scans/a.pdf")) == 0


def test_text_is_not_replaced_by_none(tmp_path):
    nothing = replace(HINDI, lines=())
    files = {"a.pdf": SOURCES["hidden"]}
    file, _ = written(tmp_path, files, lambda _: nothing, scripts=DEVANAGARI, replace_text=True)
    assert words(file) == words_of(OWN)


def test_a_stamp_is_not_a_page_s_text(tmp_path):
    body = transcript([("Latn", "eng", "ltr", "Library copy"), *LINES[:1] * 3])
    source = pdf_of(PAPER, more=text("Library copy", mode=3))
    file, _ = written(tmp_path, {"a.pdf": source}, lambda _: body, scripts=LATIN)
    assert words(file) == words_of(*body.lines)


@pytest.mark.parametrize("is_encrypted", [False, True])
def test_bookmarks_metadata_attachments_and_permissions_stay(tmp_path, is_encrypted):
    def furnish(pdf):
        with pdf.open_outline() as outline:
            outline.root.append(pikepdf.OutlineItem("Chapter", 1))
        with pdf.open_metadata() as about:
            about["dc:title"] = "A title"
            about["dc:creator"] = ["An author"]
        pdf.attachments["note.txt"] = b"A note"

    allowed = pikepdf.Permissions(print_highres=False)
    encryption = is_encrypted and pikepdf.Encryption(owner="owner", user="", allow=allowed)
    source = edited(pdf_of(PAPER, 2), furnish, encryption=encryption)
    file, _ = written(tmp_path, {"a.pdf": source}, lambda _: GERMAN)
    assert words(file) == words_of(*GERMAN.lines)
    assert image_streams(file) == image_streams(tmp_path / "scans/a.pdf")
    with pikepdf.open(file) as pdf, pikepdf.open(io.BytesIO(source)) as before:
        [chapter] = pdf.open_outline().root
        assert (chapter.title, chapter.destination[0]) == ("Chapter", pdf.pages[1].obj)
        assert (pdf.docinfo.Title, pdf.docinfo.Author) == ("A title", "An author")
        assert pdf.Root.Metadata.read_bytes() == before.Root.Metadata.read_bytes()
        assert pdf.attachments["note.txt"].get_file().read_bytes() == b"A note"
        assert (pdf.is_encrypted, pdf.allow) == (is_encrypted, before.allow)


def test_pages_from_several_pdfs_keep_their_text_too(tmp_path):
    (scans := tmp_path / "scans").mkdir()
    (scans / "a.pdf").write_bytes(pdf_of(PAPER, more=text(OWN, mode=3)))
    (scans / "b.pdf").write_bytes(pdf_of(PAPER))
    archive, pages = pages_in(scans)
    items = [(replace(page, scripts=LATIN), ref, GERMAN) for page, ref, _ in pages]
    assert write(tmp_path / "out.pdf", archive, items) == []
    assert [words(tmp_path / "out.pdf", n) for n in (0, 1)] == [
        words_of(OWN),
        words_of(*GERMAN.lines),
    ]


def test_text_is_in_its_place_whatever_state_the_page_leaves(tmp_path):
    source = pdf_of(PAPER, more=b"\n0.5 0 0 0.5 0 0 cm q 9 Tc")
    file, _ = written(tmp_path, {"a.pdf": source}, lambda _: GERMAN)
    [line] = GERMAN.lines
    assert in_pdfium(file, line.text) == [upright_box(line.words, PAPER.size)]


def test_our_own_pdf_can_be_a_source(tmp_path):
    (tmp_path / "first").mkdir()
    first, _ = written(tmp_path / "first", {"1.png": encoded(PAPER, "PNG")}, lambda _: HINDI)
    more = transcript([LINES[1], *LINES[:1] * 4])
    file, _ = written(tmp_path, {"a.pdf": first.read_bytes()}, lambda _: more)
    assert words(file) == words_of(*more.lines)


def test_a_jpeg_that_viewers_cannot_draw_is_decoded(tmp_path):
    """`jpegtran -arithmetic` made it from `picture()`."""
    coded = Path(__file__).with_name("arithmetic.jpg").read_bytes()
    file, _ = written(tmp_path, {"1.jpg": coded})
    with pikepdf.open(file) as pdf:
        assert pdf.pages[0].Resources.XObject.Scan.Filter == Name.FlateDecode
    assert difference(drawn(file), picture()) < 8
