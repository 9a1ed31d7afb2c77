"""Opens pages in order, while later ones are fetched.

A page takes two steps. Fetching waits for storage, and may run ahead in another thread. Opening
parses what was fetched, and runs in the caller's thread.
"""

import os
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import suppress
from functools import lru_cache, partial

from scriptid.archive.containers.opener import Opener
from scriptid.archive.decoding.raster import UPRIGHT, Raster
from scriptid.archive.failures import diagnose
from scriptid.archive.kinds import format_by_content
from scriptid.archive.manifests import image_api
from scriptid.archive.reading import iiif_image
from scriptid.archive.reading.opening import OpenFile, open_page
from scriptid.archive.references import Archive, File, PageRef
from scriptid.errors import ScriptidError, Unavailable, UnreadablePage
from scriptid.storage import urls
from scriptid.storage.blobs import Blob, MemoryBlob
from scriptid.storage.prefetch import THREADS, ahead, thread_pool, wait_for, with_read_ahead

Opened = tuple[PageRef, Raster | ScriptidError]
_OpenStep = Callable[[], Raster]  # opens a page that has been fetched

BYTES_AHEAD = 128 * 1024**2  # of pages that are fetched, and not yet opened
HEADER_BYTES = 128 * 1024  # room for EXIF and a colour profile
# A file of several pages is called a book here. Up to this many bytes, one request for all of it is
# quicker than several for its parts.
SMALL_BOOK = 8 * 1024**2


def read(archive: Archive, pages: Iterable[PageRef]) -> Generator[Opened, None, None]:
    """Yield each page with its scan, or with the error that it met, in the order given.

    A scan stays valid for as long as it is held.
    """
    reader = _reader_of(archive)
    with thread_pool() as store_threads, thread_pool(1) as web_thread:

        def start_fetch(page: PageRef) -> Callable[[], _OpenStep]:
            """Start to fetch a remote page. Return a function that finishes the fetch."""
            file = page.file
            url = archive.url_of(file.stored_path)
            if not urls.protocol_of(url):  # a disk is read only when the page's turn comes
                return partial(reader.fetch, file, page.frame)
            pool = web_thread if urls.is_web(url) else store_threads
            future: Future[_OpenStep] = pool.submit(reader.fetch, file, page.frame)
            return partial(wait_for, future)

        for page, finish_fetch in ahead(start_fetch, pages, cost=_share_of_read_ahead):
            yield page, _scan_or_error(archive, page, finish_fetch)


def is_shown_as_stored(archive: Archive, page: PageRef) -> bool:
    """Say from its header whether a page's pixels lie as in its file, not turned or stretched."""
    file = page.file
    if file.detail_kind == image_api.SCALING_SERVICE:
        return image_api.Image(*file.detail_values).orientation == UPRIGHT
    blob = _reader_of(archive).opener.blob(file)
    format = format_by_content(blob)
    if format and format.is_document:  # any program that opens such a page also turns it
        return True
    if page.frame > 0:
        return OpenFile(blob).scan(page.frame - 1, file.detail_values).is_shown_as_stored
    if format and format.holds == "one page":
        with suppress(UnreadablePage):  # the header may be longer, and then all is read
            return open_page(MemoryBlob(blob.read(0, HEADER_BYTES))).is_shown_as_stored
    return open_page(blob).is_shown_as_stored


def _scan_or_error(
    archive: Archive, page: PageRef, finish_fetch: Callable[[], _OpenStep]
) -> Raster | ScriptidError:
    """Open a page. Its errors pass through `diagnose`, both now and when it is decoded later."""
    try:
        open_scan = finish_fetch()
        scan = open_scan()
    except (UnreadablePage, Unavailable) as error:
        return diagnose(archive, page.file, error)
    scan.diagnose = partial(diagnose, archive, page.file)
    return scan


def _share_of_read_ahead(page: PageRef) -> float:
    """Return a page's share of the threads, or of the bytes if it is a file and that is more."""
    is_whole_file = page.frame <= 0
    return max(1 / THREADS, page.size / BYTES_AHEAD if is_whole_file else 0)


class _Reader:
    """Fetches an archive's pages, and keeps the latest containers and the latest book open."""

    def __init__(self, archive: Archive) -> None:
        self.opener = Opener(archive)
        self._open_book: OpenFile | None = None

    def fetch(self, file: File, frame: int) -> _OpenStep:
        """Wait for a page's bytes, and return the function that opens it. Any thread may call."""
        if file.failure:
            raise file.failure
        if file.detail_kind == image_api.SCALING_SERVICE:
            scan = iiif_image.fetch_scalable(file, self.opener.archive.rate)
            return lambda: scan
        if file.detail_kind == image_api.FIXED_SIZES_SERVICE:
            scan = iiif_image.fetch_largest(file, self.opener.archive.rate)
            return lambda: scan
        if frame > 0:
            book = self.opener.cached((file.steps, file.stored), partial(self._fetch_book, file))
            return partial(self._open_in_book, book, frame - 1, file.detail_values)
        blob = self.opener.blob(file)
        if file.size <= BYTES_AHEAD:
            blob = MemoryBlob(blob.whole())
        return partial(open_page, blob)

    def _fetch_book(self, file: File) -> Blob:
        blob = self.opener.blob(file)
        # The size is asked first, since that also fetches a book which cannot be read by range.
        if blob.size <= SMALL_BOOK and blob.remote:
            return MemoryBlob(blob.whole())
        return with_read_ahead(blob)

    def _open_in_book(self, blob: Blob, index: int, position: tuple[object, ...]) -> Raster:
        book = self._open_book
        if not book or book.blob is not blob:
            book = self._open_book = OpenFile(blob)
        return book.scan(index, position)


def _reader_of(archive: Archive) -> _Reader:
    """Return this process's reader. A worker comes back to the same container batch after batch."""
    return _cached_reader(archive, os.getpid())


@lru_cache(1)
def _cached_reader(archive: Archive, process_id: int) -> _Reader:
    # The process is part of the key, since a fork must not share its parent's files and threads.
    return _Reader(archive)
