"""The files of OUT, on a disk or on S3. Each appears whole or not at all."""

import errno
import hashlib
import os
import shutil
import time
import uuid
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from scriptid.errors import FatalError, Missing, StorageDown, Unavailable
from scriptid.storage import absolute, filesystem
from scriptid.storage.listing import entries, look_up
from scriptid.storage.names import OWN_FOLDER, name_of, parent_of
from scriptid.storage.retries import Outage, retry_on_outage
from scriptid.storage.store import LASTING_ERRORS, Location
from scriptid.storage.urls import protocol_of
from scriptid.storage.waiting import waiting

P = ParamSpec("P")
R = TypeVar("R")

Content = bytes | Path  # a file's bytes, or a temporary file that has them
Versions = dict[str, int]  # by path, a number that changes when the file does

DRAFT = ".scriptid-draft-"
ABANDONED = 60 * 10**9  # nanoseconds after which nobody is writing a draft any more
_REFUSED = PermissionError, FileNotFoundError
_ABSENT = FileNotFoundError, NotADirectoryError, IsADirectoryError, Missing


def _explained(
    method: Callable[Concatenate["Destination", P], R],
) -> Callable[Concatenate["Destination", P], R]:
    """Trouble with OUT is no page's fault. It stops the run, after a wait if it may pass."""

    @wraps(method)
    def call(self: "Destination", /, *arguments: P.args, **keywords: P.kwargs) -> R:
        def attempt() -> R:
            try:
                with waiting():
                    return method(self, *arguments, **keywords)
            except (FatalError, MemoryError):
                raise
            except Exception as error:  # botocore's and aiohttp's errors are not OSErrors
                raise self._trouble(error) from error

        return retry_on_outage(attempt)

    return call


class Destination:
    """Paths are relative to the folder."""

    def __init__(self, location: Location) -> None:
        self.url = absolute(os.fspath(location))
        self.is_local = not protocol_of(self.url)
        self._fs, self._root = filesystem(self.url)

    @_explained
    def names(self, folder: str = "") -> list[str]:
        """Return the names of the files and folders in a folder."""
        with suppress(*_ABSENT):
            if self.is_local:
                return sorted(os.listdir(f"{self._root}/{folder}"))  # noqa: PTH208
            return sorted(entry.name for entry in entries(f"{self.url}/{folder}".rstrip("/")))
        return []

    @_explained
    def versions(self, folder: str, only_names: bool = False) -> Versions:
        """Return the version of each file in a folder, which is empty or ends in a slash.

        With `only_names`, those on a disk are 0, which takes a fraction of the time.
        """
        with suppress(*_ABSENT):
            if not self.is_local:
                found = entries(f"{self.url}/{folder}".rstrip("/"))
                return {folder + e.name: _number(e.version) for e in found if e.kind == "file"}
            with os.scandir(f"{self._root}/{folder}") as listed:
                if only_names:
                    return {
                        folder + e.name: 0 for e in listed if not e.is_dir(follow_symlinks=False)
                    }
                return _local_versions(folder, listed)
        return {}

    @_explained
    def is_file(self, path: str = "") -> bool:
        return bool(self._fs.isfile(f"{self._root}/{path}".rstrip("/")))

    @_explained
    def read(self, path: str) -> bytes | None:
        with suppress(*_ABSENT):
            return bytes(self._fs.cat_file(f"{self._root}/{path}"))
        return None

    @_explained
    def digest(self, path: str) -> str | None:
        """Return the hash of a file, or None if there is none."""
        opener = open if self.is_local else self._fs.open
        with suppress(*_ABSENT), opener(f"{self._root}/{path}", "rb") as file:
            hashed = hashlib.sha256()
            while block := file.read(1 << 23):
                hashed.update(block)
            return hashed.hexdigest()
        return None

    @_explained
    def version(self, path: str) -> int:
        if self.is_local:
            return _version(os.lstat(f"{self._root}/{path}"))
        return _number(look_up(f"{self.url}/{path}", 0).version)

    @_explained
    def write(self, path: str, content: Content, if_digest: Iterable[str] | None = None) -> bool:
        """Put a file in place, and say whether that was done.

        With `if_digest`, a file that is there is replaced only if it has one of those hashes.
        """

        def may_replace() -> bool:
            return if_digest is None or self.digest(path) in (None, *if_digest)

        target = f"{self._root}/{path}"
        if self.is_local:
            return _replace(target, content, may_replace)
        if not may_replace():
            return False
        if isinstance(content, Path):
            self._fs.put_file(str(content), target)
        else:
            self._fs.pipe_file(target, content)
        return True

    @_explained
    def delete(self, path: str) -> None:
        """Delete a file, and the folders that it leaves empty."""
        with suppress(FileNotFoundError):
            self._fs.rm_file(f"{self._root}/{path}")
        with suppress(OSError):
            while self.is_local and not path.startswith(OWN_FOLDER) and (path := parent_of(path)):
                Path(self._root, path).rmdir()

    @_explained
    def delete_tree(self, folder: str) -> None:
        """Delete a folder of ours. fsspec's `rm` would take a bracket in a path for a pattern."""
        root = f"{self._root}/{folder}"
        if not self.is_local:
            for path in self._fs.find(root):
                self._fs.rm_file(path)
        elif Path(root).exists():
            shutil.rmtree(root)

    @_explained
    def folders_in(self, folder: str) -> list[str]:
        """Return the path from a folder to each one below it that has files, with a last slash."""
        root = f"{self._root}/{folder}"
        walked = self._fs.walk(root)
        return [f"{path}/".removeprefix(f"{root}/") for path, _, files in walked if files]

    def delete_drafts(self, versions: Versions, only_old: bool = False) -> None:
        """Delete what a killed run was writing among some files, and take it out of `versions`.

        `only_old` is for a folder in which another run or shard may be writing now.
        """
        for path in [path for path in versions if DRAFT in path]:
            if name_of(path).startswith(DRAFT):
                changed = versions.pop(path)
                if not only_old or changed < time.time_ns() - ABANDONED:
                    self.delete(path)

    def _trouble(self, error: Exception) -> FatalError:
        cause = error.__cause__ if isinstance(error, Unavailable) and error.__cause__ else error
        answer = getattr(cause.__cause__, "response", None)  # s3fs keeps S3's own error there
        code = answer.get("Error", {}).get("Code", "") if isinstance(answer, dict) else ""
        number = getattr(cause, "errno", None)
        reason = getattr(cause, "strerror", None) or cause
        if number in (errno.ENOSPC, errno.EDQUOT) or "StorageFull" in code or "Quota" in code:
            return FatalError(
                f"The disk under {self.url} is full ({reason}). "
                "Make room, and the same command goes on from here."
            )
        is_lasting = number in LASTING_ERRORS or isinstance(cause, _REFUSED)
        may_pass = isinstance(error, StorageDown) or not (self.is_local or is_lasting)
        return (Outage if may_pass else FatalError)(f"Cannot use {self.url}: {reason}")


def digest_of(content: Content) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _replace(target: str, content: Content, may_replace: Callable[[], bool]) -> bool:
    """The draft lies beside its target, since a folder of OUT may be on another disk."""
    draft = f"{parent_of(target)}/{DRAFT}{uuid.uuid4().hex}"
    try:
        try:
            file = open(draft, "wb")  # noqa: SIM115, PTH123
        except FileNotFoundError:
            os.makedirs(parent_of(target), exist_ok=True)  # noqa: PTH103
            file = open(draft, "wb")  # noqa: SIM115, PTH123
        with file:
            if isinstance(content, Path):
                with content.open("rb") as source:
                    shutil.copyfileobj(source, file)
            else:
                file.write(content)
            file.flush()
            os.fsync(file.fileno())  # a power cut would leave an empty file that looks edited
        if not may_replace():
            Path(draft).unlink()
            return False
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        os.replace(draft, target)  # noqa: PTH105
        return True
    except BaseException as error:
        with suppress(OSError):
            Path(draft).unlink()
        if isinstance(error, NotADirectoryError | IsADirectoryError | FileExistsError):
            return False  # a folder has the file's name, or a file that of its folder
        raise


def _local_versions(folder: str, listed: Iterable[os.DirEntry[str]]) -> Versions:
    versions = {}
    for entry in listed:
        try:
            if not entry.is_dir(follow_symlinks=False):
                versions[folder + entry.name] = _version(entry.stat(follow_symlinks=False))
        except FileNotFoundError:  # it was deleted just now
            continue
    return versions


def _version(status: os.stat_result) -> int:
    return status.st_mtime_ns + status.st_size


def _number(version: str) -> int:
    return zlib.crc32(version.encode())
