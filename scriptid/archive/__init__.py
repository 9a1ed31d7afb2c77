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

`UnreadablePage` is the file's own fault, and stands until the file changes. `Unavailable` may pass.
Its subclass `StorageDown` says that the storage as a whole does not answer. `Scan.pixels` may raise
any of them.
"""

from scriptid.archive.decoding.images import scan_of_image
from scriptid.archive.listing.discovery import discover
from scriptid.archive.listing.expansion import expand
from scriptid.archive.reading.pages import read
from scriptid.archive.reading.single_file import read_file
from scriptid.archive.references import Archive, Document, PageRef, Skipped
from scriptid.errors import StorageDown, Unavailable
from scriptid.storage.files import OutputFolder, read_bytes
from scriptid.storage.filesystems import filesystem

__all__ = [
    "Archive",
    "Document",
    "OutputFolder",
    "PageRef",
    "Skipped",
    "StorageDown",
    "Unavailable",
    "discover",
    "expand",
    "filesystem",
    "read",
    "read_bytes",
    "read_file",
    "scan_of_image",
]
