"""The test bed's fetching, from a repository on this disk, and its scoring."""

import subprocess

import pypdfium2
import pytest
from PIL import Image

from benchmarks.testbed import score
from benchmarks.testbed.fetch import fetch, look_of
from benchmarks.testbed.labels import read_pages
from tests.runs import ROOT

SAMPLES = ROOT / "samples/archive"


def commit(repository):
    name = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["add", "."], [*name, "commit", "-qm", "Add scans"]):
        subprocess.run(["git", *arguments], cwd=repository, check=True)
    return subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=repository, text=True).strip()


@pytest.fixture
def published(tmp_path):
    """A row's first fields, for a commit that is no longer the newest."""
    repository = tmp_path / "host/library/scans"
    repository.mkdir(parents=True)
    subprocess.run(["git", "init", "-q"], cwd=repository, check=True)
    subprocess.run(["git", "config", "uploadpack.allowFilter", "true"], cwd=repository, check=True)
    pages = [Image.open(file).reduce(3) for file in sorted(SAMPLES.glob("hindi-reader/*"))]
    pages[0].save(repository / "book.pdf", save_all=True, append_images=pages[1:])
    pages[0].resize((400, 600)).save(repository / "පිටුව 1.png")
    (repository / "large.png").write_text("version https://git-lfs.github.com/spec/v1\n")
    listed = commit(repository)
    third = look_of(pypdfium2.PdfDocument((repository / "book.pdf").read_bytes())[2])
    original = (repository / "පිටුව 1.png").read_bytes()
    (repository / "පිටුව 1.png").unlink()
    commit(repository)
    return {"repository": "library/scans", "commit": listed, "look": third}, original


def test_pages_are_fetched_as_they_were_measured_and_failures_are_named(published, tmp_path):
    row, original = published
    image = row | {"path": "පිටුව 1.png"}
    rows = [
        image | {"file": "same.png", "size": [400, 600]},
        image | {"file": "reduced.jpg", "size": [200, 300]},
        row | {"file": "third.pdf", "path": "book.pdf"},
        image | {"file": "part.jpg", "size": [200, 100]},
        row | {"file": "pointer.png", "path": "large.png"},
        row | {"file": "unlike.pdf", "path": "book.pdf", "look": "f" * 64},
        row | {"file": "lost.png", "path": "lost.png"},
        image | {"file": "gone.png", "repository": "library/gone"},
    ]
    out = tmp_path / "out"
    failures = fetch(rows, out, (tmp_path / "host").as_uri())
    assert {file.name for file in out.iterdir()} == {"same.png", "reduced.jpg", "third.pdf"}
    assert (out / "same.png").read_bytes() == original
    reduced = Image.open(out / "reduced.jpg")
    assert (reduced.format, reduced.size) == ("JPEG", (200, 300))
    assert [*map(look_of, pypdfium2.PdfDocument(out / "third.pdf"))] == [row["look"]]
    assert failures.keys() == {"part.jpg", "pointer.png", "unlike.pdf", "lost.png", "gone.png"}
    assert "LFS" in failures["pointer.png"]
    assert fetch(rows[:3], out, (tmp_path / "nowhere").as_uri()) == {}


def test_no_book_is_in_both_halves_and_every_page_has_an_address():
    rows = read_pages()
    tune, report = ({r["book"] for r in rows if r["half"] == half} for half in ("tune", "report"))
    assert tune.isdisjoint(report)
    assert all(len(row["commit"]) == 40 and row["path"] for row in rows)
    assert all("look" in row for row in rows if row["file"].endswith(".pdf"))


def test_a_wrong_label_scores_nothing():
    row = {"kind": "printed", "level": "page", "has_main_script": True, "rotation": 0}
    rows = [row | {"file": "tamil.jpg", "scripts": ["Taml"]}]
    rows += [row | {"file": "bengali.jpg", "scripts": ["Thai"], "lines": [[0, 0, 5, 5]]}]
    scores = score.score(rows, SAMPLES / "south-asia")
    assert scores["Printed pages: main script"] == [("tamil.jpg", 1), ("bengali.jpg", 0)]
    assert scores["Printed pages: F1 of the line boxes"] == [("bengali.jpg", 0)]
