"""The files and folders that a user names beside an archive, to read or to write."""

import os
import posixpath
from typing import BinaryIO

from scriptid.errors import ScriptidError
from scriptid.storage.filesystems import filesystem


def read_bytes(location: str | os.PathLike[str], kind: str) -> bytes:
    storage, path = filesystem(os.fspath(location))
    try:
        return storage.cat_file(path)
    except (FileNotFoundError, IsADirectoryError) as error:
        raise ScriptidError(f"There is no {kind} at {path}. Check the path.") from error


class OutputFolder:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.fs, self.root = filesystem(os.fspath(location))

    def require_empty(self, unless: str | None = None) -> None:
        """`unless` names a file that shows the folder to be this command's own."""
        self.fs.invalidate_cache(self.root)
        found = self.fs.ls(self.root, detail=False) if self.fs.exists(self.root) else []
        names = {posixpath.relpath(path, self.root) for path in found} - {".DS_Store"}
        if self.fs.isfile(self.root) or (names - {"."} and unless not in names):
            raise ScriptidError(f"{self.root} is not empty. Name a new folder, so nothing is lost.")

    def read(self, name: str) -> bytes | None:
        try:
            return self.fs.cat_file(f"{self.root}/{name}")
        except FileNotFoundError:
            return None

    def write(self, name: str, data: bytes) -> None:
        self.fs.pipe_file(self._prepared(name), data)

    def open(self, name: str) -> BinaryIO:
        return self.fs.open(self._prepared(name), "wb")

    def _prepared(self, name: str) -> str:
        path = f"{self.root}/{name}"
        if "file" in self.fs.protocol:
            self.fs.makedirs(posixpath.dirname(path), exist_ok=True)
        return path
