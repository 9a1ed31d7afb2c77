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
from scriptid.storage.store import Store, open_store

F = TypeVar("F", PageFormat, DocumentFormat, IndexFormat)

VERSION = 1  # Raise it with a change to a format that is worth writing every file again for.


@dataclass(frozen=True)
class Wanted:
    """A format by its name, which is how it travels to a worker."""

    format: str
    suffix: str | None = None  # of a page's file, in place of the format's own
    is_asked: bool = True  # or else only the files that are there are kept up to date


@dataclass(frozen=True)
class Output(Generic[F]):
    """One kind of file."""

    format: str
    name: str  # the suffix of a page's file, or else the file's name
    writer: F
    is_asked: bool


@dataclass(frozen=True, kw_only=True)
class Target:
    index: str
    out: str
    archive: Archive
    wanted: tuple[Wanted, ...]
    patterns: Sequence[str] | None = None  # of the documents
    only_read: bool = False  # a page that has no text has no file
    is_workspace: bool = False  # all files lie in one folder, each page's with its image
    base_url: str | None = None
    replace_text: bool = False

    @property
    def store(self) -> Store:
        return open_store(self.index)

    @property
    def folder(self) -> Destination:
        return Destination(self.out)

    def is_published(self, writer: PageFormat) -> bool:
        return bool(writer.is_published and self.base_url)

    @property
    def has_all_pictures(self) -> bool:
        """Whether a page's files are of no use without its picture."""
        writers = (output.writer for output in self.outputs(PageFormat))
        return self.is_workspace or any(map(self.is_published, writers))

    def outputs(self, kind: type[F]) -> list[Output[F]]:
        return [
            Output(wanted.format, name, writer, wanted.is_asked)
            for wanted, name, writer in self._writers()
            if isinstance(writer, kind)
        ]

    def _writers(self) -> Iterator[tuple[Wanted, str, FileFormat]]:
        for wanted in self.wanted:
            found = FORMATS[wanted.format]
            for writer in found if isinstance(found, tuple) else (found,):
                if isinstance(writer, PageFormat):
                    yield wanted, wanted.suffix or writer.suffix, writer
                elif self.base_url or not writer.needs_base_url:
                    yield wanted, writer.name, writer

    def described(self, before: Description) -> Description:
        """Return what OUT is to remember, unless this export would clash with an earlier one."""
        asked = {name: wanted.format for wanted, name, _ in self._writers() if wanted.is_asked}
        clashing = [before.formats[n] for n in asked if before.formats.get(n, asked[n]) != asked[n]]
        if before.formats and before.is_workspace != self.is_workspace:
            how = "with" if before.is_workspace else "without"
            raise ScriptidError(f"{self.out} holds an export {how} --images. Name a new folder.")
        if clashing:
            raise ScriptidError(
                f"{self.out} holds files of the format {clashing[0]} under the same names. "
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
        """Return how the paths of a document's files start."""
        return f"{flat_name(document)}." if self.is_workspace else folder_of(document)

    def path_of(self, document: str, name: str, folders: Collection[str]) -> str:
        """Return the path of a document's own file, given the `folders` that others need.

        A source named `document.pdf` has a folder of that name. No folder has a lone percent sign.
        """
        path = self.prefix(document) + name
        return self.prefix(document) + name.replace(".", "%.") if path in folders else path


def stem_of(prefix: str, page: int, page_id: str, shares_number: bool) -> str:
    """Return the path of a page's files without their suffix."""
    return f"{prefix}{page:04}-{page_id}" if shares_number else f"{prefix}{page:04}"
