import numpy as np
import pytest
from PIL import Image, ImageDraw

from scriptid.archive import scan_of_image
from scriptid.archive.reading.opening import open_page
from scriptid.storage.blobs import MemoryBlob
from tests.archive.builders import saved

RED, GREEN = (200, 60, 60), (30, 140, 90)  # both are gray 102


def lined(ground, ink, rows=range(40, 400, 40)):
    image = Image.new("RGB", (300, 400), ground)
    for top in rows:
        ImageDraw.Draw(image).rectangle((32, top, 270, top + 11), ink)
    return image


@pytest.mark.parametrize("format", ["JPEG", "JPEG2000", "PNG", "TIFF", "PDF", None])
def test_ink_as_bright_as_its_ground_is_seen(format):
    image = lined(RED, GREEN)
    scan = open_page(MemoryBlob(saved(image, format))) if format else scan_of_image(image)
    pixels = scan.pixels(1)
    assert pixels[20, 150] > 240 and pixels[46, 150] < 110
    assert np.abs(np.subtract(scan.image().getpixel((150, 46)), GREEN)).max() < 12


@pytest.mark.parametrize(
    "image",
    [lined(RED, "black"), lined(RED, "black", [40]), lined((230, 220, 190), (225, 205, 160))],
    ids=["text", "one line", "stains"],
)
def test_other_pages_keep_their_gray(image):
    assert np.array_equal(scan_of_image(image).pixels(1), image.convert("L"))
