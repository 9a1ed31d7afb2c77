"""Looks into the files of a folder, to find those that are not just one page.

Every loose file on a disk is looked into. In containers and remote storage, where that costs more,
only TIFFs and files with no known extension are. Reading a page checks again, so a miss is an error
and never a lost page.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from scriptid.archive import kinds
from scriptid.archive.containers.opener import Opener
from scriptid.archive.formats import Frame, known
from scriptid.archive.references import File
from scriptid.errors import StorageDown, Unavailable, UnreadablePage, parsing
from scriptid.storage.prefetch import in_threads
from scriptid.storage.urls import is_web, protocol_of

# Looking into a compressed member means fetching it. So in a remote container the largest TIFFs
# are tried first, up to this many and this share of the bytes, and the rest if one has more pages.
SAMPLED, SAMPLED_SHARE = 3, 0.05


class Probe(NamedTuple):
    kind: str | None = None
    frames: Sequence[Frame] = ()  # where its format may hold one page or several
    opened: bool = False
    trouble: Unavailable | None = None


def probe(opener: Opener, file: File) -> Probe:
    """Trouble with one file is left for when it is read, where it costs only its own page."""
    try:
        blob = opener.blob(file)
        found = known().get((kind := kinds.kind_in(blob)) or "")
        with parsing(found.name if found else "file"):
            frames = list(found.open(blob).frames()) if found and found.holds == "pages" else ()
        return Probe(kind, frames, True)
    except StorageDown:
        raise
    except Unavailable as error:
        return Probe(trouble=error)
    except UnreadablePage:
        return Probe()


def probed(opener: Opener, files: Sequence[File]) -> Iterator[tuple[File, Probe]]:
    url, packed = opener.archive.url_of(files[0].steps[0]), bool(files[0].route)
    remote = bool(protocol_of(url))
    tiffs = not (is_web(url) or (remote and packed)) or _any_has_pages(opener, files)

    def look(file: File) -> Probe:
        doubtful = may_hold_pages(file) and (tiffs or not kinds.is_image(file.path))
        return probe(opener, file) if doubtful or not (remote or packed) else Probe()

    return in_threads(look, files) if remote else ((file, look(file)) for file in files)


def may_hold_pages(file: File) -> bool:
    return not (named := kinds.format_named(file.path)) or named.holds != "one page"


def _any_has_pages(opener: Opener, files: Sequence[File]) -> bool:
    tiffs = [file for file in files if may_hold_pages(file) and kinds.is_image(file.path)]
    allowed, sample = SAMPLED_SHARE * sum(file.size for file in files), []
    for file in sorted(tiffs, key=lambda file: -file.size)[:SAMPLED]:
        sample.append(file)
        allowed -= file.size
        if allowed < file.size:
            break
    probes = [*in_threads(partial(probe, opener), sample)]
    return any(len(found.frames) > 1 for _, found in probes)
