"""A document that is one whole PDF. It gains text, and keeps all else, such as its bookmarks."""

import logging
import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any, BinaryIO, Self

import pikepdf

from scriptid.archive import Original, Raster
from scriptid.exports.format import DocumentContent, FailedPage
from scriptid.exports.opening import PAGE_ERRORS, ScanOrError, scan_or_raise
from scriptid.exports.pages import IndexedPage
from scriptid.exports.pdf.searchable import TextAdder

logger = logging.getLogger(__name__)


class SourcePdf:
    """The open PDF whose pages are exactly those of a document."""

    def __init__(self, pdf: pikepdf.Pdf, original: Original) -> None:
        self._pdf = pdf
        self._original = original

    @classmethod
    def open(cls, document: DocumentContent, scan: ScanOrError, stack: ExitStack) -> Self | None:
        """Open the PDF that one of a document's scans is from. `stack` will close it.

        Return None unless the document is all pages of that PDF, in order, and nothing else.
        """
        try:
            original = scan.original() if isinstance(scan, Raster) else None
        except PAGE_ERRORS:
            return None
        if not (original and original.open):  # only a PDF has `open`
            return None
        # The only page of a file has frame 0, and otherwise frames count from 1.
        places = [(indexed.ref.source, max(indexed.ref.frame, 1)) for indexed in document.pages()]
        path, _ = places[0]
        if places != [(path, number) for number in range(1, len(places) + 1)]:
            return None
        try:
            file: Any = stack.enter_context(original.open())
            pdf = stack.enter_context(pikepdf.open(file))
            return cls(pdf, original) if len(pdf.pages) == len(places) else None
        except (pikepdf.PdfError, pikepdf.PasswordError) as error:
            logger.info("%s cannot be copied: %s", path, error)
            return None

    def write(
        self,
        document: DocumentContent,
        scans: Iterable[tuple[IndexedPage, ScanOrError]],
        sink: BinaryIO,
    ) -> list[FailedPage]:
        """Write the PDF with its new text, and return the pages that could not be given theirs."""
        text = TextAdder(self._pdf, document)
        failures = []
        for index, (indexed, scan) in enumerate(scans):
            try:
                scan_or_raise(scan)  # a page that has changed must not get the old scan's text
                text.add(self._pdf.pages[index], indexed, index)
            except PAGE_ERRORS as error:
                failures.append((indexed.page, str(error)))
        text.finish()
        if not text.has_added_text and self._original.open:
            with self._original.open() as file:  # an exact copy also keeps a signature valid
                shutil.copyfileobj(file, sink)
        elif self._pdf.is_encrypted:  # pikepdf takes no level of decoding along with encryption
            self._pdf.save(sink, encryption=True, fix_metadata_version=False)
        else:
            self._pdf.save(
                sink,
                encryption=False,
                fix_metadata_version=False,
                stream_decode_level=pikepdf.StreamDecodeLevel.none,
            )
        return failures
