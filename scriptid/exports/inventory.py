"""What lies in OUT for some documents, and which of it is scriptid's."""

from collections import Counter, defaultdict
from collections.abc import Callable

from scriptid.exports.folder.ledger import Entry, Ledger, State, checked
from scriptid.exports.plan import Lister, Part
from scriptid.exports.writing import Written


class Inventory:
    """Taken before a part's files are written, and kept up to date as they are."""

    def __init__(self, part: Part) -> None:
        folder = part.target.folder
        self._part = part.number
        self._ledger = Ledger(folder)
        self._ledger_files = self._ledger.files().get(part.number, [])
        self.versions = Lister(part.target).versions([each.name for each in part.documents])
        for own in self.versions.values():
            folder.delete_drafts(own)
        self.present = {path: v for own in self.versions.values() for path, v in own.items()}

        entries = self._ledger.entries(self._ledger_files)
        self._of_other_documents = [e for e in entries if e.document not in self.versions]
        entries = [entry for entry in entries if entry.document in self.versions]
        self.ours, self.edited = checked(folder, entries, self.present)
        self.lost = {entry.path for entry in entries} - self.present.keys()

        self.written = Counter[str]()  # the number of files, by their suffix
        self.left_alone = defaultdict[str, set[str]](set)  # by document
        for entry in self.edited.values():
            self.left_alone[entry.document].add(entry.path)

    def note(self, written: Written) -> None:
        for entry in written.entries:
            self.ours[entry.path] = entry
            self.versions[entry.document][entry.path] = entry.version or 0
        for entry in written.left_alone:
            self.left_alone[entry.document].add(entry.path)
        self.written.update(path.rpartition(".")[2] for path in written.changed)
        if written.ledger_file:
            self._ledger_files.append(written.ledger_file)

    def save(self, state_of: Callable[[Entry], State]) -> bool:
        """Merge the part's ledger into one file, and say whether it has files of no page."""
        entries = [*self.edited.values(), *self.ours.values()]
        entries = [entry._replace(state=state_of(entry)) for entry in entries]
        self._ledger.replace(self._part, self._ledger_files, [*self._of_other_documents, *entries])
        return any(entry.state != "current" for entry in entries)
