"""Reads TAR files, plain or compressed."""

import bz2
import gzip
import lzma
import tarfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from posixpath import dirname, join, normpath
from typing import Any

from scriptid import limits
from scriptid.archive.references import File
from scriptid.errors import CHANGED, Unavailable, parsing
from scriptid.storage.blobs import CHUNK_BYTES, Blob, SliceBlob, StreamedBlob
from scriptid.storage.prefetch import with_read_ahead

_COMPRESSIONS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


class Tar:
    """A step into a TAR is the header's offset and the name, so that no reader walks it again."""

    def __init__(self, blob: Blob) -> None:
        head = blob.head()
        opens = next((how for mark, how in _COMPRESSIONS.items() if head.startswith(mark)), None)
        self._blob = StreamedBlob(partial(_decompressed, opens, blob)) if opens else blob

    def files(self, container: File) -> list[File]:
        places: dict[str, tuple[int, str, object]] = {}
        links: dict[str, str] = {}
        with parsing("TAR"):
            for count, info in enumerate(self._from(0), 1):
                limits.check(count, limits.MEMBERS, "members")
                if info.isreg():
                    # With no checksum, a member may have changed whenever its container has.
                    stamp = f"{int(info.mtime)}|{container.version}"
                    places[info.name] = info.size, stamp, (info.offset, info.name)
                elif info.islnk() and info.linkname in places:  # a second name for the same bytes
                    places[info.name] = places[info.linkname]
                elif info.issym() or info.islnk():
                    links[info.name] = normpath(join(dirname(info.name), info.linkname))
        targets = {normpath(name): place for name, place in places.items()}
        places |= {name: targets[target] for name, target in links.items() if target in targets}
        lost = (container.member(name, 0, "link", 0) for name in links if name not in places)
        files = [container.member(name, *place) for name, place in places.items()]
        return files + [
            file._replace(error="the link leads to no file in the TAR") for file in lost
        ]

    def open(self, step: tuple[int, str]) -> Blob:
        offset, name = step
        with suppress(tarfile.TarError):
            info = self._from(offset).next()
            if info and info.name == name:
                return SliceBlob(self._blob, info.offset_data, info.size)
        raise Unavailable(CHANGED)

    def _from(self, offset: int) -> tarfile.TarFile:
        stream = self._blob.stream()
        stream.seek(offset)
        return tarfile.TarFile(fileobj=stream, tarinfo=_Header)


def _decompressed(opens: Callable[[Any], Any], blob: Blob, limit: int) -> Iterator[bytes]:
    with parsing("TAR"), opens(with_read_ahead(blob).stream(CHUNK_BYTES)) as stream:
        while chunk := stream.read(CHUNK_BYTES):
            limits.check(stream.tell(), limit, "bytes once it is decompressed")
            yield chunk


class _Header(tarfile.TarInfo):
    """Reports a broken or missing header, which `tarfile` takes for the end of the archive."""

    @classmethod
    def fromtarfile(cls, tar: tarfile.TarFile) -> Any:
        try:
            return super().fromtarfile(tar)
        except tarfile.EOFHeaderError:  # type: ignore[attr-defined]
            raise
        except tarfile.HeaderError as error:
            raise tarfile.ReadError(str(error)) from error
