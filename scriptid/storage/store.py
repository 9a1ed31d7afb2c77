"""The index's folder, on a disk or on S3, whose files are replaced whole or not at all."""

import errno
import hashlib
import os
import shutil
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from fsspec import AbstractFileSystem
from fsspec.core import split_protocol, url_to_fs

from scriptid.errors import ScriptidError, UsageError
from scriptid.storage.retries import Outage, retry_on_outage

Location = str | os.PathLike[str]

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
        with self._explained():
            try:
                return self.fs.cat_file(self.path(name))
            except FileNotFoundError:
                return None

    def read_tagged(self, name: str) -> tuple[bytes | None, str | None]:
        # The tag comes first: if it is older than the content, a replacement fails safely.
        tag = self.tag(name)
        return (self.read(name) if tag else None), tag

    def names(self, folder: str = "") -> list[str]:
        """Return the names of what lies directly in a folder."""
        with self._explained():
            try:
                paths = self.fs.ls(self.path(folder), detail=False)
            except FileNotFoundError:
                return []
        # S3 consoles make a folder by storing an empty key under the folder's own name.
        own = self.path(folder).rstrip("/")
        return sorted(path.rpartition("/")[2] for path in paths if path.rstrip("/") != own)

    def tag(self, name: str) -> str | None:
        with self._explained():
            try:
                return self._tag(name)
            except FileNotFoundError:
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
                raise ScriptidError(
                    f"Something else is writing to {self.url}/{name}. "
                    "Stop that, and run the same command again."
                ) from None

    @abstractmethod
    def sweep(self) -> None:
        """Delete the temporary files of writers that died."""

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
            kind = ScriptidError if lasting else Outage
            raise kind(f"Cannot use the index at {self.url}: {error}") from error


class DiskStore(Store):
    def sweep(self) -> None:
        shutil.rmtree(self.path(".unfinished"), ignore_errors=True)

    def _tag(self, name: str) -> str:
        # File times are too coarse, and too long cached by NFS, to tell two versions apart.
        return hashlib.sha256(Path(self.path(name)).read_bytes()).hexdigest()

    def _replace(self, name: str, data: bytes, tag: str | None) -> None:
        target, draft = Path(self.path(name)), Path(self.path(f".unfinished/{uuid.uuid4().hex}"))
        for folder in (target.parent, draft.parent):
            folder.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            with FileLock(self.path(".renaming")):
                if self.tag(name) != tag or not draft.exists():  # or swept by a newer run
                    raise Conflict(name)
                draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


class S3Store(Store):
    def sweep(self) -> None:
        """A PUT that is cut short leaves nothing."""

    def _call(self, method: str, name: str, **arguments: object) -> dict[str, str]:
        bucket, _, key = self.path(name).partition("/")
        return self.fs.call_s3(method, Bucket=bucket, Key=key, **arguments)

    def _tag(self, name: str) -> str:
        return self._call("head_object", name)["ETag"]

    def _replace(self, name: str, data: bytes, tag: str | None) -> None:
        condition = {"IfMatch": tag} if tag else {"IfNoneMatch": "*"}
        try:
            self._call("put_object", name, Body=data, **condition)
        except OSError as error:
            code = getattr(error.__cause__, "response", {}).get("Error", {}).get("Code")
            if code in {"PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey"}:
                raise Conflict(name) from error
            if code in {"XMinioStorageFull", "XMinioAdminBucketQuotaExceeded", "QuotaExceeded"}:
                raise OSError(errno.ENOSPC, error.strerror) from error
            raise


def open_store(location: Location) -> Store:
    url = os.fspath(location)
    protocol, path = split_protocol(url)
    if protocol in {None, "file", "local"}:
        root = Path(path).expanduser().resolve().as_posix()
        return DiskStore(url_to_fs("file://")[0], root, root)
    if protocol in {"s3", "s3a"}:
        # A cached listing would hide other writers, and read-ahead fetches unwanted columns.
        fs, root = url_to_fs(
            url, use_listings_cache=False, default_cache_type="none", skip_instance_cache=True
        )
        return S3Store(fs, root, f"s3://{root}")
    raise UsageError(
        f"An index needs atomic writes, so it lies on a disk or on S3, and not on {protocol}://."
    )
