"""Orders an item whose METS names its images, but not where they lie."""

from collections.abc import Iterable, Iterator
from functools import partial

from scriptid.archive.containers.opener import Opener
from scriptid.archive.layouts.copies import best_copies, best_link
from scriptid.archive.layouts.ordering import Leaf, in_metadata_order
from scriptid.archive.manifests import mets
from scriptid.archive.references import Discovered, Document, File
from scriptid.storage.names import name_of, spelling_key, stem_of


def in_mets_order(
    document: Document,
    opener: Opener,
    files: Iterable[File],
    mets_files: list[File],
    *,
    pdfs_are_pages: bool,
) -> Iterator[Discovered]:
    """Yield a document of the best copies among `files`, matched to the METS by their stems."""
    images, skipped = best_copies(files, pdfs_are_pages)
    yield from skipped
    yield from in_metadata_order(
        document,
        images,
        metadata=mets_files,
        read_leaves=partial(_read_leaves, opener),
        match_key=lambda path: stem_of(spelling_key(path)),
    )


def _read_leaves(opener: Opener, mets_file: File) -> list[Leaf]:
    return [
        Leaf(name_of(best_link(page.copies).href), page.label, is_page=not page.is_colour_card)
        for record in mets.read(opener.blob(mets_file))
        for page in record.pages
    ]
