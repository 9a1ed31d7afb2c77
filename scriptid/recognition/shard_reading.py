"""Gets the text of one part's pages: has them read, sends some on, and stores the transcripts."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from scriptid.exports.folder.pending import PendingTranscripts
from scriptid.exports.pages import IndexedPage
from scriptid.index.text.rows import to_rows
from scriptid.jobs import Failure, Run
from scriptid.recognition import keys
from scriptid.recognition.counts import Counts
from scriptid.recognition.deciding import Decision, successor
from scriptid.recognition.document_languages import (
    Letters,
    fullest_pages,
    languages_by_script,
    letters_of,
    print_amounts,
)
from scriptid.recognition.sending.allowance import Allowance
from scriptid.recognition.sending.steps import Step, steps_left
from scriptid.recognition.sending.worker import SendTask, send_pages
from scriptid.recognition.shard_pages import OcrShard, ShardPages
from scriptid.recognition.worker import Task, read_pages
from scriptid.records import Page
from scriptid.scripts import script_name
from scriptid.transcripts import Transcript

SECONDS_A_PAGE = 600.0  # apart from the engines, which have their routes' limits
COMMIT_INTERVAL = 120.0  # seconds. A commit rewrites its shard, and OUT has the text meanwhile.


@dataclass
class ReadResult:
    """What became of one part's pages."""

    counts: dict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))  # by document
    pages_read: int = 0
    pages_sent: int = 0  # to a server, which answered
    failed: list[Page] = field(default_factory=list)
    waiting: Counter[str] = field(default_factory=Counter)  # to be sent by a later run, by why
    unfinished: set[str] = field(default_factory=set)  # documents that a later run must look at
    not_stored: str | None = None  # why the index could not take the text


@dataclass
class _Scan:
    """A scan that is being worked on."""

    decision: Decision  # with its latest transcript
    rows: list[int]  # of the pages that show it
    was_read: bool = False  # by this run


def read_part(run: Run, shard: OcrShard, allowance: Allowance) -> ReadResult:
    """Get the text of a part's pages, which may lie in several of the index's shards."""
    result = ReadResult()
    letters = defaultdict[str, Letters](Letters)
    for number in shard.part.shards:
        _ShardReader(run, shard, number, result, letters).read(allowance)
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
        self._pending = PendingTranscripts(self._target.folder, self._target.store)
        self._pages = ShardPages(job, shard)
        self._committed = time.monotonic()
        self._samples: set[int] = set()  # the rows of each document's fullest pages
        self._to_read: dict[str, _Scan] = {}  # by scan
        self._to_send: dict[str, _Scan] = {}

    def read(self, allowance: Allowance) -> None:
        self._decide()
        # The fullest pages go first, since their languages guide the reading of the others.
        self._read([name for name, scan in self._to_read.items() if scan.rows[0] in self._samples])
        self._read([*self._to_read])
        while self._to_send:  # a page that one route cannot read may have another
            self._send(allowance)
        self._commit()

    def _decide(self) -> None:
        """Queue the pages that need reading, settle the others, and find the fullest."""
        # By document and row
        amounts = defaultdict[str, dict[int, dict[str, float]]](dict)
        letters: dict[int, Letters] = {}
        new: dict[str, Transcript] = {}
        passed_over = len(self._pages)
        for row, found in self._pages.wanted():
            page = found.page
            if page.status == "failed":
                self._result.counts[page.document].left["failed"] += 1
                continue
            passed_over -= 1
            amounts[page.document][row] = print_amounts(found)
            decision = self._pages.decide(found)
            if decision.needs_reading:
                self._to_read.setdefault(found.scan, _Scan(decision, [])).rows.append(row)
                continue
            if decision.is_new:
                new[found.scan] = decision.transcript
            letters[row] = letters_of(decision.transcript)
            is_blank = decision.is_new and not decision.transcript.lines
            self._queue_or_count(found, _Scan(decision, [row], was_read=is_blank))
        self._run.report(passed_over)
        self._pending.add(self._shard, to_rows(new.items()))
        for document, own in amounts.items():
            rows = [*own.keys()]
            for position in fullest_pages([*own.values()]):
                self._samples.add(rows[position])
                self._letters[document].update(letters.get(rows[position], ()))

    def _read(self, names: Sequence[str]) -> None:
        """Have workers read these scans, and keep each transcript as it comes."""
        work = partial(read_pages, self._target.index)
        tasks = (self._task(self._to_read[name]) for name in names)
        archive = self._target.archive
        for done in self._run.map(work, archive, tasks, total=len(names), timeout=SECONDS_A_PAGE):
            read = [*zip(done.items, done.results or (), strict=True)]
            self._pending.add(self._shard, to_rows((task.found.scan, new) for task, new in read))
            for task, transcript in read:
                scan = self._to_read.pop(task.found.scan)
                if scan.rows[0] in self._samples:
                    self._letters[task.found.page.document].update(letters_of(transcript))
                self._after_reading(task.found, scan, transcript)
            for task, failure in done.failures:
                self._fail(self._to_read.pop(task.found.scan), failure.cause)
            self._commit_if_due()

    def _send(self, allowance: Allowance) -> None:
        """Take each waiting page one step further. Workers store what they get at once."""
        scans, self._to_send = self._to_send, {}
        work = partial(send_pages, self._target, self._shard)
        sendings = self._sendings(scans, allowance)
        archive = self._target.archive
        for done in self._run.map(work, archive, sendings, timeout=SECONDS_A_PAGE, one_by_one=True):
            for sending, answer in zip(done.items, done.results or (), strict=True):
                found, route = sending.task.found, sending.step.route
                if isinstance(answer, str):
                    allowance.note_unanswered(route, answer)
                    self._fail(scans[found.scan], answer)
                else:
                    allowance.note_answered(route, answer.attempts[-1].problem)
                    self._result.pages_sent += route.is_server
                    self._after_reading(found, scans[found.scan], answer)
            for sending, failure in done.failures:
                self._fail(scans[sending.task.found.scan], failure.cause)
            self._commit_if_due()

    def _sendings(self, scans: dict[str, _Scan], allowance: Allowance) -> Iterator[SendTask]:
        """Yield the scans that the allowance lets through, and count the others as waiting.

        This is lazy. It asks only when a worker is free, so a server that fails soon gets no more.
        """
        for scan in scans.values():
            task = self._task(scan)
            found = replace(task.found, transcript=task.transcript)
            step = self._next_step(found, scan.decision)
            assert step
            if reason := allowance.take(step.route):
                self._result.waiting[reason] += len(scan.rows)
                for row in scan.rows:
                    self._result.unfinished.add(self._pages[row].page.document)
                    self._count(self._pages[row], scan)
            else:
                yield SendTask(replace(task, found=found, transcript=successor(found)), step)

    def _task(self, scan: _Scan) -> Task:
        row = scan.rows[0]
        found = self._pages[row]
        decision = scan.decision
        known = languages_by_script(self._letters[found.page.document])
        if row in self._samples and found.scan in self._to_read:
            known = {}  # it is one of the pages that they are learnt from
        return Task(found, decision.transcript, decision.settings, decision.gate, known)

    def _next_step(self, found: IndexedPage, decision: Decision) -> Step | None:
        steps = steps_left(found, decision.transcript, decision.settings.table)
        return next((step for step in steps if step.route not in self._job.lacking), None)

    def _after_reading(self, found: IndexedPage, scan: _Scan, transcript: Transcript) -> None:
        decision = replace(scan.decision, transcript=transcript)
        self._queue_or_count(found, _Scan(decision, scan.rows, was_read=True))

    def _queue_or_count(self, found: IndexedPage, scan: _Scan) -> None:
        """Queue a scan for its next route, or else count its pages as done."""
        if not self._next_step(found, scan.decision):
            for each in [found, *(self._pages[row] for row in scan.rows[1:])]:
                self._count(each, scan)
        elif found.scan in self._to_send:
            self._to_send[found.scan].rows += scan.rows
        else:
            self._to_send[found.scan] = scan

    def _count(self, found: IndexedPage, scan: _Scan) -> None:
        """Add a page that is done to its document's counts, or fail it for want of a model."""
        page = found.page
        decision = scan.decision
        transcript = decision.transcript
        lacking = self._job.lacking
        missing = [name for name in keys.missing_for(transcript) if name in lacking.values()]
        counts = self._result.counts[page.document]
        # Sorted, since the summary lists equal counts in the order in which they first came
        counts.languages.update(sorted({language for _, language in letters_of(transcript)}))
        counts.left.update(sorted(decision.left))
        counts.missing.update(missing)
        counts.rejected.update(filter(None, (each.problem for each in transcript.attempts)))
        steps = steps_left(found, transcript, decision.settings.table)
        counts.missing.update(lacking[step.route] for step in steps if step.route in lacking)
        lack = lacking.get(decision.main_route)
        scripts_read = {line.script for line in (*transcript.lines, *transcript.withheld)}
        if lack in missing and page.script not in scripts_read:
            script = script_name(page.script or "")
            self._report_failure(page, f"nothing can read its {script}: install {lack}")
            return
        if transcript.status == "read":
            counts.with_text += 1
            counts.partly_read += bool(transcript.withheld)
            self._result.pages_read += scan.was_read
        elif transcript.status == "unreadable":
            counts.unreadable.append(page.page)
        self._run.report(1)

    def _fail(self, scan: _Scan, cause: str) -> None:
        for row in scan.rows:
            self._report_failure(self._pages[row].page, cause)

    def _report_failure(self, page: Page, cause: str) -> None:
        self._result.failed.append(page)
        self._result.unfinished.add(page.document)
        self._run.report(1, [Failure(page.source, page.page, cause)])

    def _commit_if_due(self) -> None:
        if time.monotonic() > self._committed + COMMIT_INTERVAL:
            self._commit()

    def _commit(self) -> None:
        self._result.not_stored = self._pending.move_to_index(self._shard)
        self._committed = time.monotonic()
