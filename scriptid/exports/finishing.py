"""The last step of an export: tidy OUT, write the files of the whole, and add up."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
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
    left_alone |= {*tidied.left_alone, *whole.left_alone}
    return Totals(reports, written, tidied.deleted, sorted(left_alone))


def _write_whole(target: Target) -> Written:
    contents = {METS_FILE: mets_of(target)} if target.is_workspace else {}
    for output in target.outputs(IndexFormat):
        sink = BytesIO()
        output.writer.write(IndexContent(target.index, target.patterns, target.base_url), sink)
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
