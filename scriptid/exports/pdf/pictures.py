"""Makes a PDF page of an image. JPEG, JPEG 2000 and Group 4 keep their bytes."""

import io
import zlib
from typing import Any, NamedTuple

import numpy as np
import pikepdf
import tifffile
from pikepdf import Dictionary, Matrix, Name
from PIL import Image, Jpeg2KImagePlugin, JpegImagePlugin

from scriptid.archive import Original, Raster

DEFAULT_DPI = 300
POINTS_AN_INCH = 72
# In points, the sides of a sheet that viewers accept
SHORTEST_SIDE = 3
LONGEST_SIDE = 14_400
# For each EXIF orientation, the map from the stored image's unit square to the shown one
ORIENTATIONS = {
    1: Matrix(),
    2: Matrix(-1, 0, 0, 1, 1, 0),
    3: Matrix(-1, 0, 0, -1, 1, 1),
    4: Matrix(1, 0, 0, -1, 0, 1),
    5: Matrix(0, -1, -1, 0, 1, 1),
    6: Matrix(0, -1, 1, 0, 0, 1),
    7: Matrix(0, 1, 1, 0, 0, 0),
    8: Matrix(0, 1, -1, 0, 1, 0),
}
_SPACES = {"L": Name.DeviceGray, "RGB": Name.DeviceRGB, "CMYK": Name.DeviceCMYK}
_ICC_SPACES = {"L": b"GRAY", "RGB": b"RGB", "CMYK": b"CMYK"}  # as a colour profile names them
_ICC_SPACE_FIELD = slice(16, 20)  # of a profile's header

# JPEG's markers for the start of a frame. The three others in their range mean something else.
_FRAME_MARKERS = {*range(0xC0, 0xD0)} - {0xC4, 0xC8, 0xCC}
_HUFFMAN_FRAME_MARKERS = {0xC0, 0xC1, 0xC2}  # viewers draw no arithmetic or lossless JPEG
_MARKER_PREFIX = 0xFF  # which may also be repeated, as padding

_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))  # for each byte
_ONE_STRIP = 2**31 - 1  # a strip size that any image fits in
_GROUP_4 = -1  # the value of K that means this fax coding
_PNG_SUB = 1  # the filter that stores each byte's difference from the pixel to its left
_PNG_SUB_PREDICTOR = 11  # PDF's number for that filter


class _Encoded(NamedTuple):
    """An image as a PDF stores it."""

    data: bytes
    entries: dict[str, Any]  # of the stream's dictionary
    profile: bytes | None = None  # an ICC profile, which refines the colour space in `entries`


def add_picture(
    pdf: pikepdf.Pdf, scan: Raster, original: Original | None
) -> tuple[pikepdf.Page, int]:
    """Append a sheet that shows a scan, and return it with the size of its image in bytes.

    The `original` file's bytes are used if a PDF can hold them. Otherwise the pixels are compressed
    without loss.
    """
    embed = _EMBEDDERS.get(original.kind) if original else None
    if original and embed and (encoded := embed(original.data)):
        turn = ORIENTATIONS[original.orientation]
    else:
        encoded = _lossless(scan.image())
        turn = Matrix()  # decoded pixels are the right way up already
    entries = encoded.entries
    if encoded.profile:
        device_space = entries["ColorSpace"]
        channels = {Name.DeviceGray: 1, Name.DeviceRGB: 3, Name.DeviceCMYK: 4}[device_space]
        profile = pdf.make_stream(encoded.profile, N=channels, Alternate=device_space)
        entries["ColorSpace"] = [Name.ICCBased, profile]
    picture = pdf.make_stream(encoded.data, Type=Name.XObject, Subtype=Name.Image, **entries)

    width, height = _sheet_size(scan)
    sheet = pdf.add_blank_page(page_size=(width, height))
    sheet.add_resource(picture, Name.XObject, Name.Scan)
    placement = turn @ Matrix(width, 0, 0, height, 0, 0)
    sheet.Contents = pdf.make_stream(b"q %s cm /Scan Do Q\n" % placement.encode())
    return sheet, len(encoded.data)


def _sheet_size(scan: Raster) -> list[float]:
    """Return a scan's true width and height in points, within the limits that viewers set."""
    pixels = np.array([scan.width, scan.height])
    scale = min(POINTS_AN_INCH / (scan.dpi or DEFAULT_DPI), LONGEST_SIDE / pixels.max())
    return np.clip(pixels * scale, SHORTEST_SIDE, LONGEST_SIDE).round(3).tolist()


def _entries(size: tuple[int, int], mode: str, **more: object) -> dict[str, Any]:
    """Return the dictionary of an image stream, for an image in one of Pillow's modes."""
    width, height = size
    bits, space = (1, Name.DeviceGray) if mode == "1" else (8, _SPACES[mode])
    return {"Width": width, "Height": height, "BitsPerComponent": bits, "ColorSpace": space, **more}


def _jpeg(data: bytes) -> _Encoded | None:
    """Return a JPEG as it is, or None if it is coded in a way that viewers cannot draw."""
    if _frame_marker(data) not in _HUFFMAN_FRAME_MARKERS:
        return None
    header = JpegImagePlugin.JpegImageFile(io.BytesIO(data))
    entries = _entries(header.size, header.mode, Filter=Name.DCTDecode)
    if header.mode == "CMYK":  # stored inverted, as Adobe's programs do and all others follow
        entries["Decode"] = [1, 0] * 4
    profile = header.info.get("icc_profile")
    is_for_this_mode = profile and profile[_ICC_SPACE_FIELD].strip() == _ICC_SPACES[header.mode]
    return _Encoded(data, entries, profile if is_for_this_mode else None)


def _frame_marker(data: bytes) -> int | None:
    """Return the marker that says how a JPEG is coded.

    Each segment has a prefix, a marker, and two bytes of length that count themselves.
    """
    position = 2  # after the marker for the start of the image
    while position + 4 <= len(data) and data[position] == _MARKER_PREFIX:
        marker = data[position + 1]
        if marker in _FRAME_MARKERS:
            return marker
        if marker == _MARKER_PREFIX:
            position += 1
        else:
            position += 2 + int.from_bytes(data[position + 2 : position + 4])
    return None


def _jpeg_2000(data: bytes) -> _Encoded | None:
    """Return a JPEG 2000 as it is, or None if viewers would disagree on how it looks.

    They do on one with a palette, transparency or more than 8 bits.
    """
    header = Jpeg2KImagePlugin.Jpeg2KImageFile(io.BytesIO(data))
    if header.mode not in ("L", "RGB"):
        return None
    entries = _entries(header.size, header.mode, Filter=Name.JPXDecode)
    del entries["BitsPerComponent"]
    if header.codec == "jp2":  # such a file states its colour space, and a bare codestream does not
        del entries["ColorSpace"]
    return _Encoded(data, entries)


def _group_4(data: bytes) -> _Encoded | None:
    """Return the fax-coded data of a TIFF, or None if it is not a single strip of Group 4.

    Each strip or tile is coded on its own, so several cannot be joined into one image.
    """
    with tifffile.TiffFile(io.BytesIO(data)) as tiff:
        page = tiff.pages.first
    is_one_strip = not page.is_tiled and len(page.dataoffsets) == 1
    if page.compression != tifffile.COMPRESSION.CCITTFAX4 or not is_one_strip:
        return None
    start = page.dataoffsets[0]
    strip = data[start : start + page.databytecounts[0]]
    if page.fillorder == tifffile.FILLORDER.LSB2MSB:
        strip = strip.translate(_REVERSED_BITS)
    width, height = page.imagewidth, page.imagelength
    is_inverted = page.photometric == tifffile.PHOTOMETRIC.MINISBLACK
    coding = Dictionary(K=_GROUP_4, Columns=width, Rows=height, BlackIs1=is_inverted)
    entries = _entries((width, height), "1", Filter=Name.CCITTFaxDecode, DecodeParms=coding)
    return _Encoded(strip, entries)


_EMBEDDERS = {"JPEG": _jpeg, "JPEG2000": _jpeg_2000, "TIFF": _group_4}


def _lossless(image: Image.Image) -> _Encoded:
    """Compress pixels without loss: black and white as Group 4, and all else as PNG does."""
    if image.mode == "1":
        tiff = io.BytesIO()
        image.save(tiff, "TIFF", compression="group4", strip_size=_ONE_STRIP)
        if encoded := _group_4(tiff.getvalue()):
            return encoded
        image = image.convert("L")
    pixels = np.atleast_3d(np.asarray(image))
    compressor = zlib.compressobj()
    chunks = []
    for row in pixels:
        differences = np.diff(row, axis=0, prepend=np.zeros_like(row[:1]))
        chunks.append(compressor.compress(bytes([_PNG_SUB]) + differences.tobytes()))
    coding = Dictionary(Predictor=_PNG_SUB_PREDICTOR, Colors=pixels.shape[2], Columns=image.width)
    entries = _entries(image.size, image.mode, Filter=Name.FlateDecode, DecodeParms=coding)
    return _Encoded(b"".join([*chunks, compressor.flush()]), entries)
