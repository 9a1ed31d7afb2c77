import io

import pikepdf
import pytest

from scriptid.archive import Archive, Document, PageRef, discover, expand
from scriptid.recognition.audit.sources import TextFinder
from tests.archive.builders import page, pages, tarred, zipped

SCAN = page(100)
ALTO = """<alto xmlns="http://www.loc.gov/standards/alto/ns-v2#"><Description>Made by</Description>
<Layout><Page><TextLine><String CONTENT="λόγος"/></TextLine></Page></Layout></alto>"""
PAGE = """<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"><Page>
<TextRegion><TextLine><TextEquiv><Unicode>λόγος</Unicode></TextEquiv></TextLine>
<TextEquiv><Unicode>λόγος</Unicode></TextEquiv></TextRegion></Page></PcGts>"""
HOCR = """<html><head><title>Made by</title></head><body>
<div class="ocr_page" title='image "/tmp/id_jp2/id_0007.jp2"'><span>&lambda;όγος</span>
</div></body></html>"""
DJVU = '<DjVuXML><BODY><OBJECT usemap="id_0007.djvu"><WORD>λόγος</WORD></OBJECT></BODY></DjVuXML>'
IMAGES = zipped({"id_jp2/id_0007.jp2": SCAN})


def texts(folder, files):
    """Return the text of each page in an archive of these files, and where it came from."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    archive = Archive.at(folder)
    documents = [found for found in discover(archive) if isinstance(found, Document)]
    refs = [ref for each in documents for ref in expand(archive, each) if isinstance(ref, PageRef)]
    return [
        text and (text.text.strip(), text.source) for text in map(TextFinder(archive).find, refs)
    ]


def pdf_with(*layers):
    pdf, sink = pikepdf.new(), io.BytesIO()
    font = {"/Type": pikepdf.Name.Font, "/Subtype": pikepdf.Name.Type1}
    for layer in layers:
        sheet = pdf.add_blank_page()
        sheet.Resources = {"/Font": {"/F": font | {"/BaseFont": pikepdf.Name.Helvetica}}}
        sheet.Contents = pdf.make_stream(f"BT 3 Tr /F 9 Tf 9 9 Td ({layer}) Tj ET".encode())
    pdf.save(sink)
    return sink.getvalue()


@pytest.mark.parametrize(
    ("scan", "name", "content"),
    [
        ("1.png", "1.txt", "λόγος\r\n\f".encode("utf-8-sig")),
        ("1.png", "1.png.TXT", "λόγος"),
        ("b/1.png", "b/1.alto.xml", ALTO.encode("utf-16")),
        ("b/1.png", "b/1.hocr", HOCR),
        ("b/1.png", "b/page/1.xml", PAGE),
        ("b/PTIFF/01.png", "b/TXT/01.txt", "λόγος"),
        ("images/b/1.png", "ocr/b/1.xml", ALTO),
        ("OCR-D-IMG/OCR-D-IMG_1.png", "OCR-D-OCR-TESS/OCR-D-OCR-TESS_1.xml", PAGE),
        ("id/id_jp2/id_0007.jp2", "id/id_hocr.html", HOCR),
    ],
)
@pytest.mark.parametrize("pack", ["", "a.zip/", "a.tar/b.zip/"])
def test_text_is_found_where_archives_keep_it(tmp_path, scan, name, content, pack):
    files = {scan: SCAN, name: content}
    for container in reversed(pack.split("/")[:-1]):
        files = {container: (zipped if container.endswith("zip") else tarred)(files)}
    assert texts(tmp_path, files) == [("λόγος", pack + name)]


@pytest.mark.parametrize(("name", "content"), [("id_hocr.html", HOCR), ("id_djvu.xml", DJVU)])
def test_an_internet_archive_item_has_its_text_outside_the_zip(tmp_path, name, content):
    assert texts(tmp_path, {"id_jp2.zip": IMAGES, name: content}) == [("λόγος", name)]


def test_a_pdf_gives_its_layer_or_else_its_page_of_the_text_beside_it(tmp_path):
    files = {"b.pdf": pdf_with("layer", ""), "b.txt": "one\ftwo\f"}
    assert texts(tmp_path, files) == [("layer", "b.pdf"), ("two", "b.txt")]


@pytest.mark.parametrize(
    "files",
    [
        {"1.png": SCAN, "1.xml": "<mods>A title</mods>", "1.html": "<p>A note", "10.txt": "ten"},
        {"a/1.png": SCAN, "b/1.txt": "of another book"},
        {"b.tif": pages(1, 2), "b.txt": "a whole book with no page breaks"},
        {"b.pdf": pdf_with("", ""), "b.txt": "one\ftwo\fthree"},
    ],
)
def test_other_text_is_not_taken_for_a_pages(tmp_path, files):
    assert set(texts(tmp_path, files)) == {None}


def test_ocr_comes_before_a_note_of_the_same_name(tmp_path):
    files = {"1.png": SCAN, "1.txt": "a note", "1.xml": ALTO}
    assert texts(tmp_path, files) == [("λόγος", "1.xml")]
