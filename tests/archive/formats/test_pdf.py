import io
import struct

import pikepdf
import pypdfium2 as pdfium
import pytest
import tifffile
from PIL import Image, ImageOps

from scriptid.archive import read_file
from scriptid.archive.formats.pdf import file
from scriptid.archive.formats.pdf.pages import Pdf
from scriptid.archive.reading.opening import open_page
from scriptid.errors import Unavailable, UnreadablePage
from scriptid.storage.blobs import MemoryBlob
from tests.archive.builders import (
    Survey,
    assert_shows,
    corner,
    noise,
    page,
    pages,
    saved,
    write,
)

FULL_PAGE = b"q 60 0 0 80 0 0 cm /I Do Q "
TEXT = b"BT /F 40 Tf %d Tr 30 5 Td (W) Tj ET"


def stream(entries, data):
    return b"<<%s/Length %d>>stream\n%s\nendstream" % (entries, len(data), data)


def image(data, entries=b"", filter=b"DCTDecode"):
    kind = b"/Subtype/Image/Width 120/Height 160/ColorSpace/DeviceGray/BitsPerComponent 8"
    return stream(kind + (filter and b"/Filter/" + filter) + entries, data)


def group_4(picture):
    """Return a picture's black pixels in the code of fax Group 4."""
    bits = ImageOps.invert(picture).convert("1")  # since Pillow codes a white pixel as ink
    data = saved(bits, "TIFF", compression="group4")
    [page] = tifffile.TiffFile(io.BytesIO(data)).pages
    [start], [length] = page.dataoffsets, page.databytecounts
    return data[start : start + length]


def jbig2(picture):
    """Return the segments of a JBIG2 page with one generic region, which may be coded as a fax."""
    page = struct.pack(">4IBH", *picture.size, 0, 0, 0, 0)  # no resolution, flags or stripes
    region = struct.pack(">4IB?", *picture.size, 0, 0, 0, True) + group_4(picture)  # True: MMR
    segments = {48: page, 38: region}  # by their types' numbers in ITU-T T.88
    return b"".join(
        struct.pack(">I3BI", number, kind, 0, 1, len(data)) + data  # of page 1, referring to none
        for number, (kind, data) in enumerate(segments.items())
    )


def bitonal_image(data, entries):
    return stream(b"/Subtype/Image/Width 120/Height 160/BitsPerComponent 1" + entries, data)


def one_page(
    content,
    *objects,
    entries=b"",
    trailer=b"",
    font=b"/Subtype/Type1/BaseFont/Helvetica",
    images=b"/I 5 0 R",
):
    """A page of 60 by 80 points. Its objects are numbered from 5, and the first is `/I`."""
    font = b"/Font<</F<</Type/Font%s>>>>" % font
    page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 60 80]/Contents 4 0 R%s" % entries
    bodies = (
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count 1/Kids[3 0 R]>>",
        page + b"/Resources<</XObject<<%s>>%s>>>>" % (images, font),
        stream(b"", content),
        *objects,
    )
    data, table = b"%PDF-1.5\n", b"0000000000 65535 f \n"
    for number, body in enumerate(bodies, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    count = len(bodies) + 1
    end = b"trailer<</Size %d/Root 1 0 R%s>>\nstartxref\n%d\n" % (count, trailer, len(data))
    return data + b"xref\n0 %d\n" % count + table + end + b"%%EOF\n"


def scan_of(*parts, **options):
    return open_page(MemoryBlob(one_page(*parts, **options)))


SCAN = image(saved(corner(), "JPEG"))


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
@pytest.mark.parametrize(
    "picture", [SCAN, image(saved(corner(), "JPEG2000"), filter=b"JPXDecode")], ids=["jpeg", "jpx"]
)
def test_a_scanned_page_is_decoded_without_drawing_it(picture, turn, monkeypatch):
    monkeypatch.setattr(Pdf, "_draw", lambda *_: pytest.fail("drawn"))
    scan = scan_of(FULL_PAGE + TEXT % 3, picture, entries=b"/Rotate %d" % turn)
    assert scan.dpi == 144
    assert_shows(scan, corner().rotate(-turn, expand=True), 0.5)


BLACK = saved(Image.new("L", (120, 160)), "JPEG")
INK = image(bytes(255 - value for value in corner().tobytes()), filter=b"")


@pytest.mark.parametrize(
    "parts",
    [
        (FULL_PAGE, image(BLACK, b"/SMask 6 0 R"), INK),
        (FULL_PAGE, image(saved(corner().point(lambda v: 255 - v), "JPEG"), b"/Decode[1 0]")),
        (b"60 0 0 -80 0 80 cm /I Do", image(saved(corner().transpose(1), "JPEG"))),
        (FULL_PAGE + b"0 40 30 40 re f", image(saved(Image.new("L", (120, 160), 255), "JPEG"))),
        (FULL_PAGE, image(corner().tobytes(), filter=b"")),
    ],
    ids=["masked", "inverted", "mirrored", "drawn over", "raw"],
)
def test_a_page_that_is_more_than_its_image_is_drawn(parts):
    scan = scan_of(*parts)
    assert_shows(scan, corner((250, 333) if b"re f" in parts[0] else (120, 160)), 0.5)


@pytest.mark.parametrize("turn", [0, 90])
@pytest.mark.parametrize(
    ("data", "entries"),
    [
        (group_4(corner()), b"/Filter/CCITTFaxDecode/DecodeParms<</K -1/Columns 120>>"),
        (jbig2(corner()), b"/Filter/JBIG2Decode"),
        (jbig2(ImageOps.invert(corner())), b"/Filter/JBIG2Decode/Decode[1 0]"),
    ],
    ids=["group 4", "jbig2", "inverted jbig2"],
)
def test_a_bitonal_scan_is_drawn_at_its_own_resolution(data, entries, turn):
    picture = bitonal_image(data, b"/ColorSpace/DeviceGray" + entries)
    scan = scan_of(FULL_PAGE, picture, entries=b"/Rotate %d" % turn)
    assert scan.dpi == 144
    assert_shows(scan, corner().rotate(-turn, expand=True), 0.5)


def test_a_scan_in_layers_shows_its_ink_through_its_mask():
    """The Internet Archive's PDFs have paper and ink in JPEG 2000, and a JBIG2 mask for the ink."""
    paper = image(page(255, "JPEG2000"), filter=b"JPXDecode")
    ink = image(page(0, "JPEG2000"), b"/Mask 7 0 R", filter=b"JPXDecode")
    mask = bitonal_image(jbig2(corner()), b"/ImageMask true/Filter/JBIG2Decode")
    scan = scan_of(b"60 0 0 80 0 0 cm /I Do /J Do", paper, ink, mask, images=b"/I 5 0 R/J 6 0 R")
    assert_shows(scan, corner((scan.width, scan.height)), 0.5)


@pytest.mark.parametrize("turn", [0, 90])
@pytest.mark.parametrize("box", [b"/CropBox[10 20 50 75]", b"/MediaBox[-5 -10 70 85]"])
def test_a_scan_is_cropped_or_given_margins_as_a_viewer_does(box, turn, monkeypatch):
    data = one_page(FULL_PAGE, SCAN, entries=box + b"/Rotate %d" % turn)
    monkeypatch.setattr(Pdf, "_draw", lambda *_: pytest.fail("drawn"))
    drawn = pdfium.PdfDocument(data)[0].render(2).to_pil().convert("L")
    assert_shows(open_page(MemoryBlob(data)), drawn, 0.5)


def test_a_born_digital_page_has_300_dpi():
    scan = scan_of(TEXT % 0)
    assert (scan.width, scan.height, scan.dpi) == (250, 333, 300)
    assert scan.pixels(0.5).min() == 0


@pytest.mark.parametrize("content", [FULL_PAGE, b"50 0 0 80 0 0 cm /I Do"], ids=["whole", "placed"])
@pytest.mark.parametrize("filter", [b"DCTDecode", b"JPXDecode"])
def test_a_broken_image_is_not_a_blank_page(content, filter):
    with pytest.raises(UnreadablePage, match="damaged"):
        scan_of(content, image(b"junk" * 500, filter=filter)).pixels(0.5)


def test_a_blank_scan_is_read_without_a_warning(caplog):
    white = image(b"\xff" * 120 * 160, filter=b"")
    assert scan_of(FULL_PAGE, white).pixels(0.5).min() == 255
    assert caplog.messages == []


def test_a_truncated_scan_in_a_whole_pdf_fails():
    with pytest.raises(UnreadablePage, match="damaged or truncated JPEG"):
        scan_of(FULL_PAGE, image(saved(noise((120, 160)), "JPEG")[:5000])).pixels(0.5)


def test_a_password_is_named():
    keys = b"/O<%s>/U<%s>" % (b"ab" * 32, b"cd" * 32)
    lock = b"<</Filter/Standard/V 1/R 2/P -4%s>>" % keys
    with pytest.raises(UnreadablePage, match="needs a password"):
        scan_of(b"", lock, trailer=b"/Encrypt 5 0 R/ID[<00><00>]")


def test_a_pdf_with_a_password_is_one_failed_row(tmp_path):
    with pikepdf.open(io.BytesIO(pages(10, 20, format="PDF"))) as pdf:
        pdf.save(tmp_path / "a.pdf", encryption=pikepdf.Encryption(user="secret", owner="secret"))
    [failure] = Survey(tmp_path).shades()
    assert "needs a password" in str(failure)


@pytest.mark.parametrize("kept", [0.01, 0.5, 0.95])
def test_a_truncated_pdf_is_one_failed_row(tmp_path, kept):
    data = pages(10, 20, 30, format="PDF")
    survey = Survey(write(tmp_path, {"a.pdf": data[: int(len(data) * kept)]}))
    assert survey.column("source", "page") == [("a.pdf", 1)]
    assert "damaged or truncated PDF" in str(survey.shades()[0])


def test_scans_outlive_the_reopening_of_their_pdf(tmp_path, monkeypatch):
    monkeypatch.setattr(file, "REOPEN_AFTER_BYTES", 0)
    document = pdfium.PdfDocument(pages(10, 20, 30, format="PDF"))
    document[1].set_cropbox(0, 0, 100, 100)
    document.save(tmp_path / "a.pdf")
    scans = [scan for _, scan in read_file(tmp_path / "a.pdf")]
    assert [round(scan.pixels(1).mean()) for scan in scans] == [10, 20, 30]


def test_text_over_a_coarse_background_is_drawn_finely():
    assert scan_of(FULL_PAGE + TEXT % 0, SCAN).dpi == 300


@pytest.mark.parametrize("key", [b"SMask", b"Mask"])
def test_a_page_has_the_resolution_of_its_mask(key):
    bits = corner((600, 800)).convert("1")
    kind = b"/ImageMask true" if key == b"Mask" else b"/ColorSpace/DeviceGray/Decode[1 0]"
    mask = stream(b"/Subtype/Image/Width 600/Height 800/BitsPerComponent 1" + kind, bits.tobytes())
    assert_shows(scan_of(FULL_PAGE, image(BLACK, b"/%s 6 0 R" % key), mask), bits.convert("L"))


def test_text_whose_font_is_nowhere_is_not_a_blank_page():
    font = b"/Subtype/Type0/BaseFont/Batang/Encoding/UniKS-UCS2-H/DescendantFonts[5 0 R]"
    glyphs = b"<</Subtype/CIDFontType0/BaseFont/Batang/FontDescriptor<</Flags 6>>"
    glyphs += b"/CIDSystemInfo<</Registry(Adobe)/Ordering(Korea1)/Supplement 1>>>>"
    data = one_page(b"BT /F 20 Tf 5 30 Td <d55cae00> Tj ET", glyphs, font=font)
    try:
        assert open_page(MemoryBlob(data)).pixels(1).min() == 0  # this machine has a Korean font
    except Unavailable as error:
        assert "does not embed its font Batang" in str(error)
