"""The formats of pages that OCR has read."""

import json
from dataclasses import replace

import pytest
from iso639 import iter_langs
from lxml import etree

from scriptid.exports.catalogue.evidence import FoundScript
from scriptid.exports.content import Node, PageContent, line_node, with_text
from scriptid.exports.formats import FORMATS
from scriptid.exports.formats.mods import mods
from scriptid.exports.language_codes import page_language
from scriptid.records import Page
from tests.exports.transcribed import SIDE, transcript

PAGE = Page(page_id="0" * 32, document="a", page=1, source="1.png", width=SIDE, height=SIDE)
PAGE = replace(PAGE, script="Latn", rotation=0, model="4f2a91")
READ = transcript()
TEXTS = [line.text for line in READ.lines]
WITHOUT_WORDS = replace(READ, lines=tuple(replace(line, words=()) for line in READ.lines))


def rendered(format, read=READ):
    """The index knows the first three lines, each in a block, and one more that has no text."""
    regions = [line_node(line).region for line in READ.lines[:3]]
    regions.append(replace(regions[0], order=99))
    blocks = [Node(replace(region, level="block"), [Node(region)]) for region in regions]
    content = PageContent(PAGE, with_text(blocks, read), "/scans/1.png", engines=["kraken & co"])
    return (FORMATS[format][0] if format == "iiif" else FORMATS[format]).render(content)


def lines_of(format, data):
    if format == "txt":
        return data.decode().splitlines()
    if format == "iiif":
        notes = json.loads(data)["items"]
        bodies = [note["body"] for note in notes if "supplementing" in note["motivation"]]
        return [
            etree.fromstring(body["value"]).text if "html" in body["format"] else body["value"]
            for body in bodies
        ]
    root = etree.fromstring(data)
    if format == "hocr":
        return ["".join(line.itertext()).strip() for line in root.xpath("//*[@class='ocr_line']")]
    if format == "alto":
        lines = root.iterfind(".//{*}TextLine")
        return ["".join(part.get("CONTENT", " ") for part in line[1:]) for line in lines]
    return [text.text for text in root.iterfind(".//{*}TextLine/{*}TextEquiv/{*}Unicode")]


@pytest.mark.parametrize("read", [READ, WITHOUT_WORDS])
@pytest.mark.parametrize("format", ["txt", "hocr", "alto", "page", "iiif"])
def test_each_format_holds_the_text_with_its_spaces(format, read):
    assert [*filter(None, lines_of(format, rendered(format, read)))] == TEXTS


@pytest.mark.parametrize("read", [READ, WITHOUT_WORDS])
@pytest.mark.parametrize("format", ["alto", "page"])
def test_text_is_valid(schemas, format, read):
    etree.XMLSchema(schemas[format]).assertValid(etree.fromstring(rendered(format, read)))


def test_alto_names_the_model_and_the_engine():
    alto = etree.fromstring(rendered("alto"))
    assert alto.findtext(".//{*}processingStepSettings") == "model 4f2a91"
    assert [name.text for name in alto.iter("{*}softwareName")] == ["scriptid", "kraken & co"]


def test_words_have_their_box_language_and_confidence():
    hocr, alto, page = (etree.fromstring(rendered(name)) for name in ("hocr", "alto", "page"))
    [word] = hocr.xpath("//*[text()='की']")
    assert (word.get("title"), word.get("lang")) == ("bbox 198 150 242 190; x_wconf 90", "hi-Deva")
    [word] = alto.xpath("//*[@CONTENT='की']")
    assert [*map(word.get, ("HPOS", "WIDTH", "WC", "LANG"))] == ["198", "44", "0.9", "hi-Deva"]
    [word] = page.xpath("//*[text()='की']/../..")
    assert {*word[0].get("points").split()} == {"198,150", "242,150", "242,190", "198,190"}
    assert (word.get("language"), word[1].get("conf")) == ("Hindi", "0.9")


def test_a_line_of_page_xml_is_its_words_in_their_order():
    """OCR-D checks this, and reverses the words under a `readingDirection` of right to left."""
    for line in etree.fromstring(rendered("page")).iterfind(".//{*}TextLine[{*}Word]"):
        words = [word.text for word in line.iterfind("{*}Word//{*}Unicode")]
        assert " ".join(words) == line.findtext("{*}TextEquiv/{*}Unicode")
        assert line.get("readingDirection") != "right-to-left"


def test_page_xml_spells_every_language_as_its_schema_does(schemas):
    names = {page_language(language.pt3) for language in iter_langs()} - {None}
    assert len(names) > 180
    assert names <= set(schemas["page"].xpath("//*[@name='LanguageSimpleType']//@value"))


def test_mods_gives_each_script_of_a_document_its_languages():
    scripts = [FoundScript(code, 1, 1, True, True) for code in ("Deva", "Latf", "Taml")]
    document = {"document": "a", "item": None, "evidence": scripts, "handwritten": True}
    root = etree.fromstring(mods(document | {"languages": ["mar", "deu", "hin"]}))
    pairs = [(language[0].text, language[1].text) for language in root.iterfind("{*}language")]
    assert pairs == [("mar", "Deva"), ("hin", "Deva"), ("ger", "Latf"), ("und", "Taml")]
    assert root.find("{*}typeOfResource").get("manuscript") == "yes"


def test_text_stays_on_its_line_when_a_later_model_numbers_the_lines_otherwise():
    regions = [replace(line_node(line).region, order=1 - line.order) for line in READ.lines[:2]]
    blocks = with_text([Node(regions[0], [*map(Node, regions)])], READ)
    lines = [line for block in blocks for line in block.children]
    assert [line.text for line in lines] == TEXTS
    assert [line.region.order for line in lines] == [1, 0, 2, 3, 4, 5, 6]
