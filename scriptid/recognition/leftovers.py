"""Finds the files in OUT that a page left behind when it got another name or number."""

from scriptid.exports.pages import Indexed
from scriptid.exports.paths import pdf_of
from scriptid.recognition.folder import TextFolder
from scriptid.recognition.worker import scan_of


class Leftovers:
    def __init__(self, folder: TextFolder) -> None:
        self._folder, self._documents = folder, set[str]()
        self._stems, self._scans = set[int](), set[int]()  # hashes, as there may be millions

    def note(self, found: Indexed) -> None:
        """Take note of a page that the index has."""
        self._documents.add(found.page.document)
        self._stems |= {hash(found.stem), hash(pdf_of(found.page.document).removesuffix(".pdf"))}
        self._scans.add(hash(scan_of(found)))

    def delete(self, saw_every_document: bool) -> int:
        """The text of a scan that has left the index stays, as it may be the only copy."""
        deleted = 0
        for stem in self._folder.stems():
            if hash(stem) in self._stems or not (record := self._folder.record(stem)):
                continue
            is_gone = saw_every_document or record.document in self._documents
            if is_gone and all(hash(scan) in self._scans for scan in record.scans):
                self._folder.clear(stem, record)
                deleted += 1
        return deleted
