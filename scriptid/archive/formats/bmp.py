"""Windows bitmaps, which Pillow decodes."""

from scriptid.archive.decoding.images import ImageCodec
from scriptid.archive.formats import Format, one_page

FORMAT = Format(
    name="BMP",
    suffixes={"bmp"},
    signature=rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",  # ends in a known header size
    open=one_page(ImageCodec("BMP", plugin="Bmp").open),
)
