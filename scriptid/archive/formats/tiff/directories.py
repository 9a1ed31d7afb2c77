"""Reads the directory of one image in a TIFF, and cuts that image out as a TIFF of its own.

Decoders want a whole file in memory. This lets them have one page of a long or remote one.
tifffile cannot cut a page out, and on 28 real files it found the pages in 0.23 ms and 3.6 reads a
file, against 0.08 ms and 2.4 reads here. Listing does that for every TIFF.
"""

import math
import struct
from collections.abc import Iterator
from typing import NamedTuple

from scriptid import limits
from scriptid.archive.formats.tiff import tags
from scriptid.storage.blobs import CHUNK_BYTES, Blob

# The tags that say how the pixels are to be read. They go into digests in this order.
_CODING_TAGS = (
    tags.WIDTH,
    tags.HEIGHT,
    tags.BITS_PER_SAMPLE,
    tags.COMPRESSION,
    tags.PHOTOMETRIC,
    tags.FILL_ORDER,
    tags.ORIENTATION,
    tags.SAMPLES_PER_PIXEL,
    tags.PLANAR_CONFIGURATION,
    tags.PREDICTOR,
    tags.COLOUR_MAP,
    tags.TILE_WIDTH,
    tags.TILE_HEIGHT,
    tags.EXTRA_SAMPLES,
    tags.SAMPLE_FORMAT,
    tags.JPEG_TABLES,
)
# The tags of where the strips or tiles start, and of how long they are.
_SEGMENT_TAGS = {
    tags.STRIP_OFFSETS: tags.STRIP_BYTE_COUNTS,
    tags.TILE_OFFSETS: tags.TILE_BYTE_COUNTS,
}
# The offsets of old-style JPEG's tables. Their lengths are absent or unreliable.
_OLD_JPEG_TAGS = (
    tags.OLD_JPEG_HEADER,
    tags.OLD_JPEG_Q_TABLES,
    tags.OLD_JPEG_DC_TABLES,
    tags.OLD_JPEG_AC_TABLES,
)
_OLD_JPEG_TABLE_BYTES = 2048  # that are taken for each, at the least
# An image that is cut out keeps no later tag. Those hold metadata, at times megabytes of it.
_LAST_IMAGE_TAG = tags.REFERENCE_BLACK_WHITE
# Nor does it keep these. `Raster` applies the orientation, and the rest point outside the image.
_DROPPED_TAGS = {
    tags.ORIENTATION,
    tags.FREE_OFFSETS,
    tags.FREE_BYTE_COUNTS,
    tags.SUB_DIRECTORIES,
    tags.GLOBAL_PARAMETERS,
}
_UNITS_IN_AN_INCH = {tags.INCH: 1, tags.CENTIMETRE: 2.54}
_MOST_TAGS = 4096  # a directory that claims more is damaged

# TIFF's types of field, by their numbers, in the notation of `struct`. A pair is a fraction.
_INTEGER_TYPES = {1: "B", 3: "H", 4: "I", 8: "h", 9: "i", 16: "Q"}
_REAL_TYPES = {5: "II", 10: "ii", 11: "f", 12: "d"}
_OTHER_TYPES = {6: "b", 7: "B"}  # these are only copied. Text, of type 2, is not even read
_TYPE_BYTES = {
    number: struct.calcsize(f"<{layout}")
    for number, layout in (_INTEGER_TYPES | _REAL_TYPES | _OTHER_TYPES).items()
}
_LONG = 4  # the type of 32-bit integers
_LONG_8 = 16  # the type of 64-bit integers, which only BigTIFF has


class _Variant(NamedTuple):
    """How classic TIFF or BigTIFF lays out a file, in the notation of `struct`."""

    header: str  # gives the offset of the first directory
    entry_count: str
    entry: str  # a tag and a `_Field`
    offset: str


_CLASSIC = _Variant(header="4xI", entry_count="H", entry="HHI4s", offset="I")
_BIG = _Variant(header="8xQ", entry_count="Q", entry="HHQ8s", offset="Q")
_CLASSIC_VERSION = 42
_CLASSIC_HEADER_BYTES = 8
_CLASSIC_INLINE_BYTES = 4  # a longer value lies outside its entry


class _Field(NamedTuple):
    """A directory's entry for one tag."""

    type: int
    length: int  # the number of values
    inline: bytes  # the values if they fit here, and otherwise their offset


class Directory:
    """One image of a TIFF: that at `offset`, or else the first.

    Damage raises `struct.error` or `ValueError`.
    """

    def __init__(self, blob: Blob, offset: int | None = None) -> None:
        self.blob = blob
        self._stream = blob.stream()
        head = blob.head()
        self._byte_order = "<" if head.startswith(b"II") else ">"
        self._variant = _BIG if b"+" in head[2:4] else _CLASSIC
        self.offset: int = offset or self._unpack(self._variant.header, head)[0]

        self._stream.seek(min(self.offset, blob.size))
        (entry_count,) = self._read(self._variant.entry_count)
        if not self.offset or not 0 < entry_count <= _MOST_TAGS:
            raise ValueError("the directory of a page is missing")
        self._fields: dict[int, _Field] = {}
        for _ in range(entry_count):
            tag, field_type, length, inline = self._read(self._variant.entry)
            if field_type in _TYPE_BYTES:
                self._fields[tag] = _Field(field_type, length, inline)
        (self.next_offset,) = self._read(self._variant.offset)  # 0 after the last directory

        self.width = self.number(tags.WIDTH)
        self.height = self.number(tags.HEIGHT)
        self.size = (self.width, self.height)
        if not all(self.size):
            raise ValueError("a page has no size")

    def number(self, tag: int, default: int = 0) -> int:
        """Return the first integer of a tag, or the default if it has none."""
        integers = self._integers(tag)
        return integers[0] if integers else default

    @property
    def is_gray(self) -> bool:
        """Whether the image is gray or bitonal, in either polarity."""
        return self.number(tags.PHOTOMETRIC) <= tags.BLACK_IS_ZERO

    @property
    def dpi(self) -> tuple[float, float]:
        """The resolutions across and down, or zeros if the file states none."""
        units = _UNITS_IN_AN_INCH.get(self.number(tags.RESOLUTION_UNIT, tags.INCH), 0)
        return units * self._real(tags.X_RESOLUTION), units * self._real(tags.Y_RESOLUTION)

    def digest_parts(self) -> Iterator[object]:
        """Yield the resolution, the tags that say how to read the pixels, and the encoded pixels.

        None of these depends on where the image lies in its file. A value of 1 is the default of
        most tags, and writers differ in whether they state it, so it counts as no value.
        """
        yield [round(each) if each > 1 else 0 for each in self.dpi]
        for tag in _CODING_TAGS:
            if tag in self._fields:
                values = self._integers(tag) or self._value_bytes(tag)
                if any(value != 1 for value in values):
                    yield (tag, values)
        first, last = self.extent()
        stream = self.blob.stream(buffer_size=max(min(last - first, CHUNK_BYTES), 1))
        for start, end in self._data_ranges():
            stream.seek(start)
            for offset in range(start, end, CHUNK_BYTES):
                yield stream.read(min(CHUNK_BYTES, end - offset))

    def as_own_file(self) -> bytes:
        """Return a classic TIFF that holds only this image.

        It has a header, the directory, the values that do not fit in their entries, and the pixels.
        """
        start, end = self.extent()
        pixels = self.blob.read(start, end)
        kept = sorted(
            tag for tag in self._fields if tag <= _LAST_IMAGE_TAG and tag not in _DROPPED_TAGS
        )
        directory_layout = _CLASSIC.entry_count + _CLASSIC.entry * len(kept) + _CLASSIC.offset
        values_start = _CLASSIC_HEADER_BYTES + struct.calcsize(f"<{directory_layout}")
        # This leaves room for each value either as it is, or rewritten as 32-bit integers.
        room = sum(
            len(self._value_bytes(tag)) + _TYPE_BYTES[_LONG] * self._fields[tag].length
            for tag in kept
        )
        pixels_start = values_start + room

        entries = []
        values = bytearray()
        for tag in kept:
            field_type, value = self._moved_value(tag, shift=pixels_start - start)
            inline = value
            if len(value) > _CLASSIC_INLINE_BYTES:
                inline = self._pack(_CLASSIC.offset, values_start + len(values))
                values += value
            length = self._fields[tag].length
            entries.append(self._pack(_CLASSIC.entry, tag, field_type, length, inline))
        front = [
            self.blob.head()[:2],  # the byte order
            self._pack("HI", _CLASSIC_VERSION, _CLASSIC_HEADER_BYTES),
            self._pack(_CLASSIC.entry_count, len(entries)),
            *entries,
            self._pack(_CLASSIC.offset, 0),  # no further directory
            bytes(values),
        ]
        return b"".join(front).ljust(pixels_start, b"\0") + pixels

    def extent(self) -> tuple[int, int]:
        """Return where the encoded pixels start and end, or raise if the file is cut short."""
        starts, ends = zip(*self._data_ranges(), strict=True)
        return min(starts), max(ends)

    def _moved_value(self, tag: int, shift: int) -> tuple[int, bytes]:
        """Return a tag's type and value for a classic TIFF, whose pixels have moved by `shift`."""
        field = self._fields[tag]
        if tag in _SEGMENT_TAGS or tag in _OLD_JPEG_TAGS:
            offsets = (offset + shift if offset else 0 for offset in self._integers(tag))
            return _LONG, self._pack(f"{field.length}I", *offsets)
        if field.type == _LONG_8:
            return _LONG, self._pack(f"{field.length}I", *self._integers(tag))
        return field.type, self._value_bytes(tag)

    def _data_ranges(self) -> list[tuple[int, int]]:
        """Return the start and the end of each strip or tile, and of old-style JPEG's tables."""
        file_size = self.blob.size
        ranges = []
        for offsets_tag, lengths_tag in _SEGMENT_TAGS.items():
            starts = self._integers(offsets_tag)
            lengths = self._integers(lengths_tag)
            if not any(lengths):  # old writers leave them out, and readers go to the file's end
                lengths = tuple(max(file_size - start, 0) for start in starts)
            pairs = zip(starts, lengths, strict=False)
            ranges += [(start, start + length) for start, length in pairs if start]
        if any(end > file_size for _, end in ranges):
            raise ValueError("the file ends before its pixels do")
        for tag in _OLD_JPEG_TAGS:
            for start in filter(None, self._integers(tag)):
                length = max(self.number(tags.OLD_JPEG_HEADER_LENGTH), _OLD_JPEG_TABLE_BYTES)
                ranges.append((start, start + length))
        if not ranges:
            raise ValueError("a page has no pixels")
        return ranges

    def _real(self, tag: int) -> float:
        """Return a tag's first value, be it a fraction, a float or an integer, or else 0."""
        field = self._fields.get(tag)
        if not field or not field.length or field.type not in _REAL_TYPES:
            return self.number(tag)
        parts = self._unpack(_REAL_TYPES[field.type], self._value_bytes(tag))
        numerator = parts[0]
        denominator = parts[1] if len(parts) > 1 else 1
        return numerator / denominator if denominator and math.isfinite(numerator) else 0

    def _integers(self, tag: int) -> tuple[int, ...]:
        """Return a tag's values, or none if it is absent or not of an integer type."""
        field = self._fields.get(tag)
        if not field or field.type not in _INTEGER_TYPES:
            return ()
        return self._unpack(f"{field.length}{_INTEGER_TYPES[field.type]}", self._value_bytes(tag))

    def _value_bytes(self, tag: int) -> bytes:
        """Return a tag's values as they are stored, from its entry or from where that points."""
        field = self._fields[tag]
        size = _TYPE_BYTES[field.type] * field.length
        if size <= len(field.inline):
            return field.inline[:size]
        (offset,) = self._unpack(self._variant.offset, field.inline)
        if offset + size > self.blob.size:
            raise ValueError("the file ends before its tags do")
        limits.check(size, limits.METADATA_BYTES, "bytes in a tag")
        self._stream.seek(offset)
        return bytes(self._stream.read(size))

    def _read(self, layout: str) -> tuple:
        """Read and unpack the stream's next bytes."""
        size = struct.calcsize(self._byte_order + layout)
        return self._unpack(layout, self._stream.read(size))

    def _unpack(self, layout: str, data: bytes) -> tuple:
        return struct.unpack_from(self._byte_order + layout, data)

    def _pack(self, layout: str, *values: object) -> bytes:
        return struct.pack(self._byte_order + layout, *values)
