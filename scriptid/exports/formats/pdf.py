"""A searchable PDF for each document: its scans, under the text that OCR has read."""

from typing import BinaryIO

from scriptid.exports.format import DocumentContent, DocumentFormat, FailedPage


def write(document: DocumentContent, sink: BinaryIO) -> list[FailedPage]:
    from scriptid.exports.pdf.document import write_pdf  # slow to import, and only workers need it

    return write_pdf(document, sink)


FORMAT = DocumentFormat("document.pdf", write, needs_scans=True)
