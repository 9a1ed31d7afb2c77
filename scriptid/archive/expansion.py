"""Opens a document, and numbers its pages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from scriptid.archive import layouts, suffixes
from scriptid.archive.formats import BOOK_KINDS, open_book, tiff_directories
from scriptid.archive.layouts.plain import NOT_A_PAGE
from scriptid.archive.opener import Opener
from scriptid.archive.probing import probed
from scriptid.archive.references import Archive, Document, File, Found, PageRef, Skipped
from scriptid.archive.signatures import IMAGE_KINDS, kind_of
from scriptid.archive.trees import EXCLUDED, NOT_INCLUDED, ListedTree
from scriptid.archive.walking import walk
from scriptid.errors import UnreadablePage
from scriptid.patterns import matches
from scriptid.storage import names


class _Leaf(NamedTuple):
    document: str
    item: str | None
    file: File
    frame: int = 0


Leaves = Iterator[_Leaf | Skipped]


def expand(archive: Archive, document: Document) -> Iterator[PageRef | Skipped]:
    """Yield a document's pages in order. A broken container gives one page with its `error`.

    Pages are numbered before `include` is applied, so that they keep their numbers under any.
    """
    numbers: Counter[str] = Counter()
    unwanted = None
    for leaf in _leaves(Opener(archive), document):
        if isinstance(leaf, Skipped):
            yield leaf
            continue
        numbers[leaf.document] += 1
        page = PageRef.of(leaf.file, leaf.document, numbers[leaf.document], leaf.item, leaf.frame)
        if archive.wants(page.source):
            yield page
        elif page.source != unwanted:
            unwanted = page.source
            yield Skipped(
                unwanted, EXCLUDED if matches(unwanted, archive.exclude) else NOT_INCLUDED
            )


def _leaves(opener: Opener, document: Document) -> Leaves:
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


def _each(opener: Opener, found: Iterable[Found], item: str | None) -> Leaves:
    for each in found:
        if isinstance(each, Skipped):
            yield each
        else:
            yield from _leaves(opener, replace(each, item=each.item or item))


def _pages(document: Document) -> Leaves:
    """A file that the metadata shows twice is two pages, told apart by a frame below zero."""
    shown: Counter[str] = Counter()
    for file in document.files:
        yield _Leaf(document.path, document.item, file, -shown[file.path])
        shown[file.path] += 1


def _images(opener: Opener, document: Document) -> Leaves:
    for file, found in probed(opener, document.files):
        named_as_image = names.suffix_of(file.path) in suffixes.IMAGES
        if _several(found.frames):
            yield from _frames(file, document.item, found.frames)
        elif found.kind in BOOK_KINDS or (found.kind in {"zip", "tar"} and named_as_image):
            inner = list(_leaves(opener, Document(file.path, "container", (file,), document.item)))
            is_page = named_as_image and found.kind in BOOK_KINDS and len(inner) == 1
            yield from [_Leaf(document.path, document.item, file)] if is_page else inner
        elif named_as_image or found.kind in IMAGE_KINDS or not found.opened:
            yield _Leaf(document.path, document.item, file)
        else:
            yield Skipped(file.path, NOT_A_PAGE)


def _several(frames: Sequence[tuple[int, ...]]) -> bool:
    """A TIFF that breaks off after one page keeps its place in its folder, and fails there."""
    return len(frames) > 1 and frames[1] != tiff_directories.LOST


def _frames(file: File, item: str | None, frames: Iterable[tuple[int, ...]]) -> Leaves:
    for frame, offsets in enumerate(frames, 1):
        error = tiff_directories.BROKEN if offsets == tiff_directories.LOST else None
        yield _Leaf(file.path, item, file._replace(detail=("tiff", *offsets), error=error), frame)


def _container(opener: Opener, file: File, item: str | None) -> Leaves:
    blob = opener.blob(file)
    if not blob.size:
        raise UnreadablePage("the file is empty")
    kind = kind_of(blob.head())
    if kind in IMAGE_KINDS:
        frames = tiff_directories.pages(blob) if kind == "TIFF" else []
        yield from (
            _frames(file, item, frames) if _several(frames) else [_Leaf(file.path, item, file)]
        )
    elif kind in BOOK_KINDS:
        labels = open_book(blob).labels()
        for frame, label in enumerate(labels, 1):
            yield _Leaf(file.path, item, file._replace(label=label), frame)
        if not labels:
            yield Skipped(file.path, "only names its pages, which are files of their own")
    elif kind in {"zip", "tar"} or names.suffix_of(file.path) in suffixes.PACKS:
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
