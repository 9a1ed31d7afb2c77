"""Folders and their files, in storage or inside a container."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from scriptid.archive import kinds
from scriptid.archive.containers.opener import Opener
from scriptid.archive.references import AWAY, File, Skipped
from scriptid.errors import StorageDown, Unavailable, UnreadablePage
from scriptid.patterns import matches
from scriptid.storage import names
from scriptid.storage.listing import entries
from scriptid.storage.names import join, name_of, natural_key, parent_of, typed
from scriptid.storage.urls import protocol_of

CLUTTER = "left by an operating system"
EXCLUDED = "left out by --exclude"
NOT_INCLUDED = "not matched by --include"
WRITTEN_BY_US = "written by `scriptid ocr` or `scriptid export`"
NOT_IN_BAG = "listed in the bag's manifest, but missing"


@dataclass
class Folder:
    """What is left of a folder. Each layout in turn takes what it recognises."""

    path: str
    url: str
    files: list[File] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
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

    def take_folders(self, wanted: Callable[[str], object]) -> list[str]:
        taken = [path for path in self.folders if wanted(name_of(path))]
        self.folders = [path for path in self.folders if not wanted(name_of(path))]
        return taken

    def skip(self, files: Iterable[File], reason: str) -> None:
        self.skipped += (Skipped(file.path, file.error or reason) for file in files)


class Tree(ABC):
    remote = False

    def __init__(self, opener: Opener, root: str) -> None:
        self.opener, self.root = opener, root
        # What a bag's manifest lists: by folder, each name and whether it is a folder.
        self._expected: dict[str, dict[str, bool]] = defaultdict(dict)
        self._absent: set[str] = set()

    def expect(self, folder: str, path: str) -> None:
        """Have a file below a folder reported as missing, if the listing does not find it."""
        *parents, name = path.split("/")
        for parent in parents:
            self._expected[typed(folder)][parent] = True
            folder = join(folder, parent)
        self._expected[typed(folder)][name] = False

    @abstractmethod
    def _fill(self, folder: Folder) -> None: ...

    def folder(self, path: str) -> Folder:
        """List a folder in natural order, without clutter and what the user excludes."""
        folder = Folder(path, self.opener.archive.url_of(path))
        if path not in self._absent:
            self._fill(folder)
        if path != self.root and _is_written_by_us(folder):
            return Folder(path, folder.url, skipped=[Skipped(path, WRITTEN_BY_US)])
        self._add_missing(folder)
        folder.files = [file for file in folder.files if self._keeps(folder, file.path)]
        folder.folders = [each for each in folder.folders if self._keeps(folder, each)]
        folder.files.sort(key=lambda file: natural_key(name_of(file.path)))
        folder.folders.sort(key=natural_key)
        return folder

    def peek(self, folder: Folder, file: File, length: int) -> bytes:
        """Read the start of a file that may describe pages, which can be listed without it."""
        try:
            return self.opener.blob(file).read(0, length)
        except (Unavailable, UnreadablePage) as error:
            if isinstance(error, StorageDown):
                raise
            folder.skip(folder.take(name_of(file.path).__eq__), str(error))
            return b""

    def files_under(self, path: str, skipped: list[Skipped]) -> Iterator[File]:
        folder = self.folder(path)
        skipped += folder.skipped
        yield from folder.files
        for inner in folder.folders:
            yield from self.files_under(inner, skipped)

    def _add_missing(self, folder: Folder) -> None:
        if not (expected := self._expected.pop(typed(folder.path), None)):
            return
        paths = (*folder.folders, *(each.source for each in folder.skipped))
        found = {typed(name_of(path)) for path in (*paths, *(file.path for file in folder.files))}
        for name in (name for name in expected if typed(name) not in found):
            path = join(folder.path, name)
            if expected[name]:
                self._absent.add(path)
                folder.folders.append(path)
            elif kinds.format_named(path) or kinds.is_pack(path):
                folder.files.append(File(path, 0, AWAY, error=NOT_IN_BAG))
            else:
                folder.skipped.append(Skipped(path, NOT_IN_BAG))

    def _keeps(self, folder: Folder, path: str) -> bool:
        exclude = self.opener.archive.exclude
        if names.is_clutter(name_of(path)):
            folder.skipped.append(Skipped(path, CLUTTER))
        elif exclude and matches(path, exclude):
            folder.skipped.append(Skipped(path, EXCLUDED))
        else:
            return True
        return False


def _is_written_by_us(folder: Folder) -> bool:
    if join(folder.path, names.OWN_FOLDER) in folder.folders:
        return True
    mark = join(folder.path, names.OLD_MARK)
    return any(file.path == mark for file in folder.files)


class StoredTree(Tree):
    def __init__(self, opener: Opener, root: str) -> None:
        super().__init__(opener, root)
        url = opener.archive.url_of(root)
        self.remote = bool(protocol_of(url))
        self._real_root = Path(url if self.remote else os.path.realpath(url))
        self._linked: set[Path] = set()  # the folders outside it that links have led to

    def _fill(self, folder: Folder) -> None:
        archive = self.opener.archive
        links: list[str] = []
        for name, kind, size, version in entries(folder.url):
            path = join(folder.path, name)
            if kind == "file":
                folder.files.append(File(path, size, version))
            elif kind == "broken link":
                folder.files.append(File(path, 0, AWAY, error="the link leads nowhere"))
                if not kinds.format_named(path):  # it may have led to a folder
                    folder.skipped.append(Skipped.unseen(path, "the link leads nowhere"))
            elif kind == "device" or not path:
                folder.skipped.append(Skipped(path or "/", "neither a file nor a named folder"))
            elif archive.url_of(path) not in archive.ignore:
                (folder.folders if kind == "folder" else links).append(path)
        if self._linked or links:
            self._follow(folder, sorted(path for path in links if self._keeps(folder, path)))

    def _follow(self, folder: Folder, links: list[str]) -> None:
        """Read each folder once, under the first name that leads to it."""
        archive, here = self.opener.archive, Path(os.path.realpath(folder.url))
        for path in folder.take_folders(lambda name: here / name in self._linked):
            folder.skipped.append(Skipped(path, "read through a link to it"))
        for link in links:
            target = Path(os.path.realpath(archive.url_of(link)))
            above = {target, *target.parents}
            if self._real_root in above or not above.isdisjoint(self._linked):
                folder.skipped.append(Skipped(link, "a link to a folder that is read anyway"))
            elif target in self._real_root.parents or target in here.parents:
                folder.skipped.append(Skipped(link, "a link to a folder that it lies in"))
            elif str(target) not in archive.ignore:
                self._linked.add(target)
                folder.folders.append(link)


class ListedTree(Tree):
    """Files that are listed already, such as the members of a container."""

    def __init__(self, opener: Opener, root: str, files: Iterable[File]) -> None:
        super().__init__(opener, root)
        self._files: dict[str, list[File]] = defaultdict(list)
        self._folders: dict[str, set[str]] = defaultdict(set)
        for file in files:
            path = parent_of(file.path)
            self._files[path].append(file)
            while len(path) > len(root) and path not in self._folders[parent_of(path)]:
                self._folders[parent_of(path)].add(path)
                path = parent_of(path)

    def _fill(self, folder: Folder) -> None:
        folder.files += self._files[folder.path]
        folder.folders += self._folders[folder.path]
