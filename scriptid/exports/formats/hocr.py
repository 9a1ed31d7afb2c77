"""hOCR, with or without the words that OCR has read."""

from xml.etree.ElementTree import Element

from scriptid.exports.content import Node, PageContent, word_nodes
from scriptid.exports.format import PageFormat
from scriptid.exports.language_codes import language_tag
from scriptid.exports.markup import RELEASE, SOFTWARE, add, serialise
from scriptid.records import Page

CAPABILITIES = "ocr_page ocr_carea ocr_par ocr_line ocrx_word ocrp_lang ocrp_dir ocrp_wconf"


def render(content: PageContent) -> bytes:
    """Return a page's hOCR file. Each block is an area with one paragraph."""
    page = content.page
    root = Element("html", xmlns="http://www.w3.org/1999/xhtml")
    _add_head(root, page)
    # A quote or a semicolon would end the property.
    image = content.image.replace('"', "%22").replace(";", "%3B")
    properties = f'image "{image}"; bbox 0 0 {page.width} {page.height}; ppageno {page.page - 1}'
    sheet = add(add(root, "body"), "div", class_="ocr_page", id="page", title=properties)
    after_words: dict[Element, str] = {}
    for number, block in enumerate(content.blocks):
        area = add(sheet, "div", class_="ocr_carea", id=f"block{number}", **_attributes(block))
        paragraph = add(area, "p", class_="ocr_par", **_attributes(block))
        for line in block.children:
            after_words |= _add_line(paragraph, line)
    return serialise(root, "<!DOCTYPE html>\n", tails=after_words)


def _add_head(root: Element, page: Page) -> None:
    head = add(root, "head")
    add(head, "meta", charset="utf-8")
    add(head, "title", f"{page.document}, page {page.page}")
    metadata = {
        "ocr-system": f"{SOFTWARE} {RELEASE}",
        "ocr-capabilities": CAPABILITIES,
        "ocr-number-of-pages": 1,
        "ocr-scripts": " ".join(share.script for share in page.scripts) or page.script,
    }
    for name, value in metadata.items():
        add(head, "meta", name=name, content=value)


def _add_line(paragraph: Element, line: Node) -> dict[Element, str]:
    """Append a line with its words. Return what must follow each read word: a space or nothing."""
    angle = f"; textangle {round(-line.region.angle % 360, 1):g}"  # hOCR counts counterclockwise
    words = word_nodes(line)
    own_text = None if words else line.text
    row = add(paragraph, "span", own_text, class_="ocr_line", **_attributes(line, angle))
    after_words = {}
    for word in words:
        element = add(row, "span", word.text, class_="ocrx_word", **_attributes(word))
        if word.text:
            after_words[element] = " " if word.space_after else ""
    return after_words


def _attributes(node: Node, more_properties: str = "") -> dict[str, str | None]:
    """Return the HTML attributes of a block, line or word. hOCR's own properties go in `title`."""
    x, y, width, height = node.region.box
    if node.confidence is not None and not node.words:
        more_properties += f"; x_wconf {round(100 * node.confidence)}"
    return {
        "title": f"bbox {x} {y} {x + width} {y + height}{more_properties}",
        "lang": language_tag(node.language, node.region.script),
        "dir": "rtl" if node.region.direction == "rtl" and node.region.level != "word" else None,
    }


FORMAT = PageFormat("hocr", render, media_type="text/vnd.hocr+html")
