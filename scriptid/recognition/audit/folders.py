"""The text files in the folders around a scan, in storage or inside containers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from scriptid.archive.containers.opener import Opener
from scriptid.archive.references import File
from scriptid.errors import CHANGED, Missing, Unavailable
from scriptid.recognition.audit.text_files import SUFFIXES
from scriptid.storage.listing import entries
from scriptid.storage.names import join, name_of, parent_of, stem_of, suffix_of

_KINDS = "alto|hocr|ocr|page|pagexml|fulltext|text|txt|html|xml"
_TEXT_FOLDER = re.compile(rf"(.*[._-])?({_KINDS}|texts)|ocr-d-(ocr|gt|cor)\b.*", re.I)
_KIND_ENDING = re.compile(rf"[._-]({_KINDS}|djvu)$", re.I)
MIRROR_DEPTH = 3  # `ocr/series/book` mirrors `images/series/book`

Steps = tuple[Any, ...]  # as in `File.steps`: a stored file, and the way into its containers


@dataclass
class _Folder:
    """What a folder holds that may be text: files, and folders with names such as `alto`."""

    texts: dict[str, list[File]] = field(default_factory=lambda: defaultdict(list))  # by `_key`
    text_folders: set[str] = field(default_factory=set)

    def add_file(self, file: File) -> None:
        if suffix_of(file.path) in SUFFIXES:
            stem = _KIND_ENDING.sub("", stem_of(file.path))
            self.texts[_key(stem, parent_of(file.path))].append(file)

    def add_folder(self, path: str) -> None:
        if _TEXT_FOLDER.fullmatch(name_of(path)):
            self.text_folders.add(path)


class Folders:
    """Finds text files. It keeps the latest listings, as pages come in their documents' order."""

    def __init__(self, opener: Opener) -> None:
        self._opener = opener
        self._stored = lru_cache(64)(self._list_folder)
        self._container = lru_cache(8)(self._list_container)

    def texts_of(self, scan: File) -> Iterator[File]:
        """Yield the files named after a scan: beside it, and then in folders such as `alto`."""
        path = self._file(scan.steps, scan.stored).path
        own = parent_of(path)
        for folder in self._places(scan, own):
            for name in (stem_of(path), name_of(path)):
                yield from self._texts(scan, folder, _key(name, own))

    def texts_named(self, path: str, above: File) -> list[File]:
        """Return the files named after a path that lies on the way to a scan."""
        return self._texts(above, parent_of(path), _key(name_of(path), parent_of(path)))

    def _texts(self, scan: File, folder: str, key: str) -> list[File]:
        # Plain text comes last, as it may be a note on the scan.
        found = self._folder(scan, folder).texts.get(key, ())
        return sorted(found, key=lambda file: (suffix_of(file.path) == "txt", file.path))

    def _places(self, scan: File, own: str) -> Iterator[str]:
        """Yield the scan's `own` folder, the text folders in it, and its twins in text trees."""
        yield own
        yield from sorted(self._folder(scan, own).text_folders)
        images = own
        for _ in range(MIRROR_DEPTH):
            if not images:
                return
            for twin in sorted(self._folder(scan, parent_of(images)).text_folders - {images}):
                yield twin + own.removeprefix(images)
            images = parent_of(images)

    def _folder(self, scan: File, path: str) -> _Folder:
        """List a folder, which may lie in one of the containers that the scan is in."""
        for depth in reversed(range(1, len(scan.steps))):
            steps = scan.steps[:depth]
            if f"{path}/".startswith(f"{self._file(steps, scan.stored).path}/"):
                _, folders = self._container(steps, scan.stored)
                return folders[path]
        return self._stored(path)

    def _file(self, steps: Steps, stored: tuple[int, str]) -> File:
        """Return the file that the steps lead to. `stored` is the outer file's size and version."""
        if len(steps) == 1:
            return File(steps[0], *stored)
        members, _ = self._container(steps[:-1], stored)
        if steps not in members:
            raise Unavailable(CHANGED)
        return members[steps]

    def _list_container(
        self, steps: Steps, stored: tuple[int, str]
    ) -> tuple[dict[Steps, File], dict[str, _Folder]]:
        """Return a container's members by their steps, and its folders by their paths."""
        members = self._opener.members(self._file(steps, stored))
        folders: dict[str, _Folder] = defaultdict(_Folder)
        for member in members:
            path = parent_of(member.path)
            folders[path].add_file(member)
            for _ in range(MIRROR_DEPTH):
                folders[parent_of(path)].add_folder(path)
                path = parent_of(path)
        return {member.steps: member for member in members}, folders

    def _list_folder(self, path: str) -> _Folder:
        folder = _Folder()
        with suppress(Missing):  # a mirror may lack a book
            for entry in entries(self._opener.archive.url_of(path)):
                if entry.kind == "file":
                    folder.add_file(File(join(path, entry.name), entry.size, entry.version))
                elif entry.kind.endswith("folder"):
                    folder.add_folder(join(path, entry.name))
        return folder


def _key(name: str, folder: str) -> str:
    """Return the form of a name in which a scan's and its text's are equal.

    OCR-D starts a file's name with its folder's, as in `OCR-D-IMG/OCR-D-IMG_0001.tif`.
    """
    own = name.removeprefix(name_of(folder)) if name.startswith("OCR-D-") else name
    return normalize("NFC", own).casefold()
