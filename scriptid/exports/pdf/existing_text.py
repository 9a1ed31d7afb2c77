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

# Existing text with this share of the letters that OCR read is the page's body, and not a stamp.
BODY_SHARE = 0.5


@dataclass(frozen=True)
class ExistingText:
    """The text that a PDF's page has before scriptid adds any."""

    text: str
    boxes: Sequence[Rectangle]  # around its runs, in the sheet's own space


class TextReader:
    """Takes a page's text from its source, as a viewer would."""

    def __init__(self, archive: Archive) -> None:
        self._opener = Opener(archive)
        self._open_cached = lru_cache(1)(self._open)  # consecutive pages come from the same file

    def read(self, ref: PageRef, index: int) -> ExistingText:
        """Return the text of the page with this `index`, from 0, in the PDF that `ref` is in."""
        file = ref.file._replace(label=None, detail=())  # without what differs from page to page
        with (
            self._open_cached(file).document() as document,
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
    *,
    replace_any: bool,
) -> Sequence[TextLine]:
    """Take out of a sheet any text that is to be replaced, and return which `lines` to add.

    - Existing text in the wrong script is replaced, and with `replace_any` so is all other.
    - Otherwise, existing text that is the page's body stays, and none of OCR's lines is added.
    - A little existing text, such as a stamp, stays too, and the lines elsewhere are added.
    """
    if not existing.text.strip():
        return lines
    is_body = _count_letters(existing.text) >= BODY_SHARE * sum(
        _count_letters(line.text) for line in lines
    )
    is_checkable = can_be_checked(page.scripts)
    is_wrong = is_checkable and disagree(page.scripts, scripts_of_text(existing.text))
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
    return [
        line for line in lines if not _is_covered(to_sheet.transform(_rectangle(line)), existing)
    ]


def _count_letters(text: str) -> int:
    return len("".join(text.split()))


def _rectangle(line: TextLine) -> Rectangle:
    return Rectangle(line.x, line.y, line.x + line.width, line.y + line.height)


def _is_covered(line: Rectangle, existing: ExistingText) -> bool:
    """Say whether the existing text runs along half of a line or more.

    A run of text counts if it overlaps the line by over half the thickness of the thinner one.
    """
    is_horizontal = line.width >= line.height
    covered_length = 0.0
    for box in existing.boxes:
        x_overlap = min(line.urx, box.urx) - max(line.llx, box.llx)
        y_overlap = min(line.ury, box.ury) - max(line.lly, box.lly)
        along, across = (x_overlap, y_overlap) if is_horizontal else (y_overlap, x_overlap)
        box_thickness = box.height if is_horizontal else box.width
        if along > 0 and across > min(box_thickness, line.width, line.height) / 2:
            covered_length += along
    return covered_length >= max(line.width, line.height) / 2
