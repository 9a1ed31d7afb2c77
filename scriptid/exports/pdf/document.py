"""Makes a document's searchable PDF: from its own file if it is a PDF, and else from its scans."""

import shutil
from collections.abc import Iterable
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import pikepdf
from pikepdf import Dictionary, Name

from scriptid.archive import Raster
from scriptid.exports.format import DocumentContent, FailedPage
from scriptid.exports.markup import RELEASE, SOFTWARE
from scriptid.exports.opening import PAGE_ERRORS, ScanOrError, scan_or_raise, with_scans
from scriptid.exports.pages import IndexedPage
from scriptid.exports.pdf.copying import PageCopier
from scriptid.exports.pdf.pictures import add_picture
from scriptid.exports.pdf.searchable import TextAdder
from scriptid.exports.pdf.source_file import SourcePdf
from scriptid.records import Page
from scriptid.storage.scratch import scratch_folder

PART_BYTES = 32 * 1024**2  # of a PDF that are held in memory at a time
LEAST_PAGE_BYTES = PART_BYTES // 200  # that a page counts as, so a part has at most about 200
A4 = (595, 842)  # points


def write_pdf(document: DocumentContent, sink: BinaryIO) -> list[FailedPage]:
    """Write the PDF, and return the pages whose scans could not be read, each with the cause."""
    scans = with_scans(document.archive, document.pages())
    # The first scan that opens tells whether the document is a PDF already.
    opened = []
    for indexed, scan in scans:
        opened.append((indexed, scan))
        if isinstance(scan, Raster):
            break
    _, first_good_scan = opened[-1]
    all_scans = chain(opened, scans)
    with ExitStack() as stack:
        if source := SourcePdf.open(document, first_good_scan, stack):
            return source.write(document, all_scans, sink)
        return _write_from_scans(document, all_scans, sink)


def _write_from_scans(
    document: DocumentContent, scans: Iterable[tuple[IndexedPage, ScanOrError]], sink: BinaryIO
) -> list[FailedPage]:
    """Make a new PDF, in parts that are joined on the disk, so that memory does not grow with it.

    A page without a scan gets a sheet that says so, which keeps the other pages' numbers. Return
    those pages.
    """
    failures = []
    paths: list[Path] = []
    part = None
    with scratch_folder() as scratch:
        for indexed, scan in scans:
            if part and part.size >= PART_BYTES:
                part.save()
                part = None
            if part is None:
                paths.append(scratch / f"{len(paths)}.pdf")
                part = _PartialPdf(paths[-1], document, title=indexed.page.document)
            try:
                part.add(indexed, scan_or_raise(scan))
            except PAGE_ERRORS as error:
                failures.append((indexed.page, str(error)))
                part.add_notice(indexed.page)
        if part:
            part.save()
            with _joined(paths).open("rb") as whole:
                shutil.copyfileobj(whole, sink)
    return failures


class _PartialPdf:
    """Some consecutive pages of a document, as a PDF of their own that will be saved at `path`."""

    def __init__(self, path: Path, document: DocumentContent, title: str) -> None:
        self.size = 0  # in bytes, roughly
        self._path = path
        self._pdf = pikepdf.new()
        self._text = TextAdder(self._pdf, document)
        self._copier = PageCopier(self._pdf)
        self._page_labels: list[object] = []  # as PDF stores them: an index, its label, and so on
        self._pdf.docinfo.Producer = f"{SOFTWARE} {RELEASE}"
        if title != ".":
            self._pdf.docinfo.Title = title

    def add(self, indexed: IndexedPage, scan: Raster) -> None:
        """Append a page with its text. A PDF's page is copied, and any other becomes an image."""
        original = scan.original()
        if (
            original
            and original.kind == "PDF"
            and (copy := self._copier.copy(indexed.ref, original))
        ):
            sheet, size = copy
            index_in_source = original.index
        else:
            sheet, size = add_picture(self._pdf, scan, original)
            index_in_source = None
        try:
            self._text.add(sheet, indexed, index_in_source)
        except PAGE_ERRORS:
            del self._pdf.pages[-1]
            raise
        self._note_last_sheet(indexed.page, size)

    def add_notice(self, page: Page) -> None:
        """Append a sheet that says that this page could not be read."""
        sheet = self._pdf.add_blank_page(page_size=A4)
        font = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
        sheet.add_resource(font, Name.Font, Name.F)
        sheet.contents_add(b"BT /F 14 Tf 72 720 Td (Page %d could not be read.) Tj ET" % page.page)
        self._note_last_sheet(page, size=0)

    def save(self) -> None:
        """Write the file, and close it and those that its pages were copied from."""
        with self._pdf as pdf, closing(self._copier):
            self._text.finish()
            pdf.Root.PageLabels = Dictionary(Nums=self._page_labels)
            pdf.save(
                self._path, min_version="1.7", stream_decode_level=pikepdf.StreamDecodeLevel.none
            )

    def _note_last_sheet(self, page: Page, size: int) -> None:
        """Count the new sheet's size, and have viewers show the page's label or number for it."""
        self.size += max(size, LEAST_PAGE_BYTES)
        label = Dictionary(P=page.label) if page.label else Dictionary(S=Name.D, St=page.page)
        self._page_labels += [len(self._pdf.pages) - 1, label]


def _joined(parts: list[Path]) -> Path:
    """Join some PDFs into one beside them, and return its path.

    A job of qpdf reads each stream only as it writes it. Copying pages here would hold all in
    memory.
    """
    if len(parts) == 1:
        return parts[0]
    whole = parts[0].with_name("whole.pdf")
    job = {
        "inputFile": str(parts[0]),
        "outputFile": str(whole),
        "pages": [{"file": str(part)} for part in parts],
        "decodeLevel": "none",
        "removeUnreferencedResources": "no",
    }
    pikepdf.Job(job).run()
    return whole
