"""Reads one file that the user names, with no index and no cluster."""

import re
from collections.abc import Generator, Iterable
from dataclasses import replace

from scriptid.archive import kinds
from scriptid.archive.listing.discovery import discover
from scriptid.archive.listing.expansion import expand
from scriptid.archive.manifests.links import file_at
from scriptid.archive.reading.pages import Opened, read
from scriptid.archive.references import Archive, Document, PageRef
from scriptid.errors import Unavailable, UnreadablePage
from scriptid.storage import names, urls


def read_file(place: object) -> Generator[Opened, None, None]:
    """Yield the pages of a file, a folder or `book.zip/member`, under its name as it was given.

    A file that cannot be read gives one page with the error.
    """
    whole = names.printable(urls.redacted(str(place)))
    try:
        archive, member = _outermost(str(place))
        given, is_found = whole.removesuffix(names.printable(member)), not member
        root = archive.path_of(archive.url)
        for document in _documents(archive, root):
            pages = (page for page in expand(archive, document) if isinstance(page, PageRef))
            wanted = names.printable(f"{root}{member}/")
            pages = (page for page in pages if not member or f"{page.source}/".startswith(wanted))
            for page, scan in read(archive, pages):
                is_found = True
                document_name, source = (
                    _as_given(p, root, given) for p in (page.document, page.source)
                )
                yield replace(page, document=document_name, source=source), scan
        if not is_found:
            raise Unavailable(f"{given} holds no such page")
    except (UnreadablePage, Unavailable) as error:
        yield PageRef(document=whole, page=1, source=whole), error


def _outermost(place: str) -> tuple[Archive, str]:
    """Return the file in storage that a path leads to or into, and the rest of the path."""
    for slash in re.finditer("/", place):
        outer = place[: slash.start()]
        if kinds.is_pack(outer) and not urls.is_web(outer):
            archive = Archive.at(outer)
            if archive.url != archive.base:
                return archive, place[slash.start() :]
    return Archive.at(place), ""


def _documents(archive: Archive, root: str) -> Iterable[Document]:
    if not root:
        return (found for found in discover(archive) if isinstance(found, Document))
    return [Document(root, "container", (file_at(archive, root),))]


def _as_given(path: str, root: str, given: str) -> str:
    if root:
        return given + path.removeprefix(names.printable(root))
    return given if path == "." else f"{given.rstrip('/')}/{path}"
