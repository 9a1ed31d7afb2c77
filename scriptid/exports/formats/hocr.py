"""hOCR, with or without the words that OCR has read."""

from xml.etree.ElementTree import Element

from scriptid.exports.content import Node, PageContent, word_nodes
from scriptid.exports.format import PageFormat
from scriptid.exports.language_codes import language_tag
from scriptid.exports.markup import RELEASE, SOFTWARE, add, serialise

CAPABILITIES = "ocr_page ocr_carea ocr_par ocr_line ocrx_word ocrp_lang ocrp_dir ocrp_wconf"


def hocr(content: PageContent) -> bytes:
    page, root = content.page, Element("html", xmlns="http://www.w3.org/1999/xhtml")
    head = add(root, "head")
    add(head, "meta", charset="utf-8")
    add(head, "title", f"{page.document}, page {page.page}")
    for name, value in {
        "ocr-system": f"{SOFTWARE} {RELEASE}",
        "ocr-capabilities": CAPABILITIES,
        "ocr-number-of-pages": 1,
        "ocr-scripts": " ".join(share.script for share in page.scripts) or page.script,
    }.items():
        add(head, "meta", name=name, content=value)
    # A quote or a semicolon would end the property.
    image = content.image.replace('"', "%22").replace(";", "%3B")
    about = f'image "{image}"; bbox 0 0 {page.width} {page.height}; ppageno {page.page - 1}'
    sheet = add(add(root, "body"), "div", class_="ocr_page", id="page", title=about)
    spaces: dict[Element, str] = {}
    for number, block in enumerate(content.blocks):
        area = add(sheet, "div", class_="ocr_carea", id=f"block{number}", **_attributes(block))
        paragraph = add(area, "p", class_="ocr_par", **_attributes(block))
        for line in block.children:
            turn = f"; textangle {round(-line.region.angle % 360, 1):g}"
            words = word_nodes(line)
            text = None if words else line.text
            row = add(paragraph, "span", text, class_="ocr_line", **_attributes(line, turn))
            for word in words:
                element = add(row, "span", word.text, class_="ocrx_word", **_attributes(word))
                if word.text:
                    spaces[element] = " " * word.space_after
    return serialise(root, "<!DOCTYPE html>\n", spaces)


def _attributes(node: Node, more: str = "") -> dict[str, str | None]:
    x, y, width, height = node.region.box
    if node.confidence is not None and not node.words:
        more += f"; x_wconf {round(100 * node.confidence)}"
    return {
        "title": f"bbox {x} {y} {x + width} {y + height}{more}",
        "lang": language_tag(node.language, node.region.script),
        "dir": "rtl" if node.region.direction == "rtl" and node.region.level != "word" else None,
    }


FORMAT = PageFormat("hocr", hocr, media_type="text/vnd.hocr+html")
