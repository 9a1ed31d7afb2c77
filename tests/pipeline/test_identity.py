"""Results, corrections and text stay with a scan, whatever it is called."""

import os
import shutil

import pikepdf
import pytest
from PIL import Image

import scriptid
from scriptid.index import scans, shards, transcripts
from scriptid.index.text.rows import to_rows
from scriptid.pipeline.planning import digests
from scriptid.storage.store import open_store
from scriptid.transcripts import TextLine, TextWord, Transcript
from tests.runs import by_source, contents, counts, read_table, run_here
from tests.standin import StandIn, page, write_pages


@pytest.fixture
def run(run_quickly):
    return run_quickly


@pytest.fixture
def book(run, archive, index):
    """Three pages, of which a person has called the second Greek."""
    write_pages(archive / "book", 3, "Deva")
    run(archive, index)
    scriptid.correct(index, "book", 2, "Grek")
    return archive / "book"


@pytest.fixture
def pages_read(monkeypatch):
    """The sources that are read for their digests alone."""
    sources, read = [], digests.read

    def note(archive, pages):
        for ref, scan in read(archive, pages):
            sources.append(ref.source)
            yield ref, scan

    monkeypatch.setattr(digests, "read", note)
    return sources


def corrected(index):
    rows = contents(index)[0].values()
    return {row["source"]: row["source_changed"] for row in rows if row["corrected"]}


def insert(folder, number, data):
    for later in sorted((int(file.stem) for file in folder.iterdir()), reverse=True):
        if later >= number:
            (folder / f"{later}.png").rename(folder / f"{later + 1}.png")
    (folder / f"{number}.png").write_bytes(data)


def test_a_correction_follows_its_scan_when_a_folder_is_renumbered(run, archive, index, book):
    insert(book, 1, page("Thai"))
    summary = run(archive, index)
    assert (counts(summary), summary.pages_moved) == ((1, 3, 0), 3)
    assert corrected(index) == {"book/3.png": False}
    assert sorted(by_source(index).items()) == [
        (f"book/{number}.png", script)
        for number, script in enumerate(["Thai", "Deva", "Grek", "Deva"], 1)
    ]


def test_a_correction_follows_its_page_when_one_is_inserted_in_a_pdf(archive, index, no_pauses):
    first, second, new = (Image.new("L", (90, 120), shade) for shade in (250, 240, 230))
    first.save(archive / "book.pdf", save_all=True, append_images=[second])
    run_here(archive, index)
    scriptid.correct(index, "book.pdf", 2, "Grek")
    new.save(index.parent / "new.pdf")
    with (
        pikepdf.open(archive / "book.pdf", allow_overwriting_input=True) as pdf,
        pikepdf.open(index.parent / "new.pdf") as extra,
    ):
        pdf.pages.insert(0, extra.pages[0])
        pdf.save()

    assert counts(run_here(archive, index)) == (1, 2, 0)
    [row] = scriptid.query(index, script="Grek").to_pylist()
    assert (row["page"], row["source_changed"]) == (3, False)


@pytest.mark.parametrize("prune", [False, True])
def test_a_renamed_folder_costs_no_analysis_and_keeps_its_corrections(run, archive, index, prune):
    write_pages(archive / "old", 120, "Deva")
    (archive / "old/broken.png").write_bytes(b"not a picture")
    run(archive, index)
    scriptid.correct(index, "old", 2, "Grek")
    (archive / "old").rename(archive / "new")

    assert counts(run(archive, index, prune=prune)) == (0, 121, 0)
    assert corrected(index) == {"new/2.png": False}
    assert len(read_table(index, "places")) == len(read_table(index, "results")) == 121


@pytest.mark.usefixtures("small_shards")
def test_files_of_one_size_and_time_are_told_apart(run, archive, index):
    for number, script in enumerate(["Deva"] * 11 + ["Cyrl"], 10):
        (archive / f"{number}.png").write_bytes(page(script).ljust(200, b"\0"))
        os.utime(archive / f"{number}.png", (0, 0))
    run(archive, index)
    for old, new in [(10, 99), (21, 10), (99, 21)]:  # which lie in two shards
        (archive / f"{old}.png").rename(archive / f"{new}.png")

    assert counts(run(archive, index)) == (0, 12, 0)
    assert (by_source(index)["10.png"], by_source(index)["21.png"]) == ("Cyrl", "Deva")


def test_a_touched_page_is_read_once_and_a_new_one_only_for_its_analysis(
    run, archive, index, book, pages_read
):
    write_pages(archive / "more", 2, "Deva")
    assert (counts(run(archive, index)), pages_read) == ((2, 3, 0), [])
    (book / "2.png").touch()
    for _ in range(2):
        assert (counts(run(archive, index)), pages_read) == ((0, 5, 0), ["book/2.png"])
    assert corrected(index) == {"book/2.png": False}


def test_a_stopped_run_does_not_read_again_what_it_has_read(
    run, archive, index, book, pages_read, monkeypatch
):
    book.rename(archive / "renamed")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("scriptid.pipeline.planning.identity.name_changes", lambda *_: 1 / 0)
        run(archive, index)
    assert (counts(run(archive, index)), len(pages_read)) == ((0, 3, 0), 3)
    assert not list(index.glob("digests/*"))


def test_a_rescan_keeps_its_correction_until_the_old_scan_turns_up(run, archive, index, book):
    old = (book / "2.png").read_bytes()
    (book / "2.png").write_bytes(page("Deva"))
    assert run(archive, index, prune=True).corrected_but_changed == 1
    book = book.rename(archive / "renamed")
    run(archive, index)
    assert corrected(index) == {"renamed/2.png": True}

    (book / "9.png").write_bytes(old)
    run(archive, index)
    assert corrected(index) == {"renamed/9.png": False}


def test_a_scan_that_takes_the_name_of_a_deleted_one_is_no_rescan(run, archive, index, book):
    old = (book / "2.png").read_bytes()
    (book / "3.png").replace(book / "2.png")
    assert (counts(run(archive, index)), corrected(index)) == ((0, 2, 1), {})
    (book / "7.png").write_bytes(old)
    assert (counts(run(archive, index)), corrected(index)) == ((0, 3, 0), {"book/7.png": False})


def test_pruning_counts_the_deleted_scans_and_not_the_renamed(run, archive, index, book):
    (book / "1.png").unlink()
    (book / "3.png").rename(book / "9.png")
    assert run(archive, index).scans_pruned == 0
    assert run(archive, index, prune=True).scans_pruned == 1
    assert run(archive, index, prune=True).scans_pruned == 0


def test_a_move_in_two_steps_keeps_the_correction(run, archive, index, book):
    shutil.copytree(book, archive / "copy")
    run(archive, index)
    shutil.rmtree(book)
    assert counts(run(archive, index, prune=True)) == (0, 3, 3)
    assert corrected(index) == {"copy/2.png": False}


@pytest.mark.usefixtures("small_shards")
def test_equal_scans_stay_spread_over_their_shards(run, archive, index):
    (archive / "old").mkdir()
    for number, data in enumerate([page("Zxxx")] * 25):
        (archive / f"old/{number}.png").write_bytes(data)
    run(archive, index)
    (archive / "old").rename(archive / "new")
    assert counts(run(archive, index)) == (0, 25, 0)
    assert [len(shards.read(open_store(index), "places", n)) for n in range(3)] == [10, 10, 5]


def test_every_models_results_and_a_trials_pin_move_too(run, archive, index, book):
    old = scriptid.list_models(index)[0].fingerprint
    tried = run(archive, index, model=StandIn("second"), only_sample=2).model
    book.rename(archive / "renamed")
    assert counts(run(archive, index)) == (0, 3, 0)
    assert scriptid.stats(index).models == {tried: 2, old: 1}
    assert counts(run(archive, index, model=old)) == (0, 3, 0)


def test_text_goes_with_its_scan_and_not_to_a_rescan(run, archive, index, book):
    box = {"x": 0, "y": 0, "width": 5, "height": 1, "script": "Deva", "language": "hin"}
    word = TextWord(**box, text="राम", confidence=0.9)
    more = {"order": 0, "angle": 0.0, "direction": "ltr", "engine": "test", "words": (word,)}
    text = Transcript("key", (TextLine(**box, **more, text="राम", confidence=0.9),))
    store = open_store(index)
    transcripts.commit(
        store, 0, to_rows((row["content"], text) for row in read_table(index, "pages"))
    )
    insert(book, 1, b"an unreadable page")
    (book / "4.png").write_bytes(page("Deva"))

    run(archive, index, model=StandIn("second"))
    read = transcripts.read(store, 0)["scan"].to_pylist()
    with_text = {row["source"] for row in scans.places(store, 0).to_pylist() if row["scan"] in read}
    assert with_text == {"book/2.png", "book/3.png"}


def test_excluded_pages_leave_so_that_no_two_share_a_number(run, archive, index):
    write_pages(archive, 120)
    run(archive, index)
    assert counts(run(archive, index, exclude="1?.png 2?.png".split())) == (0, 100, 20)
    assert sorted(by_source(index, "page").values()) == [*range(1, 101)]
    assert counts(run(archive, index, exclude="")) == (0, 120, 0)


def test_a_page_that_is_not_looked_for_gives_up_a_number_that_another_takes(run, archive, index):
    write_pages(archive, 3)
    run(archive, index)
    (archive / "0.png").write_bytes(page())
    run(archive, index, include="2.png")
    assert by_source(index, "page") == {"1.png": 1, "2.png": 3}
