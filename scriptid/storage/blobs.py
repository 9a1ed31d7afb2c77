"""Blobs: bytes that can be read by range, wherever they are stored. All are thread-safe."""

from __future__ import annotations

import io
import os
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from scriptid import limits
from scriptid.errors import UnreadablePage
from scriptid.storage import web
from scriptid.storage.filesystems import filesystem, storage_access
from scriptid.storage.listing import look_up
from scriptid.storage.urls import is_web, protocol_of

CHUNK_BYTES = 4 * 1024**2  # held in memory at a time while copying
LARGEST_READ_BYTES = 16 * CHUNK_BYTES  # of one request that a stream makes
HEAD_BYTES = 2048  # enough for a TAR header with a long name, or a TIFF directory


class Blob(ABC):
    """The bytes of one file. A subclass implements `fetch`."""

    def __init__(self, size: int, remote: bool = False) -> None:
        self._size = size
        self._head = b""
        self.remote = remote  # whether each read costs a round trip over the network

    @property
    def size(self) -> int:
        return self._size

    @abstractmethod
    def fetch(self, start: int, end: int) -> bytes:
        """Return the bytes from `start` up to `end`. The range is in bounds, and is not empty."""

    def read(self, start: int, end: int) -> bytes:
        """Return the bytes from `start` up to `end`, or fewer if the blob ends sooner."""
        end = min(end, self.size)
        limits.check(end - start, limits.FILE_BYTES, "bytes")
        return self.fetch(start, end) if 0 <= start < end else b""

    def whole(self, limit: int = limits.FILE_BYTES) -> bytes:
        """Return all the bytes, or raise `UnreadablePage` if there are more than `limit`."""
        limits.check(self.size, limit, "bytes")
        return self.read(0, self.size)

    def head(self) -> bytes:
        """Return the first `HEAD_BYTES` bytes, which are fetched only once."""
        if not self._head:
            self._head = self.read(0, HEAD_BYTES)
        return self._head

    def chunks(self) -> Iterator[bytes]:
        """Yield all the bytes, `CHUNK_BYTES` at a time."""
        for start in range(0, self.size, CHUNK_BYTES):
            yield self.read(start, start + CHUNK_BYTES)

    def stream(self, buffer_size: int = HEAD_BYTES) -> io.BufferedReader[Any]:
        """Return a new seekable file object, for a library that wants one."""
        return io.BufferedReader(_BlobStream(self), buffer_size)


def blob_at(url: str, rate: float, size: int = 0) -> Blob:
    """Open a path or URL.

    `rate` limits the requests a second to a web server. Giving the `size`, where that is known,
    saves a request to an object store.
    """
    if is_web(url):
        return StreamedBlob(lambda limit: web.download(url, rate, limit))
    if protocol_of(url):
        return RemoteBlob(url, size or look_up(url, rate).size)
    return LocalBlob(url)


def copy_to_temporary_file(
    chunks: Iterable[bytes], open_temporary: Callable[[], IO[bytes]]
) -> IO[bytes]:
    """Write bytes to a new temporary file. A full disk is a storage error, not a damaged page."""
    with storage_access("a temporary file"):
        file = open_temporary()
        file.writelines(chunks)
        file.flush()
    return file


def seek_target(offset: int, whence: int, *, position: int, size: int) -> int:
    """Return the position that `seek(offset, whence)` leads to in a file of this size."""
    if whence == os.SEEK_CUR:
        return position + offset
    if whence == os.SEEK_END:
        return size + offset
    return offset


class LocalBlob(Blob):
    """A file on a disk. Each read opens it again, so that threads share no file position."""

    def __init__(self, path: str) -> None:
        self.path = path
        with storage_access(path):
            super().__init__(Path(path).stat().st_size)

    def fetch(self, start: int, end: int) -> bytes:
        with storage_access(self.path), Path(self.path).open("rb") as file:
            file.seek(start)
            return file.read(end - start)


class RemoteBlob(Blob):
    """An object on S3, or on another file system of fsspec. Each read is one request."""

    def __init__(self, url: str, size: int) -> None:
        super().__init__(size, remote=True)
        self._url = url

    def fetch(self, start: int, end: int) -> bytes:
        fs, path = filesystem(self._url)
        with storage_access(self._url):
            return bytes(fs.cat_file(path, start=start, end=end))


class MemoryBlob(Blob):
    """Bytes that are in memory already."""

    def __init__(self, data: bytes) -> None:
        super().__init__(len(data))
        self._data = data

    def fetch(self, start: int, end: int) -> bytes:
        return self._data[start:end]


class SliceBlob(Blob):
    """A range of another blob, such as an uncompressed member of a TAR."""

    def __init__(self, container: Blob, start: int, size: int) -> None:
        if start + size > container.size:
            raise UnreadablePage("truncated: its container ends before it does")
        super().__init__(size, container.remote)
        self._container = container
        self._start = start

    def fetch(self, start: int, end: int) -> bytes:
        return self._container.read(self._start + start, self._start + end)


class StreamedBlob(Blob):
    """Bytes that can only be produced from their start, such as a download or a gzip stream.

    `produce` takes a limit on the number of bytes, and yields them in chunks. Reading a range, or
    asking for the size, first copies them all to a temporary file. `whole` needs no such copy.
    """

    def __init__(self, produce: Callable[[int], Iterator[bytes]]) -> None:
        super().__init__(0)
        self._produce = produce
        self._copy: IO[bytes] | None = None
        self._lock = threading.Lock()

    @property
    def size(self) -> int:
        with self._lock:
            return self._temporary_copy().seek(0, os.SEEK_END)

    def fetch(self, start: int, end: int) -> bytes:
        with self._lock:
            copy = self._temporary_copy()
            copy.seek(start)
            return copy.read(end - start)

    def whole(self, limit: int = limits.FILE_BYTES) -> bytes:
        if self._copy:
            return super().whole(limit)
        return b"".join(self._produce(limit))

    def _temporary_copy(self) -> IO[bytes]:
        """Return the copy on disk, which the first call makes. The caller holds the lock."""
        if not self._copy:
            self._copy = copy_to_temporary_file(self._produce(limits.FILE_BYTES), TemporaryFile)
            weakref.finalize(self, self._copy.close)
        return self._copy


class CachedTailBlob(Blob):
    """Keeps another blob's last bytes in memory, since a ZIP reader looks there several times."""

    def __init__(self, blob: Blob) -> None:
        super().__init__(blob.size)
        self._blob = blob
        self._tail_start = max(blob.size - HEAD_BYTES, 0)
        self._tail = blob.read(self._tail_start, blob.size)

    def fetch(self, start: int, end: int) -> bytes:
        if start < self._tail_start:
            return self._blob.fetch(start, end)
        return self._tail[start - self._tail_start : end - self._tail_start]


class _BlobStream(io.RawIOBase):
    """A blob as an unbuffered, read-only file with a position of its own."""

    def __init__(self, blob: Blob) -> None:
        self._blob = blob
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = seek_target(offset, whence, position=self._position, size=self._blob.size)
        if position < 0:
            raise OSError("seek before the start of the file")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        length = min(len(buffer), LARGEST_READ_BYTES)
        data = self._blob.read(self._position, self._position + length)
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def readall(self) -> bytes:
        data = self._blob.read(self._position, self._blob.size)
        self._position += len(data)
        return data
