"""Folders and their files, in storage or inside a container."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from scriptid.archive.containers.opener import Opener
from scriptid.archive.references import File, Skipped
from scriptid.patterns import matches
from scriptid.storage import names
from scriptid.storage.listing import entries
from scriptid.storage.names import join, name_of, natural, parent_of
from scriptid.storage.urls import protocol_of

CLUTTER = "left by an operating system"
EXCLUDED = "left out by --exclude"
NOT_INCLUDED = "not matched by --include"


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
        self.skipped += (Skipped(file.path, reason) for file in files)


class Tree(ABC):
    remote = False

    def __init__(self, opener: Opener) -> None:
        self.opener = opener

    @abstractmethod
    def _fill(self, folder: Folder) -> None: ...

    def folder(self, path: str) -> Folder:
        """List a folder in natural order, without clutter and what the user excludes."""
        folder = Folder(path, self.opener.archive.url_of(path))
        self._fill(folder)
        folder.files = [file for file in folder.files if self._keeps(folder, file.path)]
        folder.folders = [each for each in folder.folders if self._keeps(folder, each)]
        folder.files.sort(key=lambda file: natural(name_of(file.path)))
        folder.folders.sort(key=natural)
        return folder

    def files_under(self, path: str, skipped: list[Skipped]) -> Iterator[File]:
        folder = self.folder(path)
        skipped += folder.skipped
        yield from folder.files
        for inner in folder.folders:
            yield from self.files_under(inner, skipped)

    def _keeps(self, folder: Folder, path: str) -> bool:
        exclude = self.opener.archive.exclude
        if names.is_clutter(name_of(path)):
            folder.skipped.append(Skipped(path, CLUTTER))
        elif exclude and matches(path, exclude):
            folder.skipped.append(Skipped(path, EXCLUDED))
        else:
            return True
        return False


class StoredTree(Tree):
    def __init__(self, opener: Opener, root: str) -> None:
        super().__init__(opener)
        url = opener.archive.url_of(root)
        self.remote = bool(protocol_of(url))
        self._entered = [] if self.remote else [os.path.realpath(url)]

    def _fill(self, folder: Folder) -> None:
        archive = self.opener.archive
        links: list[str] = []
        for name, kind, size, version in entries(folder.url):
            path = join(folder.path, name)
            if kind == "file":
                folder.files.append(File(path, size, version))
            elif kind == "broken link":
                folder.files.append(File(path, 0, kind, error="the link leads nowhere"))
            elif kind == "device" or not path:
                folder.skipped.append(Skipped(path or "/", "neither a file nor a named folder"))
            elif archive.url_of(path) not in archive.ignore:
                (folder.folders if kind == "folder" else links).append(path)
        for path in sorted(links):
            self._follow(folder, path)

    def _follow(self, folder: Folder, link: str) -> None:
        target = os.path.realpath(self.opener.archive.url_of(link))
        if any(os.path.commonpath([target, other]) in {target, other} for other in self._entered):
            folder.skipped.append(Skipped(link, "a link to a folder that is read anyway"))
        elif target not in self.opener.archive.ignore:
            self._entered.append(target)
            folder.folders.append(link)


class ListedTree(Tree):
    """Files that are listed already, such as the members of a container."""

    def __init__(self, opener: Opener, root: str, files: Iterable[File]) -> None:
        super().__init__(opener)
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
