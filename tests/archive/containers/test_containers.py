import tarfile
import zipfile
from functools import partial

import pytest

from scriptid.errors import Unavailable, UnreadablePage
from tests.archive.builders import Survey, page, pages, tarred, write, zipped

PACKS = {
    "a.zip": zipped,
    "a.CBZ": partial(zipped, compression=zipfile.ZIP_DEFLATED),
    "lzma.zip": partial(zipped, compression=zipfile.ZIP_LZMA),
    "a.tar": tarred,
    "a.tar.gz": partial(tarred, mode="w:gz"),
    "a.tar.xz": partial(tarred, mode="w:xz"),
}
LONG = "पृष्ठ #" * 20
MEMBERS = {
    "x/10.png": page(30),
    "./x/2.png": page(20),
    "1.png": page(10),
    f"y/{LONG}.jp2": page(40, "JPEG2000"),
    "__MACOSX/._1.png": b"",
    "x/book.pdf": pages(50, 60, format="PDF"),
    "x/fax.tif": pages(70, 80),
    "x/inner.zip": zipped({"1.png": page(90)}),
}


@pytest.mark.parametrize("name", PACKS)
def test_a_container_is_read_in_place(tmp_path, name):
    survey = Survey(write(tmp_path, {name: PACKS[name](MEMBERS)}) / name)
    found = sorted(zip(survey.shades(), survey.column("document", "page", "source"), strict=True))
    assert [shade for shade, _ in found] == list(range(10, 100, 10))
    assert [place for _, place in found] == [
        (name, 1, f"{name}/1.png"),
        (name, 2, f"{name}/x/2.png"),
        (name, 3, f"{name}/x/10.png"),
        (name, 4, f"{name}/y/{LONG}.jp2"),
        *((f"{name}/x/book.pdf", number, f"{name}/x/book.pdf") for number in (1, 2)),
        *((f"{name}/x/fax.tif", number, f"{name}/x/fax.tif") for number in (1, 2)),
        (f"{name}/x/inner.zip", 1, f"{name}/x/inner.zip/1.png"),
    ]


@pytest.mark.parametrize("name", PACKS)
@pytest.mark.parametrize("kept", [0, 0.1, 0.6])
def test_a_truncated_container_is_one_failed_row(tmp_path, name, kept):
    data = PACKS[name](MEMBERS)
    survey = Survey(write(tmp_path, {name: data[: int(len(data) * kept)], "z.png": page(10)}))
    assert survey.column("source") == [name, "z.png"]
    error, shade = survey.shades()
    assert isinstance(error, UnreadablePage) and shade == 10
    assert ("truncated" if kept else "empty") in str(error)


def test_a_tar_cut_between_members_is_not_taken_for_whole(tmp_path):
    data = tarred({"1.png": page(10), "2.png": page(20)})[: 2 * tarfile.BLOCKSIZE]
    assert "truncated TAR" in str(Survey(write(tmp_path, {"a.tar": data})).shades()[0])


def test_a_member_that_fails_its_checksum_costs_only_itself(tmp_path):
    data = zipped({f"{shade}.bmp": page(shade, "BMP") for shade in (10, 20, 30)})
    data = data.replace(bytes([20] * 100), bytes(100), 1)
    first, error, last = Survey(write(tmp_path, {"a.zip": data})).shades()
    assert (first, last) == (10, 30) and "CRC" in str(error)


def test_an_encrypted_member_is_named(tmp_path):
    data = bytearray(zipped({"1.png": page(10)}))
    data[data.index(b"PK\1\2") + 8] |= 1
    assert "password" in str(Survey(write(tmp_path, {"a.zip": data})).shades()[0])


def test_names_from_other_systems_are_read(tmp_path):
    data = zipped({"d\\caf??.png": page(10), "../../up.png": page(20)})
    survey = Survey(write(tmp_path, {"a.zip": data.replace(b"??", "é".encode())}))
    assert survey.column("source") == ["a.zip/../../up.png", "a.zip/d/café.png"]
    assert survey.shades() == [20, 10]


def test_only_a_changed_member_gets_a_new_version(tmp_path):
    files = {"1.bmp": page(10, "BMP"), "2.bmp": page(20, "BMP")}
    before = Survey(write(tmp_path, {"a.zip": zipped(files)})).column("version")
    files["1.bmp"] = page(30, "BMP")
    after = Survey(write(tmp_path, {"a.zip": zipped(files)})).column("version")
    assert before[0] != after[0] and before[1] == after[1]


@pytest.mark.parametrize("name", ["a.zip", "a.tar"])
@pytest.mark.parametrize("already_open", [False, True])
def test_a_container_that_changes_during_a_run_blames_no_page(tmp_path, name, already_open):
    survey = Survey(write(tmp_path, {name: PACKS[name]({"1.png": page(10)})}))
    if already_open:
        assert survey.shades() == [10]
    write(tmp_path, {name: PACKS[name]({"2.bmp": page(20, "BMP")})})
    assert isinstance(survey.shades()[0], Unavailable)
    assert Survey(tmp_path).shades() == [20]


def test_a_link_in_a_tar_is_a_page_or_says_why_not(tmp_path):
    write(tmp_path / "a", {"1.png": page(10)})
    (tmp_path / "a/2.png").symlink_to("1.png")
    (tmp_path / "a/3.png").symlink_to("/elsewhere.png")
    with tarfile.open(tmp_path / "a.tar", "w") as pack:
        pack.add(tmp_path / "a", "a")
    *shades, error = Survey(tmp_path / "a.tar").shades()
    assert shades == [10, 10] and "leads to no file" in str(error)
