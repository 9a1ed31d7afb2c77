"""ALTO 4. It has no attribute for a script, so that goes into a language tag."""

from xml.etree.ElementTree import Element

from scriptid.exports.content import Node, PageContent
from scriptid.exports.geometry import line_shape, points_text
from scriptid.exports.language_codes import language_tag
from scriptid.exports.markup import RELEASE, SOFTWARE, add, serialise
from scriptid.exports.run import PageFormat
from scriptid.records import Page


def alto(content: PageContent) -> bytes:
    page = content.page
    root = Element("alto", xmlns="http://www.loc.gov/standards/alto/ns-v4#", SCHEMAVERSION="4.4")
    about = add(root, "Description")
    add(about, "MeasurementUnit", "pixel")
    add(add(about, "sourceImageInformation"), "fileName", content.image)
    software = add(add(about, "Processing", ID="scriptid"), "processingSoftware")
    add(software, "softwareName", SOFTWARE)
    add(software, "softwareVersion", RELEASE)
    size = {"WIDTH": page.width, "HEIGHT": page.height}
    others = (language_tag(None, s.script) for s in page.scripts if s.script != page.script)
    sheet = add(
        add(root, "Layout"),
        "Page",
        ID="page",
        PHYSICAL_IMG_NR=page.page,
        PRINTED_IMG_NR=page.label,
        ROTATION=-(page.rotation or 0) % 360,
        LANG=language_tag(None, page.script),
        OTHERLANGS=" ".join(others) or None,
        **size,
    )
    space = add(sheet, "PrintSpace", HPOS=0, VPOS=0, **size)
    for number, block in enumerate(content.blocks):
        turn = round(-block.region.angle % 360, 1)
        area = add(space, "TextBlock", ID=f"block{number}", ROTATION=turn, **_attributes(block))
        for line in block.children:
            _add_line(area, line, page)
    return serialise(root)


def _add_line(block: Element, line: Node, page: Page) -> None:
    shape = line_shape(line, page)
    element = add(
        block,
        "TextLine",
        ID=f"line{line.region.order}",
        BASEDIRECTION=line.region.direction,
        BASELINE=points_text(shape.baseline),
        **_attributes(line),
    )
    add(add(element, "Shape"), "Polygon", POINTS=points_text(shape.outline))
    for word in line.children or [line]:  # a line must have a string
        confidence = word.confidence and round(word.confidence, 4)
        add(element, "String", CONTENT=word.text, WC=confidence, **_attributes(word))
        if word.space_after:
            add(element, "SP")


def _attributes(node: Node) -> dict[str, object]:
    box = zip(("HPOS", "VPOS", "WIDTH", "HEIGHT"), node.region.box, strict=True)
    return {**dict(box), "LANG": language_tag(node.language, node.region.script)}


FORMAT = PageFormat("xml", alto, media_type="application/alto+xml")
