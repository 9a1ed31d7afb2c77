"""Reads one file that the user names, with no index and no cluster.

`rate` is the most requests a second that may be sent to one web server.
"""

import re
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from scriptid.archive import kinds
from scriptid.archive.listing.discovery import discover
from scriptid.archive.listing.expansion import expand
from scriptid.archive.manifests.links import file_at
from scriptid.archive.reading.pages import Opened, read
from scriptid.archive.references import Archive, Document, PageRef
from scriptid.errors import ScriptidError, Unavailable, UnreadablePage
from scriptid.storage import names, urls, web

PageBatch = Callable[[], Iterator[Opened]]  # reads a few of a file's pages. It can be pickled


def read_file(place: object) -> Generator[Opened, None, None]:
    """Yield the pages of a file, a folder or `book.zip/member`, under its name as it was given.

    A file that cannot be read, or holds no pages, gives one page with the error.
    """
    for part in parts_of(place, pages=None):
        yield from part()


def parts_of(place: object, pages: int | None = 4, rate: float = web.RATE) -> Iterator[PageBatch]:
    """Split `read_file` into calls that other processes can make.

    Each reads so many `pages`, or a whole document if that is None.
    """
    given = names.printable(urls.redacted(str(place)))
    try:
        archive, member = _split_at_container(str(place), rate)
        source = _Source(archive, member, given.removesuffix(names.printable(member)))
        yield from source.parts(pages)
    except (UnreadablePage, Unavailable) as error:
        yield partial(_failed_page, given, 1, error)


@dataclass(frozen=True)
class _Source:
    """What the user named: a file or folder in storage, and perhaps a path inside that file."""

    archive: Archive
    member: str  # empty, or the rest of the path, such as `/1.jpg`
    given_name: str  # of the file or folder, as the user wrote it

    @property
    def _path(self) -> str:
        """The file's path in the archive, which is empty for a folder."""
        return self.archive.path_of(self.archive.url)

    def parts(self, pages_per_batch: int | None) -> Iterator[PageBatch]:
        """Yield the calls that read the pages. Raise `Unavailable` if there are none."""
        has_any = False
        for document in self._documents():
            pages, error = self._wanted_pages(document)
            step = pages_per_batch or max(len(pages), 1)
            for start in range(0, len(pages), step):
                yield partial(self._read, pages[start : start + step])
            if error:
                yield partial(_failed_page, self._as_given(document.path), len(pages) + 1, error)
            if pages or error:
                has_any = True
        if not has_any:
            message = f"{self.given_name} holds no such page" if self.member else "holds no pages"
            raise Unavailable(message)

    def _documents(self) -> Iterable[Document]:
        if self._path:
            return [Document(self._path, "container", (file_at(self.archive, self._path),))]
        return (found for found in discover(self.archive) if isinstance(found, Document))

    def _wanted_pages(self, document: Document) -> tuple[list[PageRef], Unavailable | None]:
        """Return a document's pages in or below `member`, and any error that cut them short."""
        prefix = names.spelling_key(f"{self._path}{self.member}/") if self.member else ""
        pages = []
        try:
            for page in expand(self.archive, document):
                if isinstance(page, PageRef) and names.spelling_key(f"{page.source}/").startswith(
                    prefix
                ):
                    pages.append(page)
        except Unavailable as error:
            return pages, error
        return pages, None

    def _read(self, pages: list[PageRef]) -> Iterator[Opened]:
        for page, scan in read(self.archive, pages):
            document = self._as_given(page.document)
            yield replace(page, document=document, source=self._as_given(page.source)), scan

    def _as_given(self, path: str) -> str:
        """Rewrite a path in the archive so that it begins with the name that the user gave."""
        if self._path:
            return self.given_name + path.removeprefix(names.printable(self._path))
        return self.given_name if path == "." else f"{self.given_name.rstrip('/')}/{path}"


def _failed_page(source: str, number: int, error: ScriptidError) -> Iterator[Opened]:
    yield PageRef(document=source, page=number, source=source), error


def _split_at_container(place: str, rate: float) -> tuple[Archive, str]:
    """Return the file or folder in storage that a path leads to or into, and the path's rest."""
    for slash in re.finditer(r"[/\\]", place):
        outer = place[: slash.start()]
        if kinds.is_zip_or_tar(outer) and not urls.is_web(outer):
            archive = Archive.at(outer, rate=rate)
            if not archive.is_folder:  # a folder may be named like a ZIP
                return archive, place[slash.start() :]
    return Archive.at(place, rate=rate), ""
