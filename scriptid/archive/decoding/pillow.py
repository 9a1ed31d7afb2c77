"""Every use of Pillow beyond its documented interface."""

import io
from importlib import import_module
from typing import Any

from PIL import Image

NATIVE_LIBRARY = Image.core.__file__


def header(data: bytes, plugin: str) -> Any:
    """Open an image without `Image.open`, whose limit on pixels is the host program's to set."""
    module = import_module(f"PIL.{plugin}ImagePlugin")
    return getattr(module, f"{plugin}ImageFile")(io.BytesIO(data))


def allocated(tiff: Any) -> Image.Image:
    """Give a TIFF its memory, since Pillow checks that limit again when it has to."""
    tiff.im = Image.new(tiff.mode, tiff.size, None).im
    return tiff


def halved(jpeg_2000: Any, times: int) -> Image.Image:
    """Pillow's `reduce` rounds the size to nearest where OpenJPEG rounds up, and then fails."""
    jpeg_2000._size = size = tuple(-(-side >> times) for side in jpeg_2000.size)
    tile = jpeg_2000.tile[0]
    codec, _, *others = tile.args
    jpeg_2000.tile = [tile._replace(extents=(0, 0, *size), args=(codec, times, *others))]
    return jpeg_2000
