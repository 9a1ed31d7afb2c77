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

from scriptid.errors import FatalError, Missing, StorageDown, StorageFailure, Unavailable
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

DRAFT = ".scriptid-draft-"  # starts the name of a file that is still being written
ABANDONED_NANOSECONDS = 60 * 10**9  # after which a draft counts as left by a killed run
BLOCK_BYTES = 8 * 1024**2  # read at a time to hash a file
_REFUSED = PermissionError, FileNotFoundError
_ABSENT = FileNotFoundError, NotADirectoryError, IsADirectoryError, Missing


def _stops_run_on_error(
    method: Callable[Concatenate["Destination", P], R],
) -> Callable[Concatenate["Destination", P], R]:
    """Decorate a method of `Destination`, so that any error in it stops the run with a clear cause.

    Trouble with OUT is no page's fault. An outage is retried for a while first, and time spent in
    the method does not count towards a page's timeout.
    """

    @wraps(method)
    def call(self: "Destination", /, *arguments: P.args, **keywords: P.kwargs) -> R:
        def attempt() -> R:
            try:
                with waiting():
                    return method(self, *arguments, **keywords)
            except (FatalError, MemoryError):
                raise
            except Exception as error:  # botocore's and aiohttp's errors are not OSErrors
                raise self._as_fatal_error(error) from error

        return retry_on_outage(attempt)

    return call


class Destination:
    """OUT as a file system. Every path is relative to it, and a missing folder counts as empty."""

    def __init__(self, location: Location) -> None:
        self.url = absolute(os.fspath(location))
        self.is_local = not protocol_of(self.url)
        self._fs, self._root = filesystem(self.url)

    @_stops_run_on_error
    def names(self, folder: str = "") -> list[str]:
        """Return the names of the files and folders in a folder."""
        with suppress(*_ABSENT):
            if self.is_local:
                return sorted(os.listdir(f"{self._root}/{folder}"))  # noqa: PTH208
            return sorted(entry.name for entry in entries(f"{self.url}/{folder}".rstrip("/")))
        return []

    @_stops_run_on_error
    def versions(self, folder: str, only_names: bool = False) -> Versions:
        """Return the version of each file directly in a `folder`, which is "" or ends in a slash.

        With `only_names`, the versions on a disk are all 0, which takes a fraction of the time.
        """
        with suppress(*_ABSENT):
            if self.is_local:
                with os.scandir(f"{self._root}/{folder}") as listing:
                    return _local_versions(folder, listing, only_names)
            return {
                folder + entry.name: _remote_version(entry.version)
                for entry in entries(f"{self.url}/{folder}".rstrip("/"))
                if entry.kind == "file"
            }
        return {}

    @_stops_run_on_error
    def is_file(self, path: str = "") -> bool:
        """Say whether there is a file at a path, or without one, whether OUT itself is a file."""
        return bool(self._fs.isfile(f"{self._root}/{path}".rstrip("/")))

    @_stops_run_on_error
    def read(self, path: str) -> bytes | None:
        """Return a file's bytes, or None if there is no such file."""
        with suppress(*_ABSENT):
            return bytes(self._fs.cat_file(f"{self._root}/{path}"))
        return None

    @_stops_run_on_error
    def digest(self, path: str) -> str | None:
        """Return the hash of a file, or None if there is none."""
        opener = open if self.is_local else self._fs.open
        with suppress(*_ABSENT), opener(f"{self._root}/{path}", "rb") as file:
            hashed = hashlib.sha256()
            while block := file.read(BLOCK_BYTES):
                hashed.update(block)
            return hashed.hexdigest()
        return None

    @_stops_run_on_error
    def version(self, path: str) -> int:
        """Return a number that changes when the file does, as `versions` would give it."""
        if self.is_local:
            return _local_version(os.lstat(f"{self._root}/{path}"))
        return _remote_version(look_up(f"{self.url}/{path}", 0).version)

    @_stops_run_on_error
    def write(self, path: str, content: Content, if_digest: Iterable[str] | None = None) -> bool:
        """Put a file in place, and say whether that was done.

        With `if_digest`, a file that is there is replaced only if it has one of those hashes.
        """

        def may_replace() -> bool:
            return if_digest is None or self.digest(path) in (None, *if_digest)

        target = f"{self._root}/{path}"
        if self.is_local:
            return _write_on_disk(target, content, may_replace)
        if not may_replace():
            return False
        if isinstance(content, Path):
            self._fs.put_file(str(content), target)
        else:
            self._fs.pipe_file(target, content)
        return True

    @_stops_run_on_error
    def delete(self, path: str) -> None:
        """Delete a file if it is there, and any document's folder that this leaves empty."""
        with suppress(FileNotFoundError):
            self._fs.rm_file(f"{self._root}/{path}")
        if self.is_local and not path.startswith(OWN_FOLDER):
            with suppress(OSError):  # at the first folder that is not empty
                while path := parent_of(path):
                    Path(self._root, path).rmdir()

    @_stops_run_on_error
    def delete_tree(self, folder: str) -> None:
        """Delete a folder with all that it holds."""
        root = f"{self._root}/{folder}"
        if not self.is_local:
            for path in self._fs.find(root):  # fsspec's `rm` would take a bracket for a pattern
                self._fs.rm_file(path)
        elif Path(root).exists():
            shutil.rmtree(root)

    @_stops_run_on_error
    def folders_in(self, folder: str) -> list[str]:
        """Return the path from `folder` to each one that has files: "a/b/", or "" for itself."""
        root = f"{self._root}/{folder}"
        walked = self._fs.walk(root)
        return [f"{path}/".removeprefix(f"{root}/") for path, _, files in walked if files]

    def delete_drafts(self, versions: Versions, only_old: bool = False) -> None:
        """Delete the drafts that a killed run left among some files, and drop them from `versions`.

        `only_old` spares recent drafts, in a folder where another run or shard may be writing now.
        """
        # The first test is quick, and spares nearly every path the second.
        drafts = [path for path in versions if DRAFT in path and name_of(path).startswith(DRAFT)]
        for path in drafts:
            modified = versions.pop(path)  # drafts are on disks, where a version is about a time
            if not only_old or modified < time.time_ns() - ABANDONED_NANOSECONDS:
                self.delete(path)

    def _as_fatal_error(self, error: Exception) -> FatalError:
        """Return the error to raise for a failure of OUT: an `Outage` if trying again may help."""
        cause = error.__cause__ if isinstance(error, Unavailable) and error.__cause__ else error
        response = getattr(cause.__cause__, "response", None)  # s3fs keeps S3's own error there
        s3_code = response.get("Error", {}).get("Code", "") if isinstance(response, dict) else ""
        error_number = getattr(cause, "errno", None)
        reason = getattr(cause, "strerror", None) or cause
        is_disk_full = error_number in (errno.ENOSPC, errno.EDQUOT)
        is_bucket_full = "StorageFull" in s3_code or "Quota" in s3_code
        if is_disk_full or is_bucket_full:
            return FatalError(
                f"The disk under {self.url} is full ({reason}). "
                "Make room, and the same command goes on from here."
            )
        is_lasting = error_number in LASTING_ERRORS or isinstance(cause, _REFUSED)
        may_pass = isinstance(error, StorageDown) or not (self.is_local or is_lasting)
        message = f"Cannot use {self.url}: {reason}"
        return Outage(message) if may_pass else StorageFailure(message)


def digest_of(content: Content) -> str:
    """Return the hash that `Destination.digest` will give once this content is written."""
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _write_on_disk(target: str, content: Content, may_replace: Callable[[], bool]) -> bool:
    """Write a draft, and rename it to `target` if `may_replace` then agrees. Say whether it did.

    The draft lies beside its target, since a folder of OUT may be on another disk. A file that is
    replaced keeps its permissions.
    """
    draft = f"{parent_of(target)}/{DRAFT}{uuid.uuid4().hex}"
    try:
        _write_draft(draft, content)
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


def _write_draft(path: str, content: Content) -> None:
    """Write a new file through to the disk, and make its folder if that is missing.

    This runs for every file, so it avoids the cost of `Path` objects and of checking the folder.
    """
    try:
        file = open(path, "wb")  # noqa: SIM115, PTH123
    except FileNotFoundError:
        os.makedirs(parent_of(path), exist_ok=True)  # noqa: PTH103
        file = open(path, "wb")  # noqa: SIM115, PTH123
    with file:
        if isinstance(content, Path):
            with content.open("rb") as source:
                shutil.copyfileobj(source, file)
        else:
            file.write(content)
        file.flush()
        os.fsync(file.fileno())  # a power cut would leave an empty file that looks edited


def _local_versions(folder: str, listing: Iterable[os.DirEntry[str]], only_names: bool) -> Versions:
    """Return the versions of the files in a folder's listing, or with `only_names` 0 for each."""
    files = [entry for entry in listing if not entry.is_dir(follow_symlinks=False)]
    if only_names:
        return {folder + file.name: 0 for file in files}
    versions = {}
    for file in files:
        try:
            versions[folder + file.name] = _local_version(file.stat(follow_symlinks=False))
        except FileNotFoundError:  # it was deleted just now
            continue
    return versions


def _local_version(status: os.stat_result) -> int:
    """Return a file's time in nanoseconds plus its size, so that a change of either shows."""
    return status.st_mtime_ns + status.st_size


def _remote_version(version: str) -> int:
    """Return a number for the text by which S3 tells a file's versions apart."""
    return zlib.crc32(version.encode())
