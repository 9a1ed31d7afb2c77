"""The index's folder, on a disk or on S3, whose files are replaced whole or not at all."""

import errno
import hashlib
import os
import shutil
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar

from filelock import FileLock
from fsspec import AbstractFileSystem
from fsspec.asyn import sync

from scriptid.errors import FatalError, ScriptidError, StorageFailure, UsageError
from scriptid.storage.filesystems import filesystem, s3_error_code
from scriptid.storage.names import name_of
from scriptid.storage.permissions import make_folder_like, share_like
from scriptid.storage.retries import Outage, retry_on_outage
from scriptid.storage.urls import absolute, protocol_of

Location = str | os.PathLike[str]

MANIFEST = "index.json"  # an index's first file. On a disk, later ones get its permissions

# A full or read-only disk. Waiting does not mend these, so they are not retried.
LASTING_ERRORS = {errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG}

_DRAFTS = ".unfinished"  # the folder of temporary files
_RENAME_LOCK = ".renaming"
_S3_CONDITION_FAILED = {"PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey"}
_S3_FULL = {"XMinioStorageFull", "XMinioAdminBucketQuotaExceeded", "QuotaExceeded"}
_WRONG_TAG = "0" * 32  # looks like an ETag, and is not that of an empty object


class Conflict(Exception):
    """A file is no longer as its writer last saw it, so it was left alone."""


def retry_on_conflict(attempt: Callable[[], None]) -> None:
    """Repeat `attempt`, which reads and replaces a file, until no other writer comes between."""
    while True:
        with suppress(Conflict):
            return retry_on_outage(attempt)


class Store(ABC):
    """The files under one root, which several processes may write at once.

    Each file has a tag, which changes with its content, and is None while the file is absent. A
    writer passes the tag that it last saw to `replace`, and so never overwrites another's change.
    """

    def __init__(self, fs: AbstractFileSystem, root: str, url: str) -> None:
        self.fs = fs
        self.root = root  # as `fs` takes it
        self.url = url  # as a user writes it

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def read(self, name: str) -> bytes | None:
        """Return one whole version of a file, or None if there is no such file."""
        with self._storage_errors(), suppress(FileNotFoundError):
            return self._read(name)
        return None

    def read_tagged(self, name: str) -> tuple[bytes | None, str | None]:
        """Return a file's content and its tag, or None for both if there is no such file."""
        # The tag is read first: if it is older than the content, a replacement fails safely.
        tag = self.tag(name)
        return (self.read(name) if tag else None), tag

    def names(self, folder: str = "") -> list[str]:
        """Return the sorted names of what lies directly in a folder, or none if it is missing."""
        with self._storage_errors(), suppress(FileNotFoundError):
            return sorted(self._names(folder))
        return []

    def tag(self, name: str) -> str | None:
        """Return a file's current tag, or None if there is no such file."""
        with self._storage_errors(), suppress(FileNotFoundError):
            return self._tag(name)
        return None

    def replace(self, name: str, data: bytes, tag: str | None) -> None:
        """Store `data` if the file still has this tag, or else raise `Conflict`."""
        with self._storage_errors():
            self._replace(name, data, tag)

    def write(self, name: str, data: bytes) -> None:
        """Store a file that has a single writer."""
        try:
            self.replace(name, data, self.tag(name))
        except Conflict:
            # A request that is sent again conflicts with its own first attempt.
            if self.read(name) != data:
                raise FatalError(
                    f"Something else is writing to {self.url}/{name}. "
                    "Stop that, and run the same command again."
                ) from None

    def delete(self, name: str) -> None:
        """Delete a file, if it exists."""
        with self._storage_errors(), suppress(FileNotFoundError):
            self.fs.rm_file(self.path(name))

    def sweep(self) -> None:  # noqa: B027
        """Delete the temporary files of writers that died. Only a disk has any."""

    @abstractmethod
    def _read(self, name: str) -> bytes: ...

    @abstractmethod
    def _names(self, folder: str) -> Iterable[str]: ...

    @abstractmethod
    def _tag(self, name: str) -> str: ...

    @abstractmethod
    def _replace(self, name: str, data: bytes, tag: str | None) -> None: ...

    @contextmanager
    def _storage_errors(self) -> Iterator[None]:
        """Turn a storage error into `Outage` if it may pass, or else into `StorageFailure`."""
        try:
            yield
        except (Conflict, ScriptidError):
            raise
        except Exception as error:  # botocore's and aiohttp's errors are not OSErrors
            cannot_write = getattr(error, "errno", None) in LASTING_ERRORS
            bad_path = isinstance(error, PermissionError | FileNotFoundError | NotADirectoryError)
            error_class = StorageFailure if cannot_write or bad_path else Outage
            raise error_class(f"Cannot use the index at {self.url}: {error}") from error


class DiskStore(Store):
    """A store on a disk. A file is replaced by a rename under a lock, and its tag is its hash."""

    def sweep(self) -> None:
        shutil.rmtree(self.path(_DRAFTS), ignore_errors=True)

    def _read(self, name: str) -> bytes:
        return Path(self.path(name)).read_bytes()

    def _names(self, folder: str) -> Iterable[str]:
        return os.listdir(self.path(folder))  # noqa: PTH208 (no Path is made for each name)

    def _tag(self, name: str) -> str:
        # File times are too coarse, and too long cached by NFS, to tell two versions apart.
        return hashlib.sha256(self._read(name)).hexdigest()

    def _replace(self, name: str, data: bytes, tag: str | None) -> None:
        target = Path(self.path(name))
        draft = Path(self.path(f"{_DRAFTS}/{uuid.uuid4().hex}"))
        lock = Path(self.path(_RENAME_LOCK))
        manifest = Path(self.path(MANIFEST))
        for folder in (target.parent, draft.parent):
            make_folder_like(folder, manifest)
        if not lock.exists():
            lock.touch()
            share_like(lock, manifest)
        try:
            with draft.open("wb") as file:
                share_like(draft, target, manifest)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            with FileLock(lock):
                # A run that has taken over the index sweeps away the drafts of earlier writers.
                if self.tag(name) != tag or not draft.exists():
                    raise Conflict(name)
                draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


class S3Store(Store):
    """A store on S3. A file is replaced by a conditional PUT, and its tag is its ETag."""

    # For each client and root, what the server wants around a tag in If-Match: `"` or nothing.
    _quotes: ClassVar[dict[tuple[AbstractFileSystem, str], str]] = {}

    def sizes(self, folder: str) -> dict[str, int]:
        """Return the size in bytes of each file directly in a folder."""
        with self._storage_errors(), suppress(FileNotFoundError):
            # S3 consoles make a folder by storing an empty key under the folder's own name.
            folder_key = self.path(folder).rstrip("/")
            return {
                name_of(file["name"]): file["size"]
                for file in self.fs.ls(self.path(folder), detail=True)
                if file["name"].rstrip("/") != folder_key
            }
        return {}

    def _names(self, folder: str) -> Iterable[str]:
        return self.sizes(folder)

    def _read(self, name: str) -> bytes:
        # One GET, since s3fs fetches a large object in parts, which could come from two versions.
        body = self._call("get_object", name)["Body"]
        return sync(self.fs.loop, body.read)

    def _call(self, method: str, name: str, **arguments: object) -> dict[str, Any]:
        """Call a method of the S3 API on one file, and return the response."""
        bucket, _, key = self.path(name).partition("/")
        return self.fs.call_s3(method, Bucket=bucket, Key=key, **arguments)

    def _tag(self, name: str) -> str:
        return self._call("head_object", name)["ETag"].strip('"')

    def _replace(self, name: str, data: bytes, tag: str | None) -> None:
        server = (self.fs, self.root)
        if server not in self._quotes:
            self._quotes[server] = self._quote_that_works()
        if not self._put(name, data, tag, self._quotes[server]):
            raise Conflict(name)

    def _quote_that_works(self) -> str:
        """Test conditional writes on a spare key, and return the quote that If-Match needs.

        Ceph refuses a tag in quotes. Some servers ignore the conditions, which would lose commits,
        so that raises `FatalError`.
        """
        name = f"{_DRAFTS}/{uuid.uuid4().hex}"
        try:
            self._put(name, b"", tag=None)
            refuses_to_create_twice = not self._put(name, b"", tag=None)
            if refuses_to_create_twice:
                for quote in ('"', ""):
                    refuses_wrong_tag = not self._put(name, b"", _WRONG_TAG, quote)
                    if refuses_wrong_tag and self._put(name, b"", self._tag(name), quote):
                        return quote
        finally:
            with suppress(OSError):
                self._call("delete_object", name)
        raise FatalError(
            f"The server behind {self.url} ignores conditional writes, or refuses them all. An "
            "index needs them, so upgrade the server, or keep the index on a disk."
        )

    def _put(self, name: str, data: bytes, tag: str | None, quote: str = "") -> bool:
        """Store `data` if the file has this tag, or is absent for None. Say whether it was."""
        condition = {"IfMatch": f"{quote}{tag}{quote}"} if tag else {"IfNoneMatch": "*"}
        try:
            self._call("put_object", name, Body=data, **condition)
        except OSError as error:
            code = s3_error_code(error)
            if code in _S3_CONDITION_FAILED:
                return False
            if code in _S3_FULL:
                raise OSError(errno.ENOSPC, error.strerror) from error
            if code == "NotImplemented":
                raise OSError(errno.EROFS, "the server has no conditional writes") from error
            raise
        return True


def open_store(location: Location) -> Store:
    """Return the store at a path or an S3 URL. It need not exist yet."""
    url = absolute(os.fspath(location))
    protocol = protocol_of(url)
    if protocol not in {"", "s3", "s3a"}:
        raise UsageError(
            f"An index needs atomic writes, so it lies on a disk or on S3, not on {protocol}://."
        )
    fs, root = filesystem(url)
    if protocol:
        return S3Store(fs, root, url=f"s3://{root}")
    return DiskStore(fs, root, url=root)
