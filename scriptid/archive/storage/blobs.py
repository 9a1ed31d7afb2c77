"""Bytes that can be read by range, wherever they lie. Any thread may read any blob."""

from __future__ import annotations

import io
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any

from scriptid.archive import limits
from scriptid.archive.storage import web
from scriptid.archive.storage.filesystems import filesystem, reaching
from scriptid.archive.storage.listing import look_up
from scriptid.archive.storage.urls import is_web, protocol_of
from scriptid.errors import UnreadablePage

CHUNK = 4 * 1024**2  # bytes in memory at a time while copying
PEEK = 2048  # one request gets a TAR header with its long name, or a TIFF directory


class Blob(ABC):
    remote = False  # whether each read costs a round trip
    _copy: IO[bytes] | None = None

    @property
    @abstractmethod
    def size(self) -> int: ...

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
        return self.read(0, PEEK)

    def chunks(self, start: int = 0, end: int | None = None) -> Iterator[bytes]:
        end = self.size if end is None else end
        return (self.read(at, min(at + CHUNK, end)) for at in range(start, end, CHUNK))

    def stream(self, buffer: int = PEEK) -> io.BufferedReader[Any]:
        return io.BufferedReader(_Stream(self), buffer)

    def on_disk(self) -> str:
        """Return the path of a file with these bytes, which lasts as long as the blob."""
        if self._copy is None:
            with reaching("a temporary file"):
                copy = NamedTemporaryFile(prefix="scriptid-")  # noqa: SIM115
            for chunk in self.chunks():
                with reaching(copy.name):
                    copy.write(chunk)
                    copy.flush()
            self._copy = copy
        return self._copy.name


def blob_at(url: str, rate: float, size: int = 0) -> Blob:
    """Open a path or URL. Giving its size, where that is known, saves a request."""
    if is_web(url):
        return Streamed(lambda limit: web.download(url, rate, limit), remote=True)
    return Remote(url, size or look_up(url, rate).size) if protocol_of(url) else Local(url)


class Local(Blob):
    def __init__(self, path: str) -> None:
        self._path = path
        with reaching(path):
            self._size = os.stat(path).st_size  # noqa: PTH116 (a Path costs more than the call)

    @property
    def size(self) -> int:
        return self._size

    def fetch(self, start: int, end: int) -> bytes:
        with reaching(self._path), Path(self._path).open("rb") as file:
            file.seek(start)
            return file.read(end - start)

    def on_disk(self) -> str:
        return self._path


class Remote(Blob):
    remote = True

    def __init__(self, url: str, size: int) -> None:
        self._url, self._size = url, size

    @property
    def size(self) -> int:
        return self._size

    def fetch(self, start: int, end: int) -> bytes:
        store, path = filesystem(self._url)
        with reaching(self._url):
            return bytes(store.cat_file(path, start=start, end=end))


class Memory(Blob):
    def __init__(self, data: bytes) -> None:
        self._data = data

    @property
    def size(self) -> int:
        return len(self._data)

    def fetch(self, start: int, end: int) -> bytes:
        return self._data[start:end]


class Slice(Blob):
    """A member that lies uncompressed in its container."""

    def __init__(self, container: Blob, start: int, size: int) -> None:
        if start + size > container.size:
            raise UnreadablePage("truncated: its container ends before it does")
        self._container, self._start, self._size = container, start, size
        self.remote = container.remote

    @property
    def size(self) -> int:
        return self._size

    def fetch(self, start: int, end: int) -> bytes:
        return self._container.read(self._start + start, self._start + end)


class Streamed(Blob):
    """Bytes that come only from their start. The first read by range copies them to disk."""

    def __init__(self, produce: Callable[[int], Iterator[bytes]], remote: bool) -> None:
        self._produce = produce  # takes the most bytes that it may yield
        self._copying = threading.Lock()
        self.remote = remote

    @property
    def size(self) -> int:
        return self._local().size

    def fetch(self, start: int, end: int) -> bytes:
        return self._local().fetch(start, end)

    def whole(self, limit: int = limits.FILE_BYTES) -> bytes:
        return super().whole(limit) if self._copy else b"".join(self._produce(limit))

    def chunks(self, start: int = 0, end: int | None = None) -> Iterator[bytes]:
        if start == 0 and end is None:
            return self._produce(limits.FILE_BYTES)
        return super().chunks(start, end)

    def _local(self) -> Local:
        with self._copying:
            return Local(self.on_disk())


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
        data = self._blob.read(self._position, self._position + len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def readall(self) -> bytes:
        return self.read(max(self._blob.size - self._position, 0)) or b""
