"""Opens a single image. Pillow reads the header, and the quickest decoder reads the pixels."""

from __future__ import annotations

import io
import re
import warnings
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PIL import ExifTags, Image

from scriptid import limits
from scriptid.archive.formats import gray
from scriptid.archive.formats.raster import Raster, reduction
from scriptid.errors import parsing

if TYPE_CHECKING:
    from scriptid.records import Gray

# Pillow's own limit would refuse an ordinary newspaper.
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, limits.PAGE_PIXELS)
# Its remarks on odd metadata name no file, and concern no pixel.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")

_PLUGINS = {"JPEG2000": "Jpeg2K", "WEBP": "WebP"}
# What libjpeg says when it had to make pixels up, or lost its place in the data.
_JPEG_DAMAGE = re.compile(
    r"premature end|bad (huffman|arithmetic) code|instead of RST|\d{3,} extraneous.*0xd\d", re.I
)
_PADDED_JPEG = re.compile(rb"(\0{64}|\xff{64})\xff\xd9")


def header(data: bytes, kind: str) -> Image.Image:
    """Open an image with the one plug-in that it needs, and without Pillow's check of its size."""
    import_module(f"PIL.{_PLUGINS.get(kind, kind.title())}ImagePlugin")
    return Image.OPEN[kind][0](io.BytesIO(data), "")


def open_image(data: bytes, kind: str, orientation: int | None = None) -> Raster:
    """Open an image, turned as `orientation` says or else as its own EXIF does."""
    name = kind.replace("2000", " 2000")
    with parsing(name):
        image = header(data, kind)
        # PNG's own method would decode the pixels, to look behind them.
        turn = orientation or Image.Image.getexif(image).get(ExifTags.Base.Orientation)
        dpi = image.info.get("dpi")
        decode = {"JPEG": _jpeg, "JPEG2000": _jpeg_2000}.get(kind, partial(_whole, kind))
        dpi = dpi and (float(dpi[0]), float(dpi[1]))
        return Raster(name, partial(decode, data), image.size, dpi, turn)


def scan_of_image(image: Image.Image) -> Raster:
    """Wrap a caller's image of any mode, turned as its EXIF says. The image is left as it is."""
    with parsing("image"):
        image.load()  # Pillow turns a TIFF now, and drops its orientation
        dpi, turn = image.info.get("dpi"), image.getexif().get(ExifTags.Base.Orientation)
        dpi = dpi and (float(dpi[0]), float(dpi[1]))
        return Raster("image", lambda _: gray.from_image(image), image.size, dpi, turn)


def _whole(kind: str, data: bytes, scale: float) -> Gray:
    header(data, kind).verify()  # the checksums of a PNG, which decoding passes over
    return gray.from_image(header(data, kind))


def _jpeg(data: bytes, scale: float) -> Gray:
    import simplejpeg

    divisor = 1 << reduction(scale, 8).bit_length() - 1  # the scales that have vector code
    try:
        # Unlike Pillow, this reports damage in the middle of the data.
        height, width, colours, _ = simplejpeg.decode_jpeg_header(data)
        if colours not in {"CMYK", "YCCK"}:
            sides = {"min_height": -(-height // divisor), "min_width": -(-width // divisor)}
            pixels: Gray = simplejpeg.decode_jpeg(data, "GRAY", **sides)[..., 0]
            return pixels
    except ValueError as error:
        padded = "extraneous" in str(error) and _PADDED_JPEG.search(data)
        if _JPEG_DAMAGE.search(str(error)) and not padded:
            raise
    image = header(data, "JPEG")
    image.draft("L", (max(image.width // divisor, 1), max(image.height // divisor, 1)))
    return gray.from_image(image)


def _jpeg_2000(data: bytes, scale: float) -> Gray:
    from scriptid.archive.formats import jpeg_2000

    return jpeg_2000.decode(data, header(data, "JPEG2000"), scale)
