"""Deletes the files of pages that have been renamed, renumbered or pruned.

It comes last in a run, when the files that take their place exist. It deletes only files that are
still as scriptid wrote them.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.exports.folder.destination import Destination
from scriptid.exports.folder.ledger import Entry, Ledger
from scriptid.exports.plan import Plan
from scriptid.index import scans, sql
from scriptid.storage.store import Store


@dataclass(frozen=True)
class ScanStatuses:
    """What has become of some scans in the index. One that it never knew is in none of these."""

    shown: dict[str, list[str]] = field(default_factory=dict)  # with the documents that show each
    without_text: set[str] = field(default_factory=set)  # shown, and with no transcript
    removed: set[str] = field(default_factory=set)  # from some place, with their results kept
    pruned: set[str] = field(default_factory=set)  # deleted from the index, and not back since


@dataclass
class Tidied:
    """What became of the outdated files."""

    deleted: int = 0  # files
    left_alone: list[str] = field(default_factory=list)  # outdated, but edited by somebody


def tidy(plan: Plan, parts: Collection[int], unwritten_scans: Collection[str]) -> Tidied:
    """Delete the outdated files in some `parts` of the ledger, and those of pruned scans in any.

    The `unwritten_scans` failed to get their new files in this run, so they keep their old ones.
    """
    target = plan.target
    folder = target.folder
    ledger = Ledger(folder)
    pruned_column = pc.unique(scans.pruned(target.store)["scan"])
    ever_pruned = set(pruned_column.to_pylist())

    ledger_files = ledger.files()
    candidates = {
        part: [entry for entry in ledger.entries(files) if _is_candidate(entry, plan, ever_pruned)]
        for part, files in ledger_files.items()
        if part in parts or _lists_any_scan(ledger, files, pruned_column)
    }
    their_scans = {scan for entry in chain(*candidates.values()) for scan in entry.scans}
    statuses = _look_up_scans(target.store, their_scans, ever_pruned)

    tidied = Tidied()
    for part, entries in candidates.items():
        outdated = [each for each in entries if _should_go(each, statuses, plan, unwritten_scans)]
        gone_paths = _delete_unedited(folder, outdated, tidied)
        gone_documents = {entry.document for entry in outdated} - plan.documents
        if not target.is_workspace:
            for document in gone_documents:
                folder.delete_drafts(folder.versions(target.prefix(document)), only_old=True)
        if gone_paths:
            files = ledger_files[part]
            kept = [entry for entry in ledger.entries(files) if entry.path not in gone_paths]
            ledger.replace(part, files, kept)
            ledger.store_notes(part, {}, without=gone_documents)
    return tidied


def _is_candidate(entry: Entry, plan: Plan, ever_pruned: set[str]) -> bool:
    """Say whether a file may have to go, so that its scans are worth looking up in the index."""
    is_document_gone = bool(entry.document) and entry.document not in plan.documents
    is_outdated = is_document_gone or entry.state != "current"
    if is_outdated and plan.target.selects(entry.document):
        return True
    return not ever_pruned.isdisjoint(entry.scans)


def _should_go(
    entry: Entry, statuses: ScanStatuses, plan: Plan, unwritten_scans: Collection[str]
) -> bool:
    """Say whether a file is to be deleted.

    It goes if it shows a pruned scan, or if its scan now has files under another name. The file of
    a scan that has only left the archive stays, until another page needs its name. That of a scan
    which the index does not know always stays, since it may be the only copy of the text.
    """
    if not statuses.pruned.isdisjoint(entry.scans):
        return True
    is_current = entry.document in plan.documents and entry.state == "current"
    if is_current or not plan.target.selects(entry.document):
        return False
    if any(scan in unwritten_scans for scan in entry.scans):
        return False
    # Release 0.1 kept a page's text in its files alone, and their entries have no stamp.
    is_old_page_file = entry.stamp is None and len(entry.scans) == 1
    if is_old_page_file and entry.scans[0] in statuses.without_text:
        return False
    shown_in = [document for scan in entry.scans for document in statuses.shown.get(scan, ())]
    if not plan.documents.isdisjoint(shown_in):
        return True
    is_in_index = any(scan in statuses.removed or scan in statuses.shown for scan in entry.scans)
    return entry.state == "displaced" and entry.document in plan.documents and is_in_index


def _delete_unedited(folder: Destination, entries: Iterable[Entry], tidied: Tidied) -> set[str]:
    """Delete each entry's file unless somebody has changed it, and count it in `tidied`.

    Return the paths that now have no file, including any that had none before.
    """
    digests_by_path = defaultdict(set)  # after a kill, a path may have several entries
    for entry in entries:
        digests_by_path[entry.path].add(entry.digest)
    gone = set()
    for path, digests in digests_by_path.items():
        digest = folder.digest(path)
        if digest is None:
            gone.add(path)
        elif digest in digests:
            folder.delete(path)
            tidied.deleted += 1
            gone.add(path)
        else:
            tidied.left_alone.append(path)
    return gone


def _lists_any_scan(ledger: Ledger, ledger_files: list[str], wanted_scans: pa.Array) -> bool:
    """Say whether any entry in these files of the ledger shows one of the scans."""
    if not len(wanted_scans):
        return False
    listed = pc.list_flatten(ledger.table(ledger_files, ["scans"])["scans"])
    return bool(pc.any(pc.is_in(wanted_scans, pc.unique(listed))).as_py())


def _look_up_scans(store: Store, wanted_scans: set[str], ever_pruned: set[str]) -> ScanStatuses:
    """Return what has become of some scans. One that was pruned once may have come back since."""
    if not wanted_scans:
        return ScanStatuses()
    with sql.connect(store) as database:
        database.register("wanted", pa.table({"scan": [*wanted_scans]}))
        shown_rows = database.sql(f"""
            SELECT scan, list(document), count(transcript) FROM {scans.shown_sql(store)}
            SEMI JOIN wanted USING (scan) GROUP BY scan
        """).fetchall()
        removed_rows = database.sql(
            f"SELECT scan FROM {scans.removed_sql(store)} SEMI JOIN wanted USING (scan)"
        ).fetchall()
    shown = {scan: documents for scan, documents, _ in shown_rows}
    removed = {scan for (scan,) in removed_rows}
    return ScanStatuses(
        shown=shown,
        without_text={scan for scan, _, transcripts in shown_rows if not transcripts},
        removed=removed,
        pruned=(wanted_scans & ever_pruned) - shown.keys() - removed,
    )
