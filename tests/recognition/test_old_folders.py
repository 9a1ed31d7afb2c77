"""An index and an OUT of each earlier release go on. `released/make.py` made them."""

import json
import shutil
import tarfile
from pathlib import Path
from unittest.mock import patch

import pikepdf
import pytest

import scriptid
from scriptid.exports.folder.destination import Destination
from scriptid.index.text.rows import TRANSCRIPTS
from scriptid.recognition.engines import tesseract
from tests.here import files_in, ocr
from tests.programs import require
from tests.runs import run_here

FORMATS = "txt,hocr,alto,page,pdf"


class Old:
    def __init__(self, folder, release):
        require("eng" in tesseract.installed(), "Tesseract lacks its English model")
        with tarfile.open(Path(__file__).with_name("released") / f"{release}.tar.gz") as packed:
            packed.extractall(folder, filter="data")
        self.scans, self.index, self.out = (folder / name for name in ("scans", "index", "out"))
        self.routes = folder / "routes.toml"
        manifest = json.loads((self.index / "index.json").read_text())
        if release == "0.1.0":  # its hOCR names the scans by their paths
            for file in self.out.rglob("*.hocr"):
                file.write_text(file.read_text().replace(manifest["base"], str(self.scans)))
        manifest["archive"] = manifest["base"] = str(self.scans)
        (self.index / "index.json").write_text(json.dumps(manifest))

    def read(self, **options):
        return ocr(self.index, self.out, **options)

    def files(self):
        return {name: file.read_bytes() for name, file in files_in(self.out).items()}

    def edit(self, name, before, after):
        data = (self.out / name).read_bytes()
        assert before in data
        (self.out / name).write_bytes(data.replace(before, after, 1))


@pytest.fixture
def second(tmp_path):
    return Old(tmp_path, "0.2.0")


@pytest.fixture
def first(tmp_path):
    return Old(tmp_path, "0.1.0")


@pytest.mark.parametrize("with_routes", [True, False])
def test_no_page_that_the_second_release_read_is_read_again(second, with_routes):
    before = second.files()
    del before["scriptid-ocr.txt"]
    done = second.read(routes=second.routes if with_routes else None)
    assert (done.pages_read, done.pages_unchanged, done.left_alone) == (0, 5, [])
    after = second.files()
    assert after.keys() == before.keys()
    assert all(after[name] == before[name] for name in before if name.endswith(".txt"))
    assert len(scriptid.search(second.index, "by hand")) == 2
    assert not (second.out / ".scriptid%/texts").exists()
    assert second.read().pdfs_written == 0


def test_edits_to_the_second_release_s_files_stay_though_their_size_is_the_same(second):
    names = [f"book/0002.{suffix}" for suffix in ("alto.xml", "hocr", "page.xml", "txt")]
    for name in names:
        second.edit(name, b"second", b"secnod")
    with pikepdf.open(second.out / "book/document.pdf", allow_overwriting_input=True) as pdf:
        pdf.docinfo.Author = "A librarian"
        pdf.save()
    names.append("book/document.pdf")
    before = second.files()
    assert second.read(format=FORMATS).left_alone == names
    assert all(second.files()[name] == before[name] for name in names)


def test_text_that_only_the_second_release_s_out_had_reaches_the_index(second):
    with (
        patch("scriptid.index.transcripts.read") as read,
        patch("scriptid.index.transcripts.commit") as commit,
    ):
        read.return_value = TRANSCRIPTS.empty_table()
        commit.side_effect = OSError("read-only")
        done = second.read()
    assert (done.pages_read, done.pages_unchanged) == (0, 5)
    assert b"by hand" in second.files()["letters/0002.txt"]


@pytest.mark.parametrize("method", ["write", "delete_tree", "delete"])
@pytest.mark.parametrize("calls", [0, 1])
def test_a_killed_upgrade_starts_again(second, method, calls):
    real, left = getattr(Destination, method), iter(range(calls + 2 * (method == "write")))

    def dying(*arguments, **options):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return real(*arguments, **options)

    with patch.object(Destination, method, dying), pytest.raises(KeyboardInterrupt):
        second.read()
    done = second.read(format=FORMATS)
    assert (done.pages_read, done.pages_unchanged, done.left_alone) == (0, 5, [])


def test_pruning_reaches_the_files_of_the_second_release(second):
    shutil.rmtree(second.scans / "letters")
    run_here(second.scans, second.index, model="default", allow_removals=True, prune=True)
    second.read()
    assert {name.partition("/")[0] for name in second.files()} == {"book"}


def test_the_first_release_s_files_stay_until_their_pages_are_read(first, monkeypatch):
    monkeypatch.setattr("scriptid.execution.executor.PAUSE", 0)
    first.edit("book/0002.txt", b"second", b"secnod")
    before = first.files()
    away = (first.scans / "letters").rename(first.scans.with_name("away"))
    done = first.read(format="txt")
    assert (done.pages_read, done.pages_failed) == (3, 2)
    assert done.left_alone == ["book/0002.hocr", "book/0002.txt"]
    after = first.files()
    assert all(after[name] == before[name] for name in after if "letters" in name or "2" in name)
    assert after["book/0001.hocr"] != before["book/0001.hocr"] and len(after) == 10

    away.rename(first.scans / "letters")
    assert first.read(format="txt").pages_read == 2
    assert len(scriptid.search(first.index, "fifth")) == 1
