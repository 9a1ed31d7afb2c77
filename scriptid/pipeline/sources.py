"""Leads from an index's rows back to the archive's files.

An indexed page is always opened as `read(archive_of(manifest), [ref_of(place)])`.
"""

from collections.abc import Mapping
from typing import Any

from scriptid.archive import Archive, PageRef
from scriptid.index.manifest import Manifest


def archive_of(manifest: Manifest) -> Archive:
    """Return an index's archive, whether or not it can be reached."""
    return Archive(manifest.archive or "", manifest.base)


def ref_of(place: Mapping[str, Any]) -> PageRef:
    """Return the reference by which a page is opened, given its row of `places` with an `error`."""
    return PageRef(**{name: place[name] for name in PageRef.__slots__})
