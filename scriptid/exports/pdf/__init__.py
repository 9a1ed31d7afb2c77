"""Searchable PDFs: each scan as it is stored, under invisible text."""

from scriptid.exports.pdf.document import PdfPage, write_pdf

__all__ = ["PdfPage", "write_pdf"]
