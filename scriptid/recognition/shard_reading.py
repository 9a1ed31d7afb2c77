"""Gets the text of one part's pages: it decides which to read, has them read, and stores that."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.exports.folder.pending import Pending
from scriptid.exports.pages import Indexed, each_page, load_pages
from scriptid.exports.plan import Part
from scriptid.index.text.rows import from_rows, to_rows
from scriptid.jobs import Failure, Run
from scriptid.recognition import keys
from scriptid.recognition.deciding import Decision, decide
from scriptid.recognition.document_languages import (
    Letters,
    fullest_pages,
    languages_by_script,
    letters_of,
    print_amounts,
)
from scriptid.recognition.engines import ENGINES
from scriptid.recognition.routes import Route
from scriptid.recognition.settings import Settings
from scriptid.recognition.worker import Task, read_pages
from scriptid.records import Page
from scriptid.scripts import script_name
from scriptid.transcripts import Transcript

SECONDS_A_PAGE = 600.0  # apart from the engines, which have their routes' limits
COMMIT_INTERVAL = 120.0  # seconds. A commit rewrites its shard, and OUT has the text meanwhile.


@dataclass(frozen=True)
class OcrShard:
    part: Part
    settings: Settings
    lacking: Mapping[Route, str]
    only_pages: Collection[str] | None  # the ids of the pages to redo

    @property
    def name(self) -> str:
        return self.part.name

    @property
    def pages(self) -> int:
        return self.part.pages


@dataclass
class Counts:
    """Numbers of pages, of a document or of a run."""

    with_text: int = 0
    languages: Counter[str] = field(default_factory=Counter)
    left: Counter[str] = field(default_factory=Counter)
    missing: Counter[str] = field(default_factory=Counter)

    @classmethod
    def total(cls, parts: Iterable[Mapping[str, Any]]) -> Self:
        """Add up counts that have been stored as JSON."""
        total = cls()
        for part in filter(None, parts):
            total.with_text += part["with_text"]
            total.languages.update(part["languages"])
            total.left.update(part["left"])
            total.missing.update(part["missing"])
        return total


@dataclass
class ReadResult:
    counts: dict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))  # by document
    pages_read: int = 0
    failed: list[Page] = field(default_factory=list)
    not_stored: str | None = None


def read_part(run: Run, shard: OcrShard) -> ReadResult:
    result = ReadResult()
    letters = defaultdict[str, Letters](Letters)
    for number in shard.part.shards:
        _ShardReader(run, shard, number, result, letters).read()
    return result


class _ShardReader:
    """Works on the pages that the part has in one of the index's shards."""

    def __init__(
        self, run: Run, job: OcrShard, shard: int, result: ReadResult, letters: dict[str, Letters]
    ) -> None:
        self._run = run
        self._job = job
        self._shard = shard
        self._result = result
        self._letters = letters  # on each document's fullest pages
        self._target = job.part.target
        self._pending = Pending(self._target.folder, self._target.store)
        self._settings = {each.name: job.settings.of(each.name) for each in job.part.documents}
        self._committed = time.monotonic()
        self._samples: set[int] = set()
        # For each scan that is to be read, the rows of the pages that show it
        self._due: dict[str, list[tuple[int, Decision]]] = {}

        texts = self._pending.with_index(shard)
        self._pages = load_pages(self._target.store, shard, texts, [*self._settings])
        self._earlier = _not_shown(texts)

    def read(self) -> None:
        self._decide()
        first = [scan for scan, rows in self._due.items() if rows[0][0] in self._samples]
        self._read(first)
        self._read([*self._due])
        self._commit()

    def _decide(self) -> None:
        """Settle the pages that need no reading, and find each document's fullest."""
        engines = set(ENGINES)
        lacking = set(self._job.lacking.values())
        amounts = defaultdict[str, dict[int, dict[str, float]]](dict)
        letters: dict[int, Letters] = {}
        new: dict[str, Transcript] = {}
        for row, found in enumerate(each_page(self._pages)):
            page = found.page
            if not self._is_wanted(page):
                self._run.report(1)
                continue
            amounts[page.document][row] = print_amounts(found)
            earlier = from_rows(self._earlier[found.scan]) if found.scan in self._earlier else []
            decision = decide(found, earlier, self._settings[page.document], engines, lacking)
            if decision.needs_reading:
                self._due.setdefault(found.scan, []).append((row, decision))
                continue
            if decision.is_new:
                new[found.scan] = decision.transcript
            is_blank = decision.is_new and not decision.transcript.lines
            letters[row] = self._count(page, decision, was_read=is_blank)
        self._pending.add(self._shard, to_rows(new.items()))
        for document, own in amounts.items():
            rows = [*own]
            for position in fullest_pages([*own.values()]):
                self._samples.add(rows[position])
                self._letters[document].update(letters.get(rows[position], ()))

    def _is_wanted(self, page: Page) -> bool:
        only = self._job.only_pages
        if only is not None and page.page_id not in only:
            return False
        if page.status == "failed":
            self._result.counts[page.document].left["failed"] += 1
        return page.status == "ok"

    def _read(self, scans: Sequence[str]) -> None:
        work = partial(read_pages, self._target.index)
        tasks = map(self._task, scans)
        archive = self._target.archive
        for done in self._run.map(work, archive, tasks, total=len(scans), timeout=SECONDS_A_PAGE):
            names = [task.found.scan for task in done.items]
            read = dict(zip(names, done.results or (), strict=True))
            self._pending.add(self._shard, to_rows(read.items()))
            for scan, transcript in read.items():
                for row, decision in self._due.pop(scan):
                    page = self._page(row).page
                    decision = replace(decision, transcript=transcript)
                    letters = self._count(page, decision, was_read=True)
                    if row in self._samples:
                        self._letters[page.document].update(letters)
            for task, failure in done.failures:
                for row, _ in self._due.pop(task.found.scan):
                    self._fail(self._page(row).page, failure.cause)
            if time.monotonic() > self._committed + COMMIT_INTERVAL:
                self._commit()

    def _task(self, scan: str) -> Task:
        row, decision = self._due[scan][0]
        found = self._page(row)
        document = found.page.document
        known = {} if row in self._samples else languages_by_script(self._letters[document])
        return Task(found, decision.transcript, self._settings[document], known)

    def _page(self, row: int) -> Indexed:
        return next(each_page(self._pages.slice(row, 1)))

    def _count(self, page: Page, decision: Decision, was_read: bool) -> Letters:
        transcript = decision.transcript
        letters = letters_of(transcript)
        missing = [n for n in keys.missing_for(transcript) if n in self._job.lacking.values()]
        counts = self._result.counts[page.document]
        counts.languages.update({language for _, language in letters})
        counts.left.update(decision.left)
        counts.missing.update(missing)
        table = self._settings[page.document].table
        main = table.find_reader(page.script or "", bool(page.handwritten), False)
        lack = self._job.lacking.get(main)
        if lack in missing and page.script not in {line.script for line in transcript.lines}:
            self._fail(
                page, f"nothing can read its {script_name(page.script or '')}: install {lack}"
            )
            return letters
        if transcript.status == "read":
            counts.with_text += 1
            self._result.pages_read += was_read
        self._run.report(1)
        return letters

    def _fail(self, page: Page, cause: str) -> None:
        self._result.failed.append(page)
        self._run.report(1, [Failure(page.source, page.page, cause)])

    def _commit(self) -> None:
        self._result.not_stored = self._pending.move_to_index(self._shard)
        self._committed = time.monotonic()


def _not_shown(texts: pa.Table) -> dict[str, pa.Table]:
    """Return the further transcripts of each scan that has several."""
    firsts = pc.index_in(texts["scan"], texts["scan"].combine_chunks()).to_pylist()
    rows = defaultdict(list)
    for row, (scan, first) in enumerate(zip(texts["scan"].to_pylist(), firsts, strict=True)):
        if row != first:
            rows[scan].append(row)
    return {scan: texts.slice(own[0], len(own)) for scan, own in rows.items()}
