"""Decodes a TIFF with tifffile, one segment at a time. A segment is a strip or a tile.

This is for the images that Pillow cannot decode, or not in little memory.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from scriptid import limits
from scriptid.archive.decoding import gray
from scriptid.archive.decoding.gray import BAND_PIXELS, Gray
from scriptid.archive.formats.tiff import tags
from scriptid.archive.formats.tiff.directories import Directory
from scriptid.storage.blobs import CHUNK_BYTES

# None, the three fax codes, LZW, both JPEGs, Deflate, and four older ones such as PackBits.
_PILLOWS_COMPRESSIONS = {1, 2, 3, 4, 5, 6, 7, 8, 32771, 32773, 32809, 32946}
_PILLOWS_GRAY_DEPTHS = {1, 2, 4, 8, 16}
_LUMINANCE = np.array([[0.299], [0.587], [0.114]], np.float32)  # the weights of red, green and blue
_ALPHA_SAMPLES = {(1,), (2,)}  # a first extra sample that is premultiplied or plain alpha
_MOST_CHANNELS = 4  # of a page at the limit on pixels
_FLOAT_BYTES = 4
_ROUNDING_ROOM = 0.01  # so that a sum which falls just short of an integer is not cut down by one


def is_needed(image: Directory) -> bool:
    """Say whether an image is one that this module can decode, and Pillow is not fit for."""
    photometric = image.number(tags.PHOTOMETRIC)
    compression = image.number(tags.COMPRESSION, tags.UNCOMPRESSED)
    is_jpeg_in_ycbcr = photometric == tags.YCBCR and compression == tags.JPEG
    if photometric > tags.RGB and not is_jpeg_in_ycbcr:
        return False
    bits = image.number(tags.BITS_PER_SAMPLE, 1)
    channels = image.number(tags.SAMPLES_PER_PIXEL, 1)
    pillow_can_decode = (
        compression in _PILLOWS_COMPRESSIONS
        and image.number(tags.SAMPLE_FORMAT, tags.UNSIGNED) == tags.UNSIGNED
        and bits in (_PILLOWS_GRAY_DEPTHS if channels == 1 else {8})
        and channels <= _colour_channels(image) + 1  # with alpha
    )
    is_too_large = channels > 1 and image.width * image.height > limits.LARGE_PAGE_PIXELS
    return not pillow_can_decode or is_too_large


def decode(image: Directory, in_colour: bool) -> Gray:
    """Return the image in eight bits: as RGB if it has colour and that is wanted, else as gray."""
    import tifffile

    colours = _colour_channels(image)
    weights = _LUMINANCE if colours == 3 and not in_colour else np.eye(colours, dtype=np.float32)
    image.extent()  # raises if the file is cut short
    with tifffile.TiffFile(image.blob.stream()) as file:
        file.filehandle.seek(image.offset)
        page: Any = tifffile.TiffPage(file, 0)
        most_samples = _MOST_CHANNELS * limits.PAGE_PIXELS
        limits.check(math.prod(page.chunks), most_samples, "samples in a strip or tile")
        mixed = _mix_channels(page, image.size, weights)
    if page.bitspersample < 8:
        mixed *= 255 // _white_level(page)
    pixels = mixed if mixed.dtype == np.uint8 else gray.from_deep(mixed)
    if pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    return ~pixels if image.number(tags.PHOTOMETRIC) == tags.WHITE_IS_ZERO else pixels


def _colour_channels(image: Directory) -> int:
    return 1 if image.is_gray else 3


def _white_level(page: Any) -> int:
    return 1 if page.dtype.kind == "f" else 2**page.bitspersample - 1


def _mix_channels(page: Any, size: tuple[int, int], weights: np.ndarray) -> np.ndarray:
    """Return a tifffile page's colours times `weights`, over white paper, in the file's own depth.

    `weights` has a row for each of the file's colours, and a column for each channel of the result.
    A file may store its colours apart, so each band's part is added to what is there.
    """
    width, height = size
    colours, result_channels = weights.shape
    is_float = page.dtype.kind == "f"
    has_alpha = page.extrasamples[:1] in _ALPHA_SAMPLES
    white = _white_level(page)
    mixed = np.zeros((height, width, result_channels), np.float32 if is_float else page.dtype)
    for band, first_channel, x, y in _bands(page, size):
        if first_channel >= colours:
            continue
        band_height, band_width, band_channels = band.shape
        ink = band[..., :colours]
        part = ink @ weights[first_channel : first_channel + ink.shape[2]]
        if has_alpha and band_channels > colours:
            opacity = band[..., colours, None] / white
            part = white + (part - white) * opacity
        target = mixed[y : y + band_height, x : x + band_width]
        np.add(target, part + (0 if is_float else _ROUNDING_ROOM), out=target, casting="unsafe")
    return mixed


def _bands(page: Any, size: tuple[int, int]) -> Iterator[tuple[np.ndarray, int, int, int]]:
    """Decode a page in pieces that stay small as floats. Yield each, its first channel, x and y."""
    width, height = size
    band_height = max(BAND_PIXELS // width // _FLOAT_BYTES, 1)
    for segment, place, _ in page.segments(maxworkers=1, buffersize=CHUNK_BYTES):
        if segment is None:
            continue
        first_channel, _, y, x, _ = place
        inside_page = segment[0, : height - y, : width - x]
        for top in range(0, len(inside_page), band_height):
            yield inside_page[top : top + band_height], first_channel, x, y + top
