"""Opens a document, and numbers its pages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from scriptid.archive import kinds, layouts, reasons
from scriptid.archive.containers.opener import Opener
from scriptid.archive.failures import diagnose
from scriptid.archive.formats import Format, Frame
from scriptid.archive.layouts.trees import ListedTree
from scriptid.archive.listing.probing import Probe, may_hold_several_pages, probe_all
from scriptid.archive.listing.walking import walk
from scriptid.archive.manifests.links import with_web_versions
from scriptid.archive.references import Archive, Discovered, Document, File, PageRef, Skipped, Span
from scriptid.errors import NoPages, Unavailable, UnreadablePage, is_lasting, parsing
from scriptid.patterns import matches
from scriptid.storage.names import natural_key, parent_of
from scriptid.storage.urls import is_web


class _Page(NamedTuple):
    """A page that has no number yet. The fields are as in `PageRef`."""

    document: str
    item: str | None
    file: File
    frame: int = 0
    span: Span | None = None


_Pages = Iterator[_Page | Skipped]


def expand(archive: Archive, document: Document) -> Iterator[PageRef | Skipped]:
    """Yield a document's pages in order. A broken container gives one page with its `error`.

    Pages are numbered before `include` is applied, so that they keep their numbers under any.
    Raises `Unavailable` if the document cannot be reached. Web servers are asked for the versions
    of linked images.
    """
    if not document.is_versioned:
        document = replace(document, files=tuple(with_web_versions(archive, document.files)))
    page_counts: Counter[str] = Counter()  # by document, since this one may hold others
    last_unwanted = None  # so that a file of many pages is reported once
    for found in _expand(Opener(archive), document):
        if isinstance(found, Skipped):
            yield found
            continue
        page_counts[found.document] += 1
        page = PageRef.of(
            found.file,
            document=found.document,
            page=page_counts[found.document],
            item=found.item,
            frame=found.frame,
            span=found.span,
        )
        if archive.wants(page.source):
            yield page
        elif page.source != last_unwanted:
            last_unwanted = page.source
            is_excluded = matches(page.source, archive.exclude)
            yield Skipped(page.source, reasons.EXCLUDED if is_excluded else reasons.NOT_INCLUDED)


def _expand(opener: Opener, document: Document) -> _Pages:
    """Yield a document's pages. Lasting damage ends them with a failed page, and the rest raise."""
    if not document.files:
        return
    try:
        yield from _expand_by_layout(opener, document)
    except NoPages as error:
        yield Skipped(document.path, str(error))
    except UnreadablePage as error:
        file = document.files[0]
        cause = diagnose(opener.archive, file, error)
        if not is_lasting(cause):
            raise cause from error
        yield from _one_page_a_file(Document.failed(file, error, document.item))


def _expand_by_layout(opener: Opener, document: Document) -> _Pages:
    """Return a document's pages, in the way that suits how its files are laid out."""
    if document.layout == "pages":
        return _one_page_a_file(document)
    if document.layout == "images":
        return _expand_images(opener, document)
    if document.layout == "container":
        return _expand_container(opener, document.files[0], document.item)
    if document.layout == "leftovers":
        mets_file, *leftovers = document.files
        inner = walk(ListedTree(opener, parent_of(mets_file.path), leftovers))
    else:
        inner = layouts.RESOLVERS[document.layout](document, opener)
    return _expand_each(opener, inner, document.item)


def _expand_each(opener: Opener, inner: Iterable[Discovered], item: str | None) -> _Pages:
    """Expand the documents that were found inside another, whose `item` they take by default."""
    for found in inner:
        if isinstance(found, Skipped):
            yield found
            continue
        try:
            yield from _expand(opener, replace(found, item=found.item or item))
        except Unavailable as error:
            # A file that the listing already knew to be unavailable must not cost the others.
            if not found.files[0].error:
                raise
            yield Skipped.unseen(found.path, error)


def _one_page_a_file(document: Document) -> _Pages:
    """Yield each file as a page. One that comes again gets the frame -1, then -2, and so on."""
    times_shown: Counter[str] = Counter()
    for file in document.files:
        yield _Page(document.path, document.item, file, frame=-times_shown[file.path])
        times_shown[file.path] += 1


def _expand_images(opener: Opener, document: Document) -> _Pages:
    for file, probe in probe_all(opener, document.files):
        if probe.temporary_error and may_hold_several_pages(file):
            yield Skipped.unseen(file.path, probe.temporary_error)
        yield from _expand_image(opener, document, file, probe)


def _expand_image(opener: Opener, document: Document, file: File, probe: Probe) -> _Pages:
    """Yield what a file among a folder's images proves to be: a page, a document, or nothing."""
    as_one_page = _Page(document.path, document.item, file)
    is_named_as_image = kinds.is_image(file.path)
    format = kinds.format_of_kind(probe.kind)
    is_document = format is not None and format.is_document
    if _are_several(probe.frames):
        yield from _pages_of_frames(file, document.item, probe.kind, probe.frames)
    elif is_document or (is_named_as_image and probe.kind in kinds.ZIP_AND_TAR_KINDS):
        inner = list(_expand(opener, Document(file.path, "container", (file,), document.item)))
        # A PDF of one page that is named like an image keeps its place among the others.
        if is_named_as_image and is_document and len(inner) == 1:
            yield as_one_page
        else:
            yield from inner
    elif probe.kind in opener.archive.leaves_out:
        yield from _expand_container(opener, file, document.item)  # which reports it as left out
    elif is_named_as_image or format or not probe.was_opened:
        yield as_one_page  # if it is no image after all, reading it says so
    else:
        yield Skipped(file.path, reasons.NOT_A_PAGE)


def _are_several(frames: Sequence[Frame]) -> bool:
    """Say whether a file has a second page that can be read.

    A TIFF that breaks off after its first page keeps its place in its folder, and fails there.
    """
    return len(frames) > 1 and not frames[1].error


def _pages_of_frames(
    file: File, item: str | None, kind: str | None, frames: Iterable[Frame]
) -> _Pages:
    """Yield a file's frames as the pages of a document of its own."""
    number = 0
    for number, frame in enumerate(frames, 1):
        page_file = file._replace(
            label=frame.label or file.label,
            detail=(kind, *frame.position) if frame.position else (),
            error=frame.error,
        )
        yield _Page(file.path, item, page_file, frame=number, span=frame.span)
    if number == 0:  # as with the index file of an indirect DjVu
        yield Skipped(file.path, "only names its pages, which are files of their own")


def _expand_container(opener: Opener, file: File, item: str | None) -> _Pages:
    """Open one file, and yield its pages, or those of the documents in it."""
    # A format that is left out is told by the name if possible, so that the file is not opened.
    if skipped := _left_out(opener.archive, file, kinds.format_by_name(file.path)):
        yield skipped
        return
    blob = opener.blob(file)
    kind = kinds.kind_in(blob)
    format = kinds.format_of_kind(kind)
    if skipped := _left_out(opener.archive, file, format):
        yield skipped
    elif format:
        with parsing(format.name):
            frames = format.open(blob).frames()
            if format.is_document:
                yield from _pages_of_frames(file._replace(label=None), item, kind, frames)
            elif _are_several(frames := list(frames)):
                yield from _pages_of_frames(file, item, kind, frames)
            else:
                yield _Page(file.path, item, file)
    elif kind in kinds.ZIP_AND_TAR_KINDS or (blob.size and _can_trust_name(file)):
        members = opener.members(file, blob)
        yield from _expand_each(opener, _documents_inside(opener, file, members), item)
    else:
        raise kinds.unknown_format_error(blob, "not an image, PDF, DjVu, ZIP or TAR file")


def _left_out(archive: Archive, file: File, format: Format | None) -> Skipped | None:
    """Return the report for a file of this format, if the archive leaves the format out."""
    if format and format in map(kinds.format_of_kind, archive.leaves_out):
        return Skipped(file.path, f"this index leaves out {format.name} files")
    return None


def _can_trust_name(file: File) -> bool:
    """Say whether to try a file with no known signature as the ZIP or TAR that it is named as.

    Some have none, such as the oldest TARs. But a web server may have sent something else.
    """
    return kinds.is_zip_or_tar(file.path) and not is_web(file.path)


def _documents_inside(opener: Opener, container: File, members: list[File]) -> Iterator[Discovered]:
    """Yield the documents in a ZIP or a TAR.

    Its loose images are one document for each item, whichever folders they lie in.
    """
    images_by_item: dict[str | None, list[File]] = {}
    others = []
    for found in walk(ListedTree(opener, container.path, members)):
        if isinstance(found, Document) and found.layout == "images":
            images_by_item.setdefault(found.item, []).extend(found.files)
        else:
            others.append(found)
    for item, images in images_by_item.items():
        images.sort(key=lambda file: natural_key(file.path))
        path = container.path if len(images_by_item) == 1 else parent_of(images[0].path)
        yield Document(path, "images", tuple(images), item)
    yield from others
    if not members:
        yield Skipped(container.path, "holds no files")
