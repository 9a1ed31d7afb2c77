"""GIF images, which Pillow decodes. Of an animation, only the first frame is read."""

from scriptid.archive.decoding.images import ImageCodec
from scriptid.archive.formats import Format, one_page

FORMAT = Format(
    name="GIF",
    suffixes={"gif"},
    signature=rb"GIF8[79]a",
    open=one_page(ImageCodec("GIF", plugin="Gif").open),
)
