"""Reads one file that the user names, with no index and no cluster."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace
from functools import partial

from scriptid.archive import kinds
from scriptid.archive.listing.discovery import discover
from scriptid.archive.listing.expansion import expand
from scriptid.archive.manifests.links import file_at
from scriptid.archive.reading.pages import Opened, read
from scriptid.archive.references import Archive, Document, PageRef
from scriptid.errors import ScriptidError, Unavailable, UnreadablePage
from scriptid.storage import names, urls, web

Part = Callable[[], Iterator[Opened]]


def read_file(place: object) -> Generator[Opened, None, None]:
    """Yield the pages of a file, a folder or `book.zip/member`, under its name as it was given.

    A file that cannot be read, or holds no pages, gives one page with the error.
    """
    for part in parts_of(place, pages=None):
        yield from part()


def parts_of(place: object, pages: int | None = 4, rate: float = web.RATE) -> Iterator[Part]:
    """Split `read_file` into calls of so many pages each, which other processes can make."""
    whole = names.printable(urls.redacted(str(place)))
    try:
        archive, member = _outermost(str(place), rate)
        given, root = whole.removesuffix(names.printable(member)), archive.path_of(archive.url)
        wanted, is_found = names.typed(f"{root}{member}/") if member else "", False
        for document in _documents(archive, root):
            found, trouble = _pages(archive, document)
            found = [page for page in found if names.typed(f"{page.source}/").startswith(wanted)]
            for start in range(0, len(found), step := pages or len(found) or 1):
                yield partial(_read, archive, found[start : start + step], root, given)
            if trouble:
                yield partial(
                    _failed, _as_given(document.path, root, given), len(found) + 1, trouble
                )
            is_found |= bool(found or trouble)
        if not is_found:
            raise Unavailable(f"{given} holds no such page" if member else "holds no pages")
    except (UnreadablePage, Unavailable) as error:
        yield partial(_failed, whole, 1, error)


def _pages(archive: Archive, document: Document) -> tuple[list[PageRef], Unavailable | None]:
    pages: list[PageRef] = []
    try:
        pages += (page for page in expand(archive, document) if isinstance(page, PageRef))
    except Unavailable as error:
        return pages, error
    return pages, None


def _read(archive: Archive, pages: list[PageRef], root: str, given: str) -> Iterator[Opened]:
    for page, scan in read(archive, pages):
        document, source = (_as_given(path, root, given) for path in (page.document, page.source))
        yield replace(page, document=document, source=source), scan


def _failed(source: str, page: int, error: ScriptidError) -> Iterator[Opened]:
    yield PageRef(document=source, page=page, source=source), error


def _outermost(place: str, rate: float) -> tuple[Archive, str]:
    """Return the file in storage that a path leads to or into, and the rest of the path."""
    for slash in re.finditer(r"[/\\]", place):
        outer = place[: slash.start()]
        if kinds.is_pack(outer) and not urls.is_web(outer):
            archive = Archive.at(outer, rate=rate)
            if archive.url != archive.base:
                return archive, place[slash.start() :]
    return Archive.at(place, rate=rate), ""


def _documents(archive: Archive, root: str) -> Iterable[Document]:
    if not root:
        return (found for found in discover(archive) if isinstance(found, Document))
    return [Document(root, "container", (file_at(archive, root),))]


def _as_given(path: str, root: str, given: str) -> str:
    if root:
        return given + path.removeprefix(names.printable(root))
    return given if path == "." else f"{given.rstrip('/')}/{path}"
