"""Looks into the files of a folder, to find those that are not just one page.

Every loose file on a disk is looked into. In containers and remote storage, where that costs more,
only TIFFs and files with no known extension are. Reading a page checks again, so a file that is
missed here becomes an error, and no page is lost in silence.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from scriptid.archive import kinds
from scriptid.archive.containers.opener import Opener
from scriptid.archive.formats import Frame
from scriptid.archive.references import File
from scriptid.errors import StorageDown, Unavailable, UnreadablePage, parsing
from scriptid.storage.prefetch import in_threads
from scriptid.storage.urls import is_web, protocol_of

# Looking into a compressed member, or a file on the web, means fetching all of it. So there the
# largest TIFFs are tried first, and the rest only if one of those has several pages.
MOST_SAMPLED = 3
MOST_SAMPLED_SHARE = 0.05  # of the bytes of all the files


class Probe(NamedTuple):
    """What a look into a file showed. The defaults say that nothing is known."""

    kind: str | None = None
    frames: Sequence[Frame] = ()  # only for a format such as TIFF, whose files may hold several
    was_opened: bool = False
    temporary_error: Unavailable | None = None


def probe_all(opener: Opener, files: Sequence[File]) -> Iterator[tuple[File, Probe]]:
    """Yield each of one folder's files with its probe, which is empty if it was not worth one."""
    url = opener.archive.url_of(files[0].stored_path)
    is_remote = bool(protocol_of(url))
    in_container = bool(files[0].route)
    needs_whole_fetch = is_web(url) or (is_remote and in_container)
    probes_tiffs = not needs_whole_fetch or _largest_tiffs_have_pages(opener, files)

    def probe_if_worthwhile(file: File) -> Probe:
        if not is_remote and not in_container:
            return _probe(opener, file)
        if may_hold_several_pages(file) and (probes_tiffs or not kinds.is_image(file.path)):
            return _probe(opener, file)
        return Probe()

    if is_remote:
        return in_threads(probe_if_worthwhile, files)
    return ((file, probe_if_worthwhile(file)) for file in files)


def may_hold_several_pages(file: File) -> bool:
    """Say whether a file's extension is unknown, or that of a format such as TIFF or PDF."""
    format = kinds.format_by_name(file.path)
    return format is None or format.holds != "one page"


def _probe(opener: Opener, file: File) -> Probe:
    """Look into a file. Its errors are left for when it is read, where they cost only its page."""
    try:
        blob = opener.blob(file)
        kind = kinds.kind_in(blob)
        format = kinds.format_of_kind(kind)
        if not format or format.holds != "pages":
            return Probe(kind, was_opened=True)
        with parsing(format.name):
            return Probe(kind, list(format.open(blob).frames()), was_opened=True)
    except StorageDown:
        raise
    except Unavailable as error:
        return Probe(temporary_error=error)
    except UnreadablePage:
        return Probe()


def _largest_tiffs_have_pages(opener: Opener, files: Sequence[File]) -> bool:
    """Probe the largest few TIFFs, and at least one, and say whether any has several pages."""
    tiffs = [file for file in files if may_hold_several_pages(file) and kinds.is_image(file.path)]
    bytes_left = MOST_SAMPLED_SHARE * sum(file.size for file in files)
    sample = []
    for file in sorted(tiffs, key=lambda file: -file.size)[:MOST_SAMPLED]:
        sample.append(file)
        bytes_left -= file.size
        if bytes_left < file.size:
            break
    probes = [probe for _, probe in in_threads(partial(_probe, opener), sample)]
    return any(len(probe.frames) > 1 for probe in probes)
