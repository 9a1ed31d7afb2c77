"""The files and folders that a user names beside an archive, to read or to write."""

import os
import posixpath
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from scriptid.errors import ScriptidError
from scriptid.storage.filesystems import filesystem
from scriptid.storage.scratch import scratch_folder


def read_bytes(location: str | os.PathLike[str], kind: str) -> bytes:
    storage, path = filesystem(os.fspath(location))
    try:
        return storage.cat_file(path)
    except (FileNotFoundError, IsADirectoryError) as error:
        raise ScriptidError(f"There is no {kind} at {path}. Check the path.") from error


def same_file(first: str | os.PathLike[str], second: str | os.PathLike[str]) -> bool:
    """Say whether two paths or URLs name one file that exists."""
    (storage, path), (other, other_path) = (filesystem(os.fspath(p)) for p in (first, second))
    if storage is not other or not (storage.exists(path) and storage.exists(other_path)):
        return False
    return Path(path).samefile(other_path) if "file" in storage.protocol else path == other_path


class OutputFolder:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.fs, self.root = filesystem(os.fspath(location))

    def require_empty(self) -> None:
        self.fs.invalidate_cache(self.root)
        found = self.fs.ls(self.root, detail=False) if self.fs.exists(self.root) else []
        names = {posixpath.relpath(path, self.root) for path in found} - {".DS_Store"}
        if self.fs.isfile(self.root) or names - {"."}:
            raise ScriptidError(f"{self.root} is not empty. Name a new folder, so nothing is lost.")

    def read(self, name: str) -> bytes | None:
        try:
            return self.fs.cat_file(f"{self.root}/{name}")
        except FileNotFoundError:
            return None

    def write(self, name: str, data: bytes) -> None:
        with self.open(name) as file:
            file.write(data)

    @contextmanager
    def open(self, name: str) -> Iterator[BinaryIO]:
        """Write a file that appears whole when the block ends without an error, or not at all."""
        path = self._prepared(name)
        if "file" not in self.fs.protocol:
            with scratch_folder() as folder:
                with (folder / "draft").open("wb") as file:
                    yield file
                self.fs.put_file(file.name, path)
            return
        target = Path(path).resolve()
        if Path(path).exists() and not Path(path).is_file():  # such as /dev/stdout
            with Path(path).open("wb") as file:
                yield file
            return
        draft = target.with_name(f".scriptid-{uuid.uuid4().hex}")
        try:
            with draft.open("wb") as file:
                yield file
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

    def _prepared(self, name: str) -> str:
        path = f"{self.root}/{name}"
        if "file" in self.fs.protocol:
            self.fs.makedirs(posixpath.dirname(path), exist_ok=True)
        return path
