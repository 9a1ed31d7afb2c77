"""PAGE XML of 2019, as OCR-D uses it."""

from datetime import UTC, datetime
from xml.etree.ElementTree import Element

from shapely import Polygon

from scriptid.exports.content import Node, PageContent, merge_nodes, unspaced_runs, word_nodes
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


def render(content: PageContent) -> bytes:
    """Return a page's PAGE XML file."""
    page = content.page
    now = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element("PcGts", xmlns=NAMESPACE, pcGtsId=file_id(page))
    metadata = add(root, "Metadata")
    add(metadata, "Creator", f"{SOFTWARE} {RELEASE}")
    add(metadata, "Created", now)
    add(metadata, "LastChange", now)
    other_scripts = [share.script for share in page.scripts if share.script != page.script]
    sheet = add(
        root,
        "Page",
        imageFilename=content.image,
        imageWidth=page.width,
        imageHeight=page.height,
        orientation=_orientation(page.rotation or 0),
        primaryScript=script_entry(page.script or ""),
        secondaryScript=script_entry(other_scripts[0]) if other_scripts else None,
    )
    if content.blocks:
        order = add(add(sheet, "ReadingOrder"), "OrderedGroup", id="order")
        for number in range(len(content.blocks)):
            add(order, "RegionRefIndexed", index=number, regionRef=f"block{number}")
    for number, block in enumerate(content.blocks):
        shapes = [line_shape(line, page) for line in block.children]
        outline = block_outline(block.region, shapes)
        area = _add_region(sheet, "TextRegion", f"block{number}", block, outline)
        area.set("orientation", str(_orientation(block.region.angle)))
        texts = []
        for line, shape in zip(block.children, shapes, strict=True):
            texts.append(_add_line(area, line, shape))
        _add_text(area, "\n".join(texts).strip(), confidence=None)
    return serialise(root)


def script_entry(code: str) -> str:
    """Return a script as the schema lists it, such as `Latn - Latin`.

    A script that the user has taught the model is `other`. Its code is still in the region's
    `custom`.
    """
    return f"{code} - {SPELLINGS.get(code) or english_name(code)}" if code in NAMES else "other"


def _orientation(angle: float) -> float:
    """Return the clockwise turn that stands something upright, from -180 to 180."""
    return round(180 - (180 + angle) % 360, 1)


def _add_line(block: Element, line: Node, shape: LineShape) -> str:
    """Append a line with its baseline and words to a block, and return the line's text.

    In PAGE a line's text must be its words with a space between each two. So words that have no
    space between them are merged into one.
    """
    name = f"line{line.region.order}"
    element = _add_region(block, "TextLine", name, line, shape.outline)
    add(element, "Baseline", points=points_text(shape.baseline))
    words = [merge_nodes(run) for run in unspaced_runs(word_nodes(line))]
    for number, word in enumerate(words):
        outline = shape.word_outline(word.region)
        word_element = _add_region(element, "Word", f"{name}_word{number}", word, outline)
        _add_text(word_element, word.text, word.confidence)
    text = " ".join(word.text for word in words).strip() or line.text
    _add_text(element, text, line.confidence)
    if words and text and line.region.direction == "rtl":
        # Under this attribute OCR-D reads the words backwards, and other tools do not.
        for holder in (element, block):
            holder.attrib.pop("readingDirection", None)
    return text


def _add_region(parent: Element, tag: str, name: str, node: Node, outline: Polygon) -> Element:
    """Append a block, line or word with its labels and its outline. `name` becomes its id."""
    region = node.region
    custom = f"script {{code:{region.script}; confidence:{region.confidence};}}"
    if node.language:
        custom += f" language {{type:{node.language};}}"
    language_attribute = "language" if tag == "Word" else "primaryLanguage"
    element = add(
        parent,
        tag,
        id=name,
        primaryScript=script_entry(region.script),
        readingDirection=DIRECTIONS[region.direction],
        production="handwritten-cursive" if region.handwritten else "printed",
        custom=custom,
        **{language_attribute: page_language(node.language)},
    )
    add(element, "Coords", points=points_text(outline))
    return element


def _add_text(parent: Element, text: str, confidence: float | None) -> None:
    if text:
        rounded = None if confidence is None else round(confidence, 4)
        add(add(parent, "TextEquiv", conf=rounded), "Unicode", text)


FORMAT = PageFormat("xml", render, media_type="application/vnd.prima.page+xml")
