"""Brings the files of one part's documents up to date.

This runs on the driver. `page_files` and `document_files` choose what is due, workers write it, and
the ledger is then given the outcome.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pyarrow as pa

from scriptid.exports.document_files import DocumentFileChooser
from scriptid.exports.documents import texts_hashes
from scriptid.exports.folder.ledger import Entry, Ledger, State
from scriptid.exports.folder.pending import PendingTranscripts
from scriptid.exports.format import FailedPage
from scriptid.exports.inventory import Inventory
from scriptid.exports.notes import DocumentTotals, Note
from scriptid.exports.page_files import PageFileChooser
from scriptid.exports.pages import load_pages, without_content
from scriptid.exports.plan import ExportPart
from scriptid.exports.writing import (
    SECONDS_A_PAGE,
    DocumentJob,
    PagesJob,
    write_documents,
    write_pages,
)
from scriptid.jobs import Run

OnPages = Callable[[int], None]  # is told how many more pages are done


@dataclass(frozen=True)
class PartResult:
    """What was done for one part."""

    reports: Sequence[DocumentTotals]  # one for each document
    written: Mapping[str, int]  # the number of files, by their suffix
    failures: Sequence[FailedPage]  # the pages that could not be put in some file
    unwritten_scans: frozenset[str]  # the scans of those pages
    has_outdated_files: bool  # so that the part needs tidying
    number: int  # of the part


@dataclass(frozen=True)
class OcrOutcome:
    """What `ocr` tells the export of a part that it has just read."""

    reports: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # counts, by document
    unfinished: Collection[str] = ()  # the documents in which a page failed or waits to be read
    only_pages: Collection[str] | None = None  # the ids of the pages that may get new files


def update_part(
    run: Run,
    part: ExportPart,
    reading: OcrOutcome | None = None,
    on_pages: OnPages = lambda _: None,
) -> PartResult:
    """Write a part's missing and outdated files: first its pages', and then its documents'."""
    target = part.target
    update = _PartUpdate(run, part, reading or OcrOutcome())
    pending = PendingTranscripts(target.folder, target.store)
    names = [document.name for document in part.documents]
    has_document_files = bool(update.documents.outputs)
    needs_content = update.documents.may_need_content()
    all_pages = []
    for shard in part.shards:
        pages = load_pages(target.store, shard, pending.with_index(shard), names)
        update.write_page_files(pages, on_pages)
        if has_document_files:
            all_pages.append(pages if needs_content else without_content(pages))
    if has_document_files:
        update.write_document_files(pa.concat_tables(all_pages))
    return update.finish()


class _PartUpdate:
    """Sends a part's jobs to the workers, and gathers what they have written and failed to."""

    def __init__(self, run: Run, part: ExportPart, reading: OcrOutcome) -> None:
        self._run = run
        self._part = part
        self._reading = reading
        self._inventory = Inventory(part)
        self._texts_hashes = Counter[str]()  # of the text that was exported, by document
        self._failures: list[FailedPage] = []
        self.pages = PageFileChooser(part, self._inventory, reading.only_pages)
        self.documents = DocumentFileChooser(part, self._inventory, self.pages)

    def write_page_files(self, pages: pa.Table, on_pages: OnPages) -> None:
        """Write what is due for the loaded pages of one shard."""
        self._texts_hashes.update(texts_hashes(pages))
        due = self.pages.choose(pages)
        on_pages(len(pages) - len(due))
        jobs, count = self.pages.jobs(pages, due)
        self._run_jobs(write_pages, jobs, count, on_pages)

    def write_document_files(self, pages: pa.Table) -> None:
        """Write what is due for whole documents, given all the loaded pages of the part."""
        jobs, count = self.documents.jobs(pages)
        self._run_jobs(write_documents, jobs, count, on_pages=lambda _: None)

    def finish(self) -> PartResult:
        """Store the part's ledger, and a note on each document that the next run can skip."""
        target = self._part.target
        has_outdated_files = self._inventory.save(self._state_of)
        unfinished = {page.document for page, _ in self._failures} | {*self._reading.unfinished}
        reports = []
        notes = {}
        for document in self._part.documents:
            name = document.name
            report = self._totals_of(name)
            reports.append(report)
            if name not in unfinished:
                as_exported = document._replace(texts_hash=self._texts_hashes[name])
                notes[name] = Note.of(target, as_exported, self._inventory.versions[name], report)
        Ledger(target.folder).store_notes(self._part.number, notes, without=unfinished)
        return PartResult(
            reports=reports,
            written=self._inventory.written,
            failures=self._failures,
            unwritten_scans=self.pages.scans_of({str(page.page_id) for page, _ in self._failures}),
            has_outdated_files=has_outdated_files,
            number=self._part.number,
        )

    def _run_jobs(
        self,
        write: Callable[..., Any],
        jobs: Iterator[PagesJob | DocumentJob],
        count: int,
        on_pages: OnPages,
    ) -> None:
        """Have workers call `write` on the jobs, and record each outcome as it comes."""
        target = self._part.target
        work = partial(write, target, self._part.number)
        for done in self._run.map(work, target.archive, jobs, total=count, timeout=SECONDS_A_PAGE):
            for job, written in zip(done.items, done.results or (), strict=True):
                self._inventory.record(written)
                self._failures += written.failures
                on_pages(len(job.pages))
            for job, failure in done.failures:
                self._failures += job.failed_pages(failure.cause)
                on_pages(len(job.pages))

    def _state_of(self, entry: Entry) -> State:
        """Return the state of any file. A page's has a name that starts with its number."""
        name = entry.path.removeprefix(self.pages.prefixes[entry.document])
        chooser = self.pages if name[0].isdecimal() else self.documents
        return chooser.state_of(entry)

    def _totals_of(self, document: str) -> DocumentTotals:
        """Return what a document adds to the run's summary.

        `pages_failed` are those that failed when they were indexed, and not in this export.
        `pages_without_text` are those that OCR has not read, or found unreadable.
        """
        return DocumentTotals(
            pages_failed=self.pages.pages_failed[document],
            pages_without_text=self.pages.pages_without_text[document],
            left_alone=sorted(self._inventory.left_alone[document]),
            reading=self._reading.reports.get(document, {}),
        )
