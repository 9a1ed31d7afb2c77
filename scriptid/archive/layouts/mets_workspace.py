"""A folder with a METS file, which names each page's copies in the folders below it."""

import posixpath
import re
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
from scriptid.storage.names import join, name_of, parent_of, stem_of, suffix_of

_METS_NAME = re.compile(r"(.*[._-])?mets\.xml", re.IGNORECASE)
# XML files with other names are opened only where they are few, as ALTO files are not.
_MOST_OPENED = 2
_NOT_HERE = "its images are not in the archive: give this file as ARCHIVE to fetch them"


def claim(folder: Folder, tree: Tree) -> Iterator[Document]:
    found = _mets_files(folder, tree)
    if found:
        others = [file for file in folder.take(bool) if file not in found]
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
    return [file for file in others if mets.is_mets(tree.opener.blob(file).head())]


def resolve(document: Document, opener: Opener) -> Iterator[Found]:
    found = [file._replace(detail=()) for file in document.files if file.detail]
    root = parent_of(found[0].path)
    workspace = _Workspace(root, [file for file in document.files if not file.detail])
    for file in found:
        try:
            record = mets.read(opener.blob(file))
        except UnreadablePage as error:
            yield Document.failed(file, error, document.item)
            continue
        path = document.path if len(found) == 1 else file.path
        item = record.identifier or document.item or name_of(opener.archive.url_of(root))
        yield from workspace.take(record, file, path, item)
    yield from workspace.take_unlisted_copies()
    yield Document(document.path, "leftovers", (found[0], *workspace.left.values()), document.item)


class _Workspace:
    def __init__(self, root: str, files: list[File]) -> None:
        self._root, self.left = root, {file.path: file for file in files}
        self._taken: dict[str, File] = {}  # pages by the stems of their copies
        self._named: dict[str, list[File]] = {}
        for file in files:
            self._named.setdefault(name_of(file.path), []).append(file)

    def take(self, record: mets.Record, source: File, path: str, item: str) -> Iterator[Found]:
        here = [
            {file: link.use for link in page.copies if (file := self._find(link.href))}
            for page in record.pages
        ]
        if not any(here):
            yield Skipped(source.path, _NOT_HERE if record.pages else "lists no page images")
            return
        pages = []
        for page, uses in zip(record.pages, here, strict=True):
            best = max(uses, key=lambda file: quality(file, uses[file]), default=None)
            for file in uses:
                if self.left.pop(file.path, None) and best and (page.is_target or file != best):
                    yield Skipped(file.path, COLOUR_CARD if page.is_target else copy_of(best))
                self._taken[stem_of(file.path)] = best or file
            if not page.is_target:
                lost = self._path(best_link(page.copies).href)
                pages.append(best._replace(label=page.label) if best else missing(lost, page.label))
        for href in record.other_files:
            if (file := self._find(href)) and self.left.pop(file.path, None):
                yield Skipped(file.path, f"not one of the pages of {source.path}")
        yield Document(path, "pages", tuple(pages), item)

    def take_unlisted_copies(self) -> Iterator[Skipped]:
        for file in list(self.left.values()):
            best = self._taken.get(stem_of(file.path))
            beside = best and parent_of(best.path) == parent_of(file.path)
            twin = beside or rank_of(name_of(parent_of(file.path))) is not None
            if best and twin and (is_image(file.path) or suffix_of(file.path) == "pdf"):
                yield Skipped(self.left.pop(file.path).path, copy_of(best))

    def _path(self, href: str) -> str:
        """Where a link would lie. Only the listing is asked, so it cannot lead outside."""
        relative = posixpath.normpath(re.sub(r"^\w+:/*", "", href.replace("\\", "/")))
        return join(self._root, relative.lstrip("/"))

    def _find(self, href: str) -> File | None:
        path = self._path(href)
        if file := self.left.get(path) or self.left.get(unquote(path)):
            return file
        if not re.match(r"\w+:|[/\\]|[^/\\]+$", href):
            return None
        # Workspaces keep a bare name, or the URL or path that a file had where it was made.
        namesakes = [file for file in self._named.get(name_of(path), ()) if file.path in self.left]
        folder = name_of(parent_of(path))
        likely = [
            file for file in namesakes if name_of(parent_of(file.path)) == folder
        ] or namesakes
        return likely[0] if len(likely) == 1 else None
