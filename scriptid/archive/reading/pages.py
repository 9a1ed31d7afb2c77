"""Opens pages in order, while later ones are fetched."""

import os
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import suppress
from functools import lru_cache, partial

from scriptid.archive.containers.opener import Opener
from scriptid.archive.decoding.raster import Raster
from scriptid.archive.failures import reconsidered
from scriptid.archive.kinds import format_of
from scriptid.archive.manifests.image_api import Image
from scriptid.archive.reading import iiif_image
from scriptid.archive.reading.opening import OpenFile, open_page
from scriptid.archive.references import Archive, File, PageRef
from scriptid.errors import (
    ScriptidError,
    Unavailable,
    UnreadablePage,
)
from scriptid.storage import urls
from scriptid.storage.blobs import Blob, MemoryBlob
from scriptid.storage.prefetch import THREADS, ahead, thread_pool, wait_for, with_read_ahead

Opened = tuple[PageRef, Raster | ScriptidError]
Fetched = Callable[[], Raster]  # the rest of opening a page, which is left to the caller's thread

BYTES_AHEAD = 128 * 1024**2
HEADER_BYTES = 128 * 1024  # room for EXIF and a colour profile
SMALL_BOOK = 8 * 1024**2  # one request for all of it is quicker than several for parts


def read(archive: Archive, pages: Iterable[PageRef]) -> Generator[Opened, None, None]:
    """Yield each page with its scan, or with the error that it met, in the order given.

    A scan stays valid for as long as it is held.
    """
    reader = _reader_of(archive)
    with thread_pool() as together, thread_pool(1) as in_turn:

        def start(page: PageRef) -> Callable[[], Fetched]:
            file = page.file
            url, fetch = archive.url_of(file.steps[0]), partial(reader.fetch, file, page.frame)
            if not urls.protocol_of(url):
                return fetch
            pool = in_turn if urls.is_web(url) else together
            future: Future[Fetched] = pool.submit(fetch)
            return partial(wait_for, future)

        for page, fetched in ahead(start, pages, _cost):
            reconsider = partial(reconsidered, archive, page.file)
            result: Raster | ScriptidError
            try:
                result = fetched()()
                result.reconsider = reconsider
            except (UnreadablePage, Unavailable) as error:
                result = reconsider(error)
            yield page, result


def is_shown_as_stored(archive: Archive, page: PageRef) -> bool:
    """Say from its header whether a page's pixels lie as in its file, not turned or stretched."""
    file = page.file
    if file.detail[:1] == ("iiif",):
        return Image(*file.detail[1:]).orientation == 1
    blob = _reader_of(archive).opener.blob(file)
    holds = (format := format_of(blob)) and format.holds
    if holds == "a document":
        return True
    if page.frame > 0:
        return OpenFile(blob).scan(page.frame - 1, file.detail[1:]).is_shown_as_stored
    if holds == "one page":
        with suppress(UnreadablePage):
            return open_page(MemoryBlob(blob.read(0, HEADER_BYTES))).is_shown_as_stored
    return open_page(blob).is_shown_as_stored


def _cost(page: PageRef) -> float:
    return max(1 / THREADS, page.size / BYTES_AHEAD if page.frame <= 0 else 0)


class _Reader:
    def __init__(self, archive: Archive) -> None:
        self.opener = Opener(archive)
        self._latest: OpenFile | None = None

    def fetch(self, file: File, frame: int) -> Fetched:
        """Do the waiting for a page. Any thread may call this."""
        if file.failure:
            raise file.failure
        if file.detail[:1] == ("iiif",):
            scan = iiif_image.fetch(file, self.opener.archive.rate)
            return lambda: scan
        if file.detail[:1] == ("iiif sizes",):
            scan = iiif_image.fetch_largest(file, self.opener.archive.rate)
            return lambda: scan
        if frame <= 0:
            blob = self.opener.blob(file)
            return partial(open_page, blob if file.size > BYTES_AHEAD else MemoryBlob(blob.whole()))
        blob = self.opener.kept((file.steps, file.stored), partial(self._book_bytes, file))
        return partial(self._in_book, blob, frame, file.detail[1:])

    def _book_bytes(self, file: File) -> Blob:
        blob = self.opener.blob(file)
        # Asking for the size also fetches a book that comes only whole.
        return (
            MemoryBlob(blob.whole())
            if blob.size <= SMALL_BOOK and blob.remote
            else with_read_ahead(blob)
        )

    def _in_book(self, blob: Blob, frame: int, position: tuple[object, ...]) -> Raster:
        latest = self._latest
        if not latest or latest.blob is not blob:
            latest = self._latest = OpenFile(blob)
        return latest.scan(frame - 1, position)


# A worker comes back to the same container batch after batch.
@lru_cache(1)
def _reader(archive: Archive, process: int) -> _Reader:
    return _Reader(archive)


def _reader_of(archive: Archive) -> _Reader:
    """A forked process must not share its parent's open files, or wait for its threads."""
    return _reader(archive, os.getpid())
