import shutil
import subprocess
from dataclasses import replace

import pikepdf
import pypdfium2 as pdfium
import pytest
import tifffile
from lxml import etree
from PIL import Image

from scriptid.exports.format import DocumentContent
from scriptid.exports.pages import IndexedPage
from scriptid.exports.pdf.document import write_pdf
from scriptid.exports.pdf.word_layout import visual_order
from tests.exports.scans import difference, encoded, pages_in, pdf_of, picture
from tests.exports.transcribed import LINES, transcript
from tests.programs import require

PAPER = picture(size=(1100, 1000))
CARRIERS = {
    "1.png": encoded(PAPER, "PNG"),
    "exif.jpg": encoded(PAPER, "JPEG", orientation=6),
    "turned.pdf": pdf_of(PAPER, rotate=270, crop=[40, 10, 1090, 990]),
}


def write(file, archive, items, **options):
    """Each item is a page, its reference and its transcript."""
    pages = [IndexedPage(page, ref, "", None, (), None, text) for page, ref, text in items]
    file.parent.mkdir(exist_ok=True)
    with file.open("wb") as sink:
        return write_pdf(DocumentContent(lambda: iter(pages), archive, **options), sink)


def written(tmp_path, files, text=lambda page: None, rotation=0, scripts=(), **options):
    (scans := tmp_path / "scans").mkdir()
    for name, data in files.items():
        (scans / name).write_bytes(data)
    archive, pages = pages_in(scans)
    labels = {"rotation": rotation, "scripts": scripts}
    items = [(replace(page, **labels), ref, text(page)) for page, ref, _ in pages]
    file = tmp_path / "out/document.pdf"
    assert write(file, archive, items, **options) == []
    return file, pages


def image_streams(file):
    with pikepdf.open(file) as pdf:
        assert pdf.check_pdf_syntax() == []
        return [i.read_raw_bytes() for page in pdf.pages for i in page.get_images().values()]


def drawn(file, number=0):
    page = pdfium.PdfDocument(file)[number]
    return page.render(240 / max(page.get_size())).to_pil()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        *((f"{turn}.jpg", encoded(picture(), "JPEG", turn)) for turn in range(1, 9)),
        ("gray.jpg", encoded(picture("L"), "JPEG", progressive=True)),
        ("cmyk.jpg", encoded(picture("CMYK"), "JPEG")),
        ("colour.jp2", encoded(picture(), "JPEG2000")),
        ("bare.j2k", encoded(picture("L"), "JPEG2000", no_jp2=True)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_jpeg_and_jpeg_2000_keep_their_bytes_and_look_the_same(tmp_path, name, data):
    file, [(_, _, scan)] = written(tmp_path, {name: data})
    assert image_streams(file) == [data]
    assert difference(drawn(file), scan.image()) < 8


@pytest.mark.parametrize("tags", [{}, {262: 0}, {274: 8}, {282: 204, 283: 98, 296: 2}], ids=str)
def test_group_4_keeps_its_bytes(tmp_path, tags):
    data = encoded(picture("1"), "TIFF", compression="group4", tiffinfo=tags)
    file, [(_, _, scan)] = written(tmp_path, {"1.tif": data})
    with tifffile.TiffFile(tmp_path / "scans/1.tif") as tiff:
        [start], [length] = tiff.pages.first.dataoffsets, tiff.pages.first.databytecounts
    assert image_streams(file) == [data[start : start + length]]
    assert difference(drawn(file), scan.image()) < 8


@pytest.mark.parametrize(
    ("mode", "format", "options"),
    [
        ("RGB", "PNG", {}),
        ("L", "BMP", {}),
        ("1", "TIFF", {"compression": "group4", "strip_size": 300}),
    ],
)
def test_other_scans_lose_nothing(tmp_path, mode, format, options):
    image = Image.effect_noise((120, 90), 80).convert(mode)
    file, _ = written(tmp_path, {f"1.{format.lower()}": encoded(image, format, **options)})
    [shown] = pdfium.PdfDocument(file)[0].get_objects()
    assert difference(shown.get_bitmap().to_pil(), image) == 0


def in_pdfium(file, text):
    """Return the boxes of a text on the page as it is shown, as shares of its sides."""
    page = pdfium.PdfDocument(file)[0]
    letters, bitmap = page.get_textpage(), page.render(1000 / max(page.get_size()))
    search, boxes = letters.search(text, match_case=True), []
    while found := search.get_next():
        rectangles = [letters.get_rect(n) for n in range(letters.count_rects(*found))]
        points = [
            bitmap.get_posconv(page).to_bitmap(*r[n : n + 2]) for r in rectangles for n in (0, 2)
        ]
        xs, ys = zip(*((x / bitmap.width, y / bitmap.height) for x, y in points), strict=True)
        boxes.append((min(xs), min(ys), max(xs), max(ys)))
    return boxes


def upright_box(words, size):
    left, top = min(word.x for word in words), min(word.y for word in words)
    right, bottom = max(w.x + w.width for w in words), max(w.y + w.height for w in words)
    return pytest.approx(
        (left / size[0], top / size[1], right / size[0], bottom / size[1]), abs=0.008
    )


def with_words(tmp_path, name, rotation):
    """Return a PDF, its text as it lies when upright, and the upright page's size."""

    def text(page):
        return transcript(rotation=rotation, size=(page.width, page.height))

    file, [(page, _, _)] = written(tmp_path, {name: CARRIERS[name]}, text, rotation)
    size = (page.height, page.width) if rotation % 180 else (page.width, page.height)
    return file, transcript(size=size), size


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("name", CARRIERS)
def test_pdfium_finds_each_word_and_line_where_the_scan_has_it(tmp_path, name, rotation):
    file, upright, size = with_words(tmp_path, name, rotation)
    for line in upright.lines:
        assert in_pdfium(file, line.text) == [upright_box(line.words, size)], line.text
        for word in line.words if " " in line.text else ():
            assert upright_box([word], size) in in_pdfium(file, word.text), word.text


@pytest.mark.parametrize(
    ("name", "rotation"), [("1.png", 0), ("exif.jpg", 90), ("turned.pdf", 180)]
)
def test_poppler_finds_each_word_where_the_scan_has_it(tmp_path, name, rotation):
    require(shutil.which("pdftotext"), "Poppler is not installed: Debian has poppler-utils")
    file, upright, size = with_words(tmp_path, name, rotation)

    def extracted(*options):
        command = ["pdftotext", "-cropbox", *options, file, "-"]
        return subprocess.run(command, capture_output=True, check=True).stdout

    width, height = pdfium.PdfDocument(file)[0].get_size()
    sides = {"xMin": width, "yMin": height, "xMax": width, "yMax": height}
    boxes = {
        word.text: tuple(float(word.get(edge)) / side for edge, side in sides.items())
        for word in etree.fromstring(extracted("-bbox")).iterfind(".//{*}word")
    }
    text = extracted().decode()
    for line in upright.lines:
        for token in line.text.split():
            assert token in text
            words = [word for word in line.words if word.text in token]
            assert boxes[visual_order(token)] == upright_box(words, size), token


def test_a_line_without_boxes_for_its_words_is_found(tmp_path):
    lines = tuple(replace(line, words=()) for line in transcript().lines)
    whole = replace(transcript(), lines=lines)
    file, _ = written(tmp_path, {"1.png": CARRIERS["1.png"]}, lambda page: whole)
    for line in lines[:3]:
        assert in_pdfium(file, line.text) == [upright_box([line], PAPER.size)]


def test_parts_join_into_one_document_that_keeps_its_page_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr("scriptid.exports.pdf.document.PART_BYTES", 1)
    (scans := tmp_path / "scans").mkdir()
    for number in range(1, 5):
        (scans / f"{number}.jpg").write_bytes(encoded(PAPER, "JPEG"))
    archive, pages = pages_in(scans)
    items = [(page, ref, transcript([LINES[page.page - 1]])) for page, ref, _ in pages]
    items[1] = replace(items[1][0], status="failed", error="damaged"), items[1][1], None
    items[3] = replace(items[3][0], label="iv"), *items[3][1:]
    (scans / "3.jpg").unlink()

    missing = write(tmp_path / "out/document.pdf", archive, items)
    assert [page.page for page, _ in missing] == [2, 3]
    pdf = pdfium.PdfDocument(tmp_path / "out/document.pdf")
    assert [page.get_textpage().get_text_range() for page in pdf] == [
        items[0][2].lines[0].text,
        "Page 2 could not be read.",
        "Page 3 could not be read.",
        items[3][2].lines[0].text,
    ]
    assert [pdf.get_page_label(number) for number in range(4)] == ["1", "2", "3", "iv"]
    assert image_streams(tmp_path / "out/document.pdf") == [encoded(PAPER, "JPEG")] * 2
