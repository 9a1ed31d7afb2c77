"""Decodes only the resolution levels and bit planes of a JPEG 2000 image that a scale needs."""

from PIL import Image

from scriptid import limits
from scriptid.archive.decoding import gray, pillow
from scriptid.archive.decoding.gray import Gray
from scriptid.archive.decoding.images import ImageCodec
from scriptid.archive.formats import Format, one_page
from scriptid.archive.formats.jpeg_2000 import openjpeg
from scriptid.archive.formats.jpeg_2000.codestream import CODESTREAM_START, Codestream

# If the size that is wanted is under this share of the size that is decoded, the finest detail is
# largely scaled away, so less of it is decoded. On 60 real pages that took 34 ms in place of 48.
_OVERSIZED = 0.85


def _decode_gray(data: bytes, scale: float) -> Gray:
    """Decode the luminance alone if the file stores it apart, and otherwise convert the colours."""
    image, codestream = _open(data)
    # After the colour transform, the first component is the luminance.
    first_is_gray = image.mode in {"L", "I;16"} or (
        image.mode == "RGB" and codestream.has_colour_transform
    )
    if not first_is_gray or codestream.has_palette or not openjpeg.library():
        return gray.from_image(_decode_colour(data, scale))
    halvings = gray.halvings_for(scale, codestream.levels)
    if scale >= 1:
        return openjpeg.first_component(codestream.unchanged(), halvings)
    is_oversized = scale * 2**halvings < _OVERSIZED
    return openjpeg.first_component(codestream.coarsened(halvings, is_oversized), halvings)


def _decode_colour(data: bytes, scale: float) -> Image.Image:
    image, codestream = _open(data)
    if image.width * image.height > limits.LARGE_PAGE_PIXELS:
        scale = min(scale, 0.5)  # at full size, three components take 19 bytes a pixel
    return pillow.halved(image, gray.halvings_for(scale, codestream.levels))


def _open(data: bytes) -> tuple[Image.Image, Codestream]:
    """Read a file's two headers, and check that they agree."""
    image = pillow.open_image(data, "Jpeg2K")
    codestream = Codestream(data)
    # The limit on pixels was checked against Pillow's size, and the codestream's is decoded.
    if codestream.size != image.size:
        raise ValueError("its header and its codestream state different sizes")
    return image, codestream


CODEC = ImageCodec(
    "JPEG 2000", plugin="Jpeg2K", decode_gray=_decode_gray, decode_colour=_decode_colour
)
FORMAT = Format(
    name="JPEG 2000",
    suffixes={"jp2", "jpx", "jpf", "j2k", "j2c"},
    signature=rb"\0\0\0\x0cjP  |" + CODESTREAM_START,
    open=one_page(CODEC.open),
)
