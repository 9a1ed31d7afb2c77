"""A folder with a METS file, which names each page's copies in the folders below it."""

import posixpath
import re
from collections import deque
from collections.abc import Iterator
from urllib.parse import unquote

from scriptid.archive.containers.opener import Opener
from scriptid.archive.kinds import is_image
from scriptid.archive.layouts.copies import COLOUR_CARD, best_link, copy_of, quality, rank_of
from scriptid.archive.layouts.ordering import missing
from scriptid.archive.layouts.trees import Folder, Tree
from scriptid.archive.manifests import mets
from scriptid.archive.references import Document, File, Found, Skipped
from scriptid.errors import UnreadablePage
from scriptid.storage.blobs import HEAD_BYTES
from scriptid.storage.names import join, name_of, parent_of, stem_of, suffix_of, typed
from scriptid.storage.urls import redacted

_METS_NAME = re.compile(r"(.*[._-])?mets\.xml", re.IGNORECASE)
# XML files with other names are opened only where they are few, as ALTO files are not.
_MOST_OPENED = 2
_NOT_HERE = "its images are not in the archive: give this file as ARCHIVE to fetch them"
_VOLUME_NOT_HERE = "which is not in the archive: give that file as ARCHIVE to fetch it"


def claim(folder: Folder, tree: Tree) -> Iterator[Document]:
    found = _mets_files(folder, tree)
    if found:
        folder.take({name_of(file.path) for file in found}.__contains__)
        others = folder.take(bool)
        for path in folder.take_folders(bool):
            others += tree.files_under(path, folder.skipped)
        marked = (file._replace(detail=("mets",)) for file in found)
        yield Document(folder.path, "mets", (*marked, *others))


def _mets_files(folder: Folder, tree: Tree) -> list[File]:
    xml = [file for file in folder.files if file.path[-4:].lower() == ".xml" and not file.error]
    named = [file for file in xml if _METS_NAME.fullmatch(name_of(file.path))]
    if named or not xml:
        return named
    pages = {stem_of(file.path) for file in folder.files if is_image(file.path)}
    others = [file for file in xml if stem_of(file.path) not in pages]
    if len(others) > _MOST_OPENED or not (pages or folder.folders):
        return []
    return [file for file in others if mets.is_mets(tree.peek(folder, file, HEAD_BYTES))]


def resolve(document: Document, opener: Opener) -> Iterator[Found]:
    found = [file._replace(detail=()) for file in document.files if file.detail]
    root = parent_of(found[0].path)
    workspace = _Workspace([file for file in document.files if not file.detail])
    waiting, read = deque(found), {name_of(typed(file.path)) for file in found}
    while waiting:
        file = waiting.popleft()
        try:
            records = mets.read(opener.blob(file))
        except UnreadablePage as error:
            yield Document.failed(file, error, document.item)
            continue
        is_only = [file] == found and len(records) == 1
        for record, path in zip(records, mets.paths(records, file.path), strict=True):
            item = record.identifier or document.item or name_of(opener.archive.url_of(root))
            yield from (Skipped(path, remark) for remark in record.remarks)
            yield from workspace.take(record, file, document.path if is_only else path, item)
            for href in record.volumes:
                volume = workspace.find(file, href)
                if not volume and name_of(typed(href)) not in read:
                    yield Skipped(redacted(href), f"a volume of {file.path}, {_VOLUME_NOT_HERE}")
                elif volume and not _METS_NAME.fullmatch(name_of(volume.path)):
                    read.add(name_of(typed(href)))
                    waiting.append(workspace.left.pop(volume.path))
    yield from workspace.take_unlisted_copies()
    yield Document(document.path, "leftovers", (found[0], *workspace.left.values()), document.item)


class _Workspace:
    def __init__(self, files: list[File]) -> None:
        self.left = {file.path: file for file in files}
        self._taken: dict[str, File] = {}  # pages by the stems of their copies
        self._paths = {typed(file.path): file.path for file in files}
        self._named: dict[tuple[str, ...], list[str]] = {}  # by name, with and without its folder's
        for key, path in self._paths.items():
            for names in _last_names(key):
                self._named.setdefault(names, []).append(path)

    def take(self, record: mets.Record, source: File, path: str, item: str) -> Iterator[Found]:
        here = [
            {file: link.use for link in page.copies if (file := self.find(source, link.href))}
            for page in record.pages
        ]
        if not any(here):
            yield from [Skipped(source.path, _NOT_HERE)] if record.pages else []
            return
        pages = []
        for page, uses in zip(record.pages, here, strict=True):
            best = max(uses, key=lambda file: quality(file, uses[file]), default=None)
            for file in uses:
                if self.left.pop(file.path, None) and best and (page.is_target or file != best):
                    yield Skipped(
                        file.path, COLOUR_CARD if page.is_target else file.error or copy_of(best)
                    )
                self._taken[stem_of(file.path)] = best or file
            if not page.is_target:
                lost = _path(source, best_link(page.copies).href)
                pages.append(best._replace(label=page.label) if best else missing(lost, page.label))
        for href in record.other_files:
            if (file := self.find(source, href)) and self.left.pop(file.path, None):
                yield Skipped(file.path, f"not one of the pages of {source.path}")
        yield Document(path, "pages", tuple(pages), item)

    def take_unlisted_copies(self) -> Iterator[Skipped]:
        for file in list(self.left.values()):
            best = self._taken.get(stem_of(file.path))
            beside = best and parent_of(best.path) == parent_of(file.path)
            twin = beside or rank_of(name_of(parent_of(file.path))) is not None
            if best and twin and (is_image(file.path) or suffix_of(file.path) == "pdf"):
                yield Skipped(self.left.pop(file.path).path, copy_of(best))

    def find(self, source: File, href: str) -> File | None:
        spellings = [typed(_path(source, each)) for each in (href, unquote(href))]
        for path in spellings:
            if file := self.left.get(self._paths.get(path, "")):
                return file
        if not re.match(r"\w+:|[/\\]|[^/\\]+$", href):
            return None
        # Workspaces keep a bare name, or the URL or path that a file had where it was made.
        for names in (names for path in spellings for names in _last_names(path)):
            namesakes = self._named.get(names, [])
            # Only the last two are needed, so those that are taken are dropped as they are met.
            likely: list[str] = []
            while namesakes and len(likely) < 2:
                if (path := namesakes.pop()) in self.left:
                    likely.append(path)
            namesakes += likely
            if likely:
                return self.left[likely[0]] if len(likely) == 1 else None
        return None


def _last_names(path: str) -> list[tuple[str, ...]]:
    return [(name_of(parent_of(path)), name_of(path)), (name_of(path),)]


def _path(source: File, href: str) -> str:
    """Where a link would lie. Only the listing is asked, so it cannot lead outside."""
    relative = posixpath.normpath(re.sub(r"^\w+:/*", "", redacted(href).replace("\\", "/")))
    return join(parent_of(source.path), relative.lstrip("/"))
