"""The last step of an export: tidy OUT, write the files of the whole, and add up."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from io import BytesIO

from scriptid.exports.folder.destination import digest_of
from scriptid.exports.folder.ledger import Entry, Ledger, checked
from scriptid.exports.format import IndexContent, IndexFormat
from scriptid.exports.plan import Plan, Report
from scriptid.exports.target import Target
from scriptid.exports.tidying import tidy
from scriptid.exports.updating import PartResult
from scriptid.exports.workspace import METS_FILE, mets_of
from scriptid.exports.writing import Written, publish
from scriptid.index.queries.rows import count
from scriptid.storage.prefetch import THREADS

WHOLE = 99_999  # the part of the ledger that has the files of no one document


@dataclass(frozen=True)
class Totals:
    reports: list[Report]
    written: Counter[str]  # the number of files, by their suffix
    deleted: int
    left_alone: list[str]


def finish_export(plan: Plan, results: Sequence[PartResult]) -> Totals:
    untidy = {*plan.untidy, *(result.number for result in results if result.has_leftovers)}
    tidied = tidy(plan, untidy, {scan for result in results for scan in result.unwritten})
    whole = _write_whole(plan.target)
    reports = [*plan.settled, *(report for result in results for report in result.reports)]
    written = Counter(path.rpartition(".")[2] for path in whole.changed)
    for result in results:
        written.update(result.written)
    left_alone = {path for report in reports for path in report.left_alone}
    left_alone |= {*tidied.left_alone, *(entry.path for entry in whole.left_alone)}
    return Totals(reports, written, tidied.deleted, sorted(left_alone))


def _write_whole(target: Target) -> Written:
    contents = {METS_FILE: mets_of(target)} if target.is_workspace else {}
    for output in target.outputs(IndexFormat):
        sink = BytesIO()
        content = IndexContent(
            index=target.index,
            patterns=target.patterns,
            base_url=target.base_url,
            archive=target.archive.url,
            path=output.name,
            documents_with=partial(_documents_with, target),
        )
        output.writer.write(content, sink)
        contents[output.name] = sink.getvalue()
    if not contents:
        return Written()
    folder = target.folder
    ledger = Ledger(folder)
    files = ledger.files().get(WHOLE, [])
    ours, changed = checked(folder, ledger.entries(files), folder.versions(""))
    made = [
        (Entry(path, "", [], [], None, digest_of(data)), data) for path, data in contents.items()
    ]
    written = publish(target, WHOLE, made, ours)
    entries = changed | ours | {entry.path: entry for entry in written.entries}
    ledger.replace(WHOLE, [*files, str(written.ledger_file)], [*entries.values()])
    return written


def _documents_with(target: Target, name: str) -> dict[str, str]:
    """Return the path of each document's file of this name, also from earlier exports into OUT."""
    folder = target.folder

    def path_of(document: str) -> str | None:
        usual = target.path_of(document, name, folders=())
        displaced = target.path_of(document, name, folders=[usual])
        return next(filter(folder.is_file, (usual, displaced)), None)

    documents = sorted(count(target.index, by="document")["document"].to_pylist())
    with ThreadPoolExecutor(THREADS) as threads:
        paths = zip(documents, threads.map(path_of, documents), strict=True)
        return {document: path for document, path in paths if path}
