"""Opens a document, and numbers its pages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from scriptid.archive import kinds, layouts
from scriptid.archive.containers.opener import Opener
from scriptid.archive.failures import reconsidered
from scriptid.archive.formats import Frame, known
from scriptid.archive.layouts.plain import NOT_A_PAGE
from scriptid.archive.layouts.trees import EXCLUDED, NOT_INCLUDED, ListedTree
from scriptid.archive.listing.probing import may_hold_pages, probed
from scriptid.archive.listing.walking import walk
from scriptid.archive.manifests.links import with_versions
from scriptid.archive.references import Archive, Document, File, Found, PageRef, Skipped, Span
from scriptid.errors import NoPages, Unavailable, UnreadablePage, is_lasting, parsing
from scriptid.patterns import matches
from scriptid.storage import names
from scriptid.storage.urls import is_web

_LEFT_OUT = "this index leaves out {} files"


class _Page(NamedTuple):
    document: str
    item: str | None
    file: File
    frame: int = 0
    span: Span | None = None


Pages = Iterator[_Page | Skipped]


def expand(
    archive: Archive, document: Document, ask_servers: bool = True
) -> Iterator[PageRef | Skipped]:
    """Yield a document's pages in order. A broken container gives one page with its `error`.

    Pages are numbered before `include` is applied, so that they keep their numbers under any.
    Raises `Unavailable` if the document is away. Web servers are asked for the versions of linked
    images, unless `ask_servers` is false.
    """
    numbers: Counter[str] = Counter()
    unwanted = None
    if ask_servers and not document.is_versioned:
        document = replace(document, files=tuple(with_versions(archive, document.files)))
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
    except NoPages as error:
        yield Skipped(document.path, str(error))
    except UnreadablePage as error:
        file = document.files[0]
        if not is_lasting(trouble := reconsidered(opener.archive, file, error)):
            raise trouble from error
        yield from _pages(Document.failed(file, error, document.item))


def _each(opener: Opener, found: Iterable[Found], item: str | None) -> Pages:
    for each in found:
        if isinstance(each, Skipped):
            yield each
            continue
        try:
            yield from _pages_of(opener, replace(each, item=each.item or item))
        except Unavailable as error:
            if not each.files[0].error:  # else it is known to be away, and must not cost the rest
                raise
            yield Skipped.unseen(each.path, error)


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
        if found.trouble and may_hold_pages(file):
            yield Skipped.unseen(file.path, found.trouble)
        if _several(found.frames):
            yield from _frames(file, document.item, found.kind, found.frames)
        elif is_document or (found.kind in {"zip", "tar"} and named_as_image):
            inner = [*_pages_of(opener, Document(file.path, "container", (file,), document.item))]
            is_page = named_as_image and is_document and len(inner) == 1
            yield from [_Page(document.path, document.item, file)] if is_page else inner
        elif found.kind in opener.archive.leaves_out:
            yield from _container(opener, file, document.item)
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
    left_out = [known()[key] for key in opener.archive.leaves_out if key in known()]
    if (format := kinds.format_named(file.path)) and format in left_out:
        yield Skipped(file.path, _LEFT_OUT.format(format.name))
        return
    blob = opener.blob(file)
    kind = kinds.kind_in(blob)
    if (format := known().get(kind or "")) and format in left_out:
        yield Skipped(file.path, _LEFT_OUT.format(format.name))
    elif format:
        with parsing(format.name):
            frames = format.open(blob).frames()
            if format.holds == "a document":
                yield from _frames(file._replace(label=None), item, kind, frames)
            elif _several(frames := list(frames)):
                yield from _frames(file, item, kind, frames)
            else:
                yield _Page(file.path, item, file)
    elif kind in {"zip", "tar"} or (
        blob.size and kinds.is_pack(file.path) and not is_web(file.path)
    ):
        yield from _each(opener, _unpacked(opener, file, opener.members(file, blob)), item)
    else:
        raise kinds.refusal(blob, "not an image, PDF, DjVu, ZIP or TAR file")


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
        files.sort(key=lambda file: names.natural_key(file.path))
        path = container.path if len(images) == 1 else names.parent_of(files[0].path)
        yield Document(path, "images", tuple(files), item)
    yield from others
    if not members:
        yield Skipped(container.path, "holds no files")
