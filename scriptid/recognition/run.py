"""Runs an index's routes with their engines, on the same workers as indexing."""

import os
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby

from scriptid.errors import UsageError
from scriptid.execution import Executor, ItemFailure, Pool, open_pool
from scriptid.execution.progress import Listener, Progress, on_console
from scriptid.exports.pages import Indexed, Patterns, indexed_pages
from scriptid.index.manifest import Manifest, open_index
from scriptid.index.queries.rows import count
from scriptid.pipeline.sources import archive_of
from scriptid.pipeline.summary import Failure
from scriptid.recognition.audit.run import audit_on
from scriptid.recognition.document_languages import DocumentLanguages, Letters, fullest_pages
from scriptid.recognition.folder import HAS_PDFS, MARK, SUFFIXES, TextFolder
from scriptid.recognition.leftovers import Leftovers
from scriptid.recognition.options import DEFAULT_FORMATS, Names, OcrOptions, OcrSummary, split
from scriptid.recognition.pdfs import PdfPage, PdfTask, write_pdfs
from scriptid.recognition.requirements import require_engines
from scriptid.recognition.routes import RouteTable
from scriptid.recognition.storing import TextWriter
from scriptid.recognition.worker import OcrSpec, Result, Task, read_pages, scan_of
from scriptid.records import Page
from scriptid.storage.store import Location, Store
from scriptid.storage.web import RATE

Counts = dict[str, int]
FAILURES_SHOWN = 10
SECONDS_A_PAGE = 600.0  # apart from the engines, which have their routes' limits


def ocr(
    index: Location,
    out: Location,
    *,
    format: Names = DEFAULT_FORMATS,
    languages: Names = (),
    catalogue: Location | None = None,
    routes: Location | None = None,
    document: Patterns = None,
    redo: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    rate: float = RATE,
    progress: bool = False,
) -> OcrSummary:
    """Read the pages that lack text, into the index and into `DOCUMENT/PAGE.txt` below `out`.

    `format` is any of txt, hocr, alto, page and pdf. `languages`, or else a `catalogue`'s for each
    document, overrule those that would be found. `redo` keeps to the pages that `audit` lists.
    """
    patterns = (
        None if document is None else (document,) if isinstance(document, str) else (*document,)
    )
    return run_ocr(
        OcrOptions(
            os.fspath(index),
            os.fspath(out),
            split(format),
            split(languages),
            None if catalogue is None else os.fspath(catalogue),
            None if routes is None else os.fspath(routes),
            patterns,
            redo,
            workers,
            scheduler,
            rate,
            progress,
        )
    )


def run_ocr(
    options: OcrOptions,
    perform: Callable[[Callable[[], Counts]], Counts] = lambda stage: stage(),
    *listeners: Listener,
) -> OcrSummary:
    """`perform` calls each stage."""
    formats, languages = _formats(options.format), DocumentLanguages.given(options)
    table, (store, manifest) = RouteTable.load(options.routes), open_index(options.index)
    (folder := TextFolder(options.out)).require_own(store.url)
    place = folder.fs.unstrip_protocol(folder.root) if "://" in options.out else folder.root
    spec = OcrSpec(f"ocr-{uuid.uuid4().hex[:8]}", store.url, place, table, formats)
    with (
        on_console(options.progress) as shown,
        open_pool(options.workers, options.scheduler) as pool,
    ):
        require_engines(pool, store, table, options.document)
        folder.write(MARK, store.url.encode())
        run = OcrRun(options, spec, store, manifest, pool, Progress(shown, *listeners), languages)
        for stage in (run.select, run.find_languages, run.read, run.tidy, run.write_pdfs):
            perform(stage)
    return run.summary


def _formats(names: Names) -> tuple[str, ...]:
    known, formats = [*SUFFIXES, "pdf"], tuple(name.lower() for name in split(names))
    if unknown := [name for name in formats or [""] if name not in known]:
        raise UsageError(f"There is no format {unknown[0]!r}. Use any of {', '.join(known)}.")
    return formats


@dataclass
class OcrRun:
    options: OcrOptions
    spec: OcrSpec
    store: Store
    manifest: Manifest
    pool: Pool
    progress: Progress
    languages: DocumentLanguages
    summary: OcrSummary = field(default_factory=OcrSummary)

    def __post_init__(self) -> None:
        self._archive = replace(archive_of(self.manifest), rate=self.options.rate)
        self._folder, self._writer = (
            TextFolder(self.spec.out),
            TextWriter(self.store, self.spec.run),
        )
        self._listed: set[str] | None = None  # the ids of the pages to redo
        self._done, self._failed = set[str | None](), set[str | None]()
        self._leftovers = Leftovers(self._folder)

    def select(self) -> Counts:
        """Count the pages, and ask the audit which to redo."""
        options = self.options
        if options.redo:
            report = audit_on(
                self.pool, self.store, self.manifest, options.document, options.rate, self.progress
            )
            self._listed = set(report.rows["page_id"].to_pylist())
        [total] = count(self.store.url, document=options.document)["count"].to_pylist()
        self.progress.start("Reading", total)
        return {"pages": total if self._listed is None else len(self._listed)}

    def find_languages(self) -> Counts:
        """Read the fullest pages of each document, whose languages then guide the other pages."""

        def samples() -> Iterator[Indexed]:
            for _, pages in groupby(self._pages(), lambda found: found.page.document):
                for found in fullest_pages(filter(self._is_wanted, pages)):
                    self._done.add(found.page.page_id)
                    yield found

        return self._read(samples(), self.languages.learn)

    def read(self) -> Counts:
        """Read the other pages."""

        def others() -> Iterator[Indexed]:
            for found in self._pages():
                self._leftovers.note(found)
                if found.page.page_id not in self._done:
                    yield found

        counts = self._read(others(), lambda *_: None)
        self._writer.commit()
        self.summary.not_stored = self._writer.refusal
        return counts

    def tidy(self) -> Counts:
        """Delete the files that renamed and renumbered pages have left behind."""
        return {"deleted": self._leftovers.delete(self.options.document is None)}

    def write_pdfs(self) -> Counts:
        """Write the searchable PDFs that are asked for, and renew those of earlier runs."""
        if is_asked := "pdf" in self.spec.formats:
            self._folder.write(HAS_PDFS, b"")
        elif self._folder.read(HAS_PDFS) is None:
            return {"pdfs": 0}

        def tasks() -> Iterator[PdfTask]:
            for document, group in groupby(self._pages(), lambda found: found.page.document):
                pages, is_wanted = [], False
                for found in group:
                    is_wanted |= is_asked and self._is_wanted(found)
                    stored = None if self._is_wanted(found) else found.transcript
                    pages.append(
                        PdfPage(found.page, found.ref, found.digest, scan_of(found), stored)
                    )
                yield PdfTask(document, pages, is_wanted)

        def on_result(_: Sequence[PdfTask], results: list[list[tuple[Page, str]] | None]) -> None:
            for absent in results:
                self.summary.pdfs_written += absent is not None
                for page, cause in absent or ():
                    self._fail(page, f"it is not in the PDF: {cause}")

        def on_failure(task: PdfTask, failure: ItemFailure) -> None:
            self._fail(task.pages[0].page, f"its document has no PDF: {failure.cause}")

        self.progress.start("Writing PDFs")
        work = partial(write_pdfs, self.spec.out)
        Executor(self.pool, self._archive, tasks(), work, on_result, on_failure).run()
        return {"pdfs": self.summary.pdfs_written}

    def _pages(self) -> Iterator[Indexed]:
        return indexed_pages(self.store, self.options.document)

    def _is_wanted(self, found: Indexed) -> bool:
        return self._listed is None or found.page.page_id in self._listed

    def _read(self, pages: Iterable[Indexed], learn: Callable[[str, Letters], None]) -> Counts:
        summary, before = self.summary, self.summary.pages_read

        def task(found: Indexed) -> Task:
            return Task(found, self._is_wanted(found), *self.languages.of(found.page.document))

        def on_result(tasks: Sequence[Task], results: list[Result]) -> None:
            for found, result in zip((task.found for task in tasks), results, strict=True):
                learn(found.page.document, result.letters)
                if result.new:
                    self._writer.add(found, result.new)
                if result.error:
                    self._fail(found.page, result.error)
                elif result.was_read is not None:
                    summary.pages_read += result.was_read
                    summary.pages_unchanged += not result.was_read
                _tally(summary.languages, {language for _, language in result.letters})
                _tally(summary.left, result.left)
                _tally(summary.missing, result.missing)
                self.progress.advance(1, bool(result.error))

        def on_failure(task: Task, failure: ItemFailure) -> None:
            self._fail(task.found.page, failure.cause)
            self.progress.advance(1, 1)

        work, status = partial(read_pages, self.spec), self.progress.status
        left = (status.total or 0) - status.done
        tasks = map(task, pages)
        Executor(
            self.pool, self._archive, tasks, work, on_result, on_failure, left, SECONDS_A_PAGE
        ).run()
        return {"read": summary.pages_read - before}

    def _fail(self, page: Page, cause: str) -> None:
        if page.page_id not in self._failed:
            self._failed.add(page.page_id)
            self.summary.pages_failed += 1
            if self.summary.pages_failed <= FAILURES_SHOWN:
                self.summary.first_failures.append(Failure(page.source, page.page, cause))


def _tally(counts: Counts, names: Iterable[str]) -> None:
    for name in sorted(names):
        counts[name] = counts.get(name, 0) + 1
