"""Makes a document's searchable PDF: from its own file if it is a PDF, and else from its scans."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any, BinaryIO

import pikepdf
from pikepdf import Dictionary, Name

from scriptid.archive import Original, Raster
from scriptid.exports.format import DocumentContent
from scriptid.exports.images import PAGE_ERRORS, with_scans
from scriptid.exports.markup import RELEASE, SOFTWARE
from scriptid.exports.pages import Indexed
from scriptid.exports.pdf.copying import PageCopier
from scriptid.exports.pdf.existing_text import TextReader, make_room
from scriptid.exports.pdf.pictures import add_picture
from scriptid.exports.pdf.text_layer import TextLayer
from scriptid.records import Page
from scriptid.storage.scratch import scratch_folder

logger = logging.getLogger(__name__)

Unread = list[tuple[Page, str]]
Scans = Iterator[tuple[Indexed, Raster | Exception]]

PART_BYTES = 32 * 1024**2  # held in memory at a time
LEAST_PAGE_BYTES = PART_BYTES // 200
A4 = (595, 842)
_AS_THEY_ARE = pikepdf.StreamDecodeLevel.none


def write_pdf(document: DocumentContent, sink: BinaryIO) -> Unread:
    """Write the PDF, and return the pages whose scans could not be read, each with the cause."""
    pages = document.pages()
    scans = with_scans(document.archive, pages, attrgetter("page", "ref"), attrgetter("digest"))
    before = []
    for found, scan in scans:
        before.append((found, scan))
        if isinstance(scan, Raster):
            break
    with ExitStack() as stack:
        source = _whole_source(document, before[-1][1], stack)
        write = _from_scans if source is None else source.write
        return write(document, chain(before, scans), sink)


class _Searchable:
    """Gives the sheets of one PDF their text."""

    def __init__(self, pdf: pikepdf.Pdf, document: DocumentContent) -> None:
        self._pdf = pdf
        self._replace_any = document.replace_text
        self._reader = TextReader(document.archive)
        self.layer: TextLayer | None = None

    def add(self, sheet: pikepdf.Page, found: Indexed, index_in_source: int | None) -> None:
        """A sheet that comes from a PDF has its index there."""
        lines: Any = found.transcript.lines if found.transcript else ()
        if lines and index_in_source is not None:
            existing = self._reader.read(found.ref, index_in_source)
            lines = make_room(self._pdf, sheet, found.page, lines, existing, self._replace_any)
        if lines:
            self.layer = self.layer or TextLayer(self._pdf)
            self.layer.add(sheet, found.page, lines)
            sheet.rotate(-(found.page.rotation or 0), relative=True)

    def finish(self) -> None:
        if self.layer:
            self.layer.finish()


class _Source:
    """A PDF that is a whole document. It gains text, and keeps all else that it has."""

    def __init__(self, pdf: pikepdf.Pdf, original: Original) -> None:
        self._pdf = pdf
        self._original = original

    def write(self, document: DocumentContent, scans: Scans, sink: BinaryIO) -> Unread:
        text = _Searchable(self._pdf, document)
        unread = []
        for index, (found, scan) in enumerate(scans):
            try:
                if isinstance(scan, Exception):
                    raise scan
                text.add(self._pdf.pages[index], found, index)
            except PAGE_ERRORS as error:
                unread.append((found.page, str(error)))
        text.finish()
        if text.layer is None and self._original.open:  # which also keeps a signature valid
            with self._original.open() as file:
                shutil.copyfileobj(file, sink)
        else:
            self._pdf.save(
                sink,
                encryption=self._pdf.is_encrypted,
                fix_metadata_version=False,
                **({} if self._pdf.is_encrypted else {"stream_decode_level": _AS_THEY_ARE}),  # type: ignore[arg-type]
            )
        return unread


def _whole_source(
    document: DocumentContent, scan: Raster | Exception, stack: ExitStack
) -> _Source | None:
    """Open the PDF of this scan, if the document is all of its pages and nothing else."""
    try:
        original = scan.original() if isinstance(scan, Raster) else None
    except PAGE_ERRORS:
        return None
    if not (original and original.open):
        return None
    places = [(found.ref.source, max(found.ref.frame, 1)) for found in document.pages()]
    name = places[0][0]
    if places != [(name, number) for number in range(1, len(places) + 1)]:
        return None
    try:
        file: Any = stack.enter_context(original.open())
        pdf = stack.enter_context(pikepdf.open(file))
        return _Source(pdf, original) if len(pdf.pages) == len(places) else None
    except (pikepdf.PdfError, pikepdf.PasswordError) as error:
        logger.info("%s cannot be copied: %s", name, error)
        return None


def _from_scans(document: DocumentContent, scans: Scans, sink: BinaryIO) -> Unread:
    """Put the PDF together from parts, so that memory does not grow with its length.

    A page without a scan gets one that says so, which keeps the other pages' numbers.
    """
    unread = []
    parts: list[Path] = []
    part = None
    with scratch_folder() as scratch:
        for found, scan in scans:
            if part and part.size >= PART_BYTES:
                part.save()
                part = None
            if part is None:
                parts.append(scratch / f"{len(parts)}.pdf")
                part = _Part(parts[-1], document, found.page.document)
            try:
                if isinstance(scan, Exception):
                    raise scan
                part.add(found, scan)
            except PAGE_ERRORS as error:
                unread.append((found.page, str(error)))
                part.add_notice(found.page)
        if part:
            part.save()
            with _joined(parts).open("rb") as whole:
                shutil.copyfileobj(whole, sink)
    return unread


class _Part:
    """A run of pages, as a PDF of its own."""

    def __init__(self, path: Path, document: DocumentContent, title: str) -> None:
        self.size = 0
        self._path = path
        self._pdf = pikepdf.new()
        self._text = _Searchable(self._pdf, document)
        self._copier = PageCopier(self._pdf)
        self._labels: list[object] = []
        self._pdf.docinfo.Producer = f"{SOFTWARE} {RELEASE}"
        if title != ".":
            self._pdf.docinfo.Title = title

    def add(self, found: Indexed, scan: Raster) -> None:
        original = scan.original()
        if original and original.kind == "PDF" and self._copier.open(found.ref, original):
            sheet, size = self._copier.copy(original.index)
            index_in_source = original.index
        else:
            sheet, size = add_picture(self._pdf, scan, original)
            index_in_source = None
        try:
            self._text.add(sheet, found, index_in_source)
        except PAGE_ERRORS:
            del self._pdf.pages[-1]
            raise
        self._count(found.page, size)

    def add_notice(self, page: Page) -> None:
        sheet = self._pdf.add_blank_page(page_size=A4)
        font = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
        sheet.add_resource(font, Name.Font, Name.F)
        sheet.contents_add(b"BT /F 14 Tf 72 720 Td (Page %d could not be read.) Tj ET" % page.page)
        self._count(page, 0)

    def _count(self, page: Page, size: int) -> None:
        self.size += max(size, LEAST_PAGE_BYTES)
        label = Dictionary(P=page.label) if page.label else Dictionary(S=Name.D, St=page.page)
        self._labels += [len(self._pdf.pages) - 1, label]

    def save(self) -> None:
        with self._pdf as pdf, closing(self._copier):
            self._text.finish()
            pdf.Root.PageLabels = Dictionary(Nums=self._labels)
            pdf.save(self._path, min_version="1.7", stream_decode_level=_AS_THEY_ARE)


def _joined(parts: list[Path]) -> Path:
    """qpdf's own job reads each stream only as it writes it. Copying pages here would hold all."""
    if len(parts) == 1:
        return parts[0]
    whole = parts[0].with_name("whole.pdf")
    pages = [{"file": str(part)} for part in parts]
    job = {"inputFile": str(parts[0]), "outputFile": str(whole), "pages": pages}
    pikepdf.Job(job | {"decodeLevel": "none", "removeUnreferencedResources": "no"}).run()
    return whole
