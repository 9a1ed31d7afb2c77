"""PAGE XML of 2019, as OCR-D uses it."""

from datetime import UTC, datetime
from xml.etree.ElementTree import Element

from scriptid.archive import Archive
from scriptid.exports.markup import RELEASE, SOFTWARE, add, serialise
from scriptid.exports.pages import Node
from scriptid.exports.run import PageFormat
from scriptid.records import Page, Region
from scriptid.scripts import NAMES, english_name

NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
DIRECTIONS = {"ltr": "left-to-right", "rtl": "right-to-left", "ttb": "top-to-bottom"}
# The schema has a closed list of names. These differ from ours.
SPELLINGS = {
    "Aran": "Arabic (Nastaliq variant)",
    "Cans": "Unified Canadian Aboriginal Syllabics",
    "Deva": "Devanagari (Nagari)",
    "Geor": "Georgian (Mkhedruli)",
    "Hani": "Han (Hanzi, Kanji, Hanja)",
    "Hans": "Han (Simplified variant)",
    "Hant": "Han (Traditional variant)",
    "Kore": "Korean (alias for Hangul + Han)",
    "Latf": "Latin (Fraktur variant)",
    "Mtei": "Meitei Mayek (Meithei, Meetei)",
    "Mymr": "Myanmar (Burmese)",
    "Olck": "Ol Chiki (Ol Cemet\u2019, Ol, Santali)",
    "Orya": "Oriya",
    "Zxxx": "Code for unwritten documents",
    "Zyyy": "Code for undetermined script",
    "Zzzz": "Code for uncoded script",
}


def page_xml(page: Page, blocks: list[Node], archive: Archive) -> bytes:
    root, now = Element("PcGts", xmlns=NAMESPACE), datetime.now(UTC).isoformat(timespec="seconds")
    about = add(root, "Metadata")
    for tag, text in {
        "Creator": f"{SOFTWARE} {RELEASE}",
        "Created": now,
        "LastChange": now,
    }.items():
        add(about, tag, text)
    second = next((share.script for share in page.scripts if share.script != page.script), None)
    sheet = add(
        root,
        "Page",
        imageFilename=archive.url_of(page.source),
        imageWidth=page.width,
        imageHeight=page.height,
        orientation=_correction(page.rotation or 0),
        primaryScript=script_entry(page.script or ""),
        secondaryScript=second and script_entry(second),
    )
    if blocks:
        order = add(add(sheet, "ReadingOrder"), "OrderedGroup", id="order")
        for number in range(len(blocks)):
            add(order, "RegionRefIndexed", index=number, regionRef=f"block{number}")
    for number, block in enumerate(blocks):
        area = _add(sheet, "TextRegion", f"block{number}", block.region)
        area.set("orientation", str(_correction(block.region.angle)))
        for line in block.children:
            row = _add(area, "TextLine", f"line{line.region.order}", line.region)
            for word in line.children:
                _add(row, "Word", f"word{word.region.order}", word.region)
    return serialise(root)


def script_entry(code: str) -> str:
    """A taught script is `other`, with its code in the region's `custom`."""
    return f"{code} - {SPELLINGS.get(code) or english_name(code)}" if code in NAMES else "other"


def _correction(angle: float) -> float:
    """Return the clockwise turn that stands something upright, from -180 to 180."""
    return round(180 - (180 + angle) % 360, 1)


def _add(parent: Element, tag: str, name: str, region: Region) -> Element:
    element = add(
        parent,
        tag,
        id=name,
        primaryScript=script_entry(region.script),
        readingDirection=DIRECTIONS[region.direction],
        production="handwritten-cursive" if region.handwritten else "printed",
        custom=f"script {{code:{region.script}; confidence:{region.confidence};}}",
    )
    left, top, right, bottom = region.x, region.y, region.x + region.width, region.y + region.height
    add(element, "Coords", points=f"{left},{top} {right},{top} {right},{bottom} {left},{bottom}")
    return element


FORMAT = PageFormat("xml", page_xml)
