"""Decides between the text that a PDF's page has and the text that OCR has read on it."""

import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache

import pikepdf
from pikepdf import Rectangle

from scriptid.archive import Archive, PageRef
from scriptid.archive.containers.opener import Opener
from scriptid.archive.formats.pdf.file import PdfFile
from scriptid.archive.references import File
from scriptid.exports.pdf.text_layer import from_pixels
from scriptid.exports.pdf.text_removal import remove_text
from scriptid.index.text.comparison import can_be_checked, disagree, scripts_of_text
from scriptid.records import Page
from scriptid.transcripts import TextLine

logger = logging.getLogger(__name__)

# With this share of the letters that OCR has read, a page's text is its body, and not just a stamp.
BODY = 0.5


@dataclass(frozen=True)
class ExistingText:
    text: str
    boxes: Sequence[Rectangle]  # around its runs, in the sheet's own space


class TextReader:
    """Takes a page's text from its source, as a viewer would."""

    def __init__(self, archive: Archive) -> None:
        self._opener = Opener(archive)
        self._file = lru_cache(1)(self._open)

    def read(self, ref: PageRef, index: int) -> ExistingText:
        with (
            self._file(ref.file._replace(label=None, detail=())).document() as document,
            closing(document[index]) as page,
            closing(page.get_textpage()) as text,
        ):
            boxes = [Rectangle(*text.get_rect(number)) for number in range(text.count_rects())]
            return ExistingText(text.get_text_range(), boxes)

    def _open(self, file: File) -> PdfFile:
        return PdfFile(self._opener.blob(file))


def make_room(
    pdf: pikepdf.Pdf,
    sheet: pikepdf.Page,
    page: Page,
    lines: Sequence[TextLine],
    existing: ExistingText,
    replace_any: bool,
) -> Sequence[TextLine]:
    """Take out of a sheet the text that is to be replaced, and return the lines to add to it."""
    if not existing.text.strip():
        return lines
    is_body = _letters(existing.text) >= BODY * sum(_letters(line.text) for line in lines)
    is_wrong = can_be_checked(page.scripts) and disagree(
        page.scripts, scripts_of_text(existing.text)
    )
    if replace_any or is_wrong:
        try:
            remove_text(pdf, sheet, also_visible=replace_any or is_body)
        except pikepdf.PdfError as error:
            logger.info("Page %d of %s keeps its text: %s", page.page, page.source, error)
            return ()
        return lines
    if is_body:
        return ()
    to_sheet = from_pixels(sheet, page)
    return [line for line in lines if not _is_covered(to_sheet.transform(_box(line)), existing)]


def _letters(text: str) -> int:
    return len("".join(text.split()))


def _box(line: TextLine) -> Rectangle:
    return Rectangle(line.x, line.y, line.x + line.width, line.y + line.height)


def _is_covered(line: Rectangle, existing: ExistingText) -> bool:
    """Say whether the existing text runs along half of a line or more."""
    is_level = line.width >= line.height
    length = 0.0
    for box in existing.boxes:
        across = min(line.urx, box.urx) - max(line.llx, box.llx)
        up = min(line.ury, box.ury) - max(line.lly, box.lly)
        along, depth, own_depth = (across, up, box.height) if is_level else (up, across, box.width)
        if along > 0 and depth > min(own_depth, line.width, line.height) / 2:
            length += along
    return length >= max(line.width, line.height) / 2
