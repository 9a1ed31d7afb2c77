"""Puts a document's PDF together from parts, so that memory does not grow with its length."""

import shutil
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pikepdf
from pikepdf import Dictionary, Name

from scriptid.archive import Archive, PageRef, Raster
from scriptid.exports.images import PAGE_ERRORS, with_scans
from scriptid.exports.markup import RELEASE, SOFTWARE
from scriptid.exports.paths import pdf_of
from scriptid.exports.pdf.copying import PageCopier
from scriptid.exports.pdf.pictures import add_picture
from scriptid.exports.pdf.text_layer import TextLayer
from scriptid.records import Page
from scriptid.storage import OutputFolder
from scriptid.transcripts import Transcript

PdfPage = tuple[Page, PageRef, Transcript | None]

PART_BYTES = 32 * 1024**2  # held in memory at a time
LEAST_PAGE_BYTES = PART_BYTES // 200
A4 = (595, 842)


def write_pdf(
    folder: OutputFolder,
    archive: Archive,
    pages: Iterable[PdfPage],
    digests: Mapping[PageRef, str | None] = {},
) -> list[tuple[Page, str]]:
    """Write the PDF of one document's pages, and return those without a scan, with the cause.

    Each of those gets a page that says so, which keeps the other pages' numbers. So does
    a page whose scan no longer has the digest that `digests` gives.
    """
    missing, parts, part = [], list[Path](), None
    scans = with_scans(archive, pages, lambda item: item[:2], lambda item: digests.get(item[1]))
    with TemporaryDirectory(prefix="scriptid-") as scratch:
        for (page, ref, transcript), scan in scans:
            if part and part.size >= PART_BYTES:
                part.save()
                part = None
            if part is None:
                parts.append(Path(scratch, f"{len(parts)}.pdf"))
                part = _Part(parts[-1], page.document)
            try:
                if isinstance(scan, Exception):
                    raise scan
                part.add(page, ref, scan, transcript)
            except PAGE_ERRORS as error:
                missing.append((page, str(error)))
                part.add_notice(page)
        if part:
            part.save()
            with _joined(parts).open("rb") as whole, folder.open(pdf_of(page.document)) as sink:
                shutil.copyfileobj(whole, sink)
    return missing


class _Part:
    """A run of pages, as a PDF of its own."""

    def __init__(self, path: Path, title: str) -> None:
        self._path, self._pdf, self.size = path, pikepdf.new(), 0
        self._text, self._copier = TextLayer(self._pdf), PageCopier(self._pdf)
        self._labels: list[object] = []
        self._pdf.docinfo.Producer = f"{SOFTWARE} {RELEASE}"
        if title != ".":
            self._pdf.docinfo.Title = title

    def add(self, page: Page, ref: PageRef, scan: Raster, transcript: Transcript | None) -> None:
        original = scan.original()
        if original and original.kind == "PDF" and self._copier.open(ref, original):
            sheet, size = self._copier.copy(original.index, drop_hidden_text=bool(transcript))
        else:
            sheet, size = add_picture(self._pdf, scan, original)
        if transcript and transcript.lines:
            self._text.add(sheet, page, transcript)
            sheet.rotate(-(page.rotation or 0), relative=True)
        self._count(page, size)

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


_AS_THEY_ARE = pikepdf.StreamDecodeLevel.none


def _joined(parts: list[Path]) -> Path:
    """qpdf's own job reads each stream only as it writes it. Copying pages here would hold all."""
    if len(parts) == 1:
        return parts[0]
    whole = parts[0].with_name("whole.pdf")
    pages = [{"file": str(part)} for part in parts]
    job = {"inputFile": str(parts[0]), "outputFile": str(whole), "pages": pages}
    pikepdf.Job(job | {"decodeLevel": "none", "removeUnreferencedResources": "no"}).run()
    return whole
