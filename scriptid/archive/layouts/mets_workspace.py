"""A workspace: a folder with a METS file, which names each page's copies in the folders below."""

import posixpath
import re
from collections import deque
from collections.abc import Iterator
from urllib.parse import unquote

from scriptid.archive import reasons
from scriptid.archive.containers.opener import Opener
from scriptid.archive.kinds import is_image
from scriptid.archive.layouts.copies import best_link, quality, rank_of
from scriptid.archive.layouts.ordering import missing_page
from scriptid.archive.layouts.trees import Folder, Tree
from scriptid.archive.manifests import mets
from scriptid.archive.manifests.mets import MetsPage, MetsRecord
from scriptid.archive.references import Discovered, Document, File, Skipped
from scriptid.errors import UnreadablePage
from scriptid.storage.blobs import HEAD_BYTES
from scriptid.storage.names import join, name_of, parent_of, spelling_key, stem_of, suffix_of
from scriptid.storage.urls import redacted

_METS_NAME = re.compile(r"(.*[._-])?mets\.xml", re.IGNORECASE)
# XML files with other names are opened only if there are this few, so that ALTO files are not.
_MOST_OPENED = 2
_IS_METS = ("mets",)  # the `File.detail` by which `claim` marks the METS files for `resolve`
# A URL, an absolute path or a bare name, which does not say where in the workspace a file lies.
_UNPLACED_LINK = re.compile(r"\w+:|[/\\]|[^/\\]+$")
_NOT_HERE = "its images are not in the archive: give this file as ARCHIVE to fetch them"
_VOLUME_NOT_HERE = "which is not in the archive: give that file as ARCHIVE to fetch it"


def claim(folder: Folder, tree: Tree) -> Iterator[Document]:
    """If the folder has METS files, take them and all that is in and below it as one document."""
    mets_files = _mets_files(folder, tree)
    if not mets_files:
        return
    mets_names = {name_of(file.path) for file in mets_files}
    others = [file for file in folder.take_all() if name_of(file.path) not in mets_names]
    for path in folder.take_folders(lambda name: name != ""):
        others += tree.files_under(path, folder.skipped)
    marked = (file._replace(detail=_IS_METS) for file in mets_files)
    yield Document(folder.path, "mets", (*marked, *others))


def resolve(document: Document, opener: Opener) -> Iterator[Discovered]:
    """Yield a document for each METS record, and then one of the files that none accounts for."""
    mets_files = [file._replace(detail=()) for file in document.files if file.detail]
    workspace = _Workspace([file for file in document.files if not file.detail])
    root = parent_of(mets_files[0].path)
    default_item = document.item or name_of(opener.archive.url_of(root))
    queue = _MetsQueue(mets_files)
    for mets_file in queue:
        try:
            records = mets.read(opener.blob(mets_file))
        except UnreadablePage as error:
            yield Document.failed(mets_file, error, document.item)
            continue
        is_only_record = mets_files == [mets_file] and len(records) == 1
        for record, path in zip(records, mets.document_paths(records, mets_file.path), strict=True):
            yield from (Skipped(path, remark) for remark in record.remarks)
            yield from workspace.take_record(
                record,
                mets_file,
                path=document.path if is_only_record else path,
                item=record.identifier or default_item,
            )
            yield from queue.add_volumes(record, mets_file, workspace)
    yield from workspace.take_unlisted_copies()
    leftovers = (mets_files[0], *workspace.remaining.values())
    yield Document(document.path, "leftovers", leftovers, document.item)


def _mets_files(folder: Folder, tree: Tree) -> list[File]:
    """Return a folder's METS files: by their names, or else by a look into a few XML files."""
    xml_files = [
        file for file in folder.files if file.path[-4:].lower() == ".xml" and not file.error
    ]
    named = [file for file in xml_files if _METS_NAME.fullmatch(name_of(file.path))]
    if named or not xml_files:
        return named
    image_stems = {stem_of(file.path) for file in folder.files if is_image(file.path)}
    candidates = [file for file in xml_files if stem_of(file.path) not in image_stems]
    may_have_pages = image_stems or folder.folders
    if len(candidates) > _MOST_OPENED or not may_have_pages:
        return []
    return [file for file in candidates if mets.is_mets(tree.peek(folder, file, HEAD_BYTES))]


class _Workspace:
    """The files of a workspace, from which each METS record takes those that it names."""

    def __init__(self, files: list[File]) -> None:
        self.remaining = {file.path: file for file in files}
        self._best_by_stem: dict[str, File] = {}  # for each copy that is taken, its page's best
        self._path_by_spelling = {spelling_key(file.path): file.path for file in files}
        self._paths_by_tail: dict[tuple[str, ...], list[str]] = {}
        for spelling, path in self._path_by_spelling.items():
            for tail in _tails(spelling):
                self._paths_by_tail.setdefault(tail, []).append(path)

    def take_record(
        self, record: MetsRecord, mets_file: File, *, path: str, item: str
    ) -> Iterator[Discovered]:
        """Take a record's files. Yield the skipped ones, and a document of its pages at `path`."""
        copies_by_page = [self._copies_of(page, mets_file) for page in record.pages]
        if not any(copies_by_page):
            if record.pages:
                yield Skipped(mets_file.path, _NOT_HERE)
            return
        pages = []
        for page, copies in zip(record.pages, copies_by_page, strict=True):
            if copies:
                best = max(copies, key=lambda file: quality(file, use=copies[file]))
                yield from self._take_copies(list(copies), best, page.is_colour_card)
                page_file = best._replace(label=page.label)
            else:
                expected_path = _linked_path(mets_file, best_link(page.copies).href)
                page_file = missing_page(expected_path, page.label)
            if not page.is_colour_card:
                pages.append(page_file)
        for href in record.other_files:
            if file := self.find(mets_file, href):
                del self.remaining[file.path]
                yield Skipped(file.path, f"not one of the pages of {mets_file.path}")
        yield Document(path, "pages", tuple(pages), item)

    def take_unlisted_copies(self) -> Iterator[Skipped]:
        """Skip the images and PDFs that no record names, but that are clearly copies of a page.

        Such a file has a page's stem, and lies beside it or in a folder such as `thumbs`.
        """
        for file in list(self.remaining.values()):
            best = self._best_by_stem.get(stem_of(file.path))
            if not best or not (is_image(file.path) or suffix_of(file.path) == "pdf"):
                continue
            folder = parent_of(file.path)
            if folder == parent_of(best.path) or rank_of(name_of(folder)) is not None:
                del self.remaining[file.path]
                yield Skipped(file.path, reasons.copy_of(best.path))

    def find(self, mets_file: File, href: str) -> File | None:
        """Return the remaining file that a link means, or None if there is no clear one."""
        spellings = [spelling_key(_linked_path(mets_file, each)) for each in (href, unquote(href))]
        for spelling in spellings:
            if file := self.remaining.get(self._path_by_spelling.get(spelling, "")):
                return file
        if not _UNPLACED_LINK.match(href):
            return None
        # Workspaces often keep the URL or path that a file had where it was made.
        for spelling in spellings:
            for tail in _tails(spelling):
                if namesakes := self._two_remaining_with(tail):
                    return self.remaining[namesakes[0]] if len(namesakes) == 1 else None
        return None

    def _copies_of(self, page: MetsPage, mets_file: File) -> dict[File, str]:
        """Return those of a page's copies that are in the workspace, each with its use."""
        return {file: link.use for link in page.copies if (file := self.find(mets_file, link.href))}

    def _take_copies(
        self, copies: list[File], best: File, is_colour_card: bool
    ) -> Iterator[Skipped]:
        """Take one page's copies, and yield those that are not read."""
        for file in copies:
            self._best_by_stem[stem_of(file.path)] = best
            if not self.remaining.pop(file.path, None):  # an earlier page has it too
                continue
            if is_colour_card:
                yield Skipped(file.path, reasons.COLOUR_CARD)
            elif file != best:
                yield Skipped(file.path, file.error or reasons.copy_of(best.path))

    def _two_remaining_with(self, tail: tuple[str, ...]) -> list[str]:
        """Return up to two remaining paths that end in these names.

        Two are enough to tell whether a name is ambiguous. Paths that have been taken are dropped
        as they are met, so that many volumes with the same file names do not take quadratic time.
        """
        paths = self._paths_by_tail.get(tail, [])
        found: list[str] = []
        while paths and len(found) < 2:
            path = paths.pop()
            if path in self.remaining:
                found.append(path)
        paths += found
        return found


class _MetsQueue:
    """The METS files that are still to be read. A work's file may add those of its volumes."""

    def __init__(self, files: list[File]) -> None:
        self._waiting = deque(files)
        self._known_names = {name_of(spelling_key(file.path)) for file in files}

    def __iter__(self) -> Iterator[File]:
        while self._waiting:
            yield self._waiting.popleft()

    def add_volumes(
        self, record: MetsRecord, mets_file: File, workspace: _Workspace
    ) -> Iterator[Skipped]:
        """Queue the volumes that a record names, and yield those that are not in the workspace.

        A volume's file that is named like a METS file is left, as it is a workspace of its own.
        """
        for href in record.volumes:
            name = name_of(spelling_key(href))
            volume = workspace.find(mets_file, href)
            if not volume and name not in self._known_names:
                yield Skipped(redacted(href), f"a volume of {mets_file.path}, {_VOLUME_NOT_HERE}")
            elif volume and not _METS_NAME.fullmatch(name_of(volume.path)):
                self._known_names.add(name)
                self._waiting.append(workspace.remaining.pop(volume.path))


def _tails(path: str) -> list[tuple[str, ...]]:
    """Return the ends of a path by which it is looked up: its folder and name, then its name."""
    return [(name_of(parent_of(path)), name_of(path)), (name_of(path),)]


def _linked_path(mets_file: File, href: str) -> str:
    """Return where a link's file would lie, taking even a URL as relative to the METS file.

    The path is only looked up among the listed files, so it cannot lead outside the workspace.
    """
    without_protocol = re.sub(r"^\w+:/*", "", redacted(href).replace("\\", "/"))
    return join(parent_of(mets_file.path), posixpath.normpath(without_protocol).lstrip("/"))
