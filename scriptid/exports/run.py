"""Writes an index in the formats that library systems take in."""

from collections.abc import Callable
from dataclasses import dataclass

from scriptid.archive import Archive, OutputFolder
from scriptid.errors import UsageError
from scriptid.exports.formats import FORMATS
from scriptid.exports.pages import Node, Patterns, indexed_pages, stem_of
from scriptid.index.manifest import open_index
from scriptid.pipeline.sources import archive_of
from scriptid.records import Page
from scriptid.storage.store import Location


@dataclass
class Exported:
    files: int = 0
    pages_failed: int = 0  # which have no file


class Export:
    """What a format reads from, and writes to."""

    def __init__(self, index: Location, out: Location, patterns: Patterns) -> None:
        self.index, self.patterns, self.summary = index, patterns, Exported()
        self.store, manifest = open_index(index)
        self.archive, self.folder = archive_of(manifest), OutputFolder(out)

    def write(self, name: str, data: bytes) -> None:
        self.folder.write(name, data)
        self.summary.files += 1


@dataclass(frozen=True)
class PageFormat:
    """A format with one file for each page."""

    suffix: str
    render: Callable[[Page, list[Node], Archive], bytes]

    def __call__(self, export: Export) -> None:
        for found in indexed_pages(export.store, export.patterns):
            if found.page.status == "failed":
                export.summary.pages_failed += 1
            else:
                data = self.render(found.page, found.blocks(), export.archive)
                export.write(f"{stem_of(found.page)}.{self.suffix}", data)


def export(index: Location, out: Location, *, format: str, document: Patterns = None) -> Exported:
    """Write `DOCUMENT/PAGE.xml` or the like, or `DOCUMENT/mods.xml`, in the new folder `out`."""
    if format not in FORMATS:
        raise UsageError(f"There is no format {format!r}. Use one of: {', '.join(FORMATS)}.")
    job = Export(index, out, document)
    job.folder.require_empty()
    FORMATS[format](job)
    return job.summary
