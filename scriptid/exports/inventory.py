"""What lies in OUT for one part's documents, and which of it is scriptid's."""

from collections import Counter, defaultdict
from collections.abc import Callable

from scriptid.exports.folder.ledger import Entry, Ledger, State, verify_files
from scriptid.exports.folder.placing import Written
from scriptid.exports.listing import Lister
from scriptid.exports.paths import suffix_of
from scriptid.exports.plan import ExportPart


class Inventory:
    """The files of a part's documents, compared with the ledger.

    It is taken before any are written, which also deletes the drafts of a killed run. `record` then
    adds the new files, and `save` stores the result in the ledger.
    """

    def __init__(self, part: ExportPart) -> None:
        folder = part.target.folder
        names = {document.name for document in part.documents}
        self._part_number = part.number
        self._ledger = Ledger(folder)
        self._ledger_files = self._ledger.files().get(part.number, [])

        self.versions = Lister(part.target).versions([*names])  # by document, and then by path
        self.present: dict[str, int] = {}  # the version of each file that was there at the start
        for versions in self.versions.values():
            folder.delete_drafts(versions)
            self.present |= versions

        all_entries = self._ledger.entries(self._ledger_files)
        self._other_entries = [entry for entry in all_entries if entry.document not in names]
        entries = [entry for entry in all_entries if entry.document in names]
        # By path: the files that are still as scriptid wrote them, and those that were changed
        self.ours, self.edited = verify_files(folder, entries, self.present)
        self.deleted = {entry.path for entry in entries} - self.present.keys()  # by somebody else

        self.written = Counter[str]()  # the number of files, by their suffix
        self.left_alone = defaultdict[str, set[str]](set)  # the paths of others' files, by document
        for entry in self.edited.values():
            self.left_alone[entry.document].add(entry.path)

    def record(self, written: Written) -> None:
        """Add what a worker has written or left alone."""
        for entry in written.entries:
            self.ours[entry.path] = entry
            self.versions[entry.document][entry.path] = entry.version or 0
        for entry in written.left_alone:
            self.left_alone[entry.document].add(entry.path)
        self.written.update(map(suffix_of, written.changed))
        if written.ledger_file:
            self._ledger_files.append(written.ledger_file)

    def save(self, state_of: Callable[[Entry], State]) -> bool:
        """Merge the part's ledger into one file, in which `state_of` gives each entry its state.

        Return whether any of these documents' files is outdated, so that the part needs tidying.
        """
        entries = [*self.edited.values(), *self.ours.values()]
        entries = [entry._replace(state=state_of(entry)) for entry in entries]
        self._ledger.replace(self._part_number, self._ledger_files, self._other_entries + entries)
        return any(entry.state != "current" for entry in entries)
