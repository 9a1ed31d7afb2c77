import pytest

from scriptid.archive import formats, read_file
from tests.archive.builders import Survey, page, shade_of, write, zipped
from tests.plugins import added_module

# A page for each byte after the signature, in that shade. A zero is damage.
REEL = """
    import numpy as np
    from scriptid.archive.decoding.raster import Raster
    from scriptid.archive.formats import Format, Frame

    class Reel:
        def __init__(self, blob):
            self.blob = blob

        def frames(self):
            for at, shade in enumerate(self.blob.whole()[4:]):
                if not shade:
                    raise ValueError("it breaks off")
                yield Frame(position=(at + 4,), span=(at / 2, at / 2 + 0.5))

        def scan(self, index, position):
            shade = self.blob.whole()[position[0]]
            return Raster("reel", lambda scale: np.full((9, 9), shade, np.uint8), (9, 9))

    FORMAT = Format(
        name="reel", suffixes={"reel", "wav"}, signature=b"REEL", open=Reel, holds="a document"
    )
"""


@pytest.fixture
def scans(tmp_path):
    with added_module("scriptid.archive.formats", "reel", REEL, tmp_path / "code"):
        formats.known.cache_clear()
        yield tmp_path / "scans"
    formats.known.cache_clear()


def test_a_new_format_is_one_new_file(scans):
    files = {"a.wav": b"REEL\x0a\x14", "b.zip": zipped({"c": b"REEL\x1e"}), "d.png": page(40)}
    survey = Survey(write(scans, files))
    assert survey.shades() == [10, 20, 30, 40]
    assert survey.column("document", "page", "time", "until") == [
        *[("a.wav", 1, 0, 0.5), ("a.wav", 2, 0.5, 1)],
        *[("b.zip/c", 1, 0, 0.5), (".", 1, None, None)],
    ]


def test_a_format_can_be_left_out(scans):
    files = {"a.reel": b"REEL\x0a", "b": b"REEL\x0a", "c.png": page(40)}
    survey = Survey(write(scans, files), leaves_out=["reel"])
    assert survey.shades() == [40]
    assert survey.skipped == dict.fromkeys(["a.reel", "b"], "this index leaves out reel files")


def test_a_document_that_breaks_off_keeps_its_first_pages(scans):
    found = read_file(write(scans, {"a.reel": b"REEL\x0a\0"}) / "a.reel")
    assert [(ref.page, str(shade_of(scan))) for ref, scan in found] == [
        (1, "10"),
        (2, "damaged or truncated reel: it breaks off"),
    ]
