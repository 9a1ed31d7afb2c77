"""The images that exports name, for each way in which an archive stores a page."""

import os
import shutil
import zipfile

import pytest
from lxml import etree
from PIL import Image

import scriptid
from tests.exports.scans import difference, encoded, pdf_of
from tests.here import export, files_in
from tests.runs import ROOT
from tests.standin import write_pages

HREF = "{http://www.w3.org/1999/xlink}href"
UPRIGHT = Image.open(ROOT / "tests/vision/pages/five-lines.webp").convert("L")
SIDEWAYS = UPRIGHT.rotate(90, expand=True)
LATIN_1 = os.fsdecode(b"caf\xe9")


@pytest.fixture(scope="module")
def index(cluster, tmp_path_factory):
    scans, index = tmp_path_factory.mktemp("scans"), tmp_path_factory.mktemp("index")
    squashed = UPRIGHT.resize((UPRIGHT.width, UPRIGHT.height // 2)).convert("1")
    for name, data in {
        "plain/1.jpg": encoded(UPRIGHT, "JPEG"),
        "turned/1.png": encoded(SIDEWAYS, "PNG"),
        "exif/1.jpg": encoded(SIDEWAYS, "JPEG", orientation=6),
        "fax/1.tif": encoded(squashed, "TIFF", compression="group4", dpi=(200, 100)),
        f"{LATIN_1}/1.png": encoded(UPRIGHT, "PNG"),
        "a book.pdf": pdf_of(UPRIGHT, pages=2),
    }.items():
        (scans / name).parent.mkdir(exist_ok=True)
        (scans / name).write_bytes(data)
    with zipfile.ZipFile(scans / "pack.zip", "w") as pack:
        pack.writestr("1.jp2", encoded(UPRIGHT, "JPEG2000"))
    scriptid.index_archive(scans, index, prefect=False, scheduler=cluster.scheduler.address)
    return index


def image_named_by(file):
    """Open it as kraken does, and hold it against the size that the file states."""
    sheet = etree.parse(os.fsencode(file)).find("{*}Page")
    image = Image.open(file.parent / sheet.get("imageFilename"))
    assert image.size == (int(sheet.get("imageWidth")), int(sheet.get("imageHeight")))
    assert len(sheet.findall(".//{*}Baseline")) == len(sheet.findall(".//{*}TextLine")) > 0
    return image.convert("L").rotate(-float(sheet.get("orientation")), expand=True)


def test_a_workspace_holds_each_page_with_its_image_wherever_it_is_moved(index, tmp_path):
    done = export(index, tmp_path / "first", format="page", images=True)
    out = shutil.move(tmp_path / "first", tmp_path / "moved")
    mets = etree.parse(out / "mets.xml")
    files = {file.get("ID"): out / file[0].get(HREF) for file in mets.iterfind(".//{*}file")}
    assert {*files.values(), out / "mets.xml"} == set(files_in(out).values())
    assert done.files == 1 + 2 * 8
    for leaf in mets.iterfind(".//{*}div[@TYPE='page']"):
        image, page = (pointer.get("FILEID") for pointer in leaf)
        root = etree.parse(files[page]).getroot()
        assert (root.get("pcGtsId"), root[1].get("imageFilename")) == (page, files[image].name)
        assert difference(image_named_by(files[page]).reduce(8), UPRIGHT) < 12
    assert (out / "plain.0001.jpg").read_bytes() == encoded(UPRIGHT, "JPEG")


def test_without_images_a_file_names_pixels_that_match_its_coordinates(index, tmp_path):
    export(index, tmp_path, format="page")
    for file in tmp_path.glob("*/0001.xml"):
        if not file.parent.suffix:
            assert difference(image_named_by(file).reduce(8), UPRIGHT) < 12
    assert len([*tmp_path.glob("*/0001.png")]) == 3  # for EXIF, the fax, and the name in Latin-1
    second = etree.parse(tmp_path / "a book.pdf/0002.xml").find("{*}Page")
    assert second.get("imageFilename").endswith("/a book.pdf#page=2")


def test_a_scan_whose_name_ends_in_a_noncharacter_gets_a_copy(run, tmp_path):
    """U+FFFF is valid in a file's name, but not in XML."""
    write_pages(tmp_path / "scans", 1)
    (tmp_path / "scans/1.png").rename(tmp_path / "scans/1\uffff.png")
    run(tmp_path / "scans", tmp_path / "index")
    export(tmp_path / "index", tmp_path / "out", format="page")
    page = etree.parse(tmp_path / "out/0001.xml").find("{*}Page")
    assert (tmp_path / "out" / page.get("imageFilename")).is_file()


def test_a_scan_that_has_gone_costs_only_its_page(run, cli, tmp_path):
    write_pages(tmp_path / "scans", 2)
    run(tmp_path / "scans", tmp_path / "index")
    (tmp_path / "scans/1.png").unlink()
    status, out, message = cli(
        "export",
        "--no-prefect",
        tmp_path / "index",
        tmp_path / "out",
        "--format",
        "alto",
        "--images",
    )
    assert (status, out) == (3, "Files written: 3\n")
    assert "Failed: 1.png (page 1 of its document)" in message


@pytest.mark.parametrize("options", [{"format": "pdf"}, {"format": "page", "images": True}])
def test_another_scan_under_the_same_name_is_not_exported(run, tmp_path, options):
    write_pages(tmp_path / "scans", 1)
    run(tmp_path / "scans", tmp_path / "index")
    Image.open(scan := tmp_path / "scans/1.png").point(lambda level: level + 99).save(scan)
    [failure] = export(tmp_path / "index", tmp_path / "out", **options).first_unread
    assert "has changed since it was indexed" in failure.error
