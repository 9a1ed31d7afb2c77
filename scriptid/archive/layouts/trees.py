"""Lists folders and their files in one way, whether they are in storage or inside a container."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from scriptid.archive import kinds, reasons
from scriptid.archive.containers.opener import Opener
from scriptid.archive.references import File, Skipped
from scriptid.errors import StorageDown, Unavailable, UnreadablePage
from scriptid.patterns import matches
from scriptid.storage import names
from scriptid.storage.listing import entries
from scriptid.storage.names import join, name_of, natural_key, parent_of, spelling_key
from scriptid.storage.urls import protocol_of

_WRITTEN_BY_US = "written by `scriptid ocr` or `scriptid export`"
_NOT_IN_BAG = "listed in the bag's manifest, but missing"
_BROKEN_LINK = "the link leads nowhere"


@dataclass
class Folder:
    """What is left of a folder. Each layout in turn takes what it recognises."""

    path: str  # in the archive
    url: str
    files: list[File] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)  # the paths of those that are still to walk
    skipped: list[Skipped] = field(default_factory=list)
    bag: str | None = None  # the identifier of the BagIt bag that it lies in

    @property
    def name(self) -> str:
        return name_of(self.url)

    def take(self, wanted: Callable[[str], object]) -> list[File]:
        """Remove and return the files whose name is wanted."""
        taken = [file for file in self.files if wanted(name_of(file.path))]
        if taken:
            self.files = [file for file in self.files if not wanted(name_of(file.path))]
        return taken

    def take_all(self) -> list[File]:
        """Remove and return every file that has a name."""
        return self.take(lambda name: name != "")

    def take_folders(self, wanted: Callable[[str], object]) -> list[str]:
        """Remove the subfolders whose name is wanted, and return their paths."""
        taken = [path for path in self.folders if wanted(name_of(path))]
        self.folders = [path for path in self.folders if not wanted(name_of(path))]
        return taken

    def skip(self, files: Iterable[File], reason: str) -> None:
        """Report files as skipped. A file that has an error is reported with that instead."""
        self.skipped += (Skipped(file.path, file.error or reason) for file in files)

    def skip_paths(self, paths: Iterable[str], reason: str) -> None:
        """Report files or folders as skipped."""
        self.skipped += (Skipped(path, reason) for path in paths)


class Tree(ABC):
    """The folders from `root` down. A subclass implements `_fill`."""

    remote = False  # whether listing a folder costs a request

    def __init__(self, opener: Opener, root: str) -> None:
        self.opener = opener
        self.root = root
        # What a bag's manifest says that each folder holds, by name.
        self._expected: dict[str, dict[str, Literal["file", "folder"]]] = defaultdict(dict)
        self._missing_folders: set[str] = set()  # that were expected, and so are walked anyway

    @abstractmethod
    def _fill(self, folder: Folder) -> None:
        """Add a folder's own files and subfolders to it."""

    def folder(self, path: str) -> Folder:
        """List a folder in natural order, without clutter and what the user excludes."""
        folder = Folder(path, self.opener.archive.url_of(path))
        if path not in self._missing_folders:
            self._fill(folder)
        if path != self.root and _is_written_by_us(folder):
            return Folder(path, folder.url, skipped=[Skipped(path, _WRITTEN_BY_US)])
        self._add_missing(folder)
        folder.files = [file for file in folder.files if self._keep_or_skip(folder, file.path)]
        folder.folders = [inner for inner in folder.folders if self._keep_or_skip(folder, inner)]
        folder.files.sort(key=lambda file: natural_key(name_of(file.path)))
        folder.folders.sort(key=natural_key)
        return folder

    def files_under(self, path: str, skipped: list[Skipped]) -> Iterator[File]:
        """Yield every file in and below a folder, and add what is left out to `skipped`."""
        folder = self.folder(path)
        skipped += folder.skipped
        yield from folder.files
        for inner in folder.folders:
            yield from self.files_under(inner, skipped)

    def peek(self, folder: Folder, file: File, length: int) -> bytes:
        """Return the first bytes of a file of metadata.

        The pages can be listed without it. So if it cannot be read, it is taken from the folder
        and reported as skipped, and the result is empty.
        """
        try:
            return self.opener.blob(file).read(0, length)
        except StorageDown:
            raise
        except (Unavailable, UnreadablePage) as error:
            folder.skip(folder.take(lambda name: name == name_of(file.path)), str(error))
            return b""

    def expect(self, folder: str, path: str) -> None:
        """Have the file at `path` below a folder reported as missing, unless it is listed."""
        *parents, name = path.split("/")
        for parent in parents:
            self._expected[spelling_key(folder)][parent] = "folder"
            folder = join(folder, parent)
        self._expected[spelling_key(folder)][name] = "file"

    def _add_missing(self, folder: Folder) -> None:
        """Add what was expected in a folder and is not there, so that missing pages are failed."""
        expected = self._expected.pop(spelling_key(folder.path), None)
        if not expected:
            return
        listed_paths = (
            *folder.folders,
            *(file.path for file in folder.files),
            *(skipped.source for skipped in folder.skipped),
        )
        listed_names = {spelling_key(name_of(path)) for path in listed_paths}
        for name, kind in expected.items():
            if spelling_key(name) in listed_names:
                continue
            path = join(folder.path, name)
            if kind == "folder":
                self._missing_folders.add(path)
                folder.folders.append(path)
            elif kinds.has_readable_suffix(path):
                folder.files.append(File.unavailable(path, _NOT_IN_BAG))
            else:
                folder.skip_paths([path], _NOT_IN_BAG)

    def _keep_or_skip(self, folder: Folder, path: str) -> bool:
        """Say whether to keep a path. Clutter and what is excluded are reported as skipped."""
        exclude = self.opener.archive.exclude
        if names.is_clutter(name_of(path)):
            folder.skip_paths([path], reasons.CLUTTER)
            return False
        if exclude and matches(path, exclude):
            folder.skip_paths([path], reasons.EXCLUDED)
            return False
        return True


def _is_written_by_us(folder: Folder) -> bool:
    """Say whether a folder has the mark of one that `ocr` or `export` writes."""
    if join(folder.path, names.OWN_FOLDER) in folder.folders:
        return True
    old_mark = join(folder.path, names.OLD_MARK)
    return any(file.path == old_mark for file in folder.files)


class StoredTree(Tree):
    """Folders on a disk or in an object store. Links to folders are followed, but none twice."""

    def __init__(self, opener: Opener, root: str) -> None:
        super().__init__(opener, root)
        url = opener.archive.url_of(root)
        self.remote = bool(protocol_of(url))
        self._real_root = Path(url if self.remote else os.path.realpath(url))
        self._link_targets: set[Path] = set()  # the folders outside the root that links have led to

    def _fill(self, folder: Folder) -> None:
        archive = self.opener.archive
        links: list[str] = []
        for entry in entries(folder.url):
            path = join(folder.path, entry.name)
            if entry.kind == "file":
                folder.files.append(File(path, entry.size, entry.version))
            elif entry.kind == "broken link":
                folder.files.append(File.unavailable(path, _BROKEN_LINK))
                if not kinds.format_by_name(path):  # it may have led to a folder
                    folder.skipped.append(Skipped.unseen(path, _BROKEN_LINK))
            elif entry.kind == "device" or not path:
                folder.skip_paths([path or "/"], "neither a file nor a named folder")
            elif archive.url_of(path) in archive.ignore:
                continue
            elif entry.kind == "linked folder":
                links.append(path)
            else:
                folder.folders.append(path)
        if self._link_targets or links:
            wanted_links = sorted(link for link in links if self._keep_or_skip(folder, link))
            self._add_linked_folders(folder, wanted_links)

    def _add_linked_folders(self, folder: Folder, links: list[str]) -> None:
        """Add links as subfolders, so that each real folder is read once, under its first name."""
        archive = self.opener.archive
        here = Path(os.path.realpath(folder.url))
        already_read = folder.take_folders(lambda name: here / name in self._link_targets)
        folder.skip_paths(already_read, "read through a link to it")
        for link in links:
            target = Path(os.path.realpath(archive.url_of(link)))
            target_and_parents = {target, *target.parents}
            if self._real_root in target_and_parents or target_and_parents & self._link_targets:
                folder.skip_paths([link], "a link to a folder that is read anyway")
            elif target in self._real_root.parents or target in here.parents:
                folder.skip_paths([link], "a link to a folder that it lies in")
            elif str(target) not in archive.ignore:
                self._link_targets.add(target)
                folder.folders.append(link)


class ListedTree(Tree):
    """Files that are listed already, such as the members of a container."""

    def __init__(self, opener: Opener, root: str, files: Iterable[File]) -> None:
        super().__init__(opener, root)
        self._files: dict[str, list[File]] = defaultdict(list)  # by folder
        self._subfolders: dict[str, set[str]] = defaultdict(set)
        for file in files:
            path = parent_of(file.path)
            self._files[path].append(file)
            # Enter each folder in its parent, up to the root or to one that is entered already.
            while len(path) > len(root) and path not in self._subfolders[parent_of(path)]:
                self._subfolders[parent_of(path)].add(path)
                path = parent_of(path)

    def _fill(self, folder: Folder) -> None:
        folder.files += self._files[folder.path]
        folder.folders += self._subfolders[folder.path]
