"""The last step of an export: tidy OUT, write the files about the whole index, and add up."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from io import BytesIO

from scriptid.exports.folder.destination import digest_of
from scriptid.exports.folder.ledger import Entry, Ledger, verify_files
from scriptid.exports.folder.placing import Written, put_in_place
from scriptid.exports.format import IndexContent, IndexFormat
from scriptid.exports.notes import DocumentTotals
from scriptid.exports.paths import suffix_of
from scriptid.exports.plan import Plan
from scriptid.exports.target import Target
from scriptid.exports.tidying import tidy
from scriptid.exports.updating import PartResult
from scriptid.exports.workspace import METS_FILE, mets_of
from scriptid.index.queries.rows import count
from scriptid.storage.prefetch import THREADS

INDEX_FILES_PART = 99_999  # the part of the ledger for files that belong to no single document


@dataclass(frozen=True)
class Totals:
    """What a whole export has done."""

    reports: list[DocumentTotals]  # one for each document, also for those that were up to date
    written: Counter[str]  # the number of files, by their suffix
    deleted: int
    left_alone: list[str]  # the paths of files that somebody else wrote or changed


def finish_export(plan: Plan, results: Sequence[PartResult]) -> Totals:
    """Delete outdated files and write those about the whole index, once all parts are done."""
    parts_to_tidy = {*plan.parts_to_tidy}
    parts_to_tidy |= {result.number for result in results if result.has_outdated_files}
    unwritten_scans = {scan for result in results for scan in result.unwritten_scans}
    tidied = tidy(plan, parts_to_tidy, unwritten_scans)
    index_files = _write_index_files(plan.target)

    reports = [*plan.up_to_date]
    written = Counter(map(suffix_of, index_files.changed))
    for result in results:
        reports += result.reports
        written.update(result.written)
    left_alone = {path for report in reports for path in report.left_alone}
    left_alone.update(tidied.left_alone)
    left_alone.update(entry.path for entry in index_files.left_alone)
    return Totals(reports, written, tidied.deleted, sorted(left_alone))


def _write_index_files(target: Target) -> Written:
    """Write the files about the whole export, such as `mets.xml`, and record them in the ledger."""
    contents = _index_file_contents(target)
    if not contents:
        return Written()
    folder = target.folder
    ledger = Ledger(folder)
    ledger_files = ledger.files().get(INDEX_FILES_PART, [])
    ours, edited = verify_files(folder, ledger.entries(ledger_files), folder.versions(""))
    files = [
        (Entry(path, document="", pages=[], scans=[], stamp=None, digest=digest_of(data)), data)
        for path, data in contents.items()
    ]
    written = put_in_place(folder, INDEX_FILES_PART, files, replaceable=ours)
    entries = edited | ours | {entry.path: entry for entry in written.entries}
    ledger.replace(INDEX_FILES_PART, [*ledger_files, str(written.ledger_file)], [*entries.values()])
    return written


def _index_file_contents(target: Target) -> dict[str, bytes]:
    """Return the bytes of each file about the whole export, by its path below OUT."""
    contents = {METS_FILE: mets_of(target)} if target.is_workspace else {}
    for output in target.outputs(IndexFormat):
        content = IndexContent(
            index=target.index,
            patterns=target.patterns,
            base_url=target.base_url,
            archive=target.archive.url,
            path=output.name,
            documents_with=partial(_documents_with, target),
        )
        sink = BytesIO()
        output.writer.write(content, sink)
        contents[output.name] = sink.getvalue()
    return contents


def _documents_with(target: Target, file_name: str) -> dict[str, str]:
    """Return, for each document that has a file of this name in OUT, the path of that file.

    It looks in OUT itself, so documents that an earlier export wrote are included.
    """
    folder = target.folder

    def existing_path(document: str) -> str | None:
        usual = target.path_of(document, file_name, taken_by_folders=())
        alternative = target.path_of(document, file_name, taken_by_folders=[usual])
        return next(filter(folder.is_file, (usual, alternative)), None)

    documents = sorted(count(target.index, by="document")["document"].to_pylist())
    with ThreadPoolExecutor(THREADS) as threads:
        paths = zip(documents, threads.map(existing_path, documents), strict=True)
        return {document: path for document, path in paths if path}
