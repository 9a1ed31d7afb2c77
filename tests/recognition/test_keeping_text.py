"""Text is never lost or made worse, whoever made it and whatever happens to a run."""

import errno
import json
import os
import shutil
from contextlib import nullcontext
from unittest.mock import patch

import pypdfium2
import pytest

import scriptid
from scriptid.errors import FatalError, ScriptidError, UsageError
from scriptid.storage.store import Store
from tests.here import files_in, ocr, working_here
from tests.runs import read_table
from tests.scribes import SCRIBES, Library


@pytest.fixture
def read_only():
    """Makes every index read-only while it is entered, as no file mode does for root."""

    def refuse(store, *_):
        raise FatalError(f"Cannot use the index at {store.url}: Read-only file system")

    return patch.object(Store, "replace", refuse)


def counts(done):
    return done.pages_read, done.pages_unchanged, done.pages_failed


def searchable(books):
    return {row["text"] for row in read_table(books.index, "text")}


def test_edited_and_typed_files_stay_and_are_named(books, cli):
    books.read("nobody")
    edited = (books.out / "book/0001.txt").read_text().replace("press", "PRESS")
    (books.out / "book/0001.txt").write_text(edited)
    (books.out / "book/0002.txt").write_text("typed")
    mine = ["book/0001.txt", "book/0002.txt"]
    for options in ({}, {}, {"hands": "quill"}, {"languages": "fra"}):
        assert books.read(**options).left_alone == mine
        assert [(books.out / name).read_text() for name in mine] == [edited, "typed"]
    assert "quill" in (books.out / "book/0002.hocr").read_text()
    with working_here():
        status, printed, _ = cli("ocr", "--no-prefect", books.index, books.out)
    assert status == 0 and all(name in printed for name in mine)

    (books.out / "book/0002.txt").unlink()
    assert books.read().left_alone == mine[:1]
    assert books.words("book/0002.txt") == [f"quill-{books.hand.name}"]


def test_an_edit_is_noticed_even_if_the_file_s_size_and_time_stay(books):
    books.read("quill")
    before = (file := books.out / "book/0002.txt").stat()
    file.write_text(edited := file.read_text().upper())
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert books.read("pen").left_alone == ["book/0002.txt"]
    assert file.read_text() == edited
    assert books.read().left_alone == ["book/0002.txt"]


def test_a_large_out_is_planned_by_names_and_is_as_safe(books, monkeypatch):
    monkeypatch.setattr("scriptid.exports.plan.MOST_PAGES_TIMED", 0)
    books.read("quill")
    (books.out / "book/0002.txt").write_text("proofread")
    assert books.read().left_alone == []
    (books.out / "book/0001.txt").unlink()
    assert books.read().left_alone == ["book/0002.txt"]
    assert books.words("book/0001.txt") == [f"press-{books.printed.name}"]
    books.read("pen")
    assert books.words("book/0002.txt") == ["proofread"]


def test_a_copy_of_out_is_still_ours(books):
    books.read("quill")
    books.out = shutil.copytree(books.out, books.folder / "copy", copy_function=shutil.copy)
    assert books.read("pen").left_alone == []
    assert books.words("book/0002.txt") == [f"pen-{books.hand.name}"]


def test_routes_are_remembered_also_for_a_new_out_and_without_their_file(books):
    books.read("quill")
    (books.folder / "quill.toml").unlink()
    new = books.add("book/4.png", "hand")
    books.update()
    books.out = books.folder / "other"
    done = books.read(format="alto")
    assert (counts(done), len(done.remembered)) == ((1, 3, 0), 1)
    assert f"quill-{new.name}" in (books.out / "book/0004.alto.xml").read_text()
    assert f"quill-{books.hand.name}" in searchable(books)


def test_an_option_that_came_with_a_document_is_remembered_for_it_alone(books):
    other = books.add("letter/1.png", "hand")
    books.update()
    books.read("quill", languages="heb")
    books.read("pen", document="letter", languages="yid")
    assert counts(books.read()) == (0, 4, 0)
    assert books.words("letter/0001.txt") == [f"pen-{other.name}"]
    assert books.words("book/0002.txt") == [f"quill-{books.hand.name}"]
    assert books.read("quill", languages="auto").remembered == []


def test_a_catalogue_is_remembered(books):
    (file := books.folder / "list.csv").write_text("document,language\nbook,yid\nlater,heb\n")
    books.read("quill", catalogue=file)
    books.add("later/1.png")
    books.update()
    assert counts(books.read()) == (1, 3, 0)
    file.unlink()
    assert counts(books.read()) == (0, 4, 0)
    assert counts(books.read(catalogue="none")) == (4, 0, 0)

    file.write_text("document,shelfmark,language\nMS 1,book,yid\n")
    with pytest.raises(ScriptidError, match="--match"):
        books.read(catalogue=file)
    assert counts(books.read(catalogue=file, match="shelfmark")) == (0, 4, 0)


def test_somebody_else_s_index_starts_no_program(books, tmp_path, monkeypatch):
    routes = tmp_path / "routes.toml"
    routes.write_text("routes = [{engine = 'echo', command = ['echo', 'text', '{image}']}]")
    ocr(books.index, books.out, routes=routes)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a stranger's"))
    assert counts(books.read()) == (0, 3, 0)  # this OUT has run them
    books.out = tmp_path / "a stranger's out"
    with pytest.raises(ScriptidError, match="run other programs"):
        books.read()
    assert counts(ocr(books.index, books.out, routes=routes)) == (0, 3, 0)


@pytest.mark.parametrize("trouble", ["no route", "absent", "failing", "silent"])
def test_text_that_cannot_be_read_again_stays(books, trouble):
    books.read("quill")
    before = books.files()
    if trouble != "no route":
        SCRIBES["pen"].mood = trouble
    books.read("nobody" if trouble == "no route" else "pen")
    assert books.files() == before
    assert {f"quill-{books.hand.name}", f"quill-{books.mixed.name}"} <= searchable(books)


def test_going_back_to_an_engine_reads_nothing(books):
    books.read("quill")
    before = books.files()
    books.read("pen")
    assert books.words("book/0003.txt") == [f"{n}-{books.mixed.name}" for n in ("pen", "press")]
    assert counts(books.read("quill")) == (0, 3, 0)
    assert books.files() == before


def test_a_correction_withdraws_text_and_its_undoing_brings_that_back(books):
    books.read("quill")
    before = books.files()
    scriptid.correct(books.index, "book", 1, "Hebr")
    books.read("nobody")
    assert not any(name.startswith("book/0001") for name in books.files())
    scriptid.correct(books.index, "book", 1, None)
    assert books.read("quill").pages_read == 0
    assert books.files() == before


def test_a_pdf_outlives_an_outage_and_a_damaged_scan(books):
    books.read("quill", format="pdf")
    before = books.files()
    books.add("book/4.png")
    books.update()
    away = (books.archive / "book").rename(books.folder / "away")
    done = books.read("pen")
    assert done.pages_failed == 4 and done.pdfs_written == 0
    assert books.files()["book/document.pdf"] == before["book/document.pdf"]

    away.rename(books.archive / "book")
    (books.archive / "book/1.png").write_bytes(b"damaged")
    books.update()
    done = books.read()
    assert "kept as it was" in done.first_failures[0].error
    assert books.files()["book/document.pdf"] == before["book/document.pdf"]

    books.add("book/1.png", books.printed)
    books.update()
    assert books.read().pdfs_written == 1
    assert len(pypdfium2.PdfDocument(books.files()["book/document.pdf"])) == 4


def test_a_renamed_book_s_pdf_goes_only_when_the_new_one_is_there(books):
    books.read("quill", format="pdf")
    (books.archive / "book").rename(books.archive / "novel")
    books.add("novel/2.png")
    books.update()
    away = (books.archive / "novel").rename(books.folder / "away")
    books.read(format="pdf")
    assert [*books.files()] == ["book/document.pdf"]
    away.rename(books.archive / "novel")
    assert books.read(format="pdf").files_deleted == 1
    assert [*books.files()] == ["novel/document.pdf"]
    assert not (books.out / "book").exists()


def test_a_rescanned_page_keeps_its_files_until_it_has_been_read(books):
    books.read("quill")
    new = books.add("book/2.png", "hand")
    books.update()
    books.read("nobody")
    assert books.words("book/0002.txt") == [f"quill-{books.hand.name}"]
    books.read("pen")
    assert books.words("book/0002.txt") == [f"pen-{new.name}"]


def test_a_page_that_cannot_be_read_does_not_get_the_text_of_the_one_it_pushed_on(books):
    books.read("nobody")
    books.add("book/1.png", "hand")
    books.add("book/4.png", books.printed)
    books.update()
    books.read()
    assert "book/0001.txt" not in books.files()
    assert books.words("book/0004.txt") == [f"press-{books.printed.name}"]


@pytest.mark.parametrize("is_stored", [True, False])
def test_pruning_takes_a_page_out_of_every_file(books, read_only, is_stored):
    gone = books.add("secret/1.png")
    books.update()
    with nullcontext() if is_stored else read_only:
        books.read("quill", format="txt,alto,pdf")
    books.export("workspace", format="page", images=True)
    (books.out / "secret/0001.txt").write_text("mine")
    shutil.rmtree(books.archive / "secret")
    (books.archive / "book/3.png").unlink()
    books.update()
    books.update(prune=True)

    assert books.read(document="book").left_alone == ["secret/0001.txt"]
    books.export("workspace", format="page", images=True)
    assert not [name for name in books.files() if "0003" in name]
    assert [name for name in books.files() if "secret" in name] == ["secret/0001.txt"]
    assert len(pypdfium2.PdfDocument(books.files()["book/document.pdf"])) == 2
    assert not [*(books.out / ".scriptid%").glob("transcripts/*")]
    assert not any(gone.name in word for word in books.stored_words())
    assert len(files_in(books.folder / "workspace")) == 1 + 2 * 2
    assert "secret" not in (books.folder / "workspace/mets.xml").read_text()


def test_an_index_that_is_made_again_deletes_no_text(books):
    books.add("letter/1.png", "hand")
    books.update()
    books.read("quill")
    before = books.files()
    shutil.rmtree(books.index)
    books.update(exclude="letter")
    books.read()
    assert books.files() == before


def test_a_moved_index_keeps_its_out_and_another_is_refused(books):
    books.read("quill")
    books.index = books.index.rename(books.folder / "moved")
    assert counts(books.read()) == (0, 3, 0)

    other = Library(books.folder / "other")
    other.add("book/1.png")
    other.update()
    other.out = books.out
    with pytest.raises(ScriptidError, match="holds the files of"):
        other.read("quill")


def test_a_read_only_index_has_its_text_and_options_in_out(books, read_only):
    with read_only:
        done = books.read("quill")
        assert "Read-only" in done.not_stored and counts(done) == (3, 0, 0)
        assert counts(books.read(format="alto")) == (0, 3, 0)
    assert "quill" in (books.out / "book/0002.alto.xml").read_text()

    done = books.read()
    assert (counts(done), done.not_stored, len(searchable(books))) == ((0, 3, 0), None, 4)


@pytest.mark.parametrize("writes", [0, 3, 8])
def test_a_full_disk_stops_the_run_and_harms_no_file(books, monkeypatch, writes):
    room = iter(range(writes))
    sync = os.fsync

    def is_in_out(descriptor):
        drafts = books.out.rglob(".scriptid-draft-*")
        return any(os.path.samestat(draft.stat(), os.fstat(descriptor)) for draft in drafts)

    def fill(descriptor):
        if is_in_out(descriptor) and next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", fill)
    with pytest.raises(FatalError, match=r"The disk under .* is full"):
        books.read("quill")
    assert all(data.endswith(b"\n") for data in books.files().values())
    monkeypatch.setattr(os, "fsync", sync)
    done = books.read("quill")
    assert (done.pages_failed, done.left_alone, len(books.files())) == (0, [], 6)


def test_an_empty_mark_of_an_earlier_release_refuses_nothing(books):
    books.out.mkdir()
    (books.out / "scriptid-ocr.txt").touch()
    assert counts(books.read("quill")) == (3, 0, 0)


def test_out_is_no_part_of_the_archive_and_may_not_lie_in_the_index(books):
    books.out = books.archive / "text"
    books.read("quill", format="pdf")
    books.export("scans/book/workspace", format="page", images=True)
    assert books.update().pages_processed == 0
    assert scriptid.skipped(books.index)["source"].to_pylist() == [
        "book/workspace",
        "notes.txt",
        "text",
    ]

    books.out = books.index / "text"
    with pytest.raises(UsageError, match="part of the index"):
        books.read()
    with pytest.raises(UsageError, match="part of the index"):
        books.export("index/alto", format="alto")


def test_a_source_may_be_named_document_pdf(books):
    books.read("quill", format="txt,pdf")
    books.add("book/document.pdf/1.png")
    assert books.update().pages_failed == 0
    done = books.read(format="txt,pdf")
    assert (done.pages_failed, done.left_alone) == (0, [])
    assert {"book/document%.pdf", "book/document.pdf/document.pdf"} < {*books.files()}


def test_a_run_with_nothing_to_do_starts_no_cluster_and_opens_no_page_s_file(books, monkeypatch):
    first = books.read("nobody", format="txt,pdf")
    monkeypatch.setattr("scriptid.jobs.run.open_pool", None)
    monkeypatch.setattr("scriptid.exports.folder.destination.Destination.digest", None)
    done = scriptid.ocr(books.index, books.out, format="txt,pdf", prefect=False)
    assert (counts(done), done.left) == ((0, 2, 0), first.left)
    record = json.loads((books.index / f"runs/{done.run}.json").read_text())
    assert (record["job"], record["pages_unchanged"]) == ("ocr", 2)


def test_an_export_writes_only_what_has_changed(books):
    assert books.export("alto", format="alto").files == 3
    assert books.export("alto", format="alto").files == 0
    scriptid.correct(books.index, "book", 1, "Grek")
    scriptid.correct(books.index, "book", 2, "Grek")
    (books.folder / "alto/book/0002.xml").write_text("mine")
    done = books.export("alto", format="alto")
    assert (done.files, done.left_alone) == (1, ["book/0002.xml"])
    assert books.export("alto", format="mods").files == 1
    for options in ({"format": "page"}, {"format": "alto", "images": True}):
        with pytest.raises(ScriptidError, match="Name a new folder"):
            books.export("alto", **options)


def test_a_mistyped_document_is_refused(books):
    with pytest.raises(UsageError, match="No document matches boko"):
        books.read("quill", document="boko")
    assert not books.out.exists()
