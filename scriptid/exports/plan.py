"""Finds the documents whose files may be out of date, and divides them into parts.

A document is skipped if the note that an earlier run left on it still holds: see `notes`.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

import pyarrow.compute as pc

from scriptid.exports.documents import Document, list_documents
from scriptid.exports.folder.destination import Destination
from scriptid.exports.folder.ledger import Ledger
from scriptid.exports.format import DocumentFormat
from scriptid.exports.listing import Lister
from scriptid.exports.notes import DocumentTotals, Note
from scriptid.exports.paths import folder_of
from scriptid.exports.target import Target

# On a disk, asking for each file's time costs more than all else. Above this many pages the plan
# looks only at names, and an edit is noticed when its document next changes.
MOST_PAGES_TIMED = 100_000


@dataclass(frozen=True)
class ExportPart:
    """One task's work: the documents to bring up to date that share a part of the ledger."""

    target: Target
    number: int  # of the ledger's part, which is the shard where each document first began
    documents: Sequence[Document]
    clashing_folders: frozenset[str]  # documents' folders with a name such as `document.pdf`

    @property
    def name(self) -> str:
        return f"{self.number:05}"

    @property
    def pages(self) -> int:
        return sum(document.pages for document in self.documents)

    @property
    def shards(self) -> list[int]:
        """The index's shards that hold any page of these documents."""
        return sorted({shard for document in self.documents for shard in document.shards})


@dataclass(frozen=True)
class Plan:
    """What an export has to do."""

    target: Target
    parts: Sequence[ExportPart]
    up_to_date: Sequence[DocumentTotals]  # of the documents that are skipped
    documents: frozenset[str]  # all that are exported, whether or not they are skipped
    parts_to_tidy: Sequence[int]  # the parts of the ledger that list outdated files


def make_plan(
    target: Target, settings_of: Callable[[str], str] = lambda _: "", is_dry_run: bool = False
) -> Plan:
    """Compare the index with OUT, and return the work that is left.

    `settings_of` takes a document's name, and gives a digest of anything else that its files depend
    on. Unless it `is_dry_run`, this also deletes any file of ours that is in a new folder's way.
    """
    ledger = Ledger(target.folder)
    all_documents = list_documents(target)
    documents = {each.name: each for each in all_documents if target.selects(each.name)}
    clashing_folders = _clashing_folders(target, (each.name for each in all_documents))
    if not is_dry_run:
        _delete_files_at(clashing_folders, target.folder)

    part_numbers, parts_to_tidy = _survey_ledger(ledger, target, documents)
    by_part = defaultdict(list)
    for document in documents.values():
        number = part_numbers.get(document.name, min(document.shards))
        by_part[number].append(document._replace(settings=settings_of(document.name)))

    parts = []
    up_to_date = []
    lister = Lister(target)
    pages = sum(document.pages for document in documents.values())
    only_names = target.folder.is_local and pages > MOST_PAGES_TIMED
    for number, part_documents in sorted(by_part.items()):
        notes = {name: Note(*fields) for name, fields in ledger.notes(number).items()}
        noted = [document.name for document in part_documents if document.name in notes]
        files = lister.versions(noted, only_names)
        due = []
        for document in part_documents:
            note = notes.get(document.name)
            if note and note.still_holds(target, document, files[document.name], only_names):
                up_to_date.append(DocumentTotals(**note.report))
            else:
                due.append(document)
        if due:
            parts.append(ExportPart(target, number, due, clashing_folders))
    return Plan(target, parts, up_to_date, frozenset(documents), parts_to_tidy)


def _clashing_folders(target: Target, documents: Iterable[str]) -> frozenset[str]:
    """Return the folders in OUT whose path a document's own file could also want.

    The pages of the source `a/document.pdf` go into a folder of that name, which is also where the
    PDF of the document `a` would go.
    """
    clashing = set()
    file_names = [output.name for output in target.outputs(DocumentFormat)]
    for document in documents:
        if any(name in document for name in file_names):
            steps = folder_of(document).split("/")
            for depth, step in enumerate(steps, 1):
                if step in file_names:
                    clashing.add("/".join(steps[:depth]))
    return frozenset(clashing)


def _delete_files_at(paths: Iterable[str], folder: Destination) -> None:
    """Delete any unedited file of ours at these paths, so that a folder can be made there.

    The file is then written again under its other name, which `Target.path_of` gives.
    """
    occupied = {path for path in paths if folder.is_file(path)}
    if not occupied:
        return
    ledger = Ledger(folder)
    for ledger_files in ledger.files().values():
        for entry in ledger.entries(ledger_files):
            if entry.path in occupied and folder.digest(entry.path) == entry.digest:
                folder.delete(entry.path)


def _survey_ledger(
    ledger: Ledger, target: Target, documents: Collection[str]
) -> tuple[dict[str, int], list[int]]:
    """Return the number of the ledger's part for each document in it, and the parts to tidy.

    A part needs tidying if it lists an outdated file, or a document that the export would select
    and that is no longer among the index's `documents`.
    """
    part_numbers: dict[str, int] = {}
    parts_to_tidy = []
    for number, ledger_files in sorted(ledger.files().items()):
        entries = ledger.table(ledger_files, ["document", "state"])
        names = [name for name in pc.unique(entries["document"]).to_pylist() if name]
        for name in names:
            part_numbers.setdefault(name, number)
        has_lost_document = any(name not in documents and target.selects(name) for name in names)
        has_outdated_file = pc.any(pc.not_equal(entries["state"], "current")).as_py()
        if has_lost_document or has_outdated_file:
            parts_to_tidy.append(number)
    return part_numbers, parts_to_tidy
