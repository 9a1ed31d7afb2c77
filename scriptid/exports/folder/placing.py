"""Puts finished files into OUT, so that nobody else's file is ever replaced."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from scriptid.execution import allow
from scriptid.exports.folder.destination import Content, Destination
from scriptid.exports.folder.ledger import Entry, Ledger
from scriptid.exports.format import FailedPage

SECONDS_A_FILE = 600.0  # after which a worker counts as hung

NewFile = tuple[Entry, Content]


@dataclass
class Written:
    """The outcome of writing some files."""

    entries: list[Entry] = field(default_factory=list)  # of the files that are now up to date
    changed: list[str] = field(default_factory=list)  # the paths among them that had to be written
    left_alone: list[Entry] = field(default_factory=list)  # where somebody else's file is
    ledger_file: str | None = None  # the new file of the ledger, which lists them all
    failures: list[FailedPage] = field(default_factory=list)


def put_in_place(
    folder: Destination, part: int, files: Sequence[NewFile], replaceable: Mapping[str, Entry]
) -> Written:
    """Enter files in a `part` of the ledger, and then write them.

    An existing file is replaced only if it still has the hash of its entry in `replaceable`, or is
    the same as the new one. A file whose bytes have not changed is not written again.
    """
    written = Written(ledger_file=Ledger(folder).add(part, [entry for entry, _ in files]))
    for entry, content in files:
        allow(SECONDS_A_FILE)
        earlier = replaceable.get(entry.path)
        our_digests = [entry.digest, earlier.digest] if earlier else [entry.digest]
        if earlier and earlier.digest == entry.digest:
            written.entries.append(entry._replace(version=earlier.version))
        elif folder.write(entry.path, content, if_digest=our_digests):
            written.entries.append(entry._replace(version=folder.version(entry.path)))
            written.changed.append(entry.path)
        else:
            written.left_alone.append(entry)
    return written
