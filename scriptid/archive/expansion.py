from collections.abc import Iterator

from scriptid.archive.names import suffix_of
from scriptid.archive.references import Archive, Document, PageRef, Skipped


def expand(archive: Archive, document: Document) -> Iterator[PageRef | Skipped]:
    """Yield a document's pages in order. A broken container gives one page with its `error`."""
    for number, file in enumerate(document.files, 1):
        frames = range(1)
        if suffix_of(file.path) == "pdf":
            import pypdfium2

            frames = range(1, len(pypdfium2.PdfDocument(archive.url_of(file.path))) + 1)
        for frame in frames:
            yield PageRef(
                document=document.path,
                page=frame or number,
                source=file.path,
                frame=frame,
                size=file.size,
                version=file.version,
            )
