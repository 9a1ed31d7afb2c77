import shutil
from dataclasses import replace

import pikepdf
import pypdfium2
import pytest

import scriptid
from scriptid.index.lease import Lease
from scriptid.recognition.keys import reading_key
from scriptid.recognition.passages import credible_scripts, with_credible_script
from scriptid.recognition.routes import RouteTable
from scriptid.records import Page, Region
from scriptid.storage.store import open_store
from tests.here import ocr
from tests.plugins import added_module
from tests.recognition.typeset import ENGLISH

LINE = Region("line", 0, 0, 90, 9, 0.0, "Latn", 0.9, False, "ltr", 0, 0)
PAGE = Page(document=".", page=1, source="1.png", script="Latn", confidence=0.9)
NAMES = ["first", "second", "third"]


def text_of(name):
    return [*ENGLISH, f"and this is the {name} page"]


@pytest.fixture
def book(shelf):
    for number, name in enumerate(NAMES, 1):
        shelf.add(f"book/{number}0.png", text_of(name))
    return shelf


def counts(done):
    return done.pages_read, done.pages_unchanged, done.pages_failed


def test_on_a_cluster_every_format_is_written_and_the_index_gets_the_text(book, cluster, bucket):
    book.update()
    shared = {"scheduler": cluster.scheduler.address, "format": "txt,hocr,alto,page,pdf"}
    assert counts(book.read(**shared)) == (3, 0, 0)
    suffixes = ["alto.xml", "hocr", "page.xml", "txt"]
    assert book.files() == [f"book/000{n}.{s}" for n in (1, 2, 3) for s in suffixes] + [
        "book/document.pdf"
    ]
    assert all(b"second" in (book.out / f"book/0002.{s}").read_bytes() for s in suffixes)
    with pypdfium2.PdfDocument(book.out / "book/document.pdf") as pdf:
        assert "third" in pdf[2].get_textpage().get_text_range()
    assert [row["text"] for row in book.rows()] == [
        line for name in NAMES for line in text_of(name)
    ]
    assert {(row["engine"], row["language"]) for row in book.rows()} == {("tesseract", "eng")}

    runs = [ocr(book.index, f"{bucket}/text", **shared) for _ in range(2)]
    assert [(counts(done), done.pdfs_written) for done in runs] == [((0, 3, 0), 1), ((0, 3, 0), 0)]


def test_out_may_be_on_s3_with_edits_and_renames(book, bucket, minio):
    book.update()
    out = f"{bucket}/text"
    ocr(book.index, out, format="txt")
    minio.fs.pipe_file(f"{out}/book/0002.txt", b"proofread")
    (book.scans / "book").rename(book.scans / "novel")
    book.update()
    done = ocr(book.index, out, format="txt")
    assert (done.pages_read, done.files_deleted, done.left_alone) == (0, 2, ["book/0002.txt"])
    minio.fs.invalidate_cache()
    assert minio.fs.cat_file(f"{out}/book/0002.txt") == b"proofread"
    assert b"third" in minio.fs.cat_file(f"{out}/novel/0003.txt")


def test_a_pdf_follows_its_source_s_bookmarks(shelf):
    shelf.add("book.pdf", ENGLISH)
    shelf.read(format="pdf")
    with pikepdf.open(shelf.scans / "book.pdf", allow_overwriting_input=True) as pdf:
        with pdf.open_outline() as outline:
            outline.root.append(pikepdf.OutlineItem("Rights", 0))
        pdf.save()
    shelf.update()
    assert counts(shelf.read(format="pdf")) == (0, 1, 0)
    with pypdfium2.PdfDocument(shelf.out / "book.pdf/document.pdf") as pdf:
        assert [mark.get_title() for mark in pdf.get_toc()] == ["Rights"]
        assert pdf[0].get_textpage().get_text_range().count("community") == 1


def test_lost_files_and_new_formats_need_no_scan(book):
    book.read()
    (book.out / "book/0001.txt").unlink()
    shutil.rmtree(book.scans)
    assert counts(book.read(format=["txt,hocr", "alto"])) == (0, 3, 0)
    assert book.lines("book/0001.txt") == text_of("first")
    assert "book/0003.alto.xml" in book.files()


def test_a_renamed_page_takes_its_text_along_and_leaves_none_behind(book):
    book.read(format="txt,alto,pdf")
    (book.scans / "book").rename(book.scans / "novel")
    book.update()
    assert counts(book.read(format="txt,pdf")) == (0, 3, 0)
    assert book.files() == [*(f"novel/000{n}.txt" for n in (1, 2, 3)), "novel/document.pdf"]

    (book.scans / "novel/15.png").write_bytes(b"not a picture")
    book.update()
    done = book.read(format="txt")
    assert (counts(done), done.left, done.pdfs_written) == ((0, 3, 0), {"failed": 1}, 1)
    assert book.files() == [*(f"novel/000{n}.txt" for n in (1, 3, 4)), "novel/document.pdf"]
    assert [book.lines(f"novel/000{n}.txt") for n in (1, 3, 4)] == [*map(text_of, NAMES)]


def test_the_text_of_a_page_that_has_left_the_index_stays(book):
    book.read()
    (book.scans / "book/30.png").unlink()
    book.update()
    book.read()
    assert book.lines("book/0003.txt") == text_of("third")


def test_a_scan_that_changed_since_it_was_indexed_is_not_read_under_the_old_one_s_name(book):
    book.update()
    book.add("book/20.png", text_of("other"))
    done = book.read()
    assert counts(done) == (2, 0, 1) and "changed" in done.first_failures[0].error
    assert "book/0002.txt" not in book.files()


def test_text_that_the_index_cannot_take_is_written_and_stored_later(book):
    book.update()
    with Lease(open_store(book.index), "another run"):
        done = book.read()
    assert done.not_stored and not book.rows()
    assert book.lines("book/0003.txt") == text_of("third")
    done = book.read()
    assert (counts(done), done.not_stored, len(book.rows())) == ((0, 3, 0), None, 12)


def test_redo_reads_only_the_pages_that_the_audit_lists(book):
    (book.scans / "book/10.txt").write_text(" ".join(text_of("first")))
    (book.scans / "book/20.txt").write_text("все люди рождаются свободными и равными " * 4, "utf-8")
    assert counts(book.read(redo=True, format="txt")) == (1, 0, 0)
    assert book.files() == ["book/0002.txt"]


def test_what_is_missing_is_named_and_stops_only_a_job_that_can_read_nothing(book, monkeypatch):
    with pytest.raises(scriptid.ScriptidError, match="apt install rongo-model"):
        book.read("{engine = 'tesseract', model = 'Rongorongo', package = 'rongo-model'}")
    assert not book.out.exists()

    scriptid.correct(book.index, "book", 2, "Taml")
    for done in (book.read(), book.read()):
        assert (
            done.pages_failed == 1 and "tesseract-ocr-script-taml" in done.first_failures[0].error
        )
    monkeypatch.delenv("TESSDATA_PREFIX")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(scriptid.ScriptidError, match="apt install tesseract-ocr "):
        book.read()


def test_the_command_line_sums_up_and_refuses_mistakes(book, cli):
    book.update()
    status, printed, _ = cli(
        "ocr", "--no-prefect", book.index, book.out, "--format", "txt", "--languages", "eng"
    )
    assert (
        status == 0 and "3 read" in printed and "apt install tesseract-ocr-script-latn" in printed
    )
    status, _, said = cli("ocr", "--no-prefect", book.index, book.out, "--format", "txt,docx")
    assert status == 2 and "no format 'docx'" in said
    assert "not empty" in cli("ocr", "--no-prefect", book.index, book.scans)[2]


def test_a_change_of_confidence_or_name_is_no_reason_to_read_again():
    def key(page, line):
        return reading_key(page, [line], RouteTable.load(None), ())

    assert key(PAGE, LINE) == key(
        replace(PAGE, confidence=0.2, page=2), replace(LINE, confidence=1)
    )
    for change in ({"script": "Cyrl"}, {"handwritten": True}, {"angle": 180.0}, {"x": 5}):
        assert key(PAGE, LINE) != key(PAGE, replace(LINE, **change))


def test_a_doubtful_stray_line_chooses_no_model():
    stray, sure = replace(LINE, script="Thai", confidence=0.03), replace(LINE, script="Grek")
    worn = [replace(LINE, script="Khmr", confidence=0.05)] * 20
    credible = credible_scripts(PAGE, [LINE, stray, stray, sure, *worn])
    assert credible == {"Latn", "Grek", "Khmr"}
    assert with_credible_script(stray, stray, PAGE, credible).script == "Latn"


PARROT = """
    from scriptid.recognition.crops.crop import Word

    class Parrot:
        def lacks(self, route):
            return None

        def read(self, route, crops, page):
            return [[Word(route.model[0])] for _ in crops]

    ENGINE = Parrot()
"""


def test_a_new_engine_is_one_new_file(book, tmp_path):
    with added_module("scriptid.recognition.engines", "parrot", PARROT, tmp_path / "engines"):
        book.read("{engine = 'parrot', model = 'polly'}")
    assert book.lines("book/0001.txt") == ["polly"] * 4
