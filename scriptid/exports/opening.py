"""Opens the scans of indexed pages, and checks that each is still the scan that was indexed.

Everything that shows a page beside its labels or text opens it here. Otherwise a file that was
replaced since the last run would appear under the labels of the old one.
"""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import tee

from scriptid.archive import Archive, PageRef, Raster, read
from scriptid.errors import StorageDown, Unavailable, UnreadablePage
from scriptid.exports.pages import IndexedPage
from scriptid.records import Page

PAGE_ERRORS = UnreadablePage, Unavailable  # these cost one page, and do not stop a run
HEIGHT_TOLERANCE = 2  # pixels, for the rounding in a scan that was indexed at a smaller size

ScanOrError = Raster | Exception


class ScanChanged(Unavailable):
    """The archive has another scan in a page's place than the one that was indexed."""


def open_scans(
    archive: Archive, pages: Iterable[tuple[PageRef, str | None]]
) -> Generator[ScanOrError, None, None]:
    """Yield in order each page's scan, or the error that says why it cannot be had.

    A page is given as its place in the archive and the digest that the index has for it. A digest
    of None, as in an index of format 1, is not checked.
    """
    pages, read_ahead = tee(pages)
    with closing(read(archive, (ref for ref, _ in read_ahead))) as scans:
        for (_, digest), (_, scan) in zip(pages, scans, strict=True):
            yield scan if isinstance(scan, Exception) else _if_same_digest(scan, digest)


def with_scans(
    archive: Archive, pages: Iterable[IndexedPage]
) -> Iterator[tuple[IndexedPage, ScanOrError]]:
    """Yield each page with its scan, or with the error that says why it has none.

    A page that failed in the index is not opened. `StorageDown` is raised, and not yielded.
    """
    pages, read_ahead = tee(pages)
    to_open = ((each.ref, each.digest) for each in read_ahead if each.page.status == "ok")
    with closing(open_scans(archive, to_open)) as scans:
        for indexed in pages:
            page = indexed.page
            scan = next(scans) if page.status == "ok" else UnreadablePage(page.error)
            if isinstance(scan, StorageDown):
                raise scan
            if not isinstance(scan, Exception) and not _has_indexed_shape(scan, page):
                scan = _changed()
            yield indexed, scan


def scan_of(archive: Archive, indexed: IndexedPage) -> Raster:
    """Return one page's scan, or raise the error that says why it cannot be had."""
    [(_, scan)] = with_scans(archive, [indexed])
    return scan_or_raise(scan)


def scan_or_raise(scan: ScanOrError) -> Raster:
    """Return what `with_scans` gave if it is a scan, and raise it if it is an error."""
    if isinstance(scan, Exception):
        raise scan
    return scan


def _if_same_digest(scan: Raster, digest: str | None) -> ScanOrError:
    """Return the scan if it has this digest or none is given, and otherwise an error."""
    try:
        return scan if digest is None or digest == scan.digest else _changed()
    except PAGE_ERRORS as error:  # working out a digest reads the file
        return error


def _has_indexed_shape(scan: Raster, page: Page) -> bool:
    """Say whether a scan has the page's proportions, and at least its size.

    It may be larger, because an earlier release opened some pages at a smaller size.
    """
    scale = scan.width / (page.width or 1)
    return scale >= 1 and abs(scan.height / scale - (page.height or 0)) < HEIGHT_TOLERANCE


def _changed() -> ScanChanged:
    return ScanChanged("it has changed since it was indexed: run `scriptid index`")
