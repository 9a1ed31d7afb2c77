"""PNG images, which Pillow decodes."""

from scriptid.archive.decoding.images import ImageCodec
from scriptid.archive.formats import Format, one_page

FORMAT = Format(
    name="PNG",
    suffixes={"png"},
    signature=rb"\x89PNG",
    open=one_page(ImageCodec("PNG", plugin="Png").open),
)
