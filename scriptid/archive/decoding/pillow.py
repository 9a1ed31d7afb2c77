"""Every use of Pillow beyond its documented interface.

Pillow's limit on pixels is a global setting that belongs to the host program. These functions pass
it by without changing it, and `Raster` applies our own.
"""

import io
import math
from importlib import import_module
from typing import Any

from PIL import Image

NATIVE_LIBRARY = Image.core.__file__


def open_image(data: bytes, plugin: str) -> Any:
    """Read a file's header with one plug-in, such as "Png". The pixels load when first used."""
    module = import_module(f"PIL.{plugin}ImagePlugin")
    return getattr(module, f"{plugin}ImageFile")(io.BytesIO(data))


def open_tiff(data: bytes) -> Image.Image:
    """Open a TIFF and allocate its pixels, since Pillow would check its limit when it did that."""
    tiff = open_image(data, "Tiff")
    tiff.im = Image.new(tiff.mode, tiff.size, None).im
    return tiff


def halved(jpeg_2000: Any, times: int) -> Image.Image:
    """Have a JPEG 2000 image that is not yet loaded decode at a size that is halved so many times.

    Pillow's own `reduce` rounds the size to nearest where OpenJPEG rounds up, and then fails.
    """
    size = tuple(math.ceil(side / 2**times) for side in jpeg_2000.size)
    jpeg_2000._size = size
    tile = jpeg_2000.tile[0]
    codec, _old_times, *other_args = tile.args
    jpeg_2000.tile = [tile._replace(extents=(0, 0, *size), args=(codec, times, *other_args))]
    return jpeg_2000
