"""hOCR, with or without the words that OCR has read."""

from xml.etree.ElementTree import Element

from scriptid.archive import Archive
from scriptid.exports.markup import RELEASE, SOFTWARE, add, serialise
from scriptid.exports.pages import Node
from scriptid.exports.run import PageFormat
from scriptid.records import Page, Region


def hocr(page: Page, blocks: list[Node], archive: Archive) -> bytes:
    root = Element("html", xmlns="http://www.w3.org/1999/xhtml")
    head = add(root, "head")
    add(head, "meta", charset="utf-8")
    add(head, "title", f"{page.document}, page {page.page}")
    for name, content in {
        "ocr-system": f"{SOFTWARE} {RELEASE}",
        "ocr-capabilities": "ocr_page ocr_carea ocr_par ocr_line ocrx_word ocrp_lang ocrp_dir",
        "ocr-number-of-pages": 1,
        "ocr-scripts": " ".join(share.script for share in page.scripts) or page.script,
    }.items():
        add(head, "meta", name=name, content=content)
    # A quote or a semicolon would end the property.
    image = archive.url_of(page.source).replace('"', "%22").replace(";", "%3B")
    about = f'image "{image}"; bbox 0 0 {page.width} {page.height}; ppageno {page.page - 1}'
    sheet = add(add(root, "body"), "div", class_="ocr_page", id="page", title=about)
    for number, block in enumerate(blocks):
        area = add(sheet, "div", class_="ocr_carea", id=f"block{number}", **_of(block.region))
        paragraph = add(area, "p", class_="ocr_par", **_of(block.region))
        for line in block.children:
            turn = f"; textangle {round(-line.region.angle % 360, 1):g}"
            row = add(paragraph, "span", class_="ocr_line", **_of(line.region, turn))
            for word in line.children:
                sure = f"; x_wconf {round(100 * word.region.confidence)}" if word.text else ""
                add(row, "span", word.text, class_="ocrx_word", **_of(word.region, sure))
    return serialise(root, "<!DOCTYPE html>\n")


def _of(region: Region, more: str = "") -> dict[str, str | None]:
    box = f"bbox {region.x} {region.y} {region.x + region.width} {region.y + region.height}"
    direction = "rtl" if region.direction == "rtl" else None
    return {"title": box + more, "lang": f"und-{region.script}", "dir": direction}


FORMAT = PageFormat("hocr", hocr)
