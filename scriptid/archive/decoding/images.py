"""Makes scans of the images whose header Pillow reads."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PIL import ExifTags, Image

from scriptid import limits
from scriptid.archive.decoding import gray, pillow
from scriptid.archive.decoding.gray import Gray
from scriptid.archive.decoding.raster import Original, Raster
from scriptid.errors import parsing


def opener(
    name: str,
    plugin: str,
    decode: Callable[[bytes, float], Gray] | None = None,
    picture: Callable[[bytes, float], Image.Image] | None = None,
) -> Callable[..., Raster]:
    """Return a function that opens files with this Pillow plug-in, and perhaps faster decoders."""

    def open_scan(data: bytes, orientation: int | None = None) -> Raster:
        with parsing(name):
            image = pillow.header(data, plugin)
            # PNG's own method would decode the pixels, to look behind them.
            turn = orientation or Image.Image.getexif(image).get(ExifTags.Base.Orientation)
            return Raster(
                name,
                partial(decode or partial(_decode, plugin), data),
                image.size,
                image.info.get("dpi"),
                turn,
                picture=partial(picture, data)
                if picture
                else lambda _: pillow.header(data, plugin),
                original=partial(Original, image.format, data=data),
            )

    return open_scan


def _decode(plugin: str, data: bytes, scale: float) -> Gray:
    pillow.header(data, plugin).verify()  # the checksums of a PNG, which decoding passes over
    image = pillow.header(data, plugin)
    is_large = image.width * image.height > limits.LARGE_PAGE_PIXELS
    if not is_large or image.mode != "RGB" or image.has_transparency_data:
        return gray.from_image(image)
    import cv2  # it turns each row to gray as it goes, where Pillow holds four bytes a pixel

    flags = cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION
    if (pixels := cv2.imdecode(np.frombuffer(data, np.uint8), flags)) is None:
        raise ValueError("its pixels cannot be decoded")
    return np.asarray(pixels, np.uint8)


def scan_of_image(image: Image.Image) -> Raster:
    """Wrap a caller's image of any mode, turned as its EXIF says."""
    with parsing("image"):
        image.load()  # Pillow turns a TIFF now, and drops its orientation
        dpi, turn = image.info.get("dpi"), image.getexif().get(ExifTags.Base.Orientation)
        pixels = gray.from_image(image)
        return Raster("image", lambda _: pixels, image.size, dpi, turn, picture=lambda _: image)
