"""Bytes and listings, from a disk, an object store or a web server. All paths resolve here."""

from scriptid.storage.files import OutputFolder, read_bytes, same_file
from scriptid.storage.filesystems import filesystem
from scriptid.storage.urls import absolute

__all__ = ["OutputFolder", "absolute", "filesystem", "read_bytes", "same_file"]
