"""Opens pages in order, while later ones are fetched."""

import os
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import suppress
from functools import lru_cache, partial

from scriptid.archive.containers.opener import Opener
from scriptid.archive.reading import iiif_image
from scriptid.archive.reading.opening import OpenFile, open_page
from scriptid.archive.references import Archive, File, PageRef
from scriptid.errors import CHANGED, Missing, StorageDown, Unavailable, UnreadablePage
from scriptid.records import Scan
from scriptid.storage import urls
from scriptid.storage.blobs import Blob, Memory
from scriptid.storage.listing import look_up
from scriptid.storage.prefetch import THREADS, ahead, buffered, threads

Opened = tuple[PageRef, Scan | UnreadablePage | Unavailable]
Fetched = Callable[[], Scan]  # the rest of opening a page, which is left to the caller's thread

BYTES_AHEAD = 128 * 1024**2
SMALL_BOOK = 8 * 1024**2  # one request for all of it is quicker than several for parts


def read(archive: Archive, pages: Iterable[PageRef]) -> Generator[Opened, None, None]:
    """Yield each page with its scan, or with the error that it met, in the order given.

    A scan stays valid for as long as it is held.
    """
    reader = _reader_of(archive)
    with threads() as together, threads(1) as in_turn:

        def start(page: PageRef) -> Callable[[], Fetched]:
            file = page.file
            url, fetch = archive.url_of(file.steps[0]), partial(reader.fetch, file, page.frame)
            if not urls.protocol_of(url):
                return fetch
            pool = in_turn if urls.is_web(url) else together
            future: Future[Fetched] = pool.submit(fetch)
            return future.result

        for page, fetched in ahead(start, pages, _cost):
            try:
                result: Scan | UnreadablePage | Unavailable = fetched()()
            except Missing as error:
                result = _lost_mount(archive) or error
            except UnreadablePage as error:
                result = _changed(archive, page.file) or error
            except Unavailable as error:
                result = error
            yield page, result


def _cost(page: PageRef) -> float:
    return max(1 / THREADS, page.size / BYTES_AHEAD if page.frame <= 0 else 0)


def _changed(archive: Archive, file: File) -> Unavailable | None:
    """A file that was rewritten since it was listed only seems damaged."""
    url = archive.url_of(file.steps[0])
    if file.error or urls.is_web(url):
        return None
    try:
        if look_up(url, archive.rate).version == file.stored[1]:
            return None
    except Unavailable as error:
        return error
    return Unavailable(CHANGED)


def _lost_mount(archive: Archive) -> StorageDown | None:
    if urls.protocol_of(archive.base):
        return None
    with suppress(OSError), os.scandir(archive.base or "/") as found:
        if any(found):
            return None
    return StorageDown(f"{archive.base} is gone or empty: is it still mounted?")


class _Reader:
    def __init__(self, archive: Archive) -> None:
        self._opener = Opener(archive)
        self._latest: OpenFile | None = None

    def fetch(self, file: File, frame: int) -> Fetched:
        """Do the waiting for a page. Any thread may call this."""
        if file.error:
            raise UnreadablePage(file.error)
        if file.detail[:1] == ("iiif",):
            scan = iiif_image.fetch(file, self._opener.archive.rate)
            return lambda: scan
        if frame <= 0:
            return partial(open_page, Memory(self._opener.blob(file).whole()))
        blob = self._opener.kept((file.steps, file.stored), partial(self._book_bytes, file))
        return partial(self._in_book, blob, frame, file.detail[1:])

    def _book_bytes(self, file: File) -> Blob:
        blob = self._opener.blob(file)
        # Asking for the size also fetches a book that comes only whole.
        return Memory(blob.whole()) if blob.size <= SMALL_BOOK and blob.remote else buffered(blob)

    def _in_book(self, blob: Blob, frame: int, position: tuple[object, ...]) -> Scan:
        latest = self._latest
        if not latest or latest.blob is not blob:
            latest = self._latest = OpenFile(blob)
        return latest.scan(frame - 1, position)


# A worker comes back to the same container batch after batch.
_reader_of = lru_cache(1)(_Reader)
