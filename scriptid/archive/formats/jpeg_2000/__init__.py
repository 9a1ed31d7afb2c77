"""Decodes only the resolution levels and bit planes of a JPEG 2000 image that a scale needs."""

import struct
from collections.abc import Iterator

from PIL import Image

from scriptid import limits
from scriptid.archive.decoding import gray, pillow
from scriptid.archive.decoding.gray import Gray, reduction
from scriptid.archive.decoding.images import opener
from scriptid.archive.formats import Format, one_page
from scriptid.archive.formats.jpeg_2000 import openjpeg

_CODESTREAM = b"\xff\x4f\xff\x51"
_CODING_STYLE, _COMPONENT_STYLE, _QUANTISATION, _FIRST_TILE = 0xFF52, 0xFF53, 0xFF5C, 0xFF90
_LISTED_STEPS, _HIGH_THROUGHPUT = 2, 0x40
_COARSE_EXPONENT = 6  # of the finest band's step, at eight bits: costs about two gray levels
# Where less than this share of a level's size is wanted, its finest bands are largely scaled away.
# They lose two more planes, and the diagonal one three, which saves over a quarter of the time.
_SURPLUS, _SURPLUS_PLANES = 0.85, 2


def _decode(data: bytes, scale: float) -> Gray:
    image, start = _header(data)
    levels, transformed = _coding_style(data, start)
    dropped = reduction(scale, 1 << levels).bit_length() - 1
    # After the colour transform, the first component is the luminance.
    first_is_gray = image.mode in {"L", "I;16"} or (image.mode == "RGB" and transformed)
    if first_is_gray and openjpeg.library() and b"pclr" not in data[:start]:
        if scale >= 1:
            return openjpeg.first_component(data[start:], dropped)
        has_surplus = scale * 2**dropped < _SURPLUS
        codestream = _coarsened(data, start, levels - dropped, has_surplus)
        return openjpeg.first_component(codestream, dropped)
    return gray.from_image(_picture(data, scale))


def _picture(data: bytes, scale: float) -> Image.Image:
    image, start = _header(data)
    if image.width * image.height > limits.LARGE_PAGE_PIXELS:
        scale = min(scale, 0.5)  # at full size, three components take 19 bytes a pixel
    most = 1 << _coding_style(data, start)[0]
    return pillow.halved(image, reduction(scale, most).bit_length() - 1)


def _header(data: bytes) -> tuple[Image.Image, int]:
    image, start = pillow.header(data, "Jpeg2K"), _codestream(data)
    right, bottom, left, top = struct.unpack_from(">4I", data, start + 8)
    if (right - left, bottom - top) != image.size:  # only the header's size has met the limit
        raise ValueError("its header and its codestream state different sizes")
    return image, start


def _codestream(data: bytes) -> int:
    """Return where the codestream starts, behind the boxes of a JP2 file."""
    at = 0
    while not data.startswith(_CODESTREAM, at):
        length, name = struct.unpack_from(">I4s", data, at)
        header = 16 if length == 1 else 8
        if length == 1:
            (length,) = struct.unpack_from(">Q", data, at + 8)
        at += header if name == b"jp2c" else max(length, header)
        if not length and name != b"jp2c":
            raise ValueError("it has no codestream")
    return at


def _segments(data: bytes, start: int) -> Iterator[tuple[int, int, int]]:
    """Yield each marker of the main header, and where its parameters start and end."""
    at = start + 2
    while (segment := struct.unpack_from(">HH", data, at))[0] != _FIRST_TILE:
        yield segment[0], at + 4, (at := at + 2 + segment[1])


def _coding_style(data: bytes, start: int) -> tuple[int, bool]:
    """Return how often every component can be halved, and whether colours are transformed."""
    levels, transformed = [], False
    for marker, at, _ in _segments(data, start):
        if marker == _CODING_STYLE:
            transformed = data[at + 4] == 1
            levels.append(data[at + 5])
        elif marker == _COMPONENT_STYLE:
            levels.append(data[at + 2])
    return min(levels), transformed


def _coarsened(data: bytes, start: int, finest: int, has_surplus: bool) -> bytearray:
    """Return the codestream, restated so that OpenJPEG leaves out its faintest bit planes.

    A band's exponent sets both its step and its number of planes. One less doubles the step and
    ends the decoding a plane sooner, which is the same image with less precision. Lossless files
    have no step to make up for the lost plane, and stay as they are.
    """
    patched = bytearray(memoryview(data)[start:])
    if data[start + 6] & _HIGH_THROUGHPUT:  # its blocks are not coded plane by plane
        return patched
    deeper = max((data[start + 42] & 0x7F) + 1 - 8, 0)
    for marker, first, end in _segments(data, start):
        if marker == _QUANTISATION and data[first] & 0x1F == _LISTED_STEPS:
            for band, at in enumerate(range(first + 1, end - 1, 2)):
                # An error in a coarser band spreads over more pixels.
                coarser = max(finest - (band + 2) // 3, 0) + (not band)
                most = _COARSE_EXPONENT + deeper + coarser
                if has_surplus and not coarser:
                    most -= _SURPLUS_PLANES + (band % 3 == 0)
                patched[at - start] = min(data[at] >> 3, most) << 3 | data[at] & 7
    return patched


open_scan = opener("JPEG 2000", "Jpeg2K", _decode, _picture)
SIGNATURE = rb"\0\0\0\x0cjP  |" + _CODESTREAM
FORMAT = Format("JPEG 2000", {"jp2", "jpx", "jpf", "j2k", "j2c"}, SIGNATURE, one_page(open_scan))
