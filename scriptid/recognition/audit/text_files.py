"""Takes the text out of ALTO, PAGE, hOCR, DjVu XML and plain text, page by page."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from xml.etree.ElementTree import Element

from scriptid import limits
from scriptid.archive.xml import parse
from scriptid.storage.blobs import Blob
from scriptid.storage.names import suffix_of
from scriptid.tables import text_of

_XML_SUFFIXES = {"xml", "alto"}
_HTML_SUFFIXES = {"hocr", "html", "htm", "xhtml"}
SUFFIXES = {*_XML_SUFFIXES, *_HTML_SUFFIXES, "txt"}
_IMAGE = re.compile(r"""\bimage\s+["']?([^"';]+)""")


@dataclass
class PageText:
    parts: list[str] = field(default_factory=list)
    image: str = ""  # the name of its scan, where the file gives one


def pages_in(name: str, blob: Blob) -> list[PageText]:
    """Return a file's pages. XML and HTML that are not of OCR have none."""
    suffix = suffix_of(name)
    if suffix in _XML_SUFFIXES:
        return _of_xml(parse(blob))
    text = text_of(blob.whole(limits.METADATA_BYTES))
    if suffix in _HTML_SUFFIXES:
        parser = _Hocr()
        parser.feed(text)
        return parser.pages
    # Form feeds part the pages of plain text, and one may end the last.
    return [PageText([page]) for page in re.sub(r"\f\s?\Z", "", text).split("\f")]


def _of_xml(root: Element) -> list[PageText]:
    match root.tag.rpartition("}")[2]:
        case "alto":
            return [
                PageText([word.get("CONTENT", "") for word in page.iterfind(".//{*}String")])
                for page in root.iterfind(".//{*}Page")
            ]
        case "PcGts":
            return _of_page_xml(root)
        case "DjVuXML":
            return [
                PageText([word.text or "" for word in page.iter("WORD")], page.get("usemap", ""))
                for page in root.iter("OBJECT")
            ]
    return []


def _of_page_xml(root: Element) -> list[PageText]:
    """Each level repeats the text of the one below. A file of layout alone has no page of text."""
    for level in "TextLine", "Word", "TextRegion":
        elements = root.iterfind(f".//{{*}}{level}/{{*}}TextEquiv/{{*}}Unicode")
        if parts := [element.text for element in elements if element.text]:
            return [PageText(parts)]
    return []


class _Hocr(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pages: list[PageText] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = dict(attrs)
        if "ocr_page" in (values.get("class") or "").split():
            image = _IMAGE.search(values.get("title") or "")
            self.pages.append(PageText(image=image[1] if image else ""))

    def handle_data(self, data: str) -> None:
        if self.pages and self.lasttag not in {"script", "style"}:
            self.pages[-1].parts.append(data)
