"""Makes a PDF page of an image. JPEG, JPEG 2000 and Group 4 keep their bytes."""

import io
import zlib
from typing import Any

import numpy as np
import pikepdf
import tifffile
from pikepdf import Dictionary, Matrix, Name
from PIL import Image, Jpeg2KImagePlugin, JpegImagePlugin

from scriptid.archive import Original, Raster

DEFAULT_DPI = 300
PAGE_SIDES = (3, 14_400)  # points, between which viewers accept a page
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
_FRAMES = {*range(0xC0, 0xD0)} - {0xC4, 0xC8, 0xCC}
_HUFFMAN_FRAMES = {0xC0, 0xC1, 0xC2}  # viewers draw no arithmetic or lossless JPEG
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_PNG_SUB = 1  # the filter that stores each byte's difference from the pixel to its left

Encoded = tuple[bytes, dict[str, Any]]  # an image stream's data and dictionary


def add_picture(
    pdf: pikepdf.Pdf, scan: Raster, original: Original | None
) -> tuple[pikepdf.Page, int]:
    """Append a page that shows the scan, and return it with the size of its image in bytes."""
    keep = original and _KEEPERS.get(original.kind)
    if original and keep and (encoded := keep(original.data)):
        turn = ORIENTATIONS[original.orientation]
    else:
        encoded, turn = _lossless(scan.image()), ORIENTATIONS[1]
    data, entries = encoded
    if profile := entries.pop("profile", None):
        channels = {Name.DeviceGray: 1, Name.DeviceRGB: 3}.get(entries["ColorSpace"], 4)
        stream = pdf.make_stream(profile, N=channels, Alternate=entries["ColorSpace"])
        entries["ColorSpace"] = [Name.ICCBased, stream]
    picture = pdf.make_stream(data, Type=Name.XObject, Subtype=Name.Image, **entries)

    pixels = np.array([scan.width, scan.height])
    scale = min(72 / (scan.dpi or DEFAULT_DPI), PAGE_SIDES[1] / pixels.max())
    width, height = np.clip(pixels * scale, *PAGE_SIDES).round(3).tolist()
    sheet = pdf.add_blank_page(page_size=(width, height))
    sheet.add_resource(picture, Name.XObject, Name.Scan)
    placed = turn @ Matrix(width, 0, 0, height, 0, 0)
    sheet.Contents = pdf.make_stream(b"q %s cm /Scan Do Q\n" % placed.encode())
    return sheet, len(data)


def _entries(size: tuple[int, int], mode: str, **more: object) -> dict[str, Any]:
    width, height = size
    bits, space = (1, Name.DeviceGray) if mode == "1" else (8, _SPACES[mode])
    return {"Width": width, "Height": height, "BitsPerComponent": bits, "ColorSpace": space, **more}


def _jpeg(data: bytes) -> Encoded | None:
    if _frame_marker(data) not in _HUFFMAN_FRAMES:
        return None
    header = JpegImagePlugin.JpegImageFile(io.BytesIO(data))
    profile = header.info.get("icc_profile")
    entries = _entries(header.size, header.mode, Filter=Name.DCTDecode)
    if profile and profile[16:20].strip() == {"L": b"GRAY"}.get(header.mode, header.mode.encode()):
        entries["profile"] = profile
    if header.mode == "CMYK":  # stored inverted, as Adobe's programs do and all others follow
        entries["Decode"] = [1, 0] * 4
    return data, entries


def _frame_marker(data: bytes) -> int | None:
    """Return the marker that says how a JPEG is coded."""
    at = 2
    while at + 4 <= len(data) and data[at] == 0xFF:
        marker = data[at + 1]
        if marker in _FRAMES:
            return marker
        at += 1 if marker == 0xFF else 2 + int.from_bytes(data[at + 2 : at + 4])
    return None


def _jpeg_2000(data: bytes) -> Encoded | None:
    """Viewers disagree on one with a palette, transparency or more than 8 bits."""
    header = Jpeg2KImagePlugin.Jpeg2KImageFile(io.BytesIO(data))
    if header.mode not in ("L", "RGB"):
        return None
    entries = _entries(header.size, header.mode, Filter=Name.JPXDecode)
    del entries["BitsPerComponent"]
    if header.codec == "jp2":  # it names its own
        del entries["ColorSpace"]
    return data, entries


def _group_4(data: bytes) -> Encoded | None:
    """Each strip or tile is coded on its own, so only a TIFF of one strip can be kept."""
    with tifffile.TiffFile(io.BytesIO(data)) as tiff:
        page = tiff.pages.first
    if page.compression != tifffile.COMPRESSION.CCITTFAX4 or page.is_tiled:
        return None
    if len(page.dataoffsets) != 1:
        return None
    strip = data[page.dataoffsets[0] :][: page.databytecounts[0]]
    if page.fillorder == tifffile.FILLORDER.LSB2MSB:
        strip = strip.translate(_REVERSED_BITS)
    width, height = page.imagewidth, page.imagelength
    is_inverted = page.photometric == tifffile.PHOTOMETRIC.MINISBLACK
    coding = Dictionary(K=-1, Columns=width, Rows=height, BlackIs1=is_inverted)
    return strip, _entries((width, height), "1", Filter=Name.CCITTFaxDecode, DecodeParms=coding)


_KEEPERS = {"JPEG": _jpeg, "JPEG2000": _jpeg_2000, "TIFF": _group_4}


def _lossless(image: Image.Image) -> Encoded:
    if image.mode == "1":
        image.save(sink := io.BytesIO(), "TIFF", compression="group4", strip_size=2**31 - 1)
        if encoded := _group_4(sink.getvalue()):
            return encoded
        image = image.convert("L")
    pixels = np.atleast_3d(np.asarray(image))
    compressor, chunks = zlib.compressobj(), []
    for row in pixels:
        differences = np.diff(row, axis=0, prepend=np.zeros_like(row[:1]))
        chunks.append(compressor.compress(bytes([_PNG_SUB]) + differences.tobytes()))
    coding = Dictionary(Predictor=10 + _PNG_SUB, Colors=pixels.shape[2], Columns=image.width)
    entries = _entries(image.size, image.mode, Filter=Name.FlateDecode, DecodeParms=coding)
    return b"".join([*chunks, compressor.flush()]), entries
