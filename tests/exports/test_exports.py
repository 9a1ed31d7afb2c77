import json
import shutil
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pypdfium2 as pdfium
import pytest
from lxml import etree

import scriptid
from scriptid.exports.formats.page import script_entry
from scriptid.exports.pages import each_page, load_pages
from scriptid.index import transcripts
from scriptid.index.schema import BOX, with_column
from scriptid.index.text.rows import to_rows
from scriptid.index.text.validity import labels_of
from scriptid.scripts import NAMES
from scriptid.storage.store import open_store
from scriptid.transcripts import Transcript
from tests.exports.transcribed import LINES, transcript
from tests.here import export, files_in, working_here
from tests.plugins import added_module
from tests.standin import HOSTILE, page, write_pages


def exported(library, folder, format):
    done = export(library, folder, format=format)
    files = files_in(folder)
    assert done.files == len(files)
    files = {name: file for name, file in files.items() if file.suffix != ".png"}
    assert len(files) == (3 if format == "mods" else 8)
    return files


@pytest.mark.parametrize("format", ["page", "alto"])
def test_exports_pass_their_schemas(library, schemas, tmp_path, format):
    schema = etree.XMLSchema(schemas[format])
    for file in exported(library, tmp_path, format).values():
        schema.assertValid(etree.fromstring(file.read_bytes()))


def test_page_xml_spells_every_script_as_its_schema_does(schemas):
    listed = schemas["page"].xpath("//@value")
    assert {script_entry(code) for code in [*NAMES, "Qaaa"]} <= set(listed)


@pytest.mark.parametrize(
    ("format", "file", "path", "values"),
    [
        ("page", "0001.xml", "//*[local-name()='Page']/@secondaryScript", ["Latn - Latin"]),
        ("alto", "0001.xml", "//*[local-name()='TextLine']/@LANG", ["und-Deva", "und-Latn"]),
        ("hocr", "0001.hocr", "//*[@name='ocr-scripts']/@content", ["Deva Latn"]),
        ("mods", "mods.xml", "//*[@authority='iso15924']/text()", ["Deva"]),
    ],
)
def test_scripts_are_recorded_and_names_stay_text(library, tmp_path, format, file, path, values):
    trees = {
        n: etree.fromstring(f.read_bytes()) for n, f in exported(library, tmp_path, format).items()
    }
    assert trees[f"hindi/{file}"].xpath(path) == values
    [hostile] = [tree for name, tree in trees.items() if name.startswith("=")]
    # XML cannot hold the name, so a format that must name the image has a copy of it.
    name = "0001.png" if format in ("page", "alto") else HOSTILE.replace("\x1b", "\ufffd")
    assert any(name in text for text in hostile.xpath("//@*|//text()"))


@pytest.mark.usefixtures("standin")
def test_annotations_are_in_the_canvas_s_units(run, tmp_path):
    (tmp_path / "1.png").write_bytes(page("Latn"))
    painting = {"items": [{"body": {"id": "1.png", "type": "Image"}}]}
    canvas = {"id": "https://example.org/c1", "width": 800, "height": 400, "items": [painting]}
    (tmp_path / "m.json").write_text(json.dumps({"type": "Manifest", "items": [canvas]}))
    run(tmp_path / "m.json", tmp_path / "index")
    export(tmp_path / "index", tmp_path / "out", format="iiif")

    [note] = json.loads((tmp_path / "out/m.json/0001.json").read_text())["items"]
    assert note["target"] == "https://example.org/c1#xywh=0,0,800,50"
    assert note["body"]["value"] == "Latin (Latn)"


def test_a_new_format_is_one_new_file(library, cli, tmp_path):
    source = """
        from scriptid.exports.run import PageFormat

        FORMAT = PageFormat("code", lambda content: content.page.script.encode())
    """
    formats = added_module("scriptid.exports.formats", "code", source, tmp_path / "formats")
    with formats, working_here():
        assert cli("export", "--no-prefect", library, tmp_path / "out", "--format", "code")[0] == 0
        status, _, message = cli(
            "export", "--no-prefect", library, tmp_path / "other", "--format", "cod"
        )
    assert (tmp_path / "out/hindi/0001.code").read_text() == "Deva"
    assert status == 2
    assert "alto, code, documents" in message


@pytest.mark.parametrize("format", ["mods", "pdf", "txt"])
def test_images_go_only_with_a_format_that_names_them(library, cli, tmp_path, format):
    status, _, message = cli(
        "export", "--no-prefect", library, tmp_path, "--format", format, "--images"
    )
    assert (status, "--images is for" in message) == (2, True)


def test_two_pages_with_one_number_both_get_a_file(library, tmp_path):
    """An earlier release could number them so, after a change of --exclude."""
    index = shutil.copytree(library, tmp_path / "index")
    pages = pq.read_table(file := index / "pages/00000.parquet")
    pq.write_table(with_column(pages, "page", pa.array([1] * len(pages), pa.int32())), file)
    files = exported(index, tmp_path / "out", "alto")
    assert len([name for name in files if name.startswith("hindi/0001-")]) == 3


def test_a_document_in_several_shards_is_one_pdf_in_order(run, small_shards, tmp_path):
    write_pages(tmp_path / "scans/b", 3)
    write_pages(tmp_path / "scans/c", 7)
    run(tmp_path / "scans", tmp_path / "index")
    write_pages(tmp_path / "scans/b", 14)
    (tmp_path / "scans/b/0.png").write_bytes(page("Grek"))
    run(tmp_path / "scans", tmp_path / "index")
    done = export(tmp_path / "index", tmp_path / "out", format="pdf")
    assert (done.files, done.pages_without_text) == (2, 22)
    pdf = pdfium.PdfDocument(tmp_path / "out/b/document.pdf")
    assert [pdf.get_page_label(n) for n in range(len(pdf))] == [*map(str, range(1, 16))]


def test_the_index_s_text_is_exported_until_a_correction_voids_it(run, tmp_path):
    write_pages(tmp_path / "scans", 3)
    run(tmp_path / "scans", index := tmp_path / "index")
    store, read = open_store(index), transcript(LINES[:1])
    texts = {}
    for found in [*each_page(load_pages(store, 0))][:2]:
        [[line]] = (block.children for block in found.blocks())
        box = dict(zip(BOX, line.region.box, strict=True))
        own = Transcript(
            "key", (replace(read.lines[0], **box, words=()),), labels_of(found.page, [line.region])
        )
        texts[found.scan] = own
    transcripts.commit(store, 0, to_rows(texts.items()))

    def exported_text(name):
        done = export(index, tmp_path / name, format="txt")
        assert done.pages_without_text == 3 - done.files
        return [file.read_text() for file in files_in(tmp_path / name).values()]

    assert exported_text("first") == [f"{read.lines[0].text}\n"] * 2
    scriptid.correct(index, ".", 2, "Grek")
    assert exported_text("second")[1] == ""
