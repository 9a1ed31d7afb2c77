"""The small, plain records that pass between discovery, expansion and reading."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, Literal, NamedTuple

from scriptid.archive.kinds import format_named
from scriptid.archive.packed import BLOCK, Packed
from scriptid.errors import Missing, ScriptidError, UnreadablePage, UsageError, is_lasting
from scriptid.patterns import matches
from scriptid.storage import urls, web
from scriptid.storage.listing import look_up, stored_spelling
from scriptid.storage.names import printable, real

# Raise this when a change to the layouts finds other pages, so that documents are expanded again.
RULES = 2

# A version may have a tail after a bar, which says no more than that the file is worth a look.
ASK = "|"  # ends the version of a linked file, until its web server has been asked
AWAY = "missing"  # in place of the version of a file that a later run may find

Span = tuple[float, float]  # the seconds of a video between which a frame is shown
Layout = Literal[
    "pages",  # each file is one page, in the order given
    "images",  # the same, but a file may prove to hold several pages, or none
    "leftovers",  # a METS file, and what it leaves over of the folders beside it
    "container",
    "internet archive",
    "hathitrust",
    "chronicling america",
    "mets",
]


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
    rate: float = web.RATE  # requests a second that one process sends to one web server
    leaves_out: tuple[str, ...] = ()  # formats, by the names of their modules

    @classmethod
    def at(
        cls,
        place: object,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        ignore: Iterable[object] = (),
        rate: float = web.RATE,
        leaves_out: Iterable[str] = (),
    ) -> Archive:
        """Name a folder, file, list or manifest by path or URL. Raises if it cannot be reached."""
        if rate <= 0:
            raise UsageError("the rate of requests must be above 0")
        url = stored_spelling(urls.absolute(str(place)))
        is_folder = not urls.is_web(url) and look_up(url, rate).kind == "folder"
        base = url if is_folder else url.rpartition("/")[0]
        ignored = tuple(urls.absolute(str(folder)) for folder in ignore)
        return cls(url, base, tuple(include), tuple(exclude), ignored, rate, tuple(leaves_out))

    def wants(self, source: str) -> bool:
        """Say whether the patterns let a page with this source through."""
        included = not self.include or matches(source, self.include)
        return included and not (self.exclude and matches(source, self.exclude))

    def url_of(self, path: str) -> str:
        if path.startswith("/") or urls.protocol_of(path):
            return path
        return f"{self.base.rstrip('/')}/{path}" if path else self.base or "/"

    def path_of(self, url: str) -> str:
        """Return a URL as a source: relative where it lies in the archive, unless on the web."""
        return url if urls.is_web(url) else f"{url}/".removeprefix(f"{self.base}/")[:-1]


class File(NamedTuple):
    """A file in a folder or a container. A tuple, because one folder may hold a million."""

    path: str
    size: int
    version: str
    route: tuple[Any, ...] = ()  # the way in: the outermost file's path, then a step a container
    label: str | None = None
    error: str | None = None  # why it cannot be read, where that is known already
    detail: tuple[Any, ...] = ()  # what its decoder would otherwise have to find out again
    container: tuple[int, str] | None = None  # the size and version of the outermost one
    canvas: str | None = None

    @property
    def steps(self) -> tuple[Any, ...]:
        return self.route or (self.path,)

    @property
    def stored(self) -> tuple[int, str]:
        """The size and version of the file in storage, which is this one or holds it."""
        return self.container or (self.size, self.version)

    @property
    def failure(self) -> ScriptidError | None:
        if self.error is None:
            return None
        return Missing(self.error) if self.version == AWAY else UnreadablePage(self.error)

    def failing(self, error: Exception) -> File:
        return self._replace(error=str(error), version=self.version if is_lasting(error) else AWAY)

    def member(self, name: str, size: int, stamp: object, step: object) -> File:
        """Return a file inside this container."""
        inside = "/".join(part for part in name.split("/") if part not in {"", "."})
        path, route = f"{self.path}/{inside}", (*self.steps, step)
        return File(path, size, f"{size}-{stamp}", route, container=self.stored)


@dataclass(frozen=True, slots=True)
class Document:
    """A container, a folder of images or an item of some layout, as the listing shows it.

    It may turn out to hold further documents, such as a PDF in a ZIP, or a multi-page TIFF among
    single pages. Their pages come from expanding this one, under their own `document`.
    """

    path: str  # unique in the archive, and so its key
    layout: Layout
    files: Sequence[File]
    item: str | None = None
    settings: str = ""  # the patterns that it was found with

    def __post_init__(self) -> None:
        object.__setattr__(self, "path", printable(self.path) or ".")
        if len(self.files) > BLOCK and not isinstance(self.files, Packed):
            object.__setattr__(self, "files", Packed(self.files, File._make))

    @classmethod
    def failed(cls, file: File, error: Exception, item: str | None = None) -> Document:
        """Stand for a file that cannot be opened. If that may pass, expanding it raises."""
        layout: Layout = "pages" if is_lasting(error) else "container"
        return cls(file.path, layout, (file.failing(error),), item)

    @property
    def version(self) -> str:
        """A digest that changes whenever expanding it could give something else."""
        parts = RULES, self.layout, self.item, self.settings, digest(self.files)
        named = format_named(self.path) if self.layout == "container" else None
        finder = named and named.finder()
        return digest((*parts, finder) if finder else parts)

    @property
    def is_versioned(self) -> bool:
        """A web server may tell nothing of a file by which a change would show."""
        return all(file.version[-1:] not in {"", "-", ASK} for file in self.files)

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
    canvas: str | None = None  # the whole of a IIIF canvas, as `ID#xywh=0,0,WIDTH,HEIGHT`
    source: str
    # Its number from 1 in a file of several pages. A whole file is 0, or -1, -2 and so on
    # where the document shows it again.
    frame: int = 0
    size: int = 0  # bytes of the source, or 0 if unknown
    version: str = ""  # changes when the source does
    route: str = ""  # how to reach the source; it may change while the version stays
    error: str | None = None  # found while expanding; `read` yields it as an error

    @property
    def key(self) -> str:
        """32 hexadecimal digits, unique in the archive, that stay when the neighbours change."""
        return digest((self.document, self.source, self.frame))

    @classmethod
    def of(
        cls, file: File, document: str, page: int, item: str | None, frame: int, span: Span | None
    ) -> PageRef:
        source = printable(file.path)
        plain = file.steps == (source,) and not file.detail and not span
        if span:  # which frame a clip's third page is also depends on what looked for its text
            version = f"{file.version}{ASK}{file.detail[1]}"
            file = file._replace(version=version, container=file.stored)
        route = [file.steps, file.detail, file.container, *(span or ())]
        return cls(
            document=printable(document),
            page=page,
            item=item and printable(item),
            label=file.label and printable(file.label),
            canvas=file.canvas and printable(file.canvas),
            source=source,
            frame=frame,
            size=file.size,
            version=file.version,
            route="" if plain else json.dumps(route),
            error=file.error and printable(file.error),
        )

    @property
    def file(self) -> File:
        route, *more = self._route[:3] or [()]
        path = real(self.source) if self.route else self.source
        return File(path, self.size, self.version, route, self.label, self.error, *more)

    @property
    def is_away(self) -> bool:
        """Whether its `error` may pass."""
        return self.version == AWAY

    @property
    def time(self) -> float | None:
        return next(iter(self._route[3:]), None)

    @property
    def until(self) -> float | None:
        return next(iter(self._route[4:]), None)

    @property
    def _route(self) -> tuple[Any, ...]:
        return _frozen(json.loads(self.route)) if self.route else ()


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file or folder that gives no page, and why."""

    source: str
    reason: str
    # Set where the listing could not look: documents of this name or below it may still be there.
    # An empty name stands for all.
    hides: str | None = None

    @classmethod
    def unseen(cls, source: str, cause: object, hides: str | None = None) -> Skipped:
        reason = f"not read in this run, so what the index has of it stays: {cause}"
        return cls(source, reason, printable(source if hides is None else hides))

    def __post_init__(self) -> None:
        object.__setattr__(self, "source", printable(self.source))
        object.__setattr__(self, "reason", printable(self.reason))


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


Found = Document | Skipped
