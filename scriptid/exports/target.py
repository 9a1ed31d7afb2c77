"""What an export is to write, and under which names."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from scriptid.archive import Archive
from scriptid.errors import ScriptidError
from scriptid.exports.folder.destination import Destination
from scriptid.exports.folder.ownership import Description
from scriptid.exports.format import DocumentFormat, FileFormat, IndexFormat, PageFormat
from scriptid.exports.formats import FORMATS
from scriptid.exports.paths import flat_name, folder_of
from scriptid.patterns import matches
from scriptid.storage.store import Store, open_store

F = TypeVar("F", PageFormat, DocumentFormat, IndexFormat)

VERSION = 1  # Raise this when a format changes so much that every file should be written again.


@dataclass(frozen=True)
class Wanted:
    """A format that a run keeps up to date. It is held by name, so that a worker can be sent it."""

    format: str
    suffix: str | None = None  # of a page's file, in place of the format's own
    is_asked: bool = True  # if not, its existing files are renewed, but no new ones are made


@dataclass(frozen=True)
class Output(Generic[F]):
    """One kind of file in OUT. A format may have several, as IIIF has one for each level."""

    format: str
    name: str  # the suffix of a page's file, or else the file's name
    writer: F
    is_asked: bool  # as in `Wanted`


@dataclass(frozen=True, kw_only=True)
class Target:
    """What an export writes: from which index, into which folder, and in which formats."""

    index: str
    out: str
    archive: Archive
    wanted: tuple[Wanted, ...]
    patterns: Sequence[str] | None = None  # of the documents to export, or None for all
    only_read: bool = False  # only pages that OCR has read get files
    is_workspace: bool = False  # all files lie in one folder, each page's with its image
    base_url: str | None = None  # at which OUT will be published
    replace_text: bool = False  # whether OCR's text replaces any that a source PDF has

    @property
    def store(self) -> Store:
        return open_store(self.index)

    @property
    def folder(self) -> Destination:
        return Destination(self.out)

    def selects(self, document: str) -> bool:
        """Say whether a document is among those to export."""
        return self.patterns is None or matches(document, self.patterns)

    def needs_web_image(self, writer: PageFormat) -> bool:
        """Say whether a browser must be able to load the image of each page in this format."""
        return bool(writer.needs_web_image and self.base_url)

    @property
    def needs_every_image(self) -> bool:
        """Whether a page's files are of no use without its image, as in a workspace or a site."""
        writers = (output.writer for output in self.outputs(PageFormat))
        return self.is_workspace or any(map(self.needs_web_image, writers))

    def outputs(self, kind: type[F]) -> list[Output[F]]:
        """Return the kinds of file that are written for each page, for each document, or once."""
        return [
            Output(wanted.format, name, writer, wanted.is_asked)
            for wanted, name, writer in self._writers()
            if isinstance(writer, kind)
        ]

    def _writers(self) -> Iterator[tuple[Wanted, str, FileFormat]]:
        """Yield each kind of file that can be written, with its suffix or name."""
        for wanted in self.wanted:
            format = FORMATS[wanted.format]
            writers = format if isinstance(format, tuple) else (format,)
            for writer in writers:
                if isinstance(writer, PageFormat):
                    yield wanted, wanted.suffix or writer.suffix, writer
                elif self.base_url or not writer.needs_base_url:
                    yield wanted, writer.name, writer

    def described(self, before: Description) -> Description:
        """Return OUT's description as it will be after this export, given what it was `before`.

        This raises an error if OUT is laid out otherwise, or has another format under the same
        names.
        """
        if before.formats and before.is_workspace != self.is_workspace:
            how = "with" if before.is_workspace else "without"
            raise ScriptidError(f"{self.out} holds an export {how} --images. Name a new folder.")
        asked = {name: wanted.format for wanted, name, _ in self._writers() if wanted.is_asked}
        for name, format in asked.items():
            earlier_format = before.formats.get(name, format)
            if earlier_format != format:
                raise ScriptidError(
                    f"{self.out} holds files of the format {earlier_format} under the same names. "
                    "Name a new folder."
                )
        return replace(
            before,
            formats={**before.formats, **asked},
            is_workspace=self.is_workspace,
            base_url=self.base_url,
            replace_text=self.replace_text,
        )

    def prefix(self, document: str) -> str:
        """Return how the paths of a document's files start: `book/`, or `book.` in a workspace."""
        return f"{flat_name(document)}." if self.is_workspace else folder_of(document)

    def path_of(self, document: str, name: str, taken_by_folders: Collection[str]) -> str:
        """Return the path of a document's own file, such as `book/document.pdf`.

        If a folder needs that path, the file becomes `book/document%.pdf`. No folder can have that
        name, since a percent sign in a document's name is escaped.
        """
        prefix = self.prefix(document)
        if prefix + name in taken_by_folders:
            return prefix + name.replace(".", "%.")
        return prefix + name
