from scriptid.archive.decoding.raster import Raster
from scriptid.archive.formats import Format, one_page

KEYWORDS = rb"VERSION|COMMENT|INCLUDE|DATA_SOURCE|DATA_ID|COORD|HIERARCHY|SEGMENT|PEN_DOWN|KEYWORD"


def _open(data: bytes) -> Raster:
    from scriptid.archive.formats.unipen.strokes import open_unipen

    return open_unipen(data)


# These files often end in .dat, or in nothing, and are then known by their signature.
FORMAT = Format(
    "UNIPEN", {"unp", "unipen"}, rb"(\xef\xbb\xbf)?\s*\.(%b)\s" % KEYWORDS, one_page(_open)
)
