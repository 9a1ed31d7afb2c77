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

from scriptid.errors import FatalError, ScriptidError, UsageError
from scriptid.storage.filesystems import filesystem
from scriptid.storage.permissions import make_folder_like, share_like
from scriptid.storage.retries import Outage, retry_on_outage
from scriptid.storage.urls import absolute, protocol_of

Location = str | os.PathLike[str]

MANIFEST = "index.json"  # an index's first file. On a disk, later ones get its permissions

# Waiting does not mend these.
LASTING_ERRORS = {errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG}


class Conflict(Exception):
    """A file is no longer as its writer last saw it, so it was left alone."""


def retry_on_conflict(attempt: Callable[[], None]) -> None:
    """Read, decide and replace, again and again until no other writer comes between."""
    while True:
        with suppress(Conflict):
            return retry_on_outage(attempt)


class Store(ABC):
    """Files under one root. A file's tag changes with its content, and is None while absent."""

    def __init__(self, fs: AbstractFileSystem, root: str, url: str) -> None:
        self.fs, self.root, self.url = fs, root, url

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def read(self, name: str) -> bytes | None:
        """Return one whole version of a file, or None if there is no such file."""
        with self._explained(), suppress(FileNotFoundError):
            return self._read(name)
        return None

    def read_tagged(self, name: str) -> tuple[bytes | None, str | None]:
        # The tag comes first: if it is older than the content, a replacement fails safely.
        tag = self.tag(name)
        return (self.read(name) if tag else None), tag

    def names(self, folder: str = "") -> list[str]:
        """Return the names of what lies directly in a folder."""
        with self._explained(), suppress(FileNotFoundError):
            return sorted(self._names(folder))
        return []

    def tag(self, name: str) -> str | None:
        with self._explained(), suppress(FileNotFoundError):
            return self._tag(name)
        return None

    def replace(self, name: str, data: bytes, tag: str | None) -> None:
        """Store `data` if the file still has this tag, or else raise `Conflict`."""
        with self._explained():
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
        with self._explained(), suppress(FileNotFoundError):
            self.fs.rm_file(self.path(name))

    def sweep(self) -> None:  # noqa: B027
        """Delete the temporary files of writers that died. A PUT that is cut short leaves none."""

    @abstractmethod
    def _read(self, name: str) -> bytes: ...

    @abstractmethod
    def _names(self, folder: str) -> Iterable[str]: ...

    @abstractmethod
    def _tag(self, name: str) -> str: ...

    @abstractmethod
    def _replace(self, name: str, data: bytes, tag: str | None) -> None: ...

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (Conflict, ScriptidError):
            raise
        except Exception as error:  # botocore's and aiohttp's errors are not OSErrors
            lasting = getattr(error, "errno", None) in LASTING_ERRORS or isinstance(
                error, PermissionError | FileNotFoundError | NotADirectoryError
            )
            kind = FatalError if lasting else Outage
            raise kind(f"Cannot use the index at {self.url}: {error}") from error


class DiskStore(Store):
    def sweep(self) -> None:
        shutil.rmtree(self.path(".unfinished"), ignore_errors=True)

    def _read(self, name: str) -> bytes:
        return Path(self.path(name)).read_bytes()

    def _names(self, folder: str) -> Iterable[str]:
        return os.listdir(self.path(folder))  # noqa: PTH208 (no Path is made for each name)

    def _tag(self, name: str) -> str:
        # File times are too coarse, and too long cached by NFS, to tell two versions apart.
        return hashlib.sha256(self._read(name)).hexdigest()

    def _replace(self, name: str, data: bytes, tag: str | None) -> None:
        target = Path(self.path(name))
        draft = Path(self.path(f".unfinished/{uuid.uuid4().hex}"))
        lock = Path(self.path(".renaming"))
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
                if self.tag(name) != tag or not draft.exists():  # or swept by a newer run
                    raise Conflict(name)
                draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


class S3Store(Store):
    _quotes: ClassVar[dict[tuple[AbstractFileSystem, str], str]] = {}  # around a tag in If-Match

    def sizes(self, folder: str) -> dict[str, int]:
        """Return the size in bytes of each file directly in a folder."""
        with self._explained(), suppress(FileNotFoundError):
            sizes = {file["name"]: file["size"] for file in self.fs.ls(self.path(folder), True)}
            # S3 consoles make a folder by storing an empty key under the folder's own name.
            own = self.path(folder).rstrip("/")
            return {p.rpartition("/")[2]: n for p, n in sizes.items() if p.rstrip("/") != own}
        return {}

    def _names(self, folder: str) -> Iterable[str]:
        return self.sizes(folder)

    def _read(self, name: str) -> bytes:
        # s3fs fetches a large object in parts, which could come from two versions.
        return sync(self.fs.loop, self._call("get_object", name)["Body"].read)

    def _call(self, method: str, name: str, **arguments: object) -> dict[str, Any]:
        bucket, _, key = self.path(name).partition("/")
        return self.fs.call_s3(method, Bucket=bucket, Key=key, **arguments)

    def _tag(self, name: str) -> str:
        return self._call("head_object", name)["ETag"].strip('"')

    def _replace(self, name: str, data: bytes, tag: str | None) -> None:
        if (server := (self.fs, self.root)) not in self._quotes:
            self._quotes[server] = self._quote_that_works()
        if not self._put(name, data, tag, self._quotes[server]):
            raise Conflict(name)

    def _quote_that_works(self) -> str:
        """Try the conditions on a spare key. Ceph refuses a tag in quotes, and some ignore it."""
        name = f".unfinished/{uuid.uuid4().hex}"
        try:
            self._put(name, b"", None)
            for quote in () if self._put(name, b"", None) else ('"', ""):
                is_strict = not self._put(name, b"", "0" * 32, quote)
                if is_strict and self._put(name, b"", self._tag(name), quote):
                    return quote
        finally:
            with suppress(OSError):
                self._call("delete_object", name)
        raise FatalError(
            f"The server behind {self.url} ignores conditional writes, or refuses them all. An "
            "index needs them, so upgrade the server, or keep the index on a disk."
        )

    def _put(self, name: str, data: bytes, tag: str | None, quote: str = "") -> bool:
        """Say whether the condition held."""
        condition = {"IfMatch": f"{quote}{tag}{quote}"} if tag else {"IfNoneMatch": "*"}
        try:
            self._call("put_object", name, Body=data, **condition)
        except OSError as error:
            code = getattr(error.__cause__, "response", {}).get("Error", {}).get("Code")
            if code in {"PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey"}:
                return False
            if code in {"XMinioStorageFull", "XMinioAdminBucketQuotaExceeded", "QuotaExceeded"}:
                raise OSError(errno.ENOSPC, error.strerror) from error
            if code == "NotImplemented":
                raise OSError(errno.EROFS, "the server has no conditional writes") from error
            raise
        return True


def open_store(location: Location) -> Store:
    url = absolute(os.fspath(location))
    if (protocol := protocol_of(url)) not in {"", "s3", "s3a"}:
        raise UsageError(
            f"An index needs atomic writes, so it lies on a disk or on S3, not on {protocol}://."
        )
    fs, root = filesystem(url)
    return S3Store(fs, root, f"s3://{root}") if protocol else DiskStore(fs, root, root)
