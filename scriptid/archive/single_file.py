"""Reads one file that the user names, with no index and no cluster."""

from collections.abc import Generator, Iterable
from dataclasses import replace

from scriptid.archive import names
from scriptid.archive.catalogues.links import file_at
from scriptid.archive.discovery import discover
from scriptid.archive.errors import Unavailable
from scriptid.archive.expansion import expand
from scriptid.archive.reading import Opened, read
from scriptid.archive.references import Archive, Document, PageRef
from scriptid.archive.storage import urls
from scriptid.errors import UnreadablePage


def read_file(place: object) -> Generator[Opened, None, None]:
    """Yield the pages of one file, or of a folder, under its name as it was given.

    A file that cannot be read gives one page with the error.
    """
    given = names.printable(urls.redacted(str(place)))
    try:
        archive = Archive.at(place)
        root = archive.path_of(archive.url)
        for document in _documents(archive, root):
            pages = (page for page in expand(archive, document) if isinstance(page, PageRef))
            for page, scan in read(archive, pages):
                document_name, source = (
                    _as_given(p, root, given) for p in (page.document, page.source)
                )
                yield replace(page, document=document_name, source=source), scan
    except (UnreadablePage, Unavailable) as error:
        yield PageRef(document=given, page=1, source=given), error


def _documents(archive: Archive, root: str) -> Iterable[Document]:
    if not root:
        return (found for found in discover(archive) if isinstance(found, Document))
    return [Document(root, "container", (file_at(archive, root),))]


def _as_given(path: str, root: str, given: str) -> str:
    if root:
        return given + path.removeprefix(names.printable(root))
    return given if path == "." else f"{given.rstrip('/')}/{path}"
