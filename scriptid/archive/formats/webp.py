"""WebP images, which Pillow decodes."""

from scriptid.archive.decoding.images import ImageCodec
from scriptid.archive.formats import Format, one_page

FORMAT = Format(
    name="WebP",
    suffixes={"webp"},
    signature=rb"RIFF....WEBP",
    open=one_page(ImageCodec("WebP", plugin="WebP").open),
)
