import subprocess

import pytest

from scriptid.archive import read_file
from scriptid.errors import Unavailable
from tests.archive.builders import Survey, assert_shows, corner, needs_djvulibre, write, zipped


@pytest.fixture
def djvu(tmp_path):
    for number, image in enumerate([corner(), corner().rotate(180)]):
        image.convert("1").save(tmp_path / "page.pbm")
        subprocess.run(["cjb2", "-dpi", "400", "page.pbm", f"{number}"], cwd=tmp_path, check=True)
    subprocess.run(["djvm", "-c", "book.djvu", "0", "1"], cwd=tmp_path, check=True)
    return tmp_path / "book.djvu"


@needs_djvulibre
def test_djvu_pages_come_in_order_and_turned(djvu):
    subprocess.run(["djvused", djvu, "-s", "-e", "select 1; set-rotation 1"], check=True)
    first, second = (scan for _, scan in read_file(djvu))
    assert first.dpi == 400
    assert_shows(first, corner().rotate(90, expand=True), 0.3)
    assert_shows(second, corner().rotate(180))


@needs_djvulibre
def test_a_file_of_shared_annotations_in_a_djvu_is_no_page(djvu):
    script = "create-shared-ant; set-ant\n(mode bw)\n."
    subprocess.run(["djvused", djvu, "-s", "-e", script], check=True)
    assert b"DJVI" in djvu.read_bytes()
    assert Survey(djvu).shades() == [190, 190]


@needs_djvulibre
def test_djvu_is_read_from_a_container(djvu, tmp_path):
    survey = Survey(write(tmp_path / "in", {"a.zip": zipped({"b.djvu": djvu.read_bytes()})}))
    assert survey.column("document", "page") == [("a.zip/b.djvu", 1), ("a.zip/b.djvu", 2)]
    assert survey.shades() == [190, 190]


@needs_djvulibre
def test_without_djvulibre_pages_are_counted_and_left_for_later(djvu, monkeypatch):
    monkeypatch.setenv("PATH", "")
    errors = Survey(djvu).shades()
    assert [type(error) for error in errors] == [Unavailable] * 2
    assert "djvulibre-bin" in str(errors[0])


@needs_djvulibre
def test_a_truncated_djvu_fails(djvu):
    djvu.write_bytes(djvu.read_bytes()[:-10])
    assert "truncated DjVu" in str(Survey(djvu).shades()[0])
