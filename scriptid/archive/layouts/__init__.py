"""The ways in which libraries lay out their scans.

A layout's `claim` removes the files that it recognises from a folder, mostly judging by their
names, and returns them as documents. Its `resolve`, if it has one, runs later on a worker. That
opens containers and metadata, to choose and order the pages.
"""

from collections.abc import Callable, Iterable, Iterator

from scriptid.archive.containers.opener import Opener
from scriptid.archive.layouts import (
    bagit,
    chronicling_america,
    digital_library_of_india,
    hathitrust,
    internet_archive,
    mets_workspace,
    plain,
)
from scriptid.archive.layouts.trees import Folder, Tree
from scriptid.archive.references import Discovered, Document

# Each folder passes through these in order, so a later one sees only what the earlier ones left.
CLAIMS: tuple[Callable[[Folder, Tree], Iterable[Document]], ...] = (
    bagit.claim_tags,
    internet_archive.claim,
    hathitrust.claim,
    chronicling_america.claim,
    mets_workspace.claim,
    digital_library_of_india.claim,
    bagit.claim_copies,
    plain.claim,
)
# By `Document.layout`.
RESOLVERS: dict[str, Callable[[Document, Opener], Iterator[Discovered]]] = {
    "internet archive": internet_archive.resolve,
    "hathitrust": hathitrust.resolve,
    "chronicling america": chronicling_america.resolve,
    "mets": mets_workspace.resolve,
}
