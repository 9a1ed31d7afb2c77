"""The notes by which the next run can skip a document that is up to date.

A note has a fingerprint of the document's pages and text, the run's options, and the names of the
document's files. So checking it takes the index and a listing of OUT, and opens no page's file.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from scriptid.archive.references import digest
from scriptid.exports.documents import Document
from scriptid.exports.folder.destination import Versions
from scriptid.exports.target import VERSION, Target


@dataclass(frozen=True)
class DocumentTotals:
    """What one document adds to a run's summary."""

    pages_failed: int = 0  # in the index
    pages_without_text: int = 0
    left_alone: Sequence[str] = ()  # the paths of its files that somebody else wrote or changed
    reading: Mapping[str, Any] = field(default_factory=dict)  # the counts that `ocr` adds


class Note(NamedTuple):
    """What a run stores about a document that it leaves up to date."""

    fingerprint: str
    versions: int  # the sum of its files' versions, which changes when one is edited
    report: dict[str, Any]  # its `DocumentTotals`, for the summary of a run that skips it

    @classmethod
    def of(
        cls, target: Target, document: Document, files: Versions, report: DocumentTotals
    ) -> "Note":
        return cls(_fingerprint(target, document, files), sum(files.values()), vars(report))

    def still_holds(
        self, target: Target, document: Document, files: Versions, only_names: bool
    ) -> bool:
        """Say whether a document, the options and its `files` are as they were when this was noted.

        With `only_names` the files were listed without their versions, so edits go unnoticed.
        """
        is_unedited = only_names or self.versions == sum(files.values())
        return is_unedited and self.fingerprint == _fingerprint(target, document, files)


def _fingerprint(target: Target, document: Document, paths: Iterable[str]) -> str:
    """Return a digest of all that decides a document's files, and of the `paths` that it has."""
    options = target.wanted, target.only_read, target.is_workspace, target.replace_text
    addresses = target.archive.base, target.base_url
    hashes = document.pages_hash, document.texts_hash, document.settings
    return digest([VERSION, *options, *addresses, *hashes, "\0".join(sorted(paths))])
