"""Every use of Pillow beyond its documented interface.

Pillow's limit on pixels is a global setting that belongs to the host program, and holds for the
host's images as before. These functions are exempt from it, and `Raster` applies our own.
"""

import io
import math
from contextvars import ContextVar
from importlib import import_module
from typing import Any

from PIL import Image

NATIVE_LIBRARY = Image.core.__file__

_is_opening = ContextVar("is_opening", default=False)  # true in a thread that is in `open_image`
_pillows_size_check = Image._decompression_bomb_check


def _check_size_unless_opening(*arguments: Any, **options: Any) -> None:
    if not _is_opening.get():
        _pillows_size_check(*arguments, **options)


# Since Pillow 13.1, plug-ins call this as they read a header, and no argument turns that off.
Image._decompression_bomb_check = _check_size_unless_opening


def open_image(data: bytes, plugin: str) -> Any:
    """Read a file's header with one plug-in, such as "Png". The pixels load when first used."""
    module = import_module(f"PIL.{plugin}ImagePlugin")
    token = _is_opening.set(True)
    try:
        return getattr(module, f"{plugin}ImageFile")(io.BytesIO(data))
    finally:
        _is_opening.reset(token)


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
