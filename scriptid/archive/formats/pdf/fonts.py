"""Notices text that PDFium leaves out, since neither the file nor this machine has its font."""

import sys
from collections import Counter
from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from scriptid.errors import Unavailable

_MOST_LOST_SHARE = 0.05  # of a page's characters; so few would hardly change its label
_FIRST_AFTER_LATIN = 0x250  # PDFium has fonts of its own for the code points below this
_ANY_FONT_SIZE = 1


def require_fonts(page: pdfium.PdfPage) -> None:
    """Raise `Unavailable` if too many of a page's letters cannot be drawn for lack of a font."""
    if not any(_needs_installed_font(each) for each in page.get_objects([raw.FPDF_PAGEOBJ_TEXT])):
        return
    with closing(page.get_textpage()) as text:
        characters = text.count_chars()
        lost_by_font = Counter(
            font for index in range(characters) if (font := _font_lacking(text, index)) is not None
        )
    if lost_by_font.total() > _MOST_LOST_SHARE * characters:
        [(font, _)] = lost_by_font.most_common(1)
        raise Unavailable(
            f"the PDF does not embed its font {font}, and no installed font "
            "stands in for it: install one, such as Debian's fonts-noto-cjk, or embed it"
        )


def _font_lacking(text: pdfium.PdfTextPage, index: int) -> str | None:
    """Return the name of a character's font if it is a letter that cannot be drawn, else None."""
    code = raw.FPDFText_GetUnicode(text, index)
    if not (_FIRST_AFTER_LATIN <= code <= sys.maxunicode and chr(code).isalpha()):
        return None
    text_object = raw.FPDFText_GetTextObject(text, index)
    font = raw.FPDFTextObj_GetFont(text_object)
    if not _needs_installed_font(text_object):
        return None
    if raw.FPDFFont_GetGlyphPath(font, code, _ANY_FONT_SIZE):
        return None
    return str(pdfium.PdfFont(font).get_base_name())


def _needs_installed_font(text_object: object) -> bool:
    """Say whether some text is visible, and in a font that the file does not embed."""
    if is_invisible_text(text_object):
        return False
    return not raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(text_object))


def is_invisible_text(page_object: object) -> bool:
    """Say whether an object of a page is text that is not drawn, as in a layer made by OCR."""
    return bool(raw.FPDFTextObj_GetTextRenderMode(page_object) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)
