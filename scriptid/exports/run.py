"""Writes an index in the formats that library systems take in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter

from scriptid.errors import UsageError
from scriptid.exports.content import PageContent, with_text
from scriptid.exports.formats import FORMATS
from scriptid.exports.images import PAGE_ERRORS, image_of, source_of, with_scans, write_image
from scriptid.exports.pages import Indexed, Patterns, indexed_pages
from scriptid.exports.paths import flat_name
from scriptid.exports.workspace import METS_FILE, Workspace
from scriptid.index.manifest import open_index
from scriptid.pipeline.sources import archive_of
from scriptid.pipeline.summary import Failure
from scriptid.records import Page
from scriptid.storage import OutputFolder
from scriptid.storage.store import Location

FAILURES_SHOWN = 20


@dataclass
class Exported:
    files: int = 0
    pages_failed: int = 0  # in the index
    pages_without_text: int = 0  # not yet read by `ocr`, where the format is one for text
    scans_unread: int = 0  # needed from the archive, which could not give them
    first_unread: list[Failure] = field(default_factory=list)

    def note_unread(self, page: Page, cause: object) -> None:
        self.scans_unread += 1
        if self.scans_unread <= FAILURES_SHOWN:
            self.first_unread.append(Failure(page.source, page.page, str(cause)))


class Export:
    """What a format reads from, and writes to."""

    def __init__(self, index: Location, out: Location, patterns: Patterns) -> None:
        self.index, self.patterns, self.summary = index, patterns, Exported()
        self.store, manifest = open_index(index)
        self.archive, self.folder = archive_of(manifest), OutputFolder(out)

    def pages(self) -> Iterator[Indexed]:
        """Yield the pages, each document's together and in order. Failed ones are counted."""
        for found in indexed_pages(self.store, self.patterns):
            self.summary.pages_failed += found.page.status == "failed"
            yield found

    def write(self, name: str, data: bytes) -> None:
        self.folder.write(name, data)
        self.summary.files += 1


@dataclass(frozen=True)
class PageFormat:
    """A format with one file for each page."""

    suffix: str
    render: Callable[[PageContent], bytes]
    media_type: str | None = None  # of a format whose coordinates count the pixels of an image file
    needs_text: bool = False

    def __call__(self, export: Export) -> None:
        for found in export.pages():
            if found.page.status == "failed":
                continue
            if self.needs_text and found.transcript is None:
                export.summary.pages_without_text += 1
                continue
            image = source = source_of(export.archive, found.ref)
            if self.media_type:
                image = image_of(export.folder, export.archive, found.page, found.ref, found.stem)
            export.summary.files += image != source
            self._write(export, found, found.stem, image)

    def write_workspace(self, export: Export) -> None:
        """All files lie in one folder. kraken looks for an image from the page's file, and OCR-D
        from the METS file, so no other place gives both the same name."""
        workspace = Workspace(str(self.media_type))
        pages = (found for found in export.pages() if found.page.status == "ok")
        place, digest = attrgetter("page", "ref"), attrgetter("digest")
        for found, scan in with_scans(export.archive, pages, place, digest):
            stem = f"{flat_name(found.page.document)}.{found.stem.rpartition('/')[2]}"
            try:
                if isinstance(scan, Exception):
                    raise scan
                image = write_image(export.folder, stem, found.page, scan)
            except PAGE_ERRORS as error:
                export.summary.note_unread(found.page, error)
                continue
            export.summary.files += 1
            workspace.add_page(found.page, image, self._write(export, found, stem, image))
        export.write(METS_FILE, workspace.mets())

    def _write(self, export: Export, found: Indexed, stem: str, image: str) -> str:
        content = PageContent(found.page, with_text(found.blocks(), found.transcript), image)
        export.write(name := f"{stem}.{self.suffix}", self.render(content))
        return name


def export(
    index: Location, out: Location, *, format: str, document: Patterns = None, images: bool = False
) -> Exported:
    """Write `DOCUMENT/PAGE.xml` or the like, or one file a document, in the new folder `out`.

    With `images`, `out` is an OCR-D workspace: the pages' files, their images and `mets.xml`.
    """
    if format not in FORMATS:
        raise UsageError(f"There is no format {format!r}. Use one of: {', '.join(FORMATS)}.")
    write = FORMATS[format]
    if images:
        if not isinstance(write, PageFormat) or not write.media_type:
            raise UsageError(f"--images is for a format such as page or alto, and not {format}.")
        write = write.write_workspace
    job = Export(index, out, document if isinstance(document, str | None) else [*document])
    job.folder.require_empty()
    write(job)
    return job.summary
