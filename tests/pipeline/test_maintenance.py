import shutil
import zipfile

import pytest

import scriptid
from tests.runs import by_source, counts, read_table
from tests.standin import StandIn, page, write_pages


def test_a_copied_archive_costs_only_what_differs(run, archive, index, tmp_path):
    write_pages(archive, 3)
    old = run(archive, index).model
    run(archive, index, model=StandIn("second"))
    scriptid.correct(index, ".", 1, "Grek")
    copy = shutil.copytree(archive, tmp_path / "copy", copy_function=shutil.copyfile)
    (copy / "3.png").write_bytes(page("Deva") + b"longer")

    with pytest.raises(scriptid.ScriptidError, match="--moved"):
        run(copy, index)
    assert counts(run(copy, index, moved=True)) == (1, 2, 0)
    assert counts(run(copy, index, model=old)) == (1, 2, 0)
    assert by_source(index) == {"1.png": "Grek", "2.png": "Latn", "3.png": "Deva"}
    assert not any(by_source(index, "source_changed").values())


def test_moving_does_not_hide_a_changed_member_of_the_same_size(run, archive, index):
    for script, is_moved in (("Latn", False), ("Latf", True)):
        with zipfile.ZipFile(archive / "book.zip", "w") as book:
            book.writestr("1.png", page(script).ljust(200, b"\0"))
        assert counts(run(archive, index, moved=is_moved)) == (1, 0, 0)


def test_a_removed_page_keeps_its_result_and_correction_until_pruned(run, archive, index, tmp_path):
    write_pages(archive, 2)
    run(archive, index)
    for number in (1, 2):
        scriptid.correct(index, ".", number, "Grek")
    for prune, analysed, script in [(False, 0, "Grek"), (True, 1, "Latn")]:
        (archive / "2.png").rename(tmp_path / "away")
        assert counts(run(archive, index, prune=prune)) == (0, 1, 1)
        assert len(read_table(index, "results")) == 2 - prune
        (tmp_path / "away").rename(archive / "2.png")
        assert run(archive, index).pages_processed == analysed
        assert by_source(index) == {"1.png": "Grek", "2.png": script}
