from scriptid.archive.decoding.images import opener
from scriptid.archive.formats import Format, one_page

SIGNATURE = rb"RIFF....WEBP"
FORMAT = Format("WebP", {"webp"}, SIGNATURE, one_page(opener("WebP", "WebP")))
