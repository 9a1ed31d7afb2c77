"""Decodes JPEG with simplejpeg, which unlike Pillow reports damage in the middle of the data."""

import re

from PIL import Image

from scriptid.archive.decoding import gray, pillow
from scriptid.archive.decoding.gray import Gray, reduction
from scriptid.archive.decoding.images import opener
from scriptid.archive.formats import Format, one_page

# What libjpeg says when it had to make pixels up, or lost its place in the data.
_DAMAGE = re.compile(
    r"premature end|bad (huffman|arithmetic) code|instead of RST|\d{3,} extraneous.*0xd\d", re.I
)
_PADDED = re.compile(rb"(\0{64}|\xff{64})\xff\xd9")


def _decode(data: bytes, scale: float) -> Gray:
    import simplejpeg

    divisor = _divisor(scale)
    try:
        height, width, colours, _ = simplejpeg.decode_jpeg_header(data)
        if colours not in {"CMYK", "YCCK"}:
            sides = {"min_height": -(-height // divisor), "min_width": -(-width // divisor)}
            return simplejpeg.decode_jpeg(data, "GRAY", **sides)[..., 0]
    except ValueError as error:
        padded = "extraneous" in str(error) and _PADDED.search(data)
        if _DAMAGE.search(str(error)) and not padded:
            raise
    return gray.from_image(_picture(data, scale, "L"))


def _picture(data: bytes, scale: float, mode: str | None = None) -> Image.Image:
    image, divisor = pillow.header(data, "Jpeg"), _divisor(scale)
    image.draft(mode, (max(image.width // divisor, 1), max(image.height // divisor, 1)))
    return image


def _divisor(scale: float) -> int:
    return 1 << reduction(scale, 8).bit_length() - 1  # the scales that have vector code


open_scan = opener("JPEG", "Jpeg", _decode, _picture)
FORMAT = Format("JPEG", {"jpg", "jpeg", "jpe", "jfif"}, rb"\xff\xd8\xff", one_page(open_scan))
