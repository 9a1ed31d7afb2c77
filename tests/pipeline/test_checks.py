"""The commands that look and do not write: a dry run, and `verify`."""

import shutil
from functools import partial

import pytest

import scriptid
from scriptid.index.shards import SCHEMAS
from tests.runs import contents
from tests.standin import SLOW_SECONDS, page, write_pages


@pytest.fixture
def verify(cluster, index):
    return partial(scriptid.verify, index, scheduler=cluster.scheduler.address)


@pytest.mark.usefixtures("standin")
def test_a_dry_run_counts_and_estimates_but_writes_nothing(cluster, archive, index):
    write_pages(archive / "a", 30, kind="slow")
    write_pages(archive / "b", 10, kind="slow")
    write_pages(archive / "covers", 1)
    (archive / "notes.docx").write_text("notes")

    found = scriptid.dry_run(archive, index, exclude="covers", scheduler=cluster.scheduler.address)

    assert (found.documents, found.pages, found.pages_to_process) == (2, 40, 40)
    assert {reason.example.partition("/")[0] for reason in found.skipped} == {
        "covers",
        "notes.docx",
    }
    assert found.estimated_seconds * found.workers >= 40 * SLOW_SECONDS - 0.1
    assert not index.exists()


def test_verify_finds_what_the_archive_has_done_since(run, verify, archive, index):
    write_pages(archive, 3)
    run(archive, index)
    assert verify() == []

    (archive / "1.png").unlink()
    (archive / "3.png").write_bytes(page("Thai"))
    changed, renumbered, gone = verify()
    assert changed.startswith("1 pages of the archive are new, changed")
    assert renumbered.startswith("1 pages show an old name")
    assert gone.startswith("1 pages are no longer")


@pytest.mark.usefixtures("small_shards")
@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("index.json", "places/00001.parquet"),
        ("index.json", "results/00001.parquet"),
        ("index.json", "transcripts/00001.parquet"),
        ("index.json", "regions/00001.parquet"),
        ("pages/00000.parquet", "pages/00001.parquet"),
        ("pages/00000.parquet", "pages/copy.parquet"),
    ],
)
def test_verify_names_a_bad_file_and_its_advice_mends_it(
    run, verify, archive, index, source, target
):
    write_pages(archive, 15)
    run(archive, index)
    sound = contents(index)
    shutil.copy(index / source, index / target)

    [problem] = verify()
    assert target in problem
    assert "Delete it" in problem
    (index / target).unlink()
    run(archive, index)
    assert contents(index) == sound


def test_verify_finds_a_page_in_two_shards(run, verify, archive, index):
    write_pages(archive, 2)
    run(archive, index)
    for folder in SCHEMAS:
        shutil.copy(index / folder / "00000.parquet", index / folder / "00001.parquet")
    [problem] = verify()
    assert problem.startswith("2 pages of places/00000.parquet are in places/00001.parquet again")
