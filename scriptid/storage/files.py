"""Reads and writes the other files that a user names, such as a catalogue or a report."""

import os
import posixpath
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from scriptid.errors import ScriptidError
from scriptid.storage.filesystems import filesystem
from scriptid.storage.scratch import scratch_folder


def read_bytes(location: str | os.PathLike[str], kind: str) -> bytes:
    """Return the content of a path or URL. `kind` names the file in the error if it is missing."""
    fs, path = filesystem(os.fspath(location))
    try:
        return fs.cat_file(path)
    except (FileNotFoundError, IsADirectoryError) as error:
        raise ScriptidError(f"There is no {kind} at {path}. Check the path.") from error


def same_file(first: str | os.PathLike[str], second: str | os.PathLike[str]) -> bool:
    """Say whether two paths or URLs name one file that exists."""
    fs, first_path = filesystem(os.fspath(first))
    second_fs, second_path = filesystem(os.fspath(second))
    if fs is not second_fs or not (fs.exists(first_path) and fs.exists(second_path)):
        return False
    if _is_local(fs):
        return Path(first_path).samefile(second_path)
    return first_path == second_path


class OutputFolder:
    """A folder, on a disk or in an object store, whose files are each written atomically."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.fs, self.root = filesystem(os.fspath(location))

    def require_empty(self) -> None:
        """Raise unless the folder is empty or does not exist yet."""
        self.fs.invalidate_cache(self.root)
        paths = self.fs.ls(self.root, detail=False) if self.fs.exists(self.root) else []
        # An object store may list the folder itself, and macOS adds a file to any that it shows.
        names = {posixpath.relpath(path, self.root) for path in paths} - {".", ".DS_Store"}
        if self.fs.isfile(self.root) or names:
            raise ScriptidError(f"{self.root} is not empty. Name a new folder, so nothing is lost.")

    def read(self, name: str) -> bytes | None:
        """Return a file's content, or None if there is no such file."""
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
        path = f"{self.root}/{name}"
        if _is_local(self.fs):
            self.fs.makedirs(posixpath.dirname(path), exist_ok=True)
            writing = _write_and_rename(Path(path))
        else:
            writing = _write_and_upload(self.fs, path)
        with writing as file:
            yield file


def _is_local(fs: Any) -> bool:
    return "file" in fs.protocol


@contextmanager
def _write_and_upload(fs: Any, path: str) -> Iterator[BinaryIO]:
    """Yield a temporary file, and upload it to `path` if the block ends without an error."""
    with scratch_folder() as folder:
        with (folder / "draft").open("wb") as file:
            yield file
        fs.put_file(file.name, path)


@contextmanager
def _write_and_rename(path: Path) -> Iterator[BinaryIO]:
    """Yield a file beside `path`, which replaces it if the block ends without an error."""
    if path.exists() and not path.is_file():  # such as /dev/stdout, which cannot be replaced
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()  # so that a symbolic link stays, and its target is replaced
    draft = target.with_name(f".scriptid-{uuid.uuid4().hex}")
    try:
        with draft.open("wb") as file:
            yield file
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
