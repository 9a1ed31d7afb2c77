"""Adds the text that OCR has read to the sheets of one PDF."""

from collections.abc import Sequence

import pikepdf

from scriptid.exports.format import DocumentContent
from scriptid.exports.pages import IndexedPage
from scriptid.exports.pdf.existing_text import TextReader, make_room
from scriptid.exports.pdf.text_layer import TextLayer
from scriptid.transcripts import TextLine


class TextAdder:
    """Call `add` for each sheet, and `finish` before the PDF is saved."""

    def __init__(self, pdf: pikepdf.Pdf, document: DocumentContent) -> None:
        self._pdf = pdf
        self._replace_any = document.replace_text
        self._reader = TextReader(document.archive)
        self._layer: TextLayer | None = None  # made for the first text, since it adds a font

    @property
    def has_added_text(self) -> bool:
        return self._layer is not None

    def add(self, sheet: pikepdf.Page, indexed: IndexedPage, index_in_source: int | None) -> None:
        """Lay a page's text over its sheet, if it has any, and then turn the sheet upright.

        A sheet that comes from a PDF may have text already, which is then kept or replaced. For
        such a sheet, `index_in_source` is its place in that PDF, from 0.
        """
        page = indexed.page
        lines: Sequence[TextLine] = indexed.transcript.lines if indexed.transcript else ()
        if lines and index_in_source is not None:
            existing = self._reader.read(indexed.ref, index_in_source)
            lines = make_room(
                self._pdf, sheet, page, lines, existing, replace_any=self._replace_any
            )
        if lines:
            self._layer = self._layer or TextLayer(self._pdf)
            self._layer.add(sheet, page, lines)
            sheet.rotate(-(page.rotation or 0), relative=True)

    def finish(self) -> None:
        if self._layer:
            self._layer.finish()
