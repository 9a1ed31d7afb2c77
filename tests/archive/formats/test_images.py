import io
import itertools
import math
import re

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from scriptid.archive import read_file
from scriptid.archive.decoding import gray
from scriptid.archive.formats.jpeg_2000 import openjpeg
from scriptid.archive.reading.opening import open_page
from scriptid.errors import UnreadablePage
from scriptid.storage.blobs import MemoryBlob
from tests.archive.builders import Survey, assert_shows, corner, noise, pages, saved, write

WHITE = np.asarray(corner())
RGB = np.dstack([WHITE] * 3)


def scan_of(data):
    return open_page(MemoryBlob(data))


def tiff(samples, **options):
    buffer = io.BytesIO()
    tifffile.imwrite(buffer, samples, **options)
    return buffer.getvalue()


def packed(white, depth):
    """A TIFF whose samples are not whole bytes, which tifffile does not write."""
    rows = np.packbits(np.repeat(white.reshape(len(white), -1) > 0, depth, axis=1), axis=1)
    buffer = io.BytesIO(tiff(white.astype(np.uint16)))
    with tifffile.TiffFile(buffer) as file:
        image = file.pages[0]
        image.tags["BitsPerSample"].overwrite([depth] * image.samplesperpixel)
        image.tags["StripByteCounts"].overwrite(rows.size)
        return buffer.getvalue()[: image.dataoffsets[0]] + rows.tobytes()


def old_style_jpeg(image):
    """A TIFF of compression 6: strips of bare JPEG data, and a tag that points to their header."""
    jpeg = saved(image, "JPEG", subsampling="4:2:0", restart_marker_rows=1)
    start_of_scan = jpeg.index(b"\xff\xda")
    header = jpeg[: start_of_scan + 2 + jpeg[start_of_scan + 3]]
    strips = re.split(rb"\xff[\xd0-\xd7]", jpeg[len(header) : -2])  # at the restart markers
    data = tiff(
        iter(strips),
        shape=(image.height, image.width, 3),
        dtype=np.uint8,
        photometric="ycbcr",
        compression="jpeg",  # tifffile writes only the new style, so this is overwritten below
        subsampling=(2, 2),
        rowsperstrip=16,  # one row of JPEG's blocks
        extratags=[(512, "H", 1, 1), (513, "I", 1, 0), (514, "I", 1, len(header))],
    )
    buffer = io.BytesIO(data + header)
    with tifffile.TiffFile(buffer) as file:
        file.pages[0].tags["Compression"].overwrite(tifffile.COMPRESSION.OJPEG)
        file.pages[0].tags["JPEGInterchangeFormat"].overwrite(len(data))
    return buffer.getvalue()


def ink_on_nothing():
    image = Image.new("RGBA", (120, 160))
    image.putalpha(ImageOps.invert(corner()))
    return image


FILES = {
    "jpeg": saved(corner().convert("RGB"), "JPEG"),
    "progressive jpeg": saved(corner(), "JPEG", progressive=True),
    "cmyk jpeg": saved(corner().convert("CMYK"), "JPEG"),
    "rgb jpeg": saved(corner().convert("RGB"), "JPEG", keep_rgb=True),
    "padded jpeg": saved(corner(), "JPEG")[:-2] + bytes(500) + b"\xff\xd9",
    "palette png": saved(corner().convert("P"), "PNG"),
    "transparent png": saved(ink_on_nothing(), "PNG"),
    "16-bit png": saved(Image.fromarray(WHITE.astype(np.uint16) * 257), "PNG"),
    "bitonal png": saved(corner().convert("1"), "PNG"),
    "bmp": saved(corner(), "BMP"),
    "webp": saved(corner(), "WEBP"),
    "gif": saved(corner(), "GIF"),
    "pgm": saved(corner(), "PPM"),
    "fax run lengths": saved(corner().convert("1"), "TIFF", compression="tiff_ccitt"),
    "group 3": saved(corner().convert("1"), "TIFF", compression="group3"),
    "group 4": saved(corner().convert("1"), "TIFF", compression="group4"),
    "group 4, white is zero": saved(
        corner().convert("1"), "TIFF", compression="group4", tiffinfo={262: 0}
    ),
    "group 4 in strips": saved(corner().convert("1"), "TIFF", compression="group4", strip_size=300),
    "tiled bits": tiff(WHITE == 0, tile=(32, 32), photometric="miniswhite"),
    "jpeg in tiff": saved(corner().convert("RGB"), "TIFF", compression="jpeg"),
    "tiled ycbcr jpeg in tiff": tiff(RGB, compression="jpeg", tile=(32, 32)),
    "old-style jpeg in tiff": old_style_jpeg(corner().convert("RGB")),
    "rgb tiff in strips": tiff(RGB, rowsperstrip=9),
    "cmyk tiff": saved(corner().convert("CMYK"), "TIFF", compression="tiff_lzw"),
    "lab tiff": saved(Image.merge("LAB", [corner()] * 3), "TIFF"),
    "palette tiff": saved(corner().convert("P"), "TIFF"),
    "16-bit tiff": tiff(WHITE.astype(np.uint16) * 257, compression="zlib"),
    "12 bits in 16": tiff(WHITE.astype(np.uint16) * 16),
    "16-bit colour": tiff(np.dstack([WHITE.astype(np.uint16) * 257] * 3), photometric="rgb"),
    "16-bit, white is zero": tiff(~(WHITE.astype(np.uint16) * 257), photometric="miniswhite"),
    "8-bit, white is zero": tiff(~WHITE, photometric="miniswhite"),
    "planar tiff": tiff(np.stack([WHITE] * 3), photometric="rgb", planarconfig="separate"),
    "float tiff": tiff(WHITE.astype(np.float32) / 255),
    "big-endian bigtiff": tiff(
        WHITE, bigtiff=True, byteorder=">", tile=(32, 32), compression="zlib"
    ),
    "12 bits in 16, colour": tiff(RGB.astype(np.uint16) * 16, photometric="rgb"),
    "10-bit colour": packed(RGB, 10),
    "12-bit colour": packed(RGB, 12),
    "10-bit gray": packed(WHITE, 10),
    "float colour": tiff(RGB.astype(np.float32) / 255, photometric="rgb", compression="zlib"),
    "planar float colour": tiff(
        np.stack([WHITE / 255] * 3), photometric="rgb", planarconfig="separate", tile=(32, 32)
    ),
    "transparent 16-bit tiff": tiff(
        np.asarray(ink_on_nothing(), np.uint16) * 257, photometric="rgb"
    ),
    "signed tiff": tiff((WHITE.astype(np.int32) * 257 - 32768).astype(np.int16)),
    "webp in tiff": tiff(RGB, compression="webp", tile=(32, 32)),
    "jpeg 2000 in tiff": tiff(RGB, compression="jpeg2000"),
    "zstd tiff": tiff(WHITE, compression="zstd"),
    "jpeg 2000": saved(corner().convert("RGB"), "JPEG2000", mct=1, irreversible=True),
    "untransformed jpeg 2000": saved(corner().convert("RGB"), "JPEG2000", mct=0),
    "tiled jpeg 2000": saved(corner(), "JPEG2000", tile_size=(64, 64)),
    "one-level jpeg 2000": saved(corner(), "JPEG2000", num_resolutions=1),
    "16-bit jpeg 2000": saved(Image.fromarray(WHITE.astype(np.uint16) * 257), "JPEG2000"),
    "transparent jpeg 2000": saved(ink_on_nothing(), "JPEG2000"),
    "raw codestream": saved(corner(), "JPEG2000", no_jp2=True),
}


@pytest.mark.parametrize("name", FILES)
def test_every_kind_of_image_shows_the_same_page(name):
    scan = scan_of(FILES[name])
    for scale in (0.2, 0.45, 1):
        assert_shows(scan, corner(), scale)
    assert scan.image().mode in {"1", "L", "RGB"}
    if name != "lab tiff":  # whose colours are strong
        assert np.abs(np.asarray(scan.image().convert("L"), int) - WHITE).mean() < 12


@pytest.mark.parametrize("name", FILES)
def test_a_large_page_shows_the_same_in_its_thriftier_decoder(name, monkeypatch):
    monkeypatch.setattr("scriptid.limits.LARGE_PAGE_PIXELS", 100)
    monkeypatch.setattr(gray, "BAND_PIXELS", 1000)
    monkeypatch.setattr("scriptid.archive.formats.tiff.segments.BAND_PIXELS", 4000)
    assert_shows(scan_of(FILES[name]), corner(), 0.5)


@pytest.mark.parametrize("name", ["jpeg", "cmyk jpeg", "group 4", "jpeg 2000", "tiled jpeg 2000"])
def test_a_small_scale_decodes_few_pixels(name):
    assert scan_of(FILES[name]).pixels(0.24).shape == (40, 30)


@pytest.mark.parametrize("name", FILES)
def test_half_a_file_is_never_a_page(name):
    data = FILES[name]
    with pytest.raises(UnreadablePage, match="damaged or truncated"):
        scan_of(data[: len(data) * 2 // 5]).pixels(0.3)


@pytest.mark.parametrize(
    "data",
    [
        saved(noise((300, 300)), "JPEG"),
        saved(noise((300, 300)), "PNG"),
        saved(noise((300, 300)).convert("1"), "TIFF", compression="group4"),
        saved(noise((300, 300)), "TIFF", compression="tiff_adobe_deflate"),
    ],
    ids=["jpeg", "png", "group 4", "deflate"],
)
def test_a_hole_in_the_middle_is_noticed(data):
    middle = len(data) // 2
    with pytest.raises(UnreadablePage, match="damaged"):
        scan_of(data[:middle] + bytes(4096) + data[middle + 4096 :]).pixels(0.5)


@given(st.sampled_from(list(FILES)), st.integers(0, 400), st.binary(min_size=1, max_size=4))
def test_a_damaged_header_gives_pixels_or_a_named_error(name, at, junk):
    data = FILES[name][:at] + junk + FILES[name][at + len(junk) :]
    try:
        scan = scan_of(data)
        assert scan.width * scan.height > 10**7 or scan.pixels(0.5).ndim == 2
    except UnreadablePage as error:
        assert str(error)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_turns_the_page(format, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    expected = ImageOps.exif_transpose(Image.open(io.BytesIO(saved(corner(), "PNG", exif=exif))))
    assert_shows(scan_of(saved(corner(), format, exif=exif)), expected, 0.5)


def test_fax_pixels_become_square():
    scan = scan_of(
        saved(corner((204, 98)).convert("1"), "TIFF", compression="group3", dpi=(204, 98))
    )
    assert scan.dpi == 204
    assert_shows(scan, corner((204, 204)), 0.5)


def test_a_file_with_no_resolution_claims_none():
    assert scan_of(FILES["group 4"]).dpi is None
    assert scan_of(saved(corner(), "PNG", dpi=(300, 300))).dpi == 300


@pytest.mark.parametrize("direct", [True, False], ids=["openjpeg", "pillow"])
def test_jpeg_2000_reduces_at_every_size(direct, monkeypatch):
    if not direct:
        monkeypatch.setattr(openjpeg, "library", lambda: None)
    for extra, halvings in itertools.product(range(8), (1, 2, 3)):
        size = (200 + extra, 207 - extra)
        scan = scan_of(saved(corner(size).convert("RGB"), "JPEG2000", mct=1))
        assert_shows(scan, corner(size), 0.5**halvings)
        assert scan.pixels(0.5**halvings).shape[1] == math.ceil(size[0] / 2**halvings)


@pytest.mark.parametrize("lossy", [True, False])
def test_a_reduced_jpeg_2000_drops_only_faint_detail_and_a_full_one_none(lossy, monkeypatch):
    grain = np.random.default_rng(0).normal(0, 8, (320, 240))
    page = np.clip(np.asarray(corner((240, 320))) * 0.7 + 40 + grain, 0, 255).astype(np.uint8)
    data = saved(Image.fromarray(page), "JPEG2000", irreversible=lossy)
    assert abs(scan_of(data).pixels(1) - page.astype(int)).max() <= 2 * lossy
    coarse = scan_of(data).pixels(0.5).astype(int)
    monkeypatch.setattr("scriptid.archive.formats.jpeg_2000.codestream._COARSE_EXPONENT", 31)
    error = np.std(coarse - scan_of(data).pixels(0.5))
    assert 0.5 < error < 4 if lossy else error == 0


def test_red_ink_is_as_dark_in_jpeg_2000_as_anywhere():
    red = Image.new("RGB", (64, 64), "red")
    for transform in (0, 1):
        pixels = scan_of(saved(red, "JPEG2000", mct=transform, irreversible=True)).pixels(0.5)
        assert pixels.mean() == pytest.approx(76, abs=2)


@given(st.integers(1, 50), st.integers(1, 50), st.integers(1, 15), st.integers(0, 9))
def test_bits_reduce_to_the_mean_of_each_square(width, height, cell, seed):
    bits = np.asarray(noise((width, height), seed)) & 1
    padded = np.pad(bits, ((0, -height % cell), (0, -width % cell)), "edge")
    means = padded.reshape(len(padded) // cell, cell, -1, cell).mean((1, 3)) * 255
    assert np.abs(gray.from_bits(bits, 0.999 / cell, False) - means).max() <= 0.51


@pytest.mark.parametrize("marked", [True, False])
def test_a_pyramid_is_one_page_read_from_a_small_level(tmp_path, marked):
    with tifffile.TiffWriter(tmp_path / "a.tif") as writer:
        for level in range(3):
            samples = np.full((256 >> level, 128 >> level), 10 * level, np.uint8)
            writer.write(samples, tile=(16, 16), subfiletype=int(marked and level > 0))
    survey = Survey(tmp_path)
    assert survey.column("document", "page") == [(".", 1)]
    assert survey.shades() == [10]


def test_a_multi_page_tiff_is_a_document_and_takes_no_number_in_its_folder(tmp_path):
    survey = Survey(
        write(tmp_path, {"1.tif": pages(10), "2.tif": pages(20, 30), "3.tif": pages(40)})
    )
    assert survey.column("document", "page") == [(".", 1), ("2.tif", 1), ("2.tif", 2), (".", 2)]
    assert survey.shades() == [10, 20, 30, 40]


@pytest.mark.parametrize(("mode", "compression"), [("1", "group4"), ("RGB", "raw")])
def test_each_page_of_a_bitonal_or_colour_tiff_is_its_own(tmp_path, mode, compression):
    expected = [corner().rotate(turn, expand=True) for turn in (0, 90, 180)]
    first, *others = (image.convert(mode) for image in expected)
    first.save(tmp_path / "a.tif", save_all=True, append_images=others, compression=compression)
    for (_, scan), image in zip(read_file(tmp_path / "a.tif"), expected, strict=True):
        assert_shows(scan, image, 0.5)


def test_a_multi_page_tiff_that_breaks_off_says_so(tmp_path):
    data = pages(10, 20, 30, 40)
    survey = Survey(write(tmp_path, {"a.tif": data[: len(data) // 2 + 20]}))
    *good, lost = survey.shades()
    assert good == [10, 20]
    assert "truncated TIFF" in str(lost)


@pytest.mark.parametrize("contrast, most", [(200, 0.05), (50, 0.1)])
def test_a_reduced_jpeg_2000_keeps_its_strokes(contrast, most, monkeypatch):
    strokes = np.asarray(noise((60, 80)).point(lambda v: 255 * (v > 40)).resize((480, 640))) / 255
    page = Image.fromarray((220 - contrast * (1 - strokes)).astype(np.uint8))
    data = saved(page, "JPEG2000", irreversible=True)
    coarse = scan_of(data).pixels(0.38).astype(int)
    monkeypatch.setattr("scriptid.archive.formats.jpeg_2000.codestream._COARSE_EXPONENT", 31)
    assert 0 < np.std(coarse - scan_of(data).pixels(0.38)) < most * contrast
