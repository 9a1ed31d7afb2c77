from scriptid.archive.decoding.images import opener
from scriptid.archive.formats import Format, one_page

SIGNATURE = rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0"
FORMAT = Format("BMP", {"bmp"}, SIGNATURE, one_page(opener("BMP", "Bmp")))
