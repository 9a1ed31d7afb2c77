"""Tells from its content whether a file of release 0.1 or 0.2 is still as that release wrote it."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from scriptid.transcripts import Transcript

# Release 0.2 wrote a PDF above either of these sizes in parts, and saved it again to join them.
PART_PAGES = 200
PART_BYTES = 32 * 1024**2
_END_OF_FIRST_HOCR = re.compile(rb"</html>\n<!-- [0-9a-f]{32} -->\n\Z")
_FALSE_SPACE = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef]) (?=[\u3000-\u9fff\uff00-\uffef])")


def has_only_text_of(transcript: Transcript, data: bytes, suffix: str) -> bool:
    """Say whether a page's file has a transcript's lines and no other text, at every level."""
    lines = [line.text for line in transcript.lines]
    try:
        if suffix == "txt":
            return sorted(filter(None, data.decode().split("\n"))) == sorted(lines)
        root = fromstring(data)
    except (SyntaxError, ValueError):
        return False
    expected = _without_spaces(lines)
    return all(_without_spaces(level) == expected for level in _levels(root, suffix))


def _levels(root: Element, suffix: str) -> list[list[str]]:
    """Return the text of each line, once for each level at which the format has it."""
    if suffix == "hocr":
        return [["".join(line.itertext()) for line in _of_class(root, "ocr_line")]]
    lines = root.findall(".//{*}TextLine")
    if suffix == "alto.xml":
        strings = (line.iterfind("{*}String") for line in lines)
        return [["".join(word.get("CONTENT", "") for word in words) for words in strings]]
    text = "{*}TextEquiv/{*}Unicode"
    blocks = [block.text or "" for block in root.iterfind(f".//{{*}}TextRegion/{text}")]
    by_words = []
    for line in lines:
        words = "".join(word.text or "" for word in line.iterfind(f"{{*}}Word/{text}"))
        by_words.append(words or line.findtext(text, ""))
    return ["\n".join(blocks).split("\n"), [line.findtext(text, "") for line in lines], by_words]


def _without_spaces(lines: Iterable[str]) -> list[str]:
    """Return the lines that have text, sorted, and with their spaces taken out."""
    return sorted(filter(None, ("".join(line.split()) for line in lines)))


def is_unchanged_pdf(data: bytes, is_older_than_record: bool) -> bool:
    """Say whether scriptid wrote a PDF, and no other program has saved it since.

    A program that saves a PDF again renews half of its ID, or appends to it.
    """
    import pikepdf

    with suppress(pikepdf.PdfError, pikepdf.PasswordError), pikepdf.open(io.BytesIO(data)) as pdf:
        if not str(pdf.docinfo.get("/Producer")).startswith("scriptid "):
            return False
        first_id, latest_id = pdf.trailer.get("/ID", [b"", None])
        if first_id == latest_id:
            return "/Prev" not in pdf.trailer
        was_joined = len(pdf.pages) > PART_PAGES or len(data) > PART_BYTES
        return was_joined and is_older_than_record
    return False


def page_of_unchanged_pair(hocr: bytes, text: bytes) -> tuple[int, str] | None:
    """Return the page number and the image's URL that an hOCR file of release 0.1 names.

    That release made a page's text from its hOCR. If the two differ now, either may have been
    edited, and None is returned.
    """
    if not _END_OF_FIRST_HOCR.search(hocr):
        return None
    try:
        root = fromstring(hocr)
        about = next(_of_class(root, "ocr_page")).get("title", "")
        [(image, number)] = re.findall(r'image "(.*)";.*ppageno (\d+)', about)
    except (SyntaxError, ValueError, StopIteration):
        return None
    if _text_of(root).encode() != text:
        return None
    return int(number) + 1, image.replace("%22", '"').replace("%3B", ";")


def _text_of(hocr: Element) -> str:
    """Return the text that release 0.1 made of a page's hOCR."""
    blocks = []
    for block in _of_class(hocr, "ocr_carea"):
        lines = (
            " ".join(word.text or "" for word in line) for line in _of_class(block, "ocr_line")
        )
        blocks.append("".join(f"{line}\n" for line in lines))
    return "\n".join(_FALSE_SPACE.sub("", block) for block in blocks if block)


def _of_class(root: Element, name: str) -> Iterator[Element]:
    return root.iterfind(f".//*[@class='{name}']")
