"""Notices text that PDFium leaves out, since neither the file nor this machine has its font."""

from collections import Counter
from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from scriptid.errors import Unavailable

_LOST_SHARE = 0.05  # of a page's characters; fewer would hardly change its label
_LATIN_END = 0x250  # PDFium has fonts of its own for these


def require_fonts(page: pdfium.PdfPage) -> None:
    if all(_is_drawn_from_file(text) for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT])):
        return
    lost: Counter[str] = Counter()
    with closing(page.get_textpage()) as text:
        count = text.count_chars()
        for index in range(count):
            code = raw.FPDFText_GetUnicode(text, index)
            if _LATIN_END <= code < 0x110000 and chr(code).isalpha():
                drawn = raw.FPDFText_GetTextObject(text, index)
                font = raw.FPDFTextObj_GetFont(drawn)
                if not _is_drawn_from_file(drawn) and not raw.FPDFFont_GetGlyphPath(font, code, 1):
                    lost[pdfium.PdfFont(font).get_base_name()] += 1
    if lost.total() > _LOST_SHARE * count:
        raise Unavailable(
            f"the PDF does not embed its font {lost.most_common(1)[0][0]}, and no installed font "
            "stands in for it: install one, such as Debian's fonts-noto-cjk, or embed it"
        )


def _is_drawn_from_file(text: object) -> bool:
    invisible = raw.FPDFTextObj_GetTextRenderMode(text) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
    return bool(invisible or raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(text)))
