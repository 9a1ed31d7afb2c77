"""Decodes with tifffile what Pillow cannot, or not in little memory, a strip or tile at a time."""

import math
from typing import Any

import numpy as np

from scriptid import limits
from scriptid.archive.decoding import gray
from scriptid.archive.decoding.gray import BAND_PIXELS, Gray
from scriptid.archive.formats.tiff import directories as tags
from scriptid.archive.formats.tiff.directories import Directory
from scriptid.storage.blobs import CHUNK_BYTES

_WHITE_IS_ZERO, _RGB, _YCBCR, _JPEG = 0, 2, 6, 7
_PILLOWS_COMPRESSIONS = {1, 2, 3, 4, 5, 6, 7, 8, 32771, 32773, 32809, 32946}
_LUMINANCE = np.array([[0.299], [0.587], [0.114]], np.float32)


def is_needed(image: Directory) -> bool:
    photometric, compression = image.number(tags.PHOTOMETRIC), image.number(tags.COMPRESSION, 1)
    bits, samples = image.number(tags.BITS, 1), image.number(tags.SAMPLES, 1)
    return (photometric <= _RGB or (photometric, compression) == (_YCBCR, _JPEG)) and (
        compression not in _PILLOWS_COMPRESSIONS
        or image.number(tags.SAMPLE_FORMAT, 1) != 1
        or bits not in ({1, 2, 4, 8, 16} if samples == 1 else {8})
        or samples > (4 if photometric >= _RGB else 2)
        or (samples > 1 and math.prod(image.size) > limits.LARGE_PAGE_PIXELS)
    )


def decode(image: Directory, in_colour: bool) -> Gray:
    """Return rows of gray, or of RGB if that is wanted and there."""
    import tifffile

    (width, height), photometric = image.size, image.number(tags.PHOTOMETRIC)
    colours = 3 if photometric >= _RGB else 1
    weights = _LUMINANCE if colours == 3 and not in_colour else np.eye(colours, dtype=np.float32)
    image.extent()  # refuses a file that is cut short
    with tifffile.TiffFile(image.blob.stream()) as file:
        file.filehandle.seek(image.offset)
        page: Any = tifffile.TiffPage(file, 0)
        limits.check(math.prod(page.chunks), 4 * limits.PAGE_PIXELS, "samples in a strip or tile")
        is_real, has_alpha = page.dtype.kind == "f", page.extrasamples[:1] in {(1,), (2,)}
        most = 1 if is_real else 2**page.bitspersample - 1
        total = np.zeros((height, width, weights.shape[1]), np.float32 if is_real else page.dtype)
        for segment, (plane, _, y, x, _), _ in page.segments(maxworkers=1, buffersize=CHUNK_BYTES):
            if segment is None or plane >= colours:
                continue
            segment = segment[0, : height - y, : width - x]
            for top in range(0, len(segment), rows := max(BAND_PIXELS // width // 4, 1)):
                band = segment[top : top + rows]
                ink = band[..., :colours]
                part = ink @ weights[plane : plane + ink.shape[2]]
                if has_alpha and band.shape[2] > colours:
                    part = most + (part - most) * (band[..., colours, None] / most)
                target = total[y + top :, x:][: len(band), : band.shape[1]]
                np.add(target, part + (0 if is_real else 0.01), out=target, casting="unsafe")
    if page.bitspersample < 8:
        total *= 255 // most
    pixels = total if total.dtype == np.uint8 else gray.from_deep(total)
    pixels = pixels[..., 0] if pixels.shape[2] == 1 else pixels
    return ~pixels if photometric == _WHITE_IS_ZERO else pixels
