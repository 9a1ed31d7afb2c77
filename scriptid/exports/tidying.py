"""Deletes the files of pages that have been renamed, renumbered or pruned.

It comes last in a run, when the files that take their place exist.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.exports.folder.ledger import Entry, Ledger
from scriptid.exports.plan import Plan, is_selected
from scriptid.index import scans, sql
from scriptid.storage.store import Store


@dataclass(frozen=True)
class Whereabouts:
    """What the index knows of some scans."""

    shown: dict[str, list[str]]  # the documents that show each
    unread: set[str]  # shown, with no transcript in the index
    removed: set[str]
    pruned: set[str]


@dataclass(frozen=True)
class Tidied:
    deleted: int
    left_alone: list[str]


def tidy(plan: Plan, parts: Collection[int], unwritten: Collection[str]) -> Tidied:
    """`parts` have files of no page. The `unwritten` scans still lack their new files."""
    target = plan.target
    folder = target.folder
    ledger = Ledger(folder)
    ever_pruned = pc.unique(scans.pruned(target.store)["scan"])
    pruned_names = set(ever_pruned.to_pylist())

    def is_in_doubt(entry: Entry) -> bool:
        has_gone = entry.document not in plan.documents and bool(entry.document)
        has_no_page = has_gone or entry.state != "current"
        is_ours_to_judge = has_no_page and is_selected(target, entry.document)
        return is_ours_to_judge or not pruned_names.isdisjoint(entry.scans)

    files = {
        part: names
        for part, names in ledger.files().items()
        if part in parts or _has_any(ledger, names, ever_pruned)
    }
    doubted = {part: [*filter(is_in_doubt, ledger.entries(files[part]))] for part in files}
    names = {scan for own in doubted.values() for entry in own for scan in entry.scans}
    known = _whereabouts(target.store, names, pruned_names)

    deleted = 0
    left_alone = []
    for part, own in doubted.items():
        due = [entry for entry in own if _is_to_go(entry, known, plan, unwritten)]
        by_path = defaultdict(set)  # after a kill, a path may have several entries
        for entry in due:
            by_path[entry.path].add(entry.digest)
        gone = set()
        for path, digests in by_path.items():
            found = folder.digest(path)
            if found in digests:
                folder.delete(path)
                deleted += 1
            elif found is not None:
                left_alone.append(path)
                continue
            gone.add(path)
        vanished = {entry.document for entry in due} - plan.documents
        for document in () if target.is_workspace else vanished:
            folder.delete_drafts(folder.versions(target.prefix(document)), only_old=True)
        if gone:
            entries = [entry for entry in ledger.entries(files[part]) if entry.path not in gone]
            ledger.replace(part, files[part], entries)
            ledger.settle(part, {}, without=vanished)
    return Tidied(deleted, left_alone)


def _is_to_go(entry: Entry, known: Whereabouts, plan: Plan, unwritten: Collection[str]) -> bool:
    """The file of a scan that has only left the archive stays, until a page needs its name.

    So does that of a scan which the index does not know, since it may be the only copy.
    """
    if not known.pruned.isdisjoint(entry.scans):
        return True
    has_page = entry.document in plan.documents and entry.state == "current"
    if has_page or not is_selected(plan.target, entry.document):
        return False
    if any(scan in unwritten for scan in entry.scans):
        return False
    if entry.stamp is None and len(entry.scans) == 1 and entry.scans[0] in known.unread:
        return False  # release 0.1 kept its text in such files alone
    elsewhere = [name for scan in entry.scans for name in known.shown.get(scan, ())]
    if not plan.documents.isdisjoint(elsewhere):
        return True
    is_kept = any(scan in known.removed or scan in known.shown for scan in entry.scans)
    return entry.state == "displaced" and entry.document in plan.documents and is_kept


def _has_any(ledger: Ledger, files: list[str], names: pa.Array) -> bool:
    if not len(names):
        return False
    held = pc.list_flatten(ledger.table(files, ["scans"])["scans"])
    return bool(pc.any(pc.is_in(names, pc.unique(held))).as_py())


def _whereabouts(store: Store, names: set[str], ever_pruned: set[str]) -> Whereabouts:
    if not names:
        return Whereabouts({}, set(), set(), set())
    with sql.connect(store) as database:
        database.register("asked", pa.table({"scan": [*names]}))
        shown = database.sql(f"""
            SELECT scan, list(document), count(transcript) FROM {scans.shown_sql(store)}
            SEMI JOIN asked USING (scan) GROUP BY scan
        """).fetchall()
        removed = database.sql(
            f"SELECT scan FROM {scans.removed_sql(store)} SEMI JOIN asked USING (scan)"
        ).fetchall()
    kept = {scan for scan, *_ in (*shown, *removed)}
    return Whereabouts(
        shown={scan: documents for scan, documents, _ in shown},
        unread={scan for scan, _, transcripts in shown if not transcripts},
        removed={scan for (scan,) in removed},
        pruned=(names & ever_pruned) - kept,
    )
