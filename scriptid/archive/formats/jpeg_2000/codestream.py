"""Reads and edits the main header of a JPEG 2000 codestream (ITU-T T.800, annex A).

Pillow tells neither the number of resolution levels nor the colour transform, and no decoder has a
setting that leaves out bit planes.
"""

import struct
from collections.abc import Iterator
from typing import NamedTuple

CODESTREAM_START = b"\xff\x4f\xff\x51"  # the markers SOC and SIZ

_CODING_STYLE = 0xFF52  # COD
_COMPONENT_STYLE = 0xFF53  # COC
_QUANTISATION = 0xFF5C  # QCD
_FIRST_TILE = 0xFF90  # SOT, which ends the main header

# The fields of SIZ, as offsets from the start of the codestream.
_CAPABILITIES_AT = 6
_EXTENT_AT = 8
_FIRST_DEPTH_AT = 42
_HIGH_THROUGHPUT = 0x40  # in the first byte of the capabilities
_DEPTH_MASK = 0x7F  # the rest says whether samples are signed
# The fields of COD and COC, as offsets from the start of their parameters.
_COLOUR_TRANSFORM_AT = 4
_LEVELS_AT = {_CODING_STYLE: 5, _COMPONENT_STYLE: 2}
# QCD has a style, and then in one style two bytes for each band: its exponent and its mantissa.
_STYLE_MASK = 0x1F
_STEP_FOR_EACH_BAND = 2
_EXPONENT_SHIFT = 3  # the first byte's top five bits
_MANTISSA_MASK = 0b111

_BANDS_A_LEVEL = 3  # horizontal, vertical and diagonal detail
_COARSE_EXPONENT = 6  # of the finest band's step, at eight bits: costs about two gray levels
_OVERSIZED_PLANES = 2  # further planes that the finest bands lose if the image will be scaled down


class _Segment(NamedTuple):
    """A marker, and where in the file its parameters start and end."""

    marker: int
    start: int
    end: int


class Codestream:
    """The codestream of a JP2 file, or a bare one. Damage raises `struct.error` or `ValueError`."""

    def __init__(self, file: bytes) -> None:
        self._file = file
        self._start = _find_start(file)
        right, bottom, left, top = struct.unpack_from(">4I", file, self._start + _EXTENT_AT)
        self.size = (right - left, bottom - top)

    @property
    def levels(self) -> int:
        """How often the size of every component can be halved."""
        return min(
            self._file[segment.start + _LEVELS_AT[segment.marker]]
            for segment in self._segments(_CODING_STYLE, _COMPONENT_STYLE)
        )

    @property
    def has_colour_transform(self) -> bool:
        """Whether RGB is stored as a luminance and two colour differences."""
        styles = self._segments(_CODING_STYLE)
        return any(self._file[style.start + _COLOUR_TRANSFORM_AT] == 1 for style in styles)

    @property
    def has_palette(self) -> bool:
        return b"pclr" in self._file[: self._start]

    def unchanged(self) -> bytes:
        return self._file[self._start :]

    def coarsened(self, halvings: int, is_oversized: bool) -> bytearray:
        """Return the codestream, edited so that OpenJPEG leaves out its faintest bit planes.

        A band's exponent sets both its step and its number of planes. One less doubles the step and
        ends the decoding a plane sooner, which is the same image with less precision. Lossless
        files have no step to make up for the lost plane, and stay as they are.

        The image is to be decoded with so many `halvings`, and then scaled down if `is_oversized`.
        """
        file = self._file
        edited = bytearray(memoryview(file)[self._start :])
        if file[self._start + _CAPABILITIES_AT] & _HIGH_THROUGHPUT:  # it is not coded in planes
            return edited
        depth = (file[self._start + _FIRST_DEPTH_AT] & _DEPTH_MASK) + 1
        extra_bits = max(depth - 8, 0)
        decoded_levels = self.levels - halvings
        for segment in self._segments(_QUANTISATION):
            if file[segment.start] & _STYLE_MASK != _STEP_FOR_EACH_BAND:
                continue
            for band, offset in enumerate(range(segment.start + 1, segment.end - 1, 2)):
                largest = _largest_exponent(band, decoded_levels, is_oversized) + extra_bits
                exponent = min(file[offset] >> _EXPONENT_SHIFT, largest)
                mantissa = file[offset] & _MANTISSA_MASK
                edited[offset - self._start] = (exponent << _EXPONENT_SHIFT) | mantissa
        return edited

    def _segments(self, *markers: int) -> Iterator[_Segment]:
        """Yield the segments of the main header that have one of these markers."""
        offset = self._start + 2  # behind SOC, which has no parameters
        while True:
            marker, length = struct.unpack_from(">HH", self._file, offset)
            if marker == _FIRST_TILE:
                return
            end = offset + 2 + length  # the length counts itself, but not the marker
            if marker in markers:
                yield _Segment(marker, offset + 4, end)
            offset = end


def _largest_exponent(band: int, decoded_levels: int, is_oversized: bool) -> int:
    """Return the exponent that keeps enough of a band, for samples of eight bits.

    Band 0 is the coarsest image. Then come three bands of detail for each level, the finest last.
    An error in a coarser band spreads over more pixels, so each level keeps one more plane.
    """
    if band == 0:
        return _COARSE_EXPONENT + decoded_levels + 1
    level, direction = divmod(band - 1, _BANDS_A_LEVEL)
    finer_levels = max(decoded_levels - 1 - level, 0)
    if is_oversized and not finer_levels:
        is_diagonal = direction == _BANDS_A_LEVEL - 1
        return _COARSE_EXPONENT - _OVERSIZED_PLANES - (1 if is_diagonal else 0)
    return _COARSE_EXPONENT + finer_levels


def _find_start(file: bytes) -> int:
    """Return the offset of the codestream, behind any boxes of a JP2 file."""
    offset = 0
    while not file.startswith(CODESTREAM_START, offset):
        length, name = struct.unpack_from(">I4s", file, offset)
        header_length = 8
        if length == 1:  # the real length follows, in eight bytes
            (length,) = struct.unpack_from(">Q", file, offset + header_length)
            header_length = 16
        if name == b"jp2c":  # the box that holds the codestream
            offset += header_length
        elif length == 0:  # the box goes on to the end of the file
            raise ValueError("it has no codestream")
        else:
            offset += max(length, header_length)
    return offset
