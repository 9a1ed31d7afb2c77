from scriptid.archive.formats import Format, PagedFile
from scriptid.storage.blobs import Blob


def _open(blob: Blob) -> PagedFile:
    from scriptid.archive.formats.pdf.pages import Pdf

    return Pdf(blob)


# Readers allow junk before the header.
FORMAT = Format("PDF", {"pdf"}, rb".{0,1024}?%PDF-", _open, "a document")
