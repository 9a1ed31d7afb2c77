"""Decodes only the resolution levels of a JPEG 2000 image that a scale needs."""

from __future__ import annotations

import struct
from typing import TYPE_CHECKING, Any

from scriptid.archive.decoders import gray, openjpeg
from scriptid.archive.decoders.raster import reduction

if TYPE_CHECKING:
    from scriptid.records import Gray

_CODESTREAM = b"\xff\x4f\xff\x51"
_CODING_STYLE, _COMPONENT_STYLE, _FIRST_TILE = 0xFF52, 0xFF53, 0xFF90


def decode(data: bytes, image: Any, scale: float) -> Gray:
    """Decode `data`, whose header Pillow has read as `image`."""
    start = _codestream(data)
    right, bottom, left, top = struct.unpack_from(">4I", data, start + 8)
    if (right - left, bottom - top) != image.size:  # only the header's size has met the limit
        raise ValueError("its header and its codestream state different sizes")
    levels, transformed = _coding_style(data, start)
    dropped = reduction(scale, 1 << levels).bit_length() - 1
    # After the colour transform, the first component is the luminance.
    first_is_gray = image.mode in {"L", "I;16"} or (image.mode == "RGB" and transformed)
    if first_is_gray and openjpeg.library() and b"pclr" not in data[:start]:
        return openjpeg.first_component(memoryview(data)[start:], dropped)
    # Pillow's `reduce` rounds the size to nearest where OpenJPEG rounds up, and then fails.
    width, height = image._size = tuple(-(-side >> dropped) for side in image.size)
    tile = image.tile[0]
    codec, _, *others = tile.args
    image.tile = [tile._replace(extents=(0, 0, width, height), args=(codec, dropped, *others))]
    return gray.from_image(image)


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


def _coding_style(data: bytes, start: int) -> tuple[int, bool]:
    """Return how often every component can be halved, and whether colours are transformed."""
    at, levels, transformed = start + 2, [], False
    while (segment := struct.unpack_from(">HH", data, at))[0] != _FIRST_TILE:
        if segment[0] == _CODING_STYLE:
            transformed = data[at + 8] == 1
            levels.append(data[at + 9])
        elif segment[0] == _COMPONENT_STYLE:
            levels.append(data[at + 6])
        at += 2 + segment[1]
    return min(levels), transformed
