from scriptid.archive.decoding.raster import Raster
from scriptid.archive.formats import Format, one_page

# An optional byte-order mark, declarations and comments, and then the root element
SIGNATURE = rb"(\xef\xbb\xbf)?(\s|<[?!][^>]*>)*<(\w+:|!DOCTYPE\s+)?ink[\s>/]"
ELEMENT = rb"<(\w+:)?ink[\s>]"


def _open(data: bytes) -> Raster:
    from scriptid.archive.formats.inkml.traces import open_inkml

    return open_inkml(data)


FORMAT = Format("InkML", {"inkml", "ink"}, SIGNATURE, one_page(_open), element=ELEMENT)
