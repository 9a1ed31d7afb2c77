"""Reads TAR files, plain or compressed."""

import bz2
import gzip
import lzma
import posixpath
import tarfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from scriptid import limits
from scriptid.archive.references import File
from scriptid.errors import CHANGED, Unavailable, parsing
from scriptid.storage.blobs import CHUNK_BYTES, Blob, SliceBlob, StreamedBlob
from scriptid.storage.prefetch import with_read_ahead

_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {  # by the file's first bytes
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


class Tar:
    """An open TAR. A compressed one is unpacked to a temporary file when it is first read.

    A member's step in `File.steps` is its header's offset and its name, so that opening it needs no
    walk through the TAR.
    """

    def __init__(self, blob: Blob) -> None:
        self._blob = blob
        for signature, decompressor in _DECOMPRESSORS.items():
            if blob.head().startswith(signature):
                self._blob = StreamedBlob(partial(_decompressed, decompressor, blob))

    def files(self, container: File) -> list[File]:
        """List the members of `container`, which is this TAR. A link stands for its target."""
        members: dict[str, tarfile.TarInfo] = {}  # by name, the header of the bytes that it means
        links: dict[str, str] = {}  # by name, the target
        with parsing("TAR"):
            for count, info in enumerate(self._open_at(0), 1):
                limits.check(count, limits.MEMBERS, "members")
                if info.isreg():
                    members[info.name] = info
                elif info.islnk() and info.linkname in members:  # a hard link
                    members[info.name] = members[info.linkname]
                elif info.issym() or info.islnk():
                    target = posixpath.join(posixpath.dirname(info.name), info.linkname)
                    links[info.name] = posixpath.normpath(target)
            by_normal_name = {posixpath.normpath(name): info for name, info in members.items()}
            for name, target in links.items():
                if target in by_normal_name:
                    members[name] = by_normal_name[target]
            files = [_member(container, name, info) for name, info in members.items()]
        return files + [_broken_link(container, name) for name in links if name not in members]

    def open(self, step: tuple[int, str]) -> Blob:
        """Open a member, or raise `Unavailable` if it is no longer where it was listed."""
        offset, name = step
        with suppress(tarfile.TarError):
            info = self._open_at(offset).next()
            if info and info.name == name:
                return SliceBlob(self._blob, info.offset_data, info.size)
        raise Unavailable(CHANGED)

    def _open_at(self, offset: int) -> tarfile.TarFile:
        stream = self._blob.stream()
        stream.seek(offset)
        return tarfile.TarFile(fileobj=stream, tarinfo=_StrictHeader)


def _member(container: File, name: str, info: tarfile.TarInfo) -> File:
    # A TAR has no checksums of its members, so any may have changed whenever the TAR has.
    stamp = f"{int(info.mtime)}|{container.version}"
    return container.member(name, size=info.size, stamp=stamp, step=(info.offset, info.name))


def _broken_link(container: File, name: str) -> File:
    link = container.member(name, size=0, stamp="link", step=0)
    return link._replace(error="the link leads to no file in the TAR")


def _decompressed(decompressor: Callable[[Any], Any], blob: Blob, limit: int) -> Iterator[bytes]:
    """Yield a compressed file's content in chunks, and raise once it passes `limit` bytes."""
    with parsing("TAR"), decompressor(with_read_ahead(blob).stream(CHUNK_BYTES)) as stream:
        while chunk := stream.read(CHUNK_BYTES):
            limits.check(stream.tell(), limit, "bytes once it is decompressed")
            yield chunk


class _StrictHeader(tarfile.TarInfo):
    """Raises on a broken or missing header, which `tarfile` would take for the end of the TAR."""

    @classmethod
    def fromtarfile(cls, tar: tarfile.TarFile) -> Any:
        try:
            return super().fromtarfile(tar)
        except tarfile.EOFHeaderError:  # type: ignore[attr-defined]
            raise  # the proper end
        except tarfile.HeaderError as error:
            raise tarfile.ReadError(str(error)) from error
