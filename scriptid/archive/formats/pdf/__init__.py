"""PDF files. PDFium draws their pages, and pikepdf reads what PDFium does not tell."""

from scriptid.archive.formats import Format, PagedFile
from scriptid.storage.blobs import Blob


def _open(blob: Blob) -> PagedFile:
    from scriptid.archive.formats.pdf.pages import Pdf

    return Pdf(blob)


FORMAT = Format(
    name="PDF",
    suffixes={"pdf"},
    signature=rb".{0,1024}?%PDF-",  # readers allow junk before the header
    open=_open,
    holds="a document",
)
