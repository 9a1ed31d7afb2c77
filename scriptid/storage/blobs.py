"""Bytes that can be read by range, wherever they lie. Any thread may read any blob."""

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
from scriptid.storage.filesystems import filesystem, reaching
from scriptid.storage.listing import look_up
from scriptid.storage.urls import is_web, protocol_of

CHUNK = 4 * 1024**2  # bytes in memory at a time while copying
PEEK = 2048  # one request gets a TAR header with its long name, or a TIFF directory


class Blob(ABC):
    def __init__(self, size: int, remote: bool = False) -> None:
        self._size, self._head = size, b""
        self.remote = remote  # whether each read costs a round trip

    @property
    def size(self) -> int:
        return self._size

    @abstractmethod
    def fetch(self, start: int, end: int) -> bytes:
        """Return a range that is not empty, and lies within the blob."""

    def read(self, start: int, end: int) -> bytes:
        end = min(end, self.size)
        limits.check(end - start, limits.FILE_BYTES, "bytes")
        return self.fetch(start, end) if 0 <= start < end else b""

    def whole(self, limit: int = limits.FILE_BYTES) -> bytes:
        limits.check(self.size, limit, "bytes")
        return self.read(0, self.size)

    def head(self) -> bytes:
        self._head = self._head or self.read(0, PEEK)
        return self._head

    def chunks(self) -> Iterator[bytes]:
        return (self.read(at, at + CHUNK) for at in range(0, self.size, CHUNK))

    def stream(self, buffer: int = PEEK) -> io.BufferedReader[Any]:
        return io.BufferedReader(_Stream(self), buffer)


def spill(chunks: Iterable[bytes], temporary: Callable[[], IO[bytes]]) -> IO[bytes]:
    """Write bytes to a new temporary file, and blame no page for a full disk."""
    with reaching("a temporary file"):
        file = temporary()
        file.writelines(chunks)
        file.flush()
    return file


def blob_at(url: str, rate: float, size: int = 0) -> Blob:
    """Open a path or URL. Giving its size, where that is known, saves a request."""
    if is_web(url):
        return Streamed(lambda limit: web.download(url, rate, limit))
    return Remote(url, size or look_up(url, rate).size) if protocol_of(url) else Local(url)


class Local(Blob):
    def __init__(self, path: str) -> None:
        self.path = path
        with reaching(path):
            super().__init__(Path(path).stat().st_size)

    def fetch(self, start: int, end: int) -> bytes:
        with reaching(self.path), Path(self.path).open("rb") as file:
            file.seek(start)
            return file.read(end - start)


class Remote(Blob):
    def __init__(self, url: str, size: int) -> None:
        super().__init__(size, remote=True)
        self._url = url

    def fetch(self, start: int, end: int) -> bytes:
        store, path = filesystem(self._url)
        with reaching(self._url):
            return bytes(store.cat_file(path, start=start, end=end))


class Memory(Blob):
    def __init__(self, data: bytes) -> None:
        super().__init__(len(data))
        self._data = data

    def fetch(self, start: int, end: int) -> bytes:
        return self._data[start:end]


class Slice(Blob):
    """A member that lies uncompressed in its container."""

    def __init__(self, container: Blob, start: int, size: int) -> None:
        if start + size > container.size:
            raise UnreadablePage("truncated: its container ends before it does")
        super().__init__(size, container.remote)
        self._container, self._start = container, start

    def fetch(self, start: int, end: int) -> bytes:
        return self._container.read(self._start + start, self._start + end)


class Streamed(Blob):
    """Bytes that come only from their start. The first read by range copies them to disk."""

    def __init__(self, produce: Callable[[int], Iterator[bytes]]) -> None:
        super().__init__(0)
        self._produce = produce  # takes the most bytes that it may yield
        self._copy: IO[bytes] | None = None
        self._turn = threading.Lock()

    @property
    def size(self) -> int:
        with self._turn:
            return self._copied().seek(0, os.SEEK_END)

    def fetch(self, start: int, end: int) -> bytes:
        with self._turn:
            self._copied().seek(start)
            return self._copied().read(end - start)

    def whole(self, limit: int = limits.FILE_BYTES) -> bytes:
        return super().whole(limit) if self._copy else b"".join(self._produce(limit))

    def _copied(self) -> IO[bytes]:
        if not self._copy:
            self._copy = spill(self._produce(limits.FILE_BYTES), TemporaryFile)
            weakref.finalize(self, self._copy.close)
        return self._copy


class Tailed(Blob):
    """Keeps the last bytes at hand, where a ZIP's reader looks several times."""

    def __init__(self, blob: Blob) -> None:
        super().__init__(blob.size)
        self._blob, self._start = blob, max(blob.size - PEEK, 0)
        self._tail = blob.read(self._start, blob.size)

    def fetch(self, start: int, end: int) -> bytes:
        if start < self._start:
            return self._blob.fetch(start, end)
        return self._tail[start - self._start : end - self._start]


class _Stream(io.RawIOBase):
    def __init__(self, blob: Blob) -> None:
        self._blob, self._position = blob, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self._blob.size)[whence]
        if position < 0:
            raise OSError("seek before the start of the file")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        data = self._blob.read(self._position, self._position + min(len(buffer), 16 * CHUNK))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def readall(self) -> bytes:
        data = self._blob.read(self._position, self._blob.size)
        self._position += len(data)
        return data
