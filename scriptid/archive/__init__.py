"""Finds the pages of an archive where they lie, and yields their pixels.

There are three steps. Each may run on another machine, since all that passes between them is small
and can be pickled:

    archive = Archive.at("s3://bucket/scans")
    for document in discover(archive):          # Document or Skipped; opens no container
        ...
    for page in expand(archive, document):      # PageRef or Skipped; decodes no pixels
        ...
    for page, scan in read(archive, pages):     # Raster, or the error that this page met
        ...

`read_file` does all three for one file.

An error is either lasting or temporary, as `errors.is_lasting` says. A lasting one, such as damage,
stands until the file changes. After a temporary one, such as a server that is down, the next run
tries again. A scan decodes lazily, so its `pixels`, `image`, `original` and `digest` may raise
either kind too.
"""

from scriptid.archive.decoding.images import scan_of_image
from scriptid.archive.decoding.raster import Original, Raster
from scriptid.archive.listing.discovery import discover
from scriptid.archive.listing.expansion import expand
from scriptid.archive.reading.pages import is_shown_as_stored, read
from scriptid.archive.reading.single_file import parts_of, read_file
from scriptid.archive.references import Archive, Document, PageRef, Skipped

__all__ = [
    "Archive",
    "Document",
    "Original",
    "PageRef",
    "Raster",
    "Skipped",
    "discover",
    "expand",
    "is_shown_as_stored",
    "parts_of",
    "read",
    "read_file",
    "scan_of_image",
]
