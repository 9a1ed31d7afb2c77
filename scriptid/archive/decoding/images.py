"""Opens the image formats whose header Pillow reads, and images that are in memory."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import ExifTags, Image

from scriptid import limits
from scriptid.archive.decoding import gray, pillow
from scriptid.archive.decoding.gray import Gray
from scriptid.archive.decoding.raster import Original, Raster
from scriptid.errors import parsing


@dataclass(frozen=True)
class ImageCodec:
    """Opens the files of one image format.

    Pillow reads the header. It also decodes the pixels, unless the format has faster decoders of
    its own. Each of those takes the file's bytes and a scale, as `Raster` describes.
    """

    name: str  # for errors
    plugin: str  # Pillow's, such as "Jpeg" for `JpegImagePlugin`
    decode_gray: Callable[[bytes, float], Gray] | None = None
    decode_colour: Callable[[bytes, float], Image.Image] | None = None

    def open(self, data: bytes, orientation: int | None = None) -> Raster:
        """Open a file without decoding it. An `orientation` overrides the one in its EXIF."""
        with parsing(self.name):
            image = pillow.open_image(data, self.plugin)
            # PNG's own `getexif` would decode the pixels, to look for EXIF behind them.
            orientation = orientation or Image.Image.getexif(image).get(ExifTags.Base.Orientation)
            return Raster(
                self.name,
                partial(self.decode_gray or self._gray_by_pillow, data),
                image.size,
                dpi=image.info.get("dpi"),
                orientation=orientation,
                decode_colour=partial(self.decode_colour or self._colour_by_pillow, data),
                original=partial(Original, image.format, data=data),
            )

    def _gray_by_pillow(self, data: bytes, scale: float) -> Gray:
        """Decode at full size, whatever the scale. A very large RGB page goes to OpenCV."""
        pillow.open_image(data, self.plugin).verify()  # decoding skips the checksums of a PNG
        image = pillow.open_image(data, self.plugin)
        is_large = image.width * image.height > limits.LARGE_PAGE_PIXELS
        if is_large and image.mode == "RGB" and not image.has_transparency_data:
            return _gray_by_opencv(data)
        return gray.from_image(image)

    def _colour_by_pillow(self, data: bytes, scale: float) -> Image.Image:
        return pillow.open_image(data, self.plugin)


def _gray_by_opencv(data: bytes) -> Gray:
    """Decode in little memory. OpenCV converts row by row, where Pillow holds 4 bytes a pixel."""
    import cv2

    flags = cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if pixels is None:
        raise ValueError("its pixels cannot be decoded")
    return np.asarray(pixels, np.uint8)


def scan_of_image(image: Image.Image) -> Raster:
    """Wrap a caller's Pillow image of any mode as a page, turned as its EXIF says."""
    with parsing("image"):
        image.load()  # Pillow turns a TIFF as it loads it, and then drops its orientation
        pixels = gray.from_image(image)
        return Raster(
            "image",
            lambda _scale: pixels,
            image.size,
            dpi=image.info.get("dpi"),
            orientation=image.getexif().get(ExifTags.Base.Orientation),
            decode_colour=lambda _scale: image,
        )
