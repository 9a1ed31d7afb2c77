"""The small, plain records that pass between discovery, expansion and reading."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, NamedTuple

from scriptid.archive import storage
from scriptid.archive.names import matches

# Raise this when a change to the layouts finds other pages, so that documents are expanded again.
RULES = 1


def digest(parts: Iterable[object]) -> str:
    hashed = blake2b(digest_size=16)
    for part in parts:
        hashed.update(f"{part}\0".encode(errors="surrogatepass"))
    return hashed.hexdigest()


@dataclass(frozen=True, slots=True)
class Archive:
    """Where an archive is, and which of its files are wanted. Make one with `Archive.at`."""

    url: str  # absolute, and free of credentials
    base: str  # the folder that sources are relative to
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()  # folders that are no part of it, such as its own index
    rate: float = 5.0  # requests a second that one process sends to one web server

    @classmethod
    def at(
        cls,
        place: object,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        ignore: Iterable[object] = (),
        rate: float = 5.0,
    ) -> Archive:
        """Name a folder, file, list or manifest by path or URL. Raises if it cannot be reached."""
        url = storage.absolute(str(place))
        base = url if storage.is_folder(url) else url.rpartition("/")[0]
        ignored = tuple(storage.absolute(str(folder)) for folder in ignore)
        return cls(url, base, tuple(include), tuple(exclude), ignored, rate)

    def wants(self, source: str) -> bool:
        """Say whether the patterns let a page with this source through."""
        included = not self.include or matches(source, self.include)
        return included and not (self.exclude and matches(source, self.exclude))

    def url_of(self, path: str) -> str:
        if path.startswith("/") or storage.protocol_of(path):
            return path
        return f"{self.base}/{path}" if path else self.base or "/"


class File(NamedTuple):
    """A file in a folder or a container. A tuple, because one folder may hold a million."""

    path: str
    size: int
    version: str
    route: tuple[Any, ...] = ()  # the way in: the outermost file's path, then a step a container
    label: str | None = None
    error: str | None = None  # why it cannot be read, where that is known already


@dataclass(frozen=True, slots=True)
class Document:
    """A container, a folder of images or an item of some layout, as the listing shows it.

    It may turn out to hold further documents, such as a PDF in a ZIP, or a multi-page TIFF among
    single pages. Their pages come from expanding this one, under their own `document`.
    """

    path: str  # unique in the archive, and so its key
    layout: str
    files: tuple[File, ...]
    item: str | None = None
    settings: str = ""  # the patterns that it was found with

    @property
    def version(self) -> str:
        """A digest that changes whenever expanding it could give something else."""
        return digest((RULES, self.layout, self.item, self.settings, digest(self.files)))

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)


@dataclass(frozen=True, slots=True, kw_only=True)
class PageRef:
    """One page, in fields that fit a table row. `PageRef(**row)` makes it again."""

    document: str
    page: int
    item: str | None = None
    label: str | None = None
    source: str
    frame: int = 0  # its number from 1 in a PDF, DjVu or multi-page TIFF, or 0 for a whole file
    size: int = 0  # bytes of the source, or 0 if unknown
    version: str = ""  # changes when the source does
    route: str = ""  # how to reach the source; it may change while the version stays
    error: str | None = None  # found while expanding; `read` yields it as `UnreadablePage`

    @property
    def key(self) -> str:
        """32 hexadecimal digits, unique in the archive, that stay when the neighbours change."""
        return digest((self.document, self.source, self.frame))

    @property
    def steps(self) -> tuple[Any, ...]:
        return tuple(json.loads(self.route)) if self.route else (self.source,)


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file or folder that gives no page, and why."""

    source: str
    reason: str
