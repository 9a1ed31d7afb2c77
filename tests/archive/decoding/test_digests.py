import io
import subprocess

import numpy as np
import pikepdf
import pypdfium2 as pdfium
import pytest
import tifffile
from PIL import Image

from scriptid.archive import read_file
from scriptid.archive.decoding.raster import Raster
from scriptid.errors import Unavailable
from scriptid.storage.blobs import LocalBlob
from tests.archive.builders import corner, needs_djvulibre, noise, saved, tarred, write, zipped
from tests.archive.formats.test_pdf import BLACK, FULL_PAGE, SCAN, TEXT, image, one_page, stream

A, B, C = (noise((120, 160), seed) for seed in range(3))


@pytest.fixture
def digests(tmp_path, monkeypatch):
    monkeypatch.setattr(Raster, "pixels", lambda *_: pytest.fail("decoded"))
    count = iter(range(100))

    def of(data):
        name = str(next(count))
        return [scan.digest for _, scan in read_file(write(tmp_path, {name: data}) / name)]

    return of


def book(format, *images):
    first, *others = (each.copy() for each in images)
    return saved(first, format, save_all=True, append_images=others)


def test_digests_never_change(digests):
    """Indexes hold these, and corrections hang on them."""
    tiff = io.BytesIO()
    tifffile.imwrite(tiff, np.zeros((2, 2), np.uint8))
    files = b"P5 1 1 255 x", tiff.getvalue(), one_page(TEXT % 0)
    files += (one_page(FULL_PAGE, image(bytes(120 * 160), filter=b"")),)
    assert [digests(data)[0] for data in files] == [
        "98eb90b5bf23c7fdc47fefb40a423b5f",
        "18872dceb6cfbfcdf71470b9e9682a8b",
        "85313c0337e8cd2dacb289717c157ca9",
        "449a9f364214b7e70544b179dded8a4f",
    ]


def test_an_image_is_the_same_wherever_it_lies(digests):
    data = saved(A, "JPEG")
    assert digests(data) == digests(zipped({"x.jpg": data})) == digests(tarred({"y": data}))
    assert digests(data) != digests(saved(B, "JPEG"))


@pytest.mark.parametrize("format", ["TIFF", "PDF"])
@pytest.mark.parametrize("mode", ["1", "L", "P"])
def test_a_page_is_the_same_after_another_is_inserted(digests, format, mode):
    a, b, c = (each.convert(mode) for each in (A, B, C))
    first, second = digests(book(format, a, b))
    new, *old = digests(book(format, c, a, b))
    assert old == [first, second] and len({new, first, second}) == 3
    assert digests(book(format, b)) == [second]


def test_a_tiff_is_the_same_with_other_metadata_but_not_when_turned(digests):
    other = io.BytesIO()
    tifffile.imwrite(
        other, np.asarray(A), bigtiff=True, byteorder=">", rowsperstrip=7, software="x"
    )
    assert digests(other.getvalue()) == digests(saved(A, "TIFF"))
    assert digests(saved(A, "TIFF", tiffinfo={274: 3})) != digests(saved(A, "TIFF"))


def masked(mask):
    return one_page(FULL_PAGE, image(BLACK, b"/SMask 6 0 R"), image(saved(mask, "JPEG")))


def in_form(text):
    return one_page(b"/I Do", stream(b"/Subtype/Form/BBox[0 0 60 80]", text))


PAGES = [
    one_page(FULL_PAGE, SCAN),
    one_page(FULL_PAGE, SCAN, entries=b"/Rotate 90"),
    one_page(FULL_PAGE, SCAN, entries=b"/CropBox[0 0 30 80]"),
    one_page(FULL_PAGE + TEXT % 0, SCAN),
    one_page(TEXT % 0),
    one_page(TEXT.replace(b"W", b"V") % 0),
    one_page(TEXT % 0).replace(b"Helvetica", b"Symbol   "),
    masked(A),
    masked(B),
    in_form(b"0 0 9 9 re f"),
    in_form(b"0 0 9 8 re f"),
]


def test_pdf_pages_differ_by_all_that_they_draw_and_by_nothing_else(digests):
    before = [digests(data)[0] for data in PAGES]
    assert len(set(before)) == len(PAGES)
    assert digests(one_page(FULL_PAGE + TEXT % 3, SCAN)) == before[:1]
    joined, by_pdfium, by_qpdf = pdfium.PdfDocument.new(), io.BytesIO(), io.BytesIO()
    for data in PAGES:
        joined.import_pages(pdfium.PdfDocument(data), index=0)
    joined.save(by_pdfium)
    pikepdf.open(by_pdfium).save(
        by_qpdf, linearize=True, object_stream_mode=pikepdf.ObjectStreamMode.generate
    )
    assert digests(by_pdfium.getvalue()) == digests(by_qpdf.getvalue()) == before[::-1]


def test_pages_in_a_deep_tree_with_shared_resources_keep_their_digests(digests):
    data = book("PDF", A, B, C)
    with pikepdf.open(io.BytesIO(data)) as pdf:
        pages, root, shared = [page.obj for page in pdf.pages], pdf.Root.Pages, {}
        for number, page in enumerate(pages):
            shared[f"/I{number}"] = page.Resources.XObject["/image"]
            page.Contents.write(page.Contents.read_bytes().replace(b"image", b"I%d" % number))
            del page.Resources
        node = pdf.make_indirect(
            pikepdf.Dictionary(Type=root.Type, Kids=pages[:2], Count=2, Parent=root)
        )
        pages[0].Parent = pages[1].Parent = node
        root.Kids, root.Resources = [node, pages[2]], {"/XObject": shared}
        pdf.save(nested := io.BytesIO())
    assert digests(nested.getvalue()) == digests(data)


def test_an_outage_gives_no_digest(tmp_path, monkeypatch):
    def down(*_):
        raise Unavailable("down")

    [(_, scan)] = read_file(write(tmp_path, {"a.pdf": one_page(TEXT % 0)}))
    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(LocalBlob, "fetch", down)
        scan.digest  # noqa: B018
    assert scan.digest == next(read_file(tmp_path))[1].digest


@needs_djvulibre
def test_a_djvu_page_is_the_same_in_another_book_and_with_text(digests, tmp_path):
    def run(*command):
        subprocess.run(command, cwd=tmp_path, check=True)

    for name, page in {"a": corner(), "b": corner().transpose(Image.Transpose.ROTATE_180)}.items():
        page.convert("1").save(tmp_path / "page.pbm")
        run("cjb2", "page.pbm", name)
    alone = [digests((tmp_path / name).read_bytes())[0] for name in "ba"]
    run("djvm", "-c", "book", "b", "a")
    run("djvused", "book", "-s", "-e", 'select 1; set-txt\n(page 0 0 9 9 "word")\n.')
    assert digests((tmp_path / "book").read_bytes()) == alone and alone[0] != alone[1]
