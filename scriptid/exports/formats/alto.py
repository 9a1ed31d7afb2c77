"""ALTO 4. It has no attribute for a script, so that goes into a language tag."""

from xml.etree.ElementTree import Element

from scriptid.archive import Archive
from scriptid.exports.markup import RELEASE, SOFTWARE, add, serialise
from scriptid.exports.pages import Node
from scriptid.exports.run import PageFormat
from scriptid.records import Page, Region


def alto(page: Page, blocks: list[Node], archive: Archive) -> bytes:
    root = Element("alto", xmlns="http://www.loc.gov/standards/alto/ns-v4#", SCHEMAVERSION="4.4")
    about = add(root, "Description")
    add(about, "MeasurementUnit", "pixel")
    add(add(about, "sourceImageInformation"), "fileName", archive.url_of(page.source))
    software = add(add(about, "Processing", ID="scriptid"), "processingSoftware")
    add(software, "softwareName", SOFTWARE)
    add(software, "softwareVersion", RELEASE)
    size = {"WIDTH": page.width, "HEIGHT": page.height}
    sheet = add(
        add(root, "Layout"),
        "Page",
        ID="page",
        PHYSICAL_IMG_NR=page.page,
        PRINTED_IMG_NR=page.label,
        ROTATION=-(page.rotation or 0) % 360,
        LANG=f"und-{page.script}",
        OTHERLANGS=" ".join(f"und-{s.script}" for s in page.scripts if s.script != page.script)
        or None,
        **size,
    )
    space = add(sheet, "PrintSpace", HPOS=0, VPOS=0, **size)
    for number, block in enumerate(blocks):
        turn = round(-block.region.angle % 360, 1)
        area = add(space, "TextBlock", ID=f"block{number}", ROTATION=turn, **_of(block.region))
        for line in block.children:
            way, name = line.region.direction, f"line{line.region.order}"
            row = add(area, "TextLine", ID=name, BASEDIRECTION=way, **_of(line.region))
            for word in line.children or [line]:  # a line must have a string
                add(row, "String", CONTENT=word.text, **_of(word.region))
    return serialise(root)


def _of(region: Region) -> dict[str, object]:
    box = zip(("HPOS", "VPOS", "WIDTH", "HEIGHT"), region.box, strict=True)
    return {**dict(box), "LANG": f"und-{region.script}"}


FORMAT = PageFormat("xml", alto)
