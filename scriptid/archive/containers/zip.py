"""Reads ZIP files by range. Every use of `zipfile` beyond its documented interface is here."""

import struct
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import IO

from scriptid import limits
from scriptid.archive.references import File
from scriptid.errors import CHANGED, Unavailable, UnreadablePage, parsing
from scriptid.storage.blobs import (
    CHUNK_BYTES,
    LARGEST_READ_BYTES,
    Blob,
    CachedTailBlob,
    SliceBlob,
    StreamedBlob,
)

# A member's flags.
_ENCRYPTED = 0x1
_UTF8_NAME = 0x800
# What stands before a member's data: a signature, and the lengths of its name and its extra field.
_LOCAL_HEADER = struct.Struct("<4s22xHH")
_LOCAL_SIGNATURE = b"PK\3\4"
_EXTRA_FIELD_BYTES = 128  # covers those of common tools, so that a member takes one request
_DIRECTORY_ENTRY_BYTES = 200  # of a member with a long name


class Zip:
    """An open ZIP. A member's step in `File.steps` is its name as `zipfile` gives it."""

    def __init__(self, blob: Blob) -> None:
        self._blob = blob
        with parsing("ZIP"):
            stream = CachedTailBlob(blob).stream()
            _check_member_count(stream)
            members = zipfile.ZipFile(stream).infolist()
        self._members = {info.filename: info for info in members if not info.is_dir()}

    def files(self, container: File) -> list[File]:
        """List the members of `container`, which is this ZIP."""
        return [
            container.member(
                _readable_name(info), size=info.file_size, stamp=f"crc{info.CRC:08x}", step=name
            )
            for name, info in self._members.items()
        ]

    def open(self, name: str) -> Blob:
        """Open a member, or raise `Unavailable` if it has gone since it was listed."""
        if name not in self._members:
            raise Unavailable(CHANGED)
        info = self._members[name]
        if info.flag_bits & _ENCRYPTED:
            raise UnreadablePage("the ZIP needs a password")
        if info.compress_type == zipfile.ZIP_STORED:
            return _UncompressedMember(self._blob, info)
        return StreamedBlob(partial(_unzipped, self._blob, info))


def _check_member_count(stream: IO[bytes]) -> None:
    """Apply the limit on members from the ZIP's end record, before its directory fills memory."""
    end_record = zipfile._EndRecData(stream)  # type: ignore[attr-defined]
    if not end_record:
        raise ValueError("the directory at its end is missing")
    _, _, _, _, stated_count, directory_bytes, *_ = end_record
    count = max(stated_count, directory_bytes // _DIRECTORY_ENTRY_BYTES)  # the first may be wrong
    limits.check(count, limits.MEMBERS, "members")


def _readable_name(info: zipfile.ZipInfo) -> str:
    """Return a member's name with forward slashes, and as UTF-8 wherever it is valid as that."""
    name = info.filename.replace("\\", "/")
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS and Info-ZIP write UTF-8 without setting the flag
            return name.encode("cp437").decode()
    return name


def _data_offset(info: zipfile.ZipInfo, local_header: bytes) -> int:
    """Return where in the ZIP a member's data starts."""
    with parsing("ZIP member"):
        signature, name_length, extra_length = _LOCAL_HEADER.unpack(local_header)
        if signature != _LOCAL_SIGNATURE:
            raise ValueError("its header is missing")
    return int(info.header_offset + _LOCAL_HEADER.size + name_length + extra_length)


def _unzipped(blob: Blob, info: zipfile.ZipInfo, limit: int) -> Iterator[bytes]:
    """Yield a member's bytes, and check their CRC.

    Each call has its own stream, since `ZipFile.open` would make threads take turns on one.
    """
    limits.check(info.file_size, limit, "bytes")
    header_bytes = _LOCAL_HEADER.size + len(info.filename.encode()) + _EXTRA_FIELD_BYTES
    stream = blob.stream(buffer_size=min(header_bytes + info.compress_size, LARGEST_READ_BYTES))
    with parsing("ZIP member"):
        stream.seek(info.header_offset)
        stream.seek(_data_offset(info, stream.read(_LOCAL_HEADER.size)))
        try:
            member = zipfile.ZipExtFile(stream, "r", info)
        except NotImplementedError as error:
            method = f"ZIP compression method {info.compress_type}"
            raise UnreadablePage(f"{method} is not supported: pack it with Deflate") from error
        while chunk := member.read(CHUNK_BYTES):
            yield chunk


class _UncompressedMember(Blob):
    """A member that is read in place by range. Its CRC is checked only when it is read whole."""

    def __init__(self, container: Blob, info: zipfile.ZipInfo) -> None:
        super().__init__(info.file_size, container.remote)
        self._container = container
        self._info = info

    @cached_property
    def _data(self) -> Blob:
        start = self._info.header_offset
        local_header = self._container.read(start, start + _LOCAL_HEADER.size)
        return SliceBlob(self._container, _data_offset(self._info, local_header), self.size)

    def fetch(self, start: int, end: int) -> bytes:
        return self._data.fetch(start, end)

    def whole(self, limit: int = limits.FILE_BYTES) -> bytes:
        return b"".join(_unzipped(self._container, self._info, limit))
