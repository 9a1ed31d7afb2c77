"""The ways in which libraries lay out their scans.

A layout's `claim` takes the files that it recognises from a folder, judging by their names. Its
`resolve`, if it has one, runs later on a worker, and opens containers and metadata to choose and
order the pages.
"""

from collections.abc import Callable, Iterator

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
from scriptid.archive.references import Document, Found

CLAIMS: tuple[Callable[[Folder, Tree], Iterator[Document]], ...] = (
    bagit.claim_tags,
    internet_archive.claim,
    hathitrust.claim,
    chronicling_america.claim,
    mets_workspace.claim,
    digital_library_of_india.claim,
    bagit.claim_copies,
    plain.claim,
)
RESOLVERS: dict[str, Callable[[Document, Opener], Iterator[Found]]] = {
    "internet archive": internet_archive.resolve,
    "hathitrust": hathitrust.resolve,
    "chronicling america": chronicling_america.resolve,
    "mets": mets_workspace.resolve,
}
