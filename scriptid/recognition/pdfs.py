"""Keeps each document's searchable PDF up to date, on a worker."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass

from scriptid.archive import Archive, PageRef
from scriptid.archive.references import digest
from scriptid.execution import allow
from scriptid.exports.paths import pdf_of
from scriptid.recognition.folder import Record, TextFolder
from scriptid.records import Page
from scriptid.transcripts import Transcript

SECONDS_A_PAGE = 600.0


@dataclass(frozen=True)
class PdfPage:
    page: Page
    ref: PageRef
    digest: str | None
    scan: str
    stored: Transcript | None  # of a page that this run has passed over; OUT has the others' text


@dataclass(frozen=True)
class PdfTask:
    document: str
    pages: Sequence[PdfPage]
    is_wanted: bool  # or else it is only renewed, if an earlier run has written it

    @property
    def stem(self) -> str:
        return pdf_of(self.document).removesuffix(".pdf")


def write_pdfs(
    out: str, archive: Archive, tasks: Sequence[PdfTask]
) -> Generator[list[tuple[Page, str]] | None, None, None]:
    """Yield None if a PDF needed no writing, or else its pages that lack a scan, with the cause."""
    from scriptid.exports.pdf import write_pdf  # slow to import

    folder = TextFolder(out)
    for task in tasks:
        record = folder.record(task.stem)
        is_there = record and folder.whole_files(task.stem, record)
        if not (task.is_wanted or is_there):
            yield None
            continue
        stamp = digest((ref.key, text and text.key) for _, ref, text in _with_text(folder, task))
        scans = [page.scan for page in task.pages]
        if record and is_there and (record.stamp, record.scans) == (stamp, scans):
            yield None
            continue
        # With no stamp until it is whole, so that the next run tries again.
        folder.write_files(task.stem, Record(task.document, scans, "", {"pdf": None}), {})
        digests = {each.ref: each.digest for each in task.pages if each.digest}
        absent = write_pdf(folder, archive, _with_text(folder, task), digests)
        if not (absent := [(page, cause) for page, cause in absent if page.status == "ok"]):
            folder.write_files(task.stem, Record(task.document, scans, stamp, {"pdf": None}), {})
        yield absent


def _with_text(
    folder: TextFolder, task: PdfTask
) -> Iterator[tuple[Page, PageRef, Transcript | None]]:
    for each in task.pages:
        allow(SECONDS_A_PAGE)
        yield each.page, each.ref, each.stored or folder.transcript(each.scan)[0]
