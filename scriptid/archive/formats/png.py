from scriptid.archive.decoding.images import opener
from scriptid.archive.formats import Format, one_page

SIGNATURE = rb"\x89PNG"
FORMAT = Format("PNG", {"png"}, SIGNATURE, one_page(opener("PNG", "Png")))
