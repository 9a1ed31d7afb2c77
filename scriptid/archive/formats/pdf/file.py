"""Keeps a PDF open in PDFium, in bounded memory, and tells storage errors from damage."""

import atexit
import io
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from scriptid.errors import ScriptidError, UnreadablePage, parsing
from scriptid.storage.blobs import Blob, seek_target
from scriptid.storage.prefetch import with_read_ahead

Size = tuple[int, int]  # a width and a height in pixels

# PDFium keeps every image that it has read until the document is closed.
REOPEN_AFTER_BYTES = 8 * 1024**2
_SYNTAX_READ = 512  # PDFium reads syntax in blocks of this size, and each stream in one piece
_SYNTAX_READS_KEPT = 16_384  # it walks the page tree again after each reopening
_END_SEARCHED = 4096  # bytes, for the marker that ends a PDF
_PDFIUM_LOCK = threading.RLock()  # PDFium allows one thread at a time, across all documents
_LIVE_FILES: "weakref.WeakSet[PdfFile]" = weakref.WeakSet()


class UnparsedPage(Exception):
    """pikepdf cannot read a page's objects, although PDFium may draw it."""


class PdfFile:
    """A PDF that PDFium opens on demand, and opens afresh whenever it has read many images."""

    def __init__(self, blob: Blob) -> None:
        self.source = _Source(with_read_ahead(blob))
        # The open document, if any. It is in a list so that the finalizer need not hold `self`.
        self._open: list[pdfium.PdfDocument] = []
        _LIVE_FILES.add(self)
        weakref.finalize(self, _close, self._open)

    @contextmanager
    def document(self) -> Iterator[pdfium.PdfDocument]:
        """Yield the document, which is valid only in the block, and keep other threads out.

        If storage failed meanwhile, that error is raised in place of any other outcome, since
        PDFium carries on without the missing bytes.
        """
        with _PDFIUM_LOCK, parsing("PDF"):
            try:
                if not self._open or self.source.stream_bytes > REOPEN_AFTER_BYTES:
                    self._reopen()
                yield self._open[0]
            finally:
                if error := self.source.error:
                    self.source.error = None
                    _close(self._open)
                    raise error

    def _reopen(self) -> None:
        """Open the document afresh in PDFium, and refuse one that is locked or cut short."""
        _close(self._open)
        self.source.forget_streams()
        try:
            document = pdfium.PdfDocument(self.source)
        except pdfium.PdfiumError as error:
            if error.err_code in {raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY}:
                raise UnreadablePage("the PDF is encrypted, and needs a password") from error
            raise ValueError("its structure cannot be read") from error
        self._open.append(document)
        # PDFium pieces together what is left of a truncated file, and shows lost pages as blank.
        was_repaired = not raw.FPDF_DocumentHasValidCrossReferenceTable(document)
        if was_repaired and not _has_end_marker(self.source.blob):
            _close(self._open)
            raise ValueError("its end is missing")


def _has_end_marker(blob: Blob) -> bool:
    return b"%%EOF" in blob.read(max(blob.size - _END_SEARCHED, 0), blob.size)


def _close(documents: list[pdfium.PdfDocument]) -> None:
    """Close the documents, and empty the list."""
    with _PDFIUM_LOCK:
        while documents:
            documents.pop().close()


@atexit.register
def _close_all() -> None:
    """Close the PDFs that are still open at exit, or PDFium would complain as it shuts down."""
    for file in _LIVE_FILES:
        _close(file._open)


class _Source(io.RawIOBase):
    """The file object that PDFium reads. It notes which streams were read, and any error."""

    def __init__(self, blob: Blob) -> None:
        self.blob = blob
        self._size = blob.size
        self._position = 0
        self._cached_read = lru_cache(_SYNTAX_READS_KEPT)(blob.read)
        self.error: ScriptidError | None = None
        self.stream_bytes = 0  # the total of the streams that have been read
        self.stream_starts: dict[int, set[int]] = {}  # the offsets of those streams, by length

    def forget_streams(self) -> None:
        self.stream_bytes = 0
        self.stream_starts = {}

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = seek_target(offset, whence, position=self._position, size=self._size)
        return self._position

    def readinto(self, buffer: Any) -> int:
        """Fill the buffer. After a storage error, fill it with zeros and keep the error.

        An error cannot be raised through PDFium, which aborts the process if a stream's read fails.
        """
        start = self._position
        length = len(buffer)
        if length > _SYNTAX_READ:
            self.stream_bytes += length
            self.stream_starts.setdefault(length, set()).add(start)
        data = b""
        if not self.error:
            read = self._cached_read if length == _SYNTAX_READ else self.blob.read
            try:
                data = read(start, start + length)
            except ScriptidError as error:
                self.error = error
        memoryview(buffer).cast("B")[:] = data.ljust(length, b"\0")
        return length
