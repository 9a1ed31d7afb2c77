import io
import subprocess
import sys

import pytest
from PIL import Image

from scriptid.archive import scan_of_image
from scriptid.archive.formats.jpeg_2000 import openjpeg
from scriptid.archive.reading.opening import open_page
from scriptid.storage.blobs import MemoryBlob
from tests.archive.builders import assert_shows, corner, page, saved, write


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", "JPEG PNG TIFF JPEG2000 BMP GIF PPM WEBP".split())
def test_the_hosts_pixel_limit_refuses_its_own_images_and_no_page(format, monkeypatch):
    data = saved(corner().convert("RGB"), format)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    scan = open_page(MemoryBlob(data))
    assert scan.pixels(1).shape == (160, 120)
    assert scan.image().size == (120, 160)
    with pytest.raises(Image.DecompressionBombError):
        Image.open(io.BytesIO(data))


def test_reading_changes_nothing_in_pillow(tmp_path):
    script = """if True:
        import warnings, numpy
        from PIL import Image
        before = Image.MAX_IMAGE_PIXELS, list(warnings.filters)
        from scriptid.archive import read_file
        next(read_file("a.tif"))[1].pixels(1)
        assert (Image.MAX_IMAGE_PIXELS, warnings.filters) == before
    """
    folder = write(tmp_path, {"a.tif": page(10, "TIFF")})
    subprocess.run([sys.executable, "-c", script], cwd=folder, check=True)


@pytest.mark.skipif(sys.platform != "linux", reason="other builds may hide it")
def test_pillows_openjpeg_is_found():
    assert openjpeg.library()


@pytest.mark.parametrize("mode", "1 L LA La P PA RGB RGBA RGBa RGBX CMYK YCbCr HSV I F".split())
def test_a_callers_image_may_have_any_mode(mode):
    base = corner().convert({"La": "LA", "RGBa": "RGBA", "HSV": "RGB"}.get(mode, "L"))
    assert_shows(scan_of_image(base.convert(mode)), corner())


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF"])
def test_a_callers_image_is_turned_once(format):
    exif = Image.Exif()
    exif[274] = 6
    image = Image.open(io.BytesIO(saved(corner(), format, exif=exif)))
    assert_shows(scan_of_image(image), corner().rotate(-90, expand=True))
