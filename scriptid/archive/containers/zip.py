"""Reads ZIP files by range. Every use of `zipfile` beyond its documented interface is here."""

import struct
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from scriptid import limits
from scriptid.archive.references import File
from scriptid.errors import CHANGED, Unavailable, UnreadablePage, parsing
from scriptid.storage.blobs import CHUNK_BYTES, Blob, CachedTailBlob, SliceBlob, StreamedBlob

_ENCRYPTED, _UTF8_NAMES = 0x1, 0x800  # a ZIP member's flags
_LOCAL_HEADER = struct.Struct("<4s22xHH")  # signature, and the lengths of name and extra field
_LOCAL_EXTRA = 128  # covers the extra fields of common tools, so that a member takes one request
_DIRECTORY_BYTES = 200  # a member's entry in the directory, with a long name


class Zip:
    """A step into a ZIP is the member's name."""

    def __init__(self, blob: Blob) -> None:
        self._blob = blob
        with parsing("ZIP"):
            # The count is checked from the end record, before the directory fills memory.
            stream = CachedTailBlob(blob).stream()
            if end := zipfile._EndRecData(stream):  # type: ignore[attr-defined]
                _, _, _, _, count, directory, *_ = end
                limits.check(max(count, directory // _DIRECTORY_BYTES), limits.MEMBERS, "members")
            else:
                raise ValueError("the directory at its end is missing")
            members = zipfile.ZipFile(stream).infolist()
        self._members = {info.filename: info for info in members if not info.is_dir()}

    def files(self, container: File) -> list[File]:
        return [
            container.member(_zip_name(info), info.file_size, f"crc{info.CRC:08x}", name)
            for name, info in self._members.items()
        ]

    def open(self, name: str) -> Blob:
        if name not in self._members:
            raise Unavailable(CHANGED)
        info = self._members[name]
        if info.flag_bits & _ENCRYPTED:
            raise UnreadablePage("the ZIP needs a password")
        if info.compress_type == zipfile.ZIP_STORED:
            return _Stored(self._blob, info)
        return StreamedBlob(lambda limit: _unzipped(self._blob, info, limit))


def _zip_name(info: zipfile.ZipInfo) -> str:
    name = info.filename.replace("\\", "/")
    if not info.flag_bits & _UTF8_NAMES:
        with suppress(UnicodeError):  # macOS and Info-ZIP write UTF-8 without setting the flag
            return name.encode("cp437").decode()
    return name


def _data_start(header: bytes) -> int:
    with parsing("ZIP member"):
        signature, name, extra = _LOCAL_HEADER.unpack(header)
        if signature != b"PK\3\4":
            raise ValueError("its header is missing")
    return int(_LOCAL_HEADER.size + name + extra)


def _unzipped(blob: Blob, info: zipfile.ZipInfo, limit: int) -> Iterator[bytes]:
    """Yield a member's bytes, and check their CRC. `ZipFile.open` would serialise the threads."""
    limits.check(info.file_size, limit, "bytes")
    length = _LOCAL_HEADER.size + len(info.filename.encode()) + _LOCAL_EXTRA + info.compress_size
    stream = blob.stream(min(length, 16 * CHUNK_BYTES))
    with parsing("ZIP member"):
        stream.seek(info.header_offset)
        stream.seek(info.header_offset + _data_start(stream.read(_LOCAL_HEADER.size)))
        try:
            member = zipfile.ZipExtFile(stream, "r", info)
        except NotImplementedError as error:
            method = f"ZIP compression method {info.compress_type}"
            raise UnreadablePage(f"{method} is not supported: pack it with Deflate") from error
        while chunk := member.read(CHUNK_BYTES):
            yield chunk


class _Stored(Blob):
    """An uncompressed ZIP member: checked when it is read whole, and else read in place."""

    def __init__(self, container: Blob, info: zipfile.ZipInfo) -> None:
        super().__init__(info.file_size, container.remote)
        self._container, self._info = container, info

    @cached_property
    def _slice(self) -> SliceBlob:
        at = self._info.header_offset
        start = at + _data_start(self._container.read(at, at + _LOCAL_HEADER.size))
        return SliceBlob(self._container, start, self.size)

    def fetch(self, start: int, end: int) -> bytes:
        return self._slice.fetch(start, end)

    def whole(self, limit: int = limits.FILE_BYTES) -> bytes:
        return b"".join(_unzipped(self._container, self._info, limit))
