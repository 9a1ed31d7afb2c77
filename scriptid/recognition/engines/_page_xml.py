"""Lines as PAGE XML for a program to read, and their text from the PAGE XML that it returns."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from scriptid.exports.content import Node, PageContent, merge_nodes
from scriptid.exports.formats import page as page_format
from scriptid.recognition.crops.crop import Crop, Word
from scriptid.records import Page


def request(crops: Sequence[Crop], image: Path, size: tuple[int, int]) -> bytes:
    """Return PAGE XML with a line for each crop, on the page's `image` of this `size`."""
    lines = [Node(replace(crop.region(size), order=n)) for n, crop in enumerate(crops)]
    block = Node(replace(merge_nodes(lines).region, level="block"), lines)
    width, height = size
    page = Page(document=".", page=1, source="", width=width, height=height, script=crops[0].script)
    return page_format.FORMAT.render(PageContent(page, [block], str(image)))


def answers(document: bytes, crops: Sequence[Crop]) -> list[list[Word]]:
    """Return each crop's words. Lines are known by their `id`, and one that is gone has none."""
    lines = {line.get("id"): line for line in fromstring(document).iterfind(".//{*}TextLine")}
    own = [lines.get(f"line{number}") for number in range(len(crops))]
    if all(line is None for line in own):
        raise ValueError("it has no TextLine with the same id")
    return [
        [] if line is None else _words(line, crop) for line, crop in zip(own, crops, strict=True)
    ]


def _words(line: Element, crop: Crop) -> list[Word]:
    """Return the line's Word elements, unless their text differs from the line's own."""
    whole = _texts(line)
    placed = [
        replace(word, span=_span(element, crop))
        for element in line.iterfind("{*}Word")
        for word in _texts(element)
    ]
    agree = [word.text for word in placed] == [word.text for word in whole]
    return placed if agree or not whole else whole


def _texts(element: Element) -> list[Word]:
    """Return the words of an element's main reading, which is the one with the lowest index."""
    readings = element.findall("{*}TextEquiv")
    if (main := min(readings, key=lambda each: int(each.get("index", 0)), default=None)) is None:
        return []
    confidence = float(main.attrib["conf"]) if "conf" in main.attrib else None
    if confidence is not None and not 0 <= confidence <= 1:
        confidence = None
    return [Word(text, confidence) for text in main.findtext("{*}Unicode", "").split()]


def _span(word: Element, crop: Crop) -> tuple[float, float] | None:
    coords = word.find("{*}Coords")
    points = [] if coords is None else coords.get("points", "").split()
    pairs = [point.partition(",") for point in points]
    return crop.span_on_page([(float(x), float(y)) for x, _, y in pairs]) if pairs else None
