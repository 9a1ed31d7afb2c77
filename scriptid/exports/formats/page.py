"""PAGE XML of 2019, as OCR-D uses it."""

from datetime import UTC, datetime
from xml.etree.ElementTree import Element

from shapely import Polygon

from scriptid.exports.content import Node, PageContent, merged, unspaced_runs, word_nodes
from scriptid.exports.format import PageFormat
from scriptid.exports.geometry import LineShape, block_outline, line_shape, points_text
from scriptid.exports.language_codes import page_language
from scriptid.exports.markup import RELEASE, SOFTWARE, add, serialise
from scriptid.exports.paths import file_id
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


def page_xml(content: PageContent) -> bytes:
    page, now = content.page, datetime.now(UTC).isoformat(timespec="seconds")
    root = Element("PcGts", xmlns=NAMESPACE, pcGtsId=file_id(page))
    about = add(root, "Metadata")
    add(about, "Creator", f"{SOFTWARE} {RELEASE}")
    add(about, "Created", now)
    add(about, "LastChange", now)
    second = next((share.script for share in page.scripts if share.script != page.script), None)
    sheet = add(
        root,
        "Page",
        imageFilename=content.image,
        imageWidth=page.width,
        imageHeight=page.height,
        orientation=_correction(page.rotation or 0),
        primaryScript=script_entry(page.script or ""),
        secondaryScript=second and script_entry(second),
    )
    if content.blocks:
        order = add(add(sheet, "ReadingOrder"), "OrderedGroup", id="order")
        for number in range(len(content.blocks)):
            add(order, "RegionRefIndexed", index=number, regionRef=f"block{number}")
    for number, block in enumerate(content.blocks):
        shapes = [line_shape(line, page) for line in block.children]
        outline = block_outline(block.region, shapes)
        area = _add(sheet, "TextRegion", f"block{number}", block, outline)
        area.set("orientation", str(_correction(block.region.angle)))
        texts = [_add_line(area, *pair) for pair in zip(block.children, shapes, strict=True)]
        _add_text(area, "\n".join(texts).strip(), None)
    return serialise(root)


def script_entry(code: str) -> str:
    """A taught script is `other`, with its code in the region's `custom`."""
    return f"{code} - {SPELLINGS.get(code) or english_name(code)}" if code in NAMES else "other"


def _correction(angle: float) -> float:
    """Return the clockwise turn that stands something upright, from -180 to 180."""
    return round(180 - (180 + angle) % 360, 1)


def _add_line(block: Element, line: Node, shape: LineShape) -> str:
    """Return the line's text. In PAGE that is its words with a space between each two."""
    name = f"line{line.region.order}"
    element = _add(block, "TextLine", name, line, shape.outline)
    add(element, "Baseline", points=points_text(shape.baseline))
    words = [merged(run) for run in unspaced_runs(word_nodes(line))]
    for number, word in enumerate(words):
        outline = shape.word_outline(word.region)
        own = _add(element, "Word", f"{name}_word{number}", word, outline)
        _add_text(own, word.text, word.confidence)
    text = " ".join(word.text for word in words).strip() or line.text
    _add_text(element, text, line.confidence)
    if words and text and line.region.direction == "rtl":
        # Under this attribute OCR-D reads the words backwards, and other tools do not.
        for holder in (element, block):
            holder.attrib.pop("readingDirection", None)
    return text


def _add(parent: Element, tag: str, name: str, node: Node, outline: Polygon) -> Element:
    region = node.region
    custom = f"script {{code:{region.script}; confidence:{region.confidence};}}"
    element = add(
        parent,
        tag,
        id=name,
        primaryScript=script_entry(region.script),
        readingDirection=DIRECTIONS[region.direction],
        production="handwritten-cursive" if region.handwritten else "printed",
        custom=f"{custom} language {{type:{node.language};}}" if node.language else custom,
        **{"language" if tag == "Word" else "primaryLanguage": page_language(node.language)},
    )
    add(element, "Coords", points=points_text(outline))
    return element


def _add_text(parent: Element, text: str, confidence: float | None) -> None:
    if text:
        add(add(parent, "TextEquiv", conf=confidence and round(confidence, 4)), "Unicode", text)


FORMAT = PageFormat("xml", page_xml, media_type="application/vnd.prima.page+xml")
