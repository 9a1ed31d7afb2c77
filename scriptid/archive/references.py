"""The small, plain records that pass between discovery, expansion and reading.

A file's version is a text that changes when the file does, and that a listing gives without any
read. It may have a second part after a bar, such as an inode or an ETag. A change in that part
alone says only that the file should be looked at again.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, Literal, NamedTuple

from scriptid.archive.kinds import format_by_name
from scriptid.archive.packed import BLOCK_ROWS, Packed
from scriptid.errors import Missing, ScriptidError, UnreadablePage, UsageError, is_lasting
from scriptid.patterns import matches
from scriptid.storage import urls, web
from scriptid.storage.listing import look_up, stored_spelling
from scriptid.storage.names import printable, unescaped

# Raise this when a change to the layouts finds other pages, so that documents are expanded again.
LAYOUT_RULES_VERSION = 2

VERSION_BAR = "|"  # a linked file's version ends in it until its web server has been asked
UNAVAILABLE_VERSION = "missing"  # of a file that cannot be read now, and that a later run may find

Span = tuple[float, float]  # the seconds of a video between which a frame is shown
Layout = Literal[
    "pages",  # each file is one page, in the order given
    "images",  # the same, but a file may prove to hold several pages, or none
    "leftovers",  # a METS file, and then the files around it that it does not account for
    "container",  # one file that must be opened, such as a PDF or a ZIP
    # The rest are for `layouts.RESOLVERS`.
    "internet archive",
    "hathitrust",
    "chronicling america",
    "mets",
]


def digest(parts: Iterable[object]) -> str:
    """Return 32 hexadecimal digits for some values, by their `str()`. Indexes store these."""
    hashed = blake2b(digest_size=16)
    for part in parts:
        hashed.update(f"{part}\0".encode(errors="surrogatepass"))
    return hashed.hexdigest()


@dataclass(frozen=True, slots=True)
class Archive:
    """Where an archive is, and which of its files are wanted. Make one with `Archive.at`."""

    url: str  # absolute, and free of credentials
    base: str  # the folder that sources are relative to: `url` itself, or the folder that it is in
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()  # folders that are no part of it, such as its own index
    rate: float = web.RATE  # requests a second that one process sends to one web server
    leaves_out: tuple[str, ...] = ()  # formats that are skipped, by the names of their modules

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
        return cls(
            url=url,
            base=url if is_folder else url.rpartition("/")[0],
            include=tuple(include),
            exclude=tuple(exclude),
            ignore=tuple(urls.absolute(str(folder)) for folder in ignore),
            rate=rate,
            leaves_out=tuple(leaves_out),
        )

    @property
    def is_folder(self) -> bool:
        """Whether it is a folder, and not one file such as a PDF, a list or a manifest."""
        return self.url == self.base

    def wants(self, source: str) -> bool:
        """Say whether `include` and `exclude` let a page with this source through."""
        is_included = not self.include or matches(source, self.include)
        return is_included and not (self.exclude and matches(source, self.exclude))

    def url_of(self, path: str) -> str:
        """Return the absolute path or URL for a path in the archive. "" is the base folder."""
        if path.startswith("/") or urls.protocol_of(path):
            return path
        if not path:
            return self.base or "/"
        return f"{self.base.rstrip('/')}/{path}"

    def path_of(self, url: str) -> str:
        """Undo `url_of`. A web address, or a place outside the base folder, stays absolute."""
        if urls.is_web(url):
            return url
        return "" if url == self.base else url.removeprefix(f"{self.base}/")


class File(NamedTuple):
    """A file in a folder or a container. It is a tuple because one folder may hold a million.

    Its `repr` goes into `Document.version`, which indexes store. So renaming this class or a field,
    or adding a field, would have every document opened again.
    """

    path: str  # in the archive. That of a member goes through its container: `book.zip/1.jpg`
    size: int
    version: str
    route: tuple[Any, ...] = ()  # `steps`, for a member of a container
    label: str | None = None
    error: str | None = None  # why it cannot be read, where that is known already
    # What the listing found out and reading needs: a word for the kind of detail, and then values.
    # A page inside a file has the file's kind and its `Frame.position`. See also `image_api`.
    detail: tuple[Any, ...] = ()
    container: tuple[int, str] | None = None  # `stored`, for a member of a container
    canvas: str | None = None

    @property
    def steps(self) -> tuple[Any, ...]:
        """The way to the file: the path of a file in storage, then one step into each container."""
        return self.route or (self.path,)

    @property
    def stored_path(self) -> str:
        """The path of the file in storage, which is this one or holds it."""
        return self.steps[0]

    @property
    def stored(self) -> tuple[int, str]:
        """The size and version of the file in storage, which is this one or holds it."""
        return self.container or (self.size, self.version)

    @property
    def detail_kind(self) -> str | None:
        return self.detail[0] if self.detail else None

    @property
    def detail_values(self) -> tuple[Any, ...]:
        return self.detail[1:]

    @property
    def failure(self) -> ScriptidError | None:
        """`error` as an exception: a temporary one if the file is unavailable, or a lasting one."""
        if self.error is None:
            return None
        if self.version == UNAVAILABLE_VERSION:
            return Missing(self.error)
        return UnreadablePage(self.error)

    @classmethod
    def unavailable(cls, path: str, error: str, label: str | None = None) -> File:
        """Return a file that cannot be read now, and that the next run looks for again."""
        return cls(path, 0, UNAVAILABLE_VERSION, label=label, error=error)

    def with_error(self, error: Exception) -> File:
        """Return a copy that carries this error, and is marked unavailable if that is temporary."""
        version = self.version if is_lasting(error) else UNAVAILABLE_VERSION
        return self._replace(error=str(error), version=version)

    def member(self, name: str, *, size: int, stamp: str, step: object) -> File:
        """Return a file inside this container.

        `stamp` changes when the member does, and `step` is what the container's `open` takes.
        """
        inside = "/".join(part for part in name.split("/") if part not in {"", "."})
        return File(
            path=f"{self.path}/{inside}",
            size=size,
            version=f"{size}-{stamp}",
            route=(*self.steps, step),
            container=self.stored,
        )


@dataclass(frozen=True, slots=True)
class Document:
    """A container, a folder of images or an item of some layout, as the listing shows it.

    It may turn out to hold further documents, such as a PDF in a ZIP, or a multi-page TIFF among
    single pages. Their pages come from expanding this one, under their own `document`.
    """

    path: str  # unique in the archive, and so its key
    layout: Layout
    files: Sequence[File]
    item: str | None = None  # the library's identifier for it
    settings: str = ""  # the archive's `include`, `exclude` and `leaves_out`, as text

    def __post_init__(self) -> None:
        object.__setattr__(self, "path", printable(self.path) or ".")
        if len(self.files) > BLOCK_ROWS and not isinstance(self.files, Packed):
            object.__setattr__(self, "files", Packed(self.files, File._make))

    @classmethod
    def failed(cls, file: File, error: Exception, item: str | None = None) -> Document:
        """Return a document that stands for a file which cannot be opened.

        Expanding it gives one failed page if the error is lasting, and otherwise raises the error.
        """
        layout: Layout = "pages" if is_lasting(error) else "container"
        return cls(file.path, layout, (file.with_error(error),), item)

    @property
    def version(self) -> str:
        """A digest that changes whenever expanding the document could give something else."""
        parts = [LAYOUT_RULES_VERSION, self.layout, self.item, self.settings, digest(self.files)]
        format = format_by_name(self.path) if self.layout == "container" else None
        if format and format.paging_version:
            parts.append(format.paging_version())
        return digest(parts)

    @property
    def is_versioned(self) -> bool:
        """Whether a change in any of its files would show in that file's version.

        It would not if the version is empty or lacks its last part, because a web server has told
        nothing of the file, or has not been asked yet.
        """
        return all(
            file.version and not file.version.endswith(("-", VERSION_BAR)) for file in self.files
        )

    @property
    def size(self) -> int:
        """The total bytes of its files."""
        return sum(file.size for file in self.files)


class _Route(NamedTuple):
    """What `PageRef.route` holds, as a JSON list. Only a video's page has the last two."""

    steps: tuple[Any, ...] = ()
    detail: tuple[Any, ...] = ()
    container: tuple[int, str] | None = None
    time: float | None = None
    until: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class PageRef:
    """One page, in fields that fit a table row. `PageRef(**row)` makes it again."""

    document: str
    page: int  # its number in the document, from 1
    item: str | None = None
    label: str | None = None
    canvas: str | None = None  # the whole of a IIIF canvas, as `ID#xywh=0,0,WIDTH,HEIGHT`
    source: str  # the path of its file
    # Its number from 1 in a file of several pages. A whole file is 0, or -1, -2 and so on
    # where the document shows it again.
    frame: int = 0
    size: int = 0  # bytes of the source, or 0 if unknown
    version: str = ""  # changes when the source does
    route: str = ""  # how to reach the source, unless that is plain. It may change by itself
    error: str | None = None  # found while expanding; `read` yields it as an error

    @property
    def key(self) -> str:
        """32 hexadecimal digits, unique in the archive, that stay when the neighbours change."""
        return digest((self.document, self.source, self.frame))

    @classmethod
    def of(
        cls,
        file: File,
        *,
        document: str,
        page: int,
        item: str | None,
        frame: int,
        span: Span | None,
    ) -> PageRef:
        """Return the reference to a page of `file`. A page of a video has a `span`."""
        source = printable(file.path)
        if span:
            # Another detector may choose another frame for a clip's third page, say. So the version
            # also has the frame's time.
            version = f"{file.version}{VERSION_BAR}{file.detail_values[0]}"
            file = file._replace(version=version, container=file.stored)
        route = ""
        if file.steps != (source,) or file.detail or span:
            route = json.dumps([file.steps, file.detail, file.container, *(span or ())])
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
            route=route,
            error=file.error and printable(file.error),
        )

    @property
    def file(self) -> File:
        """The file that the page was made from, as an `Opener` takes it."""
        route = self._parsed_route()
        return File(
            path=unescaped(self.source) if self.route else self.source,
            size=self.size,
            version=self.version,
            route=route.steps,
            label=self.label,
            error=self.error,
            detail=route.detail,
            container=route.container,
        )

    @property
    def is_away(self) -> bool:
        """Whether its `error` is temporary, so that a later run may find the file."""
        return self.version == UNAVAILABLE_VERSION

    @property
    def time(self) -> float | None:
        """For a page of a video, the seconds at which its text appears."""
        return self._parsed_route().time

    @property
    def until(self) -> float | None:
        """For a page of a video, the seconds at which its text goes."""
        return self._parsed_route().until

    def _parsed_route(self) -> _Route:
        return _Route(*_as_tuples(json.loads(self.route))) if self.route else _Route()


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file or folder that gives no page, and why."""

    source: str
    reason: str
    # Set if the listing could not look. Documents at this path or below it may still exist, so the
    # index must not take them for removed. An empty path stands for all documents.
    hides: str | None = None

    @classmethod
    def unseen(cls, source: str, cause: object, hides: str | None = None) -> Skipped:
        """Report a place that could not be looked into. By default it hides its own path."""
        reason = f"not read in this run, so what the index has of it stays: {cause}"
        return cls(source, reason, printable(source if hides is None else hides))

    def __post_init__(self) -> None:
        object.__setattr__(self, "source", printable(self.source))
        object.__setattr__(self, "reason", printable(self.reason))


Discovered = Document | Skipped
EVERY_DOCUMENT = ""  # for `Skipped.hides`


def _as_tuples(value: Any) -> Any:
    """Turn JSON's lists, at any depth, back into tuples."""
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value
