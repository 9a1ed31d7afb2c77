"""Finds the documents whose files may be out of date, and shares them out among parts.

A run notes a fingerprint for each document that it leaves with nothing to do. That covers the
document's pages and text in the index, the run's options, and the files in its folder. So the next
run needs one pass over the index and a listing of OUT, and opens no page's file.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.archive.references import digest
from scriptid.exports.folder.destination import Versions
from scriptid.exports.folder.ledger import Ledger
from scriptid.exports.folder.pending import Pending
from scriptid.exports.format import DocumentFormat
from scriptid.exports.paths import folder_of
from scriptid.exports.target import VERSION, Target
from scriptid.index import scans, sql
from scriptid.patterns import matches
from scriptid.storage.prefetch import THREADS

# On a disk, asking for each file's time costs more than all else. Above this many pages the plan
# looks only at names, and an edit comes to light when its file is next due.
MOST_PAGES_TIMED = 100_000
# What a page's files show of its row of `pages`. The rest follows from these.
PAGE_COLUMNS = (
    *("page_id", "document", "page", "item", "label", "canvas", "source", "time", "until"),
    *("status", "content", "model", "revision"),
)


class Document(NamedTuple):
    name: str
    pages: int
    shards: Sequence[int]
    pages_hash: int
    texts_hash: int
    settings: str = ""  # a digest of whatever else decides its files, such as how it is read
    shared_numbers: Sequence[int] = ()  # that several of its pages have


@dataclass(frozen=True)
class Report:
    """What a run's summary says of one document."""

    pages_failed: int = 0  # in the index
    pages_without_text: int = 0
    left_alone: Sequence[str] = ()
    reading: Mapping[str, Any] = field(default_factory=dict)  # what `ocr` adds


@dataclass(frozen=True)
class Part:
    """Documents that start in one shard, and so share a part of the ledger."""

    target: Target
    number: int
    documents: Sequence[Document]
    folders: frozenset[str]  # that have the name of a document's own file

    @property
    def name(self) -> str:
        return f"{self.number:05}"

    @property
    def pages(self) -> int:
        return sum(document.pages for document in self.documents)

    @property
    def shards(self) -> list[int]:
        return sorted({shard for document in self.documents for shard in document.shards})


@dataclass(frozen=True)
class Plan:
    target: Target
    parts: Sequence[Part]
    settled: Sequence[Report]  # of the documents with nothing to do
    documents: frozenset[str]  # all that the export is of
    untidy: Sequence[int]  # the parts of the ledger that have files of no page


class Note(NamedTuple):
    """What a run records of a document that it leaves with nothing to do."""

    fingerprint: str
    versions: int  # the sum of those of its files
    report: dict[str, Any]

    @classmethod
    def of(cls, target: Target, document: Document, files: Versions, report: Report) -> "Note":
        return cls(_fingerprint(target, document, files), sum(files.values()), vars(report))

    def still_holds(
        self, target: Target, document: Document, files: Versions, only_names: bool
    ) -> bool:
        is_unedited = only_names or self.versions == sum(files.values())
        return is_unedited and self.fingerprint == _fingerprint(target, document, files)


def make_plan(
    target: Target, settings_of: Callable[[str], str] = lambda _: "", is_dry_run: bool = False
) -> Plan:
    ledger = Ledger(target.folder)
    documents, folders = _documents(target)
    if not is_dry_run:
        _make_way(ledger, target, folders)
    homes, untidy = _homes(target, ledger, documents)
    by_part = defaultdict(list)
    for document in documents.values():
        part = homes.get(document.name, min(document.shards))
        by_part[part].append(document._replace(settings=settings_of(document.name)))

    parts, settled = [], []
    lister = Lister(target)
    pages = sum(document.pages for document in documents.values())
    only_names = target.folder.is_local and pages > MOST_PAGES_TIMED
    for number, own in sorted(by_part.items()):
        notes = {name: Note(*note) for name, note in ledger.settled(number).items()}
        listed = lister.versions([each.name for each in own if each.name in notes], only_names)
        due = []
        for document in own:
            note = notes.get(document.name)
            if note and note.still_holds(target, document, listed[document.name], only_names):
                settled.append(Report(**note.report))
            else:
                due.append(document)
        if due:
            parts.append(Part(target, number, due, folders))
    return Plan(target, parts, settled, frozenset(documents), untidy)


def _fingerprint(target: Target, document: Document, paths: Iterable[str]) -> str:
    options = target.wanted, target.only_read, target.is_workspace, target.replace_text
    places = target.archive.base, target.base_url
    hashes = document.pages_hash, document.texts_hash, document.settings
    return digest([VERSION, *options, *places, *hashes, "\0".join(sorted(paths))])


def texts_hashes(pages: pa.Table) -> dict[str, int]:
    """Return for loaded pages what `_documents` gives as each document's `texts_hash`."""
    sums = Counter[str]()
    columns = pages["document"].to_pylist(), pages["text_digest"].to_pylist()
    for document, text in zip(*columns, strict=True):
        sums[document] += int(text[:14], 16) if text else 0
    return sums


def _documents(target: Target) -> tuple[dict[str, Document], frozenset[str]]:
    """Return the documents to export, and the folders that clash with a document's own file."""
    store = target.store
    pages = sql.sharded(store, "pages")
    columns = ", ".join(f'"{name}"' for name in PAGE_COLUMNS)
    with sql.connect(store) as database:
        database.register("pending", Pending(target.folder, store).digests())
        rows = database.sql(f"""
            WITH published AS (
                SELECT document, count(*) AS pages, list(DISTINCT shard) AS shards,
                    sum(hash({columns})) AS pages_hash, count(DISTINCT page) AS numbers
                FROM {pages} GROUP BY document
            ), stored AS (
                SELECT document, sum(hash(page_id, scan, size, analysis)) AS scans_hash,
                    sum(('0x' || coalesce(pending.digest, transcript, '0')[:14])::BIGINT)
                        AS texts_hash
                FROM {scans.shown_sql(store)} LEFT JOIN pending USING (scan) GROUP BY document
            )
            SELECT document, pages, shards, pages_hash + coalesce(scans_hash, 0), texts_hash,
                numbers
            FROM published LEFT JOIN stored USING (document) ORDER BY document
        """).fetchall()
        folders = _clashing_folders(target, (row[0] for row in rows))
        rows = [row for row in rows if is_selected(target, row[0])]
        documents = {row[0]: Document(*row[:-1]) for row in rows}
        if any(count != numbers for _, count, *_, numbers in rows):
            repeated = database.sql(f"""
                SELECT document, list(page) FROM (
                    SELECT document, page FROM {pages} GROUP BY ALL HAVING count(*) > 1
                ) GROUP BY document
            """)
            for name, numbers in repeated.fetchall():
                if name in documents:
                    documents[name] = documents[name]._replace(shared_numbers=numbers)
    return documents, folders


def is_selected(target: Target, document: str) -> bool:
    return target.patterns is None or matches(document, target.patterns)


def _clashing_folders(target: Target, documents: Iterable[str]) -> frozenset[str]:
    found = set()
    names = [output.name for output in target.outputs(DocumentFormat)]
    for document in documents:
        if any(name in document for name in names):
            steps = folder_of(document).split("/")
            found |= {"/".join(steps[: n + 1]) for n, step in enumerate(steps) if step in names}
    return frozenset(found)


def _make_way(ledger: Ledger, target: Target, folders: frozenset[str]) -> None:
    """Delete a file of ours that has the name of a new document's folder. It gets another."""
    folder = target.folder
    if blocked := {path for path in folders if folder.is_file(path)}:
        for files in ledger.files().values():
            for entry in ledger.entries(files):
                if entry.path in blocked and folder.digest(entry.path) == entry.digest:
                    folder.delete(entry.path)


def _homes(
    target: Target, ledger: Ledger, documents: Mapping[str, Document]
) -> tuple[dict[str, int], list[int]]:
    """Return the part of the ledger that has each document, and the parts that need tidying."""
    homes: dict[str, int] = {}
    untidy = []
    for part, files in sorted(ledger.files().items()):
        entries = ledger.table(files, ["document", "state"])
        names = [name for name in pc.unique(entries["document"]).to_pylist() if name]
        for name in names:
            homes.setdefault(name, part)
        has_gone = any(name not in documents and is_selected(target, name) for name in names)
        if has_gone or pc.any(pc.not_equal(entries["state"], "current")).as_py():
            untidy.append(part)
    return homes, untidy


class Lister:
    """Gives the versions of the files that lie where a document's do."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._folder = target.folder
        self._by_prefix: dict[str, Versions] = defaultdict(dict)
        for path, version in self._folder.versions("").items() if target.is_workspace else ():
            self._by_prefix[f"{path.partition('.')[0]}."][path] = version

    def versions(self, documents: Sequence[str], only_names: bool = False) -> dict[str, Versions]:
        prefixes = map(self._target.prefix, documents)
        if self._target.is_workspace:
            found = [dict(self._by_prefix[prefix]) for prefix in prefixes]
        elif self._folder.is_local:
            found = [self._folder.versions(prefix, only_names) for prefix in prefixes]
        else:
            with ThreadPoolExecutor(THREADS) as pool:
                found = [*pool.map(self._folder.versions, prefixes)]
        return dict(zip(documents, found, strict=True))
