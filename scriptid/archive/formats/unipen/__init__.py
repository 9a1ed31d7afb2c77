"""Pen strokes in UNIPEN. These files often end in .dat or in nothing, and are known by content."""

from scriptid.archive.decoding.raster import Raster
from scriptid.archive.formats import Format, one_page

# Those that a file may begin with.
KEYWORDS = rb"VERSION|COMMENT|INCLUDE|DATA_SOURCE|DATA_ID|COORD|HIERARCHY|SEGMENT|PEN_DOWN|KEYWORD"


def _open(data: bytes) -> Raster:
    from scriptid.archive.formats.unipen.strokes import open_unipen

    return open_unipen(data)


FORMAT = Format(
    name="UNIPEN",
    suffixes={"unp", "unipen"},
    signature=rb"(\xef\xbb\xbf)?\s*\.(%b)\s" % KEYWORDS,
    open=one_page(_open),
)
