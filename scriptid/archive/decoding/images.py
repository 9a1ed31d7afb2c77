"""Makes scans of the images whose header Pillow reads."""

from collections.abc import Callable
from functools import partial

from PIL import ExifTags, Image

from scriptid.archive.decoding import gray, pillow
from scriptid.archive.decoding.raster import Gray, Raster
from scriptid.errors import parsing


def opener(
    name: str, plugin: str, decode: Callable[[bytes, float], Gray] | None = None
) -> Callable[..., Raster]:
    """Return a function that opens files with this Pillow plug-in, and perhaps a faster decoder."""

    def with_pillow(data: bytes, scale: float) -> Gray:
        pillow.header(data, plugin).verify()  # the checksums of a PNG, which decoding passes over
        return gray.from_image(pillow.header(data, plugin))

    def open_scan(data: bytes, orientation: int | None = None) -> Raster:
        with parsing(name):
            image = pillow.header(data, plugin)
            # PNG's own method would decode the pixels, to look behind them.
            turn = orientation or Image.Image.getexif(image).get(ExifTags.Base.Orientation)
            pixels = partial(decode or with_pillow, data)
            return Raster(name, pixels, image.size, image.info.get("dpi"), turn)

    return open_scan


def scan_of_image(image: Image.Image) -> Raster:
    """Wrap a caller's image of any mode, turned as its EXIF says."""
    with parsing("image"):
        image.load()  # Pillow turns a TIFF now, and drops its orientation
        dpi, turn = image.info.get("dpi"), image.getexif().get(ExifTags.Base.Orientation)
        return Raster("image", lambda _: gray.from_image(image), image.size, dpi, turn)
