"""Opens a document, and numbers its pages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from scriptid.archive import kinds, layouts
from scriptid.archive.containers.opener import Opener
from scriptid.archive.formats import Frame, known
from scriptid.archive.kinds import kind_of
from scriptid.archive.layouts.plain import NOT_A_PAGE
from scriptid.archive.layouts.trees import EXCLUDED, NOT_INCLUDED, ListedTree
from scriptid.archive.listing.probing import probed
from scriptid.archive.listing.walking import walk
from scriptid.archive.references import Archive, Document, File, Found, PageRef, Skipped, Span
from scriptid.errors import UnreadablePage, parsing
from scriptid.patterns import matches
from scriptid.storage import names


class _Page(NamedTuple):
    document: str
    item: str | None
    file: File
    frame: int = 0
    span: Span | None = None


Pages = Iterator[_Page | Skipped]


def expand(archive: Archive, document: Document) -> Iterator[PageRef | Skipped]:
    """Yield a document's pages in order. A broken container gives one page with its `error`.

    Pages are numbered before `include` is applied, so that they keep their numbers under any.
    """
    numbers: Counter[str] = Counter()
    unwanted = None
    for found in _pages_of(Opener(archive), document):
        if isinstance(found, Skipped):
            yield found
            continue
        numbers[found.document] = number = numbers[found.document] + 1
        page = PageRef.of(found.file, found.document, number, found.item, found.frame, found.span)
        if archive.wants(page.source):
            yield page
        elif page.source != unwanted:
            unwanted = page.source
            yield Skipped(
                unwanted, EXCLUDED if matches(unwanted, archive.exclude) else NOT_INCLUDED
            )


def _pages_of(opener: Opener, document: Document) -> Pages:
    try:
        if not document.files:
            return
        if document.layout == "pages":
            yield from _pages(document)
        elif document.layout == "images":
            yield from _images(opener, document)
        elif document.layout == "container":
            yield from _container(opener, document.files[0], document.item)
        elif document.layout == "leftovers":
            root = names.parent_of(document.files[0].path)
            found = walk(ListedTree(opener, root, document.files[1:]), root)
            yield from _each(opener, found, document.item)
        else:
            found = layouts.RESOLVERS[document.layout](document, opener)
            yield from _each(opener, found, document.item)
    except UnreadablePage as error:
        yield from _pages(Document.failed(document.files[0], error, document.item))


def _each(opener: Opener, found: Iterable[Found], item: str | None) -> Pages:
    for each in found:
        if isinstance(each, Skipped):
            yield each
        else:
            yield from _pages_of(opener, replace(each, item=each.item or item))


def _pages(document: Document) -> Pages:
    """A file that the metadata shows twice is two pages, told apart by a frame below zero."""
    shown: Counter[str] = Counter()
    for file in document.files:
        yield _Page(document.path, document.item, file, -shown[file.path])
        shown[file.path] += 1


def _images(opener: Opener, document: Document) -> Pages:
    for file, found in probed(opener, document.files):
        named_as_image, format = kinds.is_image(file.path), known().get(found.kind or "")
        is_document = format is not None and format.holds == "a document"
        if _several(found.frames):
            yield from _frames(file, document.item, found.kind, found.frames)
        elif is_document or (found.kind in {"zip", "tar"} and named_as_image):
            inner = [*_pages_of(opener, Document(file.path, "container", (file,), document.item))]
            is_page = named_as_image and is_document and len(inner) == 1
            yield from [_Page(document.path, document.item, file)] if is_page else inner
        elif named_as_image or format or not found.opened:
            yield _Page(document.path, document.item, file)
        else:
            yield Skipped(file.path, NOT_A_PAGE)


def _several(frames: Sequence[Frame]) -> bool:
    """A TIFF that breaks off after one page keeps its place in its folder, and fails there."""
    return len(frames) > 1 and not frames[1].error


def _frames(file: File, item: str | None, kind: str | None, frames: Iterable[Frame]) -> Pages:
    number = 0
    for number, (label, position, error, span) in enumerate(frames, 1):
        detail = position and (kind, *position)
        page = file._replace(label=label or file.label, detail=detail, error=error)
        yield _Page(file.path, item, page, number, span)
    if not number:
        yield Skipped(file.path, "only names its pages, which are files of their own")


def _container(opener: Opener, file: File, item: str | None) -> Pages:
    blob = opener.blob(file)
    if not blob.size:
        raise UnreadablePage("the file is empty")
    kind = kind_of(blob.head())
    if format := known().get(kind or ""):
        with parsing(format.name):
            frames = format.open(blob).frames()
            if format.holds == "a document":
                yield from _frames(file._replace(label=None), item, kind, frames)
            elif _several(frames := list(frames)):
                yield from _frames(file, item, kind, frames)
            else:
                yield _Page(file.path, item, file)
    elif kind in {"zip", "tar"} or kinds.is_pack(file.path):
        yield from _each(opener, _unpacked(opener, file, opener.members(file, blob)), item)
    else:
        raise UnreadablePage("not an image, PDF, DjVu, ZIP or TAR file")


def _unpacked(opener: Opener, container: File, members: list[File]) -> Iterator[Found]:
    """A container's loose images are one document, whichever folders they lie in."""
    images: dict[str | None, list[File]] = {}
    others = []
    for found in walk(ListedTree(opener, container.path, members), container.path):
        if isinstance(found, Document) and found.layout == "images":
            images.setdefault(found.item, []).extend(found.files)
        else:
            others.append(found)
    for item, files in images.items():
        files.sort(key=lambda file: names.natural(file.path))
        path = container.path if len(images) == 1 else names.parent_of(files[0].path)
        yield Document(path, "images", tuple(files), item)
    yield from others
    if not members:
        yield Skipped(container.path, "holds no files")
