"""Pen strokes in the W3C's InkML."""

from scriptid.archive.decoding.raster import Raster
from scriptid.archive.formats import Format, one_page


def _open(data: bytes) -> Raster:
    from scriptid.archive.formats.inkml.traces import open_inkml

    return open_inkml(data)


FORMAT = Format(
    name="InkML",
    suffixes={"inkml", "ink"},
    # An optional byte-order mark, declarations and comments, and then the root element.
    signature=rb"(\xef\xbb\xbf)?(\s|<[?!][^>]*>)*<(\w+:|!DOCTYPE\s+)?ink[\s>/]",
    element=rb"<(\w+:)?ink[\s>]",
    open=one_page(_open),
)
