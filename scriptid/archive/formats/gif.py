from scriptid.archive.decoding.images import opener
from scriptid.archive.formats import Format, one_page

SIGNATURE = rb"GIF8[79]a"
FORMAT = Format("GIF", {"gif"}, SIGNATURE, one_page(opener("GIF", "Gif")))
