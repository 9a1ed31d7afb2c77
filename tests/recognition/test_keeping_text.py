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


def searchable(library):
    return {row["text"] for row in read_table(library.index, "text")}


def test_edited_and_typed_files_stay_and_are_named(library, cli):
    library.read("nobody")
    edited = (library.out / "book/0001.txt").read_text().replace("press", "PRESS")
    (library.out / "book/0001.txt").write_text(edited)
    (library.out / "book/0002.txt").write_text("typed")
    mine = ["book/0001.txt", "book/0002.txt"]
    for options in ({}, {}, {"hands": "quill"}, {"languages": "fra"}):
        assert library.read(**options).left_alone == mine
        assert [(library.out / name).read_text() for name in mine] == [edited, "typed"]
    assert "quill" in (library.out / "book/0002.hocr").read_text()
    with working_here():
        status, printed, _ = cli("ocr", "--no-prefect", library.index, library.out)
    assert status == 0 and all(name in printed for name in mine)

    (library.out / "book/0002.txt").unlink()
    assert library.read().left_alone == mine[:1]
    assert library.words("book/0002.txt") == [f"quill-{library.hand.name}"]


def test_an_edit_is_noticed_even_if_the_file_s_size_and_time_stay(library):
    library.read("quill")
    before = (file := library.out / "book/0002.txt").stat()
    file.write_text(edited := file.read_text().upper())
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert library.read("pen").left_alone == ["book/0002.txt"]
    assert file.read_text() == edited
    assert library.read().left_alone == ["book/0002.txt"]


def test_a_large_out_is_planned_by_names_and_is_as_safe(library, monkeypatch):
    monkeypatch.setattr("scriptid.exports.plan.MOST_PAGES_TIMED", 0)
    library.read("quill")
    (library.out / "book/0002.txt").write_text("proofread")
    assert library.read().left_alone == []
    (library.out / "book/0001.txt").unlink()
    assert library.read().left_alone == ["book/0002.txt"]
    assert library.words("book/0001.txt") == [f"press-{library.printed.name}"]
    library.read("pen")
    assert library.words("book/0002.txt") == ["proofread"]


def test_a_copy_of_out_is_still_ours(library):
    library.read("quill")
    library.out = shutil.copytree(library.out, library.folder / "copy", copy_function=shutil.copy)
    assert library.read("pen").left_alone == []
    assert library.words("book/0002.txt") == [f"pen-{library.hand.name}"]


def test_routes_are_remembered_also_for_a_new_out_and_without_their_file(library):
    library.read("quill")
    (library.folder / "quill.toml").unlink()
    new = library.add("book/4.png", "hand")
    library.update()
    library.out = library.folder / "other"
    done = library.read(format="alto")
    assert (counts(done), len(done.remembered)) == ((1, 3, 0), 1)
    assert f"quill-{new.name}" in (library.out / "book/0004.alto.xml").read_text()
    assert f"quill-{library.hand.name}" in searchable(library)


def test_an_option_that_came_with_a_document_is_remembered_for_it_alone(library):
    other = library.add("letter/1.png", "hand")
    library.update()
    library.read("quill", languages="heb")
    library.read("pen", document="letter", languages="yid")
    assert counts(library.read()) == (0, 4, 0)
    assert library.words("letter/0001.txt") == [f"pen-{other.name}"]
    assert library.words("book/0002.txt") == [f"quill-{library.hand.name}"]
    assert library.read("quill", languages="auto").remembered == []


def test_a_catalogue_is_remembered(library):
    (file := library.folder / "list.csv").write_text("document,language\nbook,yid\nlater,heb\n")
    library.read("quill", catalogue=file)
    library.add("later/1.png")
    library.update()
    assert counts(library.read()) == (1, 3, 0)
    file.unlink()
    assert counts(library.read()) == (0, 4, 0)
    assert counts(library.read(catalogue="none")) == (4, 0, 0)

    file.write_text("document,shelfmark,language\nMS 1,book,yid\n")
    with pytest.raises(ScriptidError, match="--match"):
        library.read(catalogue=file)
    assert counts(library.read(catalogue=file, match="shelfmark")) == (0, 4, 0)


def test_somebody_else_s_index_starts_no_program(library, tmp_path, monkeypatch):
    routes = tmp_path / "routes.toml"
    routes.write_text("routes = [{engine = 'echo', command = ['echo', 'text', '{image}']}]")
    ocr(library.index, library.out, routes=routes)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a stranger's"))
    assert counts(library.read()) == (0, 3, 0)  # this OUT has run them
    library.out = tmp_path / "a stranger's out"
    with pytest.raises(ScriptidError, match="run other programs"):
        library.read()
    assert counts(ocr(library.index, library.out, routes=routes)) == (0, 3, 0)


@pytest.mark.parametrize("trouble", ["no route", "absent", "failing", "silent"])
def test_text_that_cannot_be_read_again_stays(library, trouble):
    library.read("quill")
    before = library.files()
    if trouble != "no route":
        SCRIBES["pen"].mood = trouble
    library.read("nobody" if trouble == "no route" else "pen")
    assert library.files() == before
    assert {f"quill-{library.hand.name}", f"quill-{library.mixed.name}"} <= searchable(library)


def test_going_back_to_an_engine_reads_nothing(library):
    library.read("quill")
    before = library.files()
    library.read("pen")
    assert library.words("book/0003.txt") == [f"{n}-{library.mixed.name}" for n in ("pen", "press")]
    assert counts(library.read("quill")) == (0, 3, 0)
    assert library.files() == before


def test_a_correction_withdraws_text_and_its_undoing_brings_that_back(library):
    library.read("quill")
    before = library.files()
    scriptid.correct(library.index, "book", 1, "Hebr")
    library.read("nobody")
    assert not any(name.startswith("book/0001") for name in library.files())
    scriptid.correct(library.index, "book", 1, None)
    assert library.read("quill").pages_read == 0
    assert library.files() == before


def test_a_pdf_outlives_an_outage_and_a_damaged_scan(library):
    library.read("quill", format="pdf")
    before = library.files()
    library.add("book/4.png")
    library.update()
    away = (library.archive / "book").rename(library.folder / "away")
    done = library.read("pen")
    assert done.pages_failed == 4 and done.pdfs_written == 0
    assert library.files()["book/document.pdf"] == before["book/document.pdf"]

    away.rename(library.archive / "book")
    (library.archive / "book/1.png").write_bytes(b"damaged")
    library.update()
    done = library.read()
    assert "kept as it was" in done.first_failures[0].error
    assert library.files()["book/document.pdf"] == before["book/document.pdf"]

    library.add("book/1.png", library.printed)
    library.update()
    assert library.read().pdfs_written == 1
    assert len(pypdfium2.PdfDocument(library.files()["book/document.pdf"])) == 4


def test_a_renamed_book_s_pdf_goes_only_when_the_new_one_is_there(library):
    library.read("quill", format="pdf")
    (library.archive / "book").rename(library.archive / "novel")
    library.add("novel/2.png")
    library.update()
    away = (library.archive / "novel").rename(library.folder / "away")
    library.read(format="pdf")
    assert [*library.files()] == ["book/document.pdf"]
    away.rename(library.archive / "novel")
    assert library.read(format="pdf").files_deleted == 1
    assert [*library.files()] == ["novel/document.pdf"]
    assert not (library.out / "book").exists()


def test_a_rescanned_page_keeps_its_files_until_it_has_been_read(library):
    library.read("quill")
    new = library.add("book/2.png", "hand")
    library.update()
    library.read("nobody")
    assert library.words("book/0002.txt") == [f"quill-{library.hand.name}"]
    library.read("pen")
    assert library.words("book/0002.txt") == [f"pen-{new.name}"]


def test_a_page_that_cannot_be_read_does_not_get_the_text_of_the_one_it_pushed_on(library):
    library.read("nobody")
    library.add("book/1.png", "hand")
    library.add("book/4.png", library.printed)
    library.update()
    library.read()
    assert "book/0001.txt" not in library.files()
    assert library.words("book/0004.txt") == [f"press-{library.printed.name}"]


@pytest.mark.parametrize("is_stored", [True, False])
def test_pruning_takes_a_page_out_of_every_file(library, read_only, is_stored):
    gone = library.add("secret/1.png")
    library.update()
    with nullcontext() if is_stored else read_only:
        library.read("quill", format="txt,alto,pdf")
    library.export("workspace", format="page", images=True)
    (library.out / "secret/0001.txt").write_text("mine")
    shutil.rmtree(library.archive / "secret")
    (library.archive / "book/3.png").unlink()
    library.update()
    library.update(prune=True)

    assert library.read(document="book").left_alone == ["secret/0001.txt"]
    library.export("workspace", format="page", images=True)
    assert not [name for name in library.files() if "0003" in name]
    assert [name for name in library.files() if "secret" in name] == ["secret/0001.txt"]
    assert len(pypdfium2.PdfDocument(library.files()["book/document.pdf"])) == 2
    assert not [*(library.out / ".scriptid%").glob("transcripts/*")]
    assert not any(gone.name in word for word in library.stored_words())
    assert len(files_in(library.folder / "workspace")) == 1 + 2 * 2
    assert "secret" not in (library.folder / "workspace/mets.xml").read_text()


def test_an_index_that_is_made_again_deletes_no_text(library):
    library.add("letter/1.png", "hand")
    library.update()
    library.read("quill")
    before = library.files()
    shutil.rmtree(library.index)
    library.update(exclude="letter")
    library.read()
    assert library.files() == before


def test_a_moved_index_keeps_its_out_and_another_is_refused(library):
    library.read("quill")
    library.index = library.index.rename(library.folder / "moved")
    assert counts(library.read()) == (0, 3, 0)

    other = Library(library.folder / "other")
    other.add("book/1.png")
    other.update()
    other.out = library.out
    with pytest.raises(ScriptidError, match="holds the files of"):
        other.read("quill")


def test_a_read_only_index_has_its_text_and_options_in_out(library, read_only):
    with read_only:
        done = library.read("quill")
        assert "Read-only" in done.not_stored and counts(done) == (3, 0, 0)
        assert counts(library.read(format="alto")) == (0, 3, 0)
    assert "quill" in (library.out / "book/0002.alto.xml").read_text()

    done = library.read()
    assert (counts(done), done.not_stored, len(searchable(library))) == ((0, 3, 0), None, 4)


@pytest.mark.parametrize("writes", [0, 3, 8])
def test_a_full_disk_stops_the_run_and_harms_no_file(library, monkeypatch, writes):
    room = iter(range(writes))
    sync = os.fsync

    def is_in_out(descriptor):
        drafts = library.out.rglob(".scriptid-draft-*")
        return any(os.path.samestat(draft.stat(), os.fstat(descriptor)) for draft in drafts)

    def fill(descriptor):
        if is_in_out(descriptor) and next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", fill)
    with pytest.raises(FatalError, match=r"The disk under .* is full"):
        library.read("quill")
    assert all(data.endswith(b"\n") for data in library.files().values())
    monkeypatch.setattr(os, "fsync", sync)
    done = library.read("quill")
    assert (done.pages_failed, done.left_alone, len(library.files())) == (0, [], 6)


def test_an_empty_mark_of_an_earlier_release_refuses_nothing(library):
    library.out.mkdir()
    (library.out / "scriptid-ocr.txt").touch()
    assert counts(library.read("quill")) == (3, 0, 0)


def test_out_is_no_part_of_the_archive_and_may_not_lie_in_the_index(library):
    library.out = library.archive / "text"
    library.read("quill", format="pdf")
    library.export("scans/book/workspace", format="page", images=True)
    assert library.update().pages_processed == 0
    assert scriptid.skipped(library.index)["source"].to_pylist() == [
        "book/workspace",
        "notes.txt",
        "text",
    ]

    library.out = library.index / "text"
    with pytest.raises(UsageError, match="part of the index"):
        library.read()
    with pytest.raises(UsageError, match="part of the index"):
        library.export("index/alto", format="alto")


def test_a_source_may_be_named_document_pdf(library):
    library.read("quill", format="txt,pdf")
    library.add("book/document.pdf/1.png")
    assert library.update().pages_failed == 0
    done = library.read(format="txt,pdf")
    assert (done.pages_failed, done.left_alone) == (0, [])
    assert {"book/document%.pdf", "book/document.pdf/document.pdf"} < {*library.files()}


def test_a_run_with_nothing_to_do_starts_no_cluster_and_opens_no_page_s_file(library, monkeypatch):
    first = library.read("nobody", format="txt,pdf")
    monkeypatch.setattr("scriptid.jobs.run.open_pool", None)
    monkeypatch.setattr("scriptid.exports.folder.destination.Destination.digest", None)
    done = scriptid.ocr(library.index, library.out, format="txt,pdf", prefect=False)
    assert (counts(done), done.left) == ((0, 2, 0), first.left)
    record = json.loads((library.index / f"runs/{done.run}.json").read_text())
    assert (record["job"], record["pages_unchanged"]) == ("ocr", 2)


def test_an_export_writes_only_what_has_changed(library):
    assert library.export("alto", format="alto").files == 3
    assert library.export("alto", format="alto").files == 0
    scriptid.correct(library.index, "book", 1, "Grek")
    scriptid.correct(library.index, "book", 2, "Grek")
    (library.folder / "alto/book/0002.xml").write_text("mine")
    done = library.export("alto", format="alto")
    assert (done.files, done.left_alone) == (1, ["book/0002.xml"])
    assert library.export("alto", format="mods").files == 1
    for options in ({"format": "page"}, {"format": "alto", "images": True}):
        with pytest.raises(ScriptidError, match="Name a new folder"):
            library.export("alto", **options)


def test_a_mistyped_document_is_refused(library):
    with pytest.raises(UsageError, match="No document matches boko"):
        library.read("quill", document="boko")
    assert not library.out.exists()
