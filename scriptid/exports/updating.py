"""Brings the files of one part's documents up to date. It decides, and workers write."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from scriptid.archive.references import digest
from scriptid.exports.catalogue.evidence import Evidence
from scriptid.exports.folder.ledger import Entry, Ledger, State
from scriptid.exports.folder.pending import Pending
from scriptid.exports.format import DocumentFormat, PageFiles, PageFormat
from scriptid.exports.images import IMAGE_SUFFIXES
from scriptid.exports.inventory import Inventory
from scriptid.exports.pages import load_pages, page_of, without_content
from scriptid.exports.plan import PAGE_COLUMNS, Note, Part, Report, texts_hashes
from scriptid.exports.target import VERSION, Output, stem_of
from scriptid.exports.writing import (
    SECONDS_A_PAGE,
    DocumentJob,
    PageOrder,
    PagesJob,
    write_documents,
    write_pages,
)
from scriptid.index import sql
from scriptid.index.corrections import log
from scriptid.index.queries.documents import documents
from scriptid.jobs import Run
from scriptid.records import Page
from scriptid.storage.store import Store

Row = dict[str, Any]

PAGES_A_JOB = 100
# Everything of a loaded page that its files depend on. A PDF's `size` stands for its own text and
# bookmarks, which are no part of its scans.
_STAMPED = [*PAGE_COLUMNS, "scan", "size", "analysis", "text_digest", "text_status", "corrected"]


@dataclass(frozen=True)
class PartResult:
    reports: Sequence[Report]
    written: Mapping[str, int]  # the number of files, by their suffix
    unread: Sequence[tuple[Page, str]]  # each page that lacks a file, with the cause
    unwritten: frozenset[str]  # the scans of those pages
    has_leftovers: bool
    number: int


@dataclass(frozen=True)
class Reading:
    """What `ocr` tells the export of a part that it has just read."""

    reports: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by document
    unfinished: Collection[str] = ()  # the documents in which a page failed or waits
    only_pages: Collection[str] | None = None  # the other pages get no new files


class _Named(NamedTuple):
    """The page that has a file's name."""

    page_id: str
    scan: str
    is_text_withdrawn: bool  # by a correction, or by the quality gate


def update_part(
    run: Run,
    part: Part,
    reading: Reading | None = None,
    on_pages: Callable[[int], None] = lambda _: None,
) -> PartResult:
    update = _Update(run, part, reading or Reading(), on_pages)
    pending = Pending(part.target.folder, part.target.store)
    names = [document.name for document in part.documents]
    outputs = part.target.outputs(DocumentFormat)
    needs_scans = any(output.writer.needs_scans and update.may_need(output) for output in outputs)
    kept = []
    for shard in part.shards:
        pages = load_pages(part.target.store, shard, pending.with_index(shard), names)
        update.write_pages(pages)
        if outputs:
            kept.append(pages if needs_scans else without_content(pages))
    if outputs:
        update.write_documents(pa.concat_tables(kept))
    return update.finish()


class _Update:
    def __init__(
        self, run: Run, part: Part, reading: Reading, on_pages: Callable[[int], None]
    ) -> None:
        self._run = run
        self._part = part
        self._reading = reading
        self._on_pages = on_pages
        self._target = target = part.target
        self._documents = {document.name: document for document in part.documents}
        self._prefixes = {name: target.prefix(name) for name in self._documents}
        self._page_outputs = target.outputs(PageFormat)
        self._has_all_pictures = target.has_all_pictures
        self._options = digest([VERSION, target.archive.base, target.base_url])

        self._files = Inventory(part)

        self._stems: dict[str, _Named] = {}  # by the path of a page's files without a suffix
        self._document_files: set[str] = set()
        self._page_stamps = defaultdict[str, list[str]](list)
        self._texts_hashes = Counter[str]()
        self._failed = Counter[str]()
        self._without_text = Counter[str]()
        self._unread: list[tuple[Page, str]] = []

    def may_need(self, output: Output[DocumentFormat]) -> bool:
        paths = (self._path_of(name, output) for name in self._documents)
        return output.is_asked or any(path in self._files.ours for path in paths)

    def write_pages(self, pages: pa.Table) -> None:
        self._texts_hashes.update(texts_hashes(pages))
        rows = pages.select(_STAMPED).to_pylist()
        orders = {n: order for n, row in enumerate(rows) if (order := self._order_for(row))}
        self._on_pages(len(rows) - len(orders))
        numbers = [*orders]
        size = 1 if self._has_all_pictures else PAGES_A_JOB
        starts = range(0, len(numbers), size)
        pages = pages.set_column(
            pages.schema.get_field_index("segmentation"), "segmentation", pa.nulls(len(pages))
        )

        def jobs() -> Iterator[PagesJob]:
            suffixes = [*(output.name for output in self._page_outputs), *IMAGE_SUFFIXES]
            for start in starts:
                own = numbers[start : start + size]
                paths = (f"{orders[n].stem}.{suffix}" for n in own for suffix in suffixes)
                ours = {path: self._files.ours[path] for path in paths if path in self._files.ours}
                yield PagesJob(pages.take(own), [orders[n] for n in own], ours)

        self._write(write_pages, jobs(), len(starts), self._on_pages)

    def _order_for(self, row: Row) -> PageOrder | None:
        """Take note of a page, and return the files that it needs written, if any."""
        document = row["document"]
        shares_number = row["page"] in self._documents[document].shared_numbers
        stem = stem_of(self._prefixes[document], row["page"], row["page_id"], shares_number)
        stamp = digest([self._options, repr([*row.values()])])
        is_text_withdrawn = row["text_status"] == "unreadable" or (
            row["corrected"] and row["text_status"] == "left out"
        )
        self._stems[stem] = _Named(row["page_id"], row["scan"], is_text_withdrawn)
        self._page_stamps[document].append(stamp)
        if row["status"] == "failed":
            self._failed[document] += 1
        elif row["text_status"] != "read":
            self._without_text[document] += 1

        images = [f"{stem}.{suffix}" for suffix in IMAGE_SUFFIXES]
        image = self._picture(stem)
        lacks_image = not image and (
            self._has_all_pictures or not self._files.lost.isdisjoint(images)
        )
        stamps = {}
        for output in self._page_outputs:
            path = f"{stem}.{output.name}"
            earlier = self._files.ours.get(path)
            if earlier:
                needs_image = output.writer.media_type or self._target.is_published(output.writer)
                is_due = earlier.stamp != stamp or bool(lacks_image and needs_image)
            else:  # an unknown file that is just as we would write it becomes ours
                is_due = path not in self._files.edited and self._is_asked(output, [row["page_id"]])
            if is_due and self._can_have(row, output):
                stamps[output.name] = stamp
            elif path in self._files.present and not earlier:
                self._files.left_alone[document].add(path)
        return PageOrder(stem, stamps, image) if stamps else None

    def _picture(self, stem: str) -> str | None:
        """Return the path of the picture that OUT has of a page's present scan, if any."""
        paths = (f"{stem}.{suffix}" for suffix in IMAGE_SUFFIXES)
        scans = [self._stems[stem].scan]
        return next(
            (p for p in paths if p in self._files.ours and [*self._files.ours[p].scans] == scans),
            None,
        )

    def _can_have(self, row: Row, output: Output[PageFormat]) -> bool:
        needs_text = output.writer.needs_text or self._target.only_read
        return bool(row["status"] == "ok" and (row["text_status"] == "read" or not needs_text))

    def _is_asked(self, output: Output[Any], page_ids: Iterable[str]) -> bool:
        only = self._reading.only_pages
        return output.is_asked and (only is None or any(name in only for name in page_ids))

    def write_documents(self, pages: pa.Table) -> None:
        order = [(name, "ascending") for name in ("document", "page", "source", "page_id")]
        positions = pc.sort_indices(pages, order)
        page_ids = pages["page_id"].take(positions).to_pylist()
        spans: dict[str, slice] = {}
        for number, name in enumerate(pages["document"].take(positions).to_pylist()):
            spans[name] = slice(spans[name].start if name in spans else number, number + 1)

        due = []
        for output in self._target.outputs(DocumentFormat):
            for name, span in spans.items():
                path = self._path_of(name, output)
                self._document_files.add(path)
                replaces_text = self._target.replace_text and output.writer.needs_scans
                stamp = digest([replaces_text, *sorted(self._page_stamps[name])])
                if earlier := self._files.ours.get(path):
                    due += [(name, output, stamp)] if earlier.stamp != stamp else []
                elif self._is_asked(output, page_ids[span]):
                    if path in self._files.present:
                        self._files.left_alone[name].add(path)
                    else:
                        due.append((name, output, stamp))
        needs_summary = any(not output.writer.needs_scans for _, output, _ in due)
        summaries = _summaries(pages, self._target.store) if needs_summary else {}
        stems = {page.page_id: stem for stem, page in self._stems.items()}

        def files_of(span: slice) -> dict[str, PageFiles]:
            return {
                name: PageFiles(stems[name], self._picture(stems[name])) for name in page_ids[span]
            }

        jobs = (
            DocumentJob(
                pages=pages.take(positions[spans[name]]),
                name=output.name,
                path=self._path_of(name, output),
                stamp=stamp,
                summary=summaries.get(name, {}),
                files=files_of(spans[name]),
                earlier=self._files.ours.get(self._path_of(name, output)),
            )
            for name, output, stamp in due
        )
        self._write(write_documents, jobs, len(due), lambda _: None)

    def _path_of(self, document: str, output: Output[DocumentFormat]) -> str:
        return self._target.path_of(document, output.name, self._part.folders)

    def _write(
        self, work: Any, jobs: Iterator[Any], count: int, on_pages: Callable[[int], None]
    ) -> None:
        work = partial(work, self._target, self._part.number)
        archive = self._target.archive
        for done in self._run.map(work, archive, jobs, total=count, timeout=SECONDS_A_PAGE):
            for job, written in zip(done.items, done.results or (), strict=True):
                self._files.note(written)
                self._unread += written.unread
                on_pages(len(job.pages))
            for job, failure in done.failures:
                is_of_pages = isinstance(job, PagesJob)
                cause = failure.cause if is_of_pages else f"it has no {job.name}: {failure.cause}"
                rows = without_content(job.pages if is_of_pages else job.pages[:1]).to_pylist()
                self._unread += [(page_of(row), cause) for row in rows]
                on_pages(len(job.pages))

    def finish(self) -> PartResult:
        """Record the files, and the documents that have nothing left to do."""
        has_leftovers = self._files.save(self._state_of)
        unfinished = {page.document for page, _ in self._unread} | {*self._reading.unfinished}
        reports = {name: self._report(name) for name in self._documents}
        notes = {}
        for name in self._documents.keys() - unfinished:
            document = self._documents[name]._replace(texts_hash=self._texts_hashes[name])
            notes[name] = Note.of(self._target, document, self._files.versions[name], reports[name])
        Ledger(self._target.folder).settle(self._part.number, notes, without=unfinished)
        lacking = {page.page_id for page, _ in self._unread}
        return PartResult(
            reports=[*reports.values()],
            written=self._files.written,
            unread=self._unread,
            unwritten=frozenset(p.scan for p in self._stems.values() if p.page_id in lacking),
            has_leftovers=has_leftovers,
            number=self._part.number,
        )

    def _state_of(self, entry: Entry) -> State:
        prefix = self._prefixes[entry.document]
        name = entry.path.removeprefix(prefix)
        if not name[0].isdecimal():  # a document's own file, which may have got its other name
            names = {output.name for output in self._target.outputs(DocumentFormat)}
            is_in_use = entry.path in self._document_files or name.replace("%", "") not in names
            return "current" if is_in_use else "displaced"
        number, _, suffix = name.partition(".")
        page = self._stems.get(prefix + number)
        if page is None:
            return "left over"
        if [*entry.scans] != [page.scan]:
            # After a rescan, the earlier scan's text is better than none.
            return "left over" if page.page_id in entry.pages else "displaced"
        has_text = suffix == "txt" or (self._target.only_read and suffix not in IMAGE_SUFFIXES)
        return "displaced" if page.is_text_withdrawn and has_text and entry.stamp else "current"

    def _report(self, document: str) -> Report:
        return Report(
            pages_failed=self._failed[document],
            pages_without_text=self._without_text[document],
            left_alone=sorted(self._files.left_alone[document]),
            reading=self._reading.reports.get(document, {}),
        )


def _summaries(pages: pa.Table, store: Store) -> dict[str, Row]:
    """Return each document's row of `documents`, with the `evidence` for each of its scripts."""
    with duckdb.connect(config=sql.SETTINGS) as database:
        database.register("loaded", without_content(pages))
        rows = database.sql(f"FROM {documents('loaded')}").to_arrow_table().to_pylist()
        evidence = Evidence(database, "loaded", log.load(store))
    return {row["document"]: row | {"evidence": evidence.scripts_of(row)} for row in rows}
