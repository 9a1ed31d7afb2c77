"""Brings the files of one part's documents up to date. It decides, and workers write."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from scriptid.archive.references import digest
from scriptid.exports.catalogue.evidence import Evidence
from scriptid.exports.folder.ledger import Entry, Ledger, checked
from scriptid.exports.folder.pending import Pending
from scriptid.exports.format import DocumentFormat, PageFiles, PageFormat
from scriptid.exports.images import IMAGE_SUFFIXES
from scriptid.exports.pages import load_pages, page_of, without_content
from scriptid.exports.plan import PAGE_COLUMNS, Lister, Part, Report, fingerprint, texts_hashes
from scriptid.exports.target import VERSION, Output, stem_of
from scriptid.exports.writing import (
    SECONDS_A_PAGE,
    DocumentJob,
    PageOrder,
    PagesJob,
    Written,
    write_documents,
    write_pages,
)
from scriptid.index import sql
from scriptid.index.corrections import log
from scriptid.index.queries.documents import documents
from scriptid.jobs import Run
from scriptid.records import Page
from scriptid.storage.names import name_of
from scriptid.storage.store import Store

Row = dict[str, Any]

PAGES_A_JOB = 100
# Everything of a loaded page that its files depend on
_STAMPED = [*PAGE_COLUMNS, "scan", "analysis", "text_digest", "text_status", "corrected"]


@dataclass(frozen=True)
class PartResult:
    reports: Sequence[Report]
    written: Mapping[str, int]  # the number of files, by their suffix
    unread: Sequence[tuple[Page, str]]  # each page that lacks a file, with the cause
    unwritten: frozenset[str]  # the scans of the documents that lack a file
    has_leftovers: bool
    number: int


@dataclass(frozen=True)
class Reading:
    """What `ocr` tells the export of a part that it has just read."""

    reports: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by document
    unfinished: Collection[str] = ()  # the documents in which a page failed
    only_pages: Collection[str] | None = None  # the other pages get no new files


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
        self._folder = target.folder
        self._documents = {document.name: document for document in part.documents}
        self._prefixes = {name: target.prefix(name) for name in self._documents}
        self._page_outputs = target.outputs(PageFormat)
        self._has_all_pictures = target.has_all_pictures
        self._options = digest([VERSION, target.archive.base, target.base_url])

        self._ledger = Ledger(self._folder)
        self._ledger_files = self._ledger.files().get(part.number, [])
        entries = self._ledger.entries(self._ledger_files)
        self._others = [entry for entry in entries if entry.document not in self._documents]
        self._listings = Lister(target).versions([*self._documents])
        for listing in self._listings.values():
            self._folder.delete_drafts(listing)
        self._present = {path: v for own in self._listings.values() for path, v in own.items()}
        own = [entry for entry in entries if entry.document in self._documents]
        self._ours, self._changed = checked(self._folder, own, self._present)
        self._lost = {entry.path for entry in own} - self._present.keys()

        self._stems: dict[str, Row] = {}  # each page, by the path of its files without a suffix
        self._document_files: set[str] = set()
        self._page_stamps = defaultdict[str, list[str]](list)
        self._texts_hashes = Counter[str]()
        self._failed = Counter[str]()
        self._without_text = Counter[str]()
        self._left_alone = defaultdict[str, set[str]](set)
        self._written = Counter[str]()
        self._unread: list[tuple[Page, str]] = []
        for entry in self._changed.values():
            self._left_alone[entry.document].add(entry.path)

    def may_need(self, output: Output[DocumentFormat]) -> bool:
        paths = (self._path_of(name, output) for name in self._documents)
        return output.is_asked or any(path in self._ours for path in paths)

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
                ours = {path: self._ours[path] for path in paths if path in self._ours}
                yield PagesJob(pages.take(own), [orders[n] for n in own], ours)

        self._write(write_pages, jobs(), len(starts), self._on_pages)

    def _order_for(self, row: Row) -> PageOrder | None:
        """Take note of a page, and return the files that it needs written, if any."""
        document = row["document"]
        shares_number = row["page"] in self._documents[document].shared_numbers
        stem = stem_of(self._prefixes[document], row["page"], row["page_id"], shares_number)
        stamp = digest([self._options, repr([*row.values()])])
        self._stems[stem] = {name: row[name] for name in ("page_id", "scan")} | {
            "is_voided": row["corrected"] and row["text_status"] == "left out"
        }
        self._page_stamps[document].append(stamp)
        if row["status"] == "failed":
            self._failed[document] += 1
        elif row["text_status"] != "read":
            self._without_text[document] += 1

        images = [f"{stem}.{suffix}" for suffix in IMAGE_SUFFIXES]
        image = self._picture(stem)
        lacks_image = not image and (self._has_all_pictures or not self._lost.isdisjoint(images))
        stamps = {}
        for output in self._page_outputs:
            path = f"{stem}.{output.name}"
            earlier = self._ours.get(path)
            if earlier:
                needs_image = output.writer.media_type or self._target.is_published(output.writer)
                is_due = earlier.stamp != stamp or bool(lacks_image and needs_image)
            else:  # an unknown file that is just as we would write it becomes ours
                is_due = path not in self._changed and self._is_asked(output, [row["page_id"]])
            if is_due and self._can_have(row, output):
                stamps[output.name] = stamp
            elif path in self._present and not earlier:
                self._left_alone[document].add(path)
        return PageOrder(stem, stamps, image) if stamps else None

    def _picture(self, stem: str) -> str | None:
        """Return the path of the picture that OUT has of a page's present scan, if any."""
        paths = (f"{stem}.{suffix}" for suffix in IMAGE_SUFFIXES)
        scans = [self._stems[stem]["scan"]]
        return next((p for p in paths if p in self._ours and [*self._ours[p].scans] == scans), None)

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
                if earlier := self._ours.get(path):
                    due += [(name, output, stamp)] if earlier.stamp != stamp else []
                elif self._is_asked(output, page_ids[span]):
                    if path in self._present:
                        self._left_alone[name].add(path)
                    else:
                        due.append((name, output, stamp))
        needs_summary = any(not output.writer.needs_scans for _, output, _ in due)
        summaries = _summaries(pages, self._target.store) if needs_summary else {}
        stems = {page["page_id"]: stem for stem, page in self._stems.items()}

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
                earlier=self._ours.get(self._path_of(name, output)),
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
                self._note(job.pages, written)
                on_pages(len(job.pages))
            for job, failure in done.failures:
                is_of_pages = isinstance(job, PagesJob)
                cause = failure.cause if is_of_pages else f"it has no {job.name}: {failure.cause}"
                rows = without_content(job.pages if is_of_pages else job.pages[:1]).to_pylist()
                self._unread += [(page_of(row), cause) for row in rows]
                on_pages(len(job.pages))

    def _note(self, pages: pa.Table, written: Written) -> None:
        for entry in written.entries:
            self._ours[entry.path] = entry
            self._listings[entry.document][entry.path] = entry.version or 0
        if written.left_alone:
            names = pc.unique(pages["document"]).to_pylist()
            for path in written.left_alone:
                owners = (name for name in names if path.startswith(self._prefixes[name]))
                self._left_alone[max(owners, key=lambda n: len(self._prefixes[n]))].add(path)
        self._written.update(path.rpartition(".")[2] for path in written.changed)
        self._ledger_files += [written.ledger_file] if written.ledger_file else []
        self._unread += written.unread

    def finish(self) -> PartResult:
        """Record the files, and the documents that have nothing left to do."""
        own = [*self._ours.values(), *self._changed.values()]
        own = [entry._replace(state=self._state_of(entry)) for entry in own]
        self._ledger.replace(self._part.number, self._ledger_files, [*self._others, *own])

        unfinished = {page.document for page, _ in self._unread} | {*self._reading.unfinished}
        reports = {name: self._report(name) for name in self._documents}
        notes = {}
        for name in self._documents.keys() - unfinished:
            document = self._documents[name]._replace(texts_hash=self._texts_hashes[name])
            noted = fingerprint(self._target, document, self._listings[name])
            notes[name] = [noted, vars(reports[name])]
        self._ledger.settle(self._part.number, notes, without=unfinished)
        prefixes = tuple(self._prefixes[name] for name in unfinished)
        return PartResult(
            reports=[*reports.values()],
            written=self._written,
            unread=self._unread,
            unwritten=frozenset(
                page["scan"] for stem, page in self._stems.items() if stem.startswith(prefixes)
            ),
            has_leftovers=any(entry.state != "current" for entry in own),
            number=self._part.number,
        )

    def _state_of(self, entry: Entry) -> Any:
        """A page's file stays while the page waits for a reading of its new scan."""
        prefix = self._prefixes[entry.document]
        number, _, suffix = entry.path.removeprefix(prefix).partition(".")
        if not number[:1].isdecimal():
            names = {output.name for output in self._target.outputs(DocumentFormat)}
            is_renamed = name_of(entry.path).replace("%", "") in names
            return (
                "displaced" if is_renamed and entry.path not in self._document_files else "current"
            )
        if (page := self._stems.get(prefix + number)) is None:
            return "left over"
        if [*entry.scans] == [page["scan"]]:
            is_text = suffix not in IMAGE_SUFFIXES and (suffix == "txt" or self._target.only_read)
            return "displaced" if page["is_voided"] and is_text and entry.stamp else "current"
        return "left over" if page["page_id"] in entry.pages else "displaced"

    def _report(self, document: str) -> Report:
        return Report(
            pages_failed=self._failed[document],
            pages_without_text=self._without_text[document],
            left_alone=sorted(self._left_alone[document]),
            reading=self._reading.reports.get(document, {}),
        )


def _summaries(pages: pa.Table, store: Store) -> dict[str, Row]:
    """Return each document's row of `documents`, with the `evidence` for each of its scripts."""
    with duckdb.connect(config=sql.SETTINGS) as database:
        database.register("loaded", without_content(pages))
        rows = database.sql(f"FROM {documents('loaded')}").to_arrow_table().to_pylist()
        evidence = Evidence(database, "loaded", log.load(store))
    return {row["document"]: row | {"evidence": evidence.scripts_of(row)} for row in rows}
