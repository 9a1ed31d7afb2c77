import io

import numpy as np
import pytest
from PIL import Image

from scriptid.archive import is_shown_as_stored, read
from tests.archive.builders import Survey, corner, pages, saved, write


def test_a_page_offers_its_encoded_image_and_its_colours(tmp_path):
    exif, red = Image.Exif(), Image.merge("RGB", [corner(), *[Image.new("L", (120, 160))] * 2])
    exif[274] = 6
    files = {
        "0.pdf": saved(red, "PDF", save_all=True, append_images=[red.convert("P")]),
        "1.jpg": saved(red, "JPEG", exif=exif),
        "2.jp2": saved(red, "JPEG2000"),
        "3.tif": saved(corner().convert("1"), "TIFF", compression="group4", dpi=(200, 100)),
        "4.tif": pages(10, 20),
    }
    survey = Survey(write(tmp_path, files))
    scans = [scan for _, scan in read(survey.archive, survey.pages)]
    _, pdf, jpeg, jpeg_2000, fax, _, second = originals = [scan.original() for scan in scans]
    assert [each.kind for each in originals] == ["PDF", "PDF", "JPEG", "JPEG2000", *["TIFF"] * 3]
    assert (pdf.open().read(), pdf.index) == (files["0.pdf"], 1)
    assert (jpeg.data, jpeg.orientation, jpeg_2000.data) == (files["1.jpg"], 6, files["2.jp2"])
    assert Image.open(io.BytesIO(fax.data)).info["compression"] == "group4"
    assert np.mean(Image.open(io.BytesIO(second.data))) == 20
    as_stored = [is_shown_as_stored(survey.archive, page) for page in survey.pages]
    assert as_stored == [True, True, False, True, False, True, True]
    assert [scan.image().mode for scan in scans] == [*["RGB"] * 4, "1", "L", "L"]
    assert all(scan.image().size == (scan.width, scan.height) for scan in scans)
    for scan in scans[:4]:
        assert scan.image().getpixel((5, scan.height - 5)) == pytest.approx((255, 0, 0), abs=9)
