import json

import pytest
from lxml import etree

import scriptid
from scriptid.exports.formats.page import script_entry
from scriptid.scripts import NAMES
from tests.plugins import added_module
from tests.runs import ROOT
from tests.standin import HOSTILE, page

SCHEMAS = ROOT.parent / "shared/formats"
needs_schemas = pytest.mark.skipif(not SCHEMAS.exists(), reason="the schemas are not at hand")


def schema(name):
    tree = etree.parse(SCHEMAS / name)
    for imported in tree.iterfind("{*}import"):
        imported.set("schemaLocation", "xlink.xsd")
    return etree.XMLSchema(tree)


def exported(library, folder, format):
    done = scriptid.export(library, folder, format=format)
    files = {str(f.relative_to(folder)): f for f in folder.rglob("*") if f.is_file()}
    assert done.files == len(files) == (3 if format == "mods" else 8)
    return files


@needs_schemas
@pytest.mark.parametrize(
    ("format", "name"), [("page", "pagecontent-2019.xsd"), ("alto", "alto-4-4.xsd")]
)
def test_exports_pass_their_schemas(library, tmp_path, format, name):
    for file in exported(library, tmp_path, format).values():
        schema(name).assertValid(etree.fromstring(file.read_bytes()))


@needs_schemas
def test_page_xml_spells_every_script_as_its_schema_does():
    listed = etree.parse(SCHEMAS / "pagecontent-2019.xsd").xpath("//@value")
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
    assert any(HOSTILE.replace("\x1b", "\ufffd") in text for text in hostile.xpath("//@*|//text()"))


@pytest.mark.usefixtures("standin")
def test_annotations_are_in_the_canvas_s_units(run, tmp_path):
    (tmp_path / "1.png").write_bytes(page("Latn"))
    painting = {"items": [{"body": {"id": "1.png", "type": "Image"}}]}
    canvas = {"id": "https://example.org/c1", "width": 800, "height": 400, "items": [painting]}
    (tmp_path / "m.json").write_text(json.dumps({"type": "Manifest", "items": [canvas]}))
    run(tmp_path / "m.json", tmp_path / "index")
    scriptid.export(tmp_path / "index", tmp_path / "out", format="iiif")

    [note] = json.loads((tmp_path / "out/m.json/0001.json").read_text())["items"]
    assert note["target"] == "https://example.org/c1#xywh=0,0,800,50"
    assert note["body"]["value"] == "Latin (Latn)"


def test_a_new_format_is_one_new_file(library, cli, tmp_path):
    source = """
        from scriptid.exports.run import PageFormat

        FORMAT = PageFormat("code", lambda page, blocks, archive: page.script.encode())
    """
    with added_module("scriptid.exports.formats", "code", source, tmp_path / "formats"):
        assert cli("export", library, tmp_path / "out", "--format", "code")[0] == 0
        status, _, message = cli("export", library, tmp_path / "other", "--format", "cod")
    assert (tmp_path / "out/hindi/0001.code").read_text() == "Deva"
    assert status == 2
    assert "alto, code, hocr" in message
