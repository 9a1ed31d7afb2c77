"""Orders an item whose METS names its images, but not where they lie."""

from collections.abc import Iterable, Iterator

from scriptid.archive.containers.opener import Opener
from scriptid.archive.layouts.copies import best_copies, best_link
from scriptid.archive.layouts.ordering import Leaf, ordered
from scriptid.archive.manifests import mets
from scriptid.archive.references import Document, File, Found, Skipped
from scriptid.storage.names import name_of, stem_of, typed


def in_mets_order(
    document: Document, opener: Opener, files: Iterable[File], metadata: list[File], pdfs: bool
) -> Iterator[Found]:
    def leaves_in(file: File) -> list[Leaf]:
        return [
            Leaf(name_of(best_link(page.copies).href), page.label, not page.is_target)
            for record in mets.read(opener.blob(file))
            for page in record.pages
        ]

    skipped: list[Skipped] = []
    images = best_copies(files, skipped, pdfs)
    yield from skipped
    yield from ordered(
        document.path, document.item, images, metadata, leaves_in, lambda path: stem_of(typed(path))
    )
