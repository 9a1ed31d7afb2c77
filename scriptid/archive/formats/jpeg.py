"""Decodes JPEG with simplejpeg, which unlike Pillow reports damage in the middle of the data."""

import math
import re

from PIL import Image

from scriptid.archive.decoding import gray, pillow
from scriptid.archive.decoding.gray import Gray
from scriptid.archive.decoding.images import ImageCodec
from scriptid.archive.formats import Format, one_page

# What libjpeg says when it had to make pixels up, or lost its place in the data.
_DAMAGE = re.compile(
    r"premature end|bad (huffman|arithmetic) code|instead of RST|\d{3,} extraneous.*0xd\d",
    re.IGNORECASE,
)
# Filler before the end marker. libjpeg calls it extraneous bytes, but it does no harm.
_PADDING = re.compile(rb"(\0{64}|\xff{64})\xff\xd9")
_MOST_HALVINGS = 3  # libjpeg decodes at down to an eighth of the size


def _decode_gray(data: bytes, scale: float) -> Gray:
    """Decode with simplejpeg. Pillow takes CMYK, and files whose faults do not harm the pixels."""
    import simplejpeg

    divisor = _divisor(scale)
    try:
        height, width, colour_space, _ = simplejpeg.decode_jpeg_header(data)
        if colour_space not in {"CMYK", "YCCK"}:
            pixels = simplejpeg.decode_jpeg(
                data,
                "GRAY",
                min_height=math.ceil(height / divisor),
                min_width=math.ceil(width / divisor),
            )
            return pixels[..., 0]
    except ValueError as error:
        is_only_padded = "extraneous" in str(error) and _PADDING.search(data)
        if _DAMAGE.search(str(error)) and not is_only_padded:
            raise
    return gray.from_image(_decode_by_pillow(data, scale, mode="L"))


def _decode_by_pillow(data: bytes, scale: float, mode: str | None = None) -> Image.Image:
    image = pillow.open_image(data, "Jpeg")
    divisor = _divisor(scale)
    image.draft(mode, (max(image.width // divisor, 1), max(image.height // divisor, 1)))
    return image


def _divisor(scale: float) -> int:
    """Return 1, 2, 4 or 8. libjpeg has other scales, but vector code only for these."""
    return 2 ** gray.halvings_for(scale, _MOST_HALVINGS)


CODEC = ImageCodec("JPEG", plugin="Jpeg", decode_gray=_decode_gray, decode_colour=_decode_by_pillow)
FORMAT = Format(
    name="JPEG",
    suffixes={"jpg", "jpeg", "jpe", "jfif"},
    signature=rb"\xff\xd8\xff",
    open=one_page(CODEC.open),
)
