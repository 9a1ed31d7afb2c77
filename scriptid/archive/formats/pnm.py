"""Netpbm images, which Pillow decodes."""

from scriptid.archive.decoding.images import ImageCodec
from scriptid.archive.formats import Format, one_page

FORMAT = Format(
    name="PNM",
    suffixes={"pbm", "pgm", "ppm", "pnm"},
    signature=rb"P[1-6]\s+(#[^\n]*\n\s*)*\d+\s+\d+\s",  # the type, any comments, and the size
    open=one_page(ImageCodec("PNM", plugin="Ppm").open),
)
