from scriptid.archive.decoding.images import opener
from scriptid.archive.formats import Format, one_page

SIGNATURE = rb"P[1-6]\s+(#[^\n]*\n\s*)*\d+\s+\d+\s"
FORMAT = Format("PNM", {"pbm", "pgm", "ppm", "pnm"}, SIGNATURE, one_page(opener("PNM", "Ppm")))
