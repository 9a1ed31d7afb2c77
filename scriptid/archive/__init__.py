"""Finds the pages of an archive where they lie, and yields their pixels.

Three steps, each of which may run on another machine, since all that passes between them is small
and can be pickled:

    archive = Archive.at("s3://bucket/scans")
    for document in discover(archive):          # Document or Skipped; opens no container
        ...
    for page in expand(archive, document):      # PageRef or Skipped; decodes no pixels
        ...
    for page, scan in read(archive, pages):     # Scan, or the error that this page met
        ...

`read_file` does all three for one file.

`errors.is_lasting` says whether a failure stands until the file changes. A scan reads lazily, so
its `pixels`, `image`, `original` and `digest` may raise what `read` yields.
"""

from scriptid.archive.decoding.images import scan_of_image
from scriptid.archive.decoding.raster import Original, Raster
from scriptid.archive.listing.discovery import discover
from scriptid.archive.listing.expansion import expand
from scriptid.archive.reading.pages import is_shown_as_stored, read
from scriptid.archive.reading.single_file import parts_of, read_file
from scriptid.archive.references import Archive, Document, PageRef, Skipped
from scriptid.errors import StorageDown, Unavailable
from scriptid.storage.files import OutputFolder, read_bytes
from scriptid.storage.filesystems import filesystem

__all__ = [
    "Archive",
    "Document",
    "Original",
    "OutputFolder",
    "PageRef",
    "Raster",
    "Skipped",
    "StorageDown",
    "Unavailable",
    "discover",
    "expand",
    "filesystem",
    "is_shown_as_stored",
    "parts_of",
    "read",
    "read_bytes",
    "read_file",
    "scan_of_image",
]
