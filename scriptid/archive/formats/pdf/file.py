"""Keeps a PDF open in PDFium, in bounded memory, with storage errors told from damage."""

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
from scriptid.storage.blobs import Blob
from scriptid.storage.prefetch import with_read_ahead

Size = tuple[int, int]

# PDFium keeps every image that it has read until the document is closed.
REOPEN_AFTER_BYTES = 8 * 1024**2
_PARSER_READ = 512  # PDFium reads syntax in blocks of this size, and each stream in one piece
_PARSER_READS_KEPT = 16_384  # it walks the page tree again after each reopening
_END_SEARCHED = 4096
_LOCK = threading.RLock()  # PDFium allows one thread at a time, across all documents
_FILES: "weakref.WeakSet[PdfFile]" = weakref.WeakSet()


class Unparsed(Exception):
    """qpdf cannot read a page that PDFium draws."""


class PdfFile:
    def __init__(self, blob: Blob) -> None:
        self.source = _Source(with_read_ahead(blob))
        self._open: list[pdfium.PdfDocument] = []
        _FILES.add(self)
        weakref.finalize(self, _close, self._open)

    @contextmanager
    def document(self) -> Iterator[pdfium.PdfDocument]:
        with _LOCK, parsing("PDF"):
            try:
                if not self._open or self.source.streamed > REOPEN_AFTER_BYTES:
                    self._reopen()
                yield self._open[0]
            finally:
                if error := self.source.error:  # PDFium carries on without the bytes
                    self.source.error = None
                    _close(self._open)
                    raise error

    def _reopen(self) -> None:
        _close(self._open)
        self.source.forget()
        try:
            self._open.append(pdfium.PdfDocument(self.source))
        except pdfium.PdfiumError as error:
            if error.err_code in {raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY}:
                raise UnreadablePage("the PDF is encrypted, and needs a password") from error
            raise ValueError("its structure cannot be read") from error
        blob = self.source.blob
        # PDFium would piece together what is left, and show the lost pages as blank.
        repaired = not raw.FPDF_DocumentHasValidCrossReferenceTable(self._open[0])
        if repaired and b"%%EOF" not in blob.read(max(blob.size - _END_SEARCHED, 0), blob.size):
            _close(self._open)
            raise ValueError("its end is missing")


def _close(documents: list[pdfium.PdfDocument]) -> None:
    with _LOCK:
        while documents:
            documents.pop().close()


@atexit.register
def _close_all() -> None:
    """A worker keeps its last PDF open, and PDFium would complain of that as it shuts down."""
    for file in _FILES:
        _close(file._open)


class _Source(io.RawIOBase):
    """The file as PDFium reads it."""

    def __init__(self, blob: Blob) -> None:
        self.blob, self._size, self._position = blob, blob.size, 0
        self._syntax = lru_cache(_PARSER_READS_KEPT)(blob.read)
        self.error: ScriptidError | None = None
        self.forget()

    def forget(self) -> None:
        self.streamed = 0
        self.streams: dict[int, set[int]] = {}  # by length, where the streams read so far start

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        start, length = self._position, len(buffer)
        if length > _PARSER_READ:
            self.streamed += length
            self.streams.setdefault(length, set()).add(start)
        try:
            read = self._syntax if length == _PARSER_READ else self.blob.read
            data = b"" if self.error else read(start, start + length)
        except ScriptidError as error:  # it cannot be raised through PDFium
            self.error, data = error, b""
        # PDFium aborts the process when a read of a stream fails.
        memoryview(buffer).cast("B")[:] = data.ljust(length, b"\0")
        return length
