"""The way back from an index's rows to the archive's files."""

from collections.abc import Mapping
from typing import Any

from scriptid.archive import Archive, PageRef
from scriptid.index.manifest import Manifest


def archive_of(manifest: Manifest) -> Archive:
    """Return an index's archive, whether or not it can be reached."""
    return Archive(manifest.archive or "", manifest.base)


def ref_of(place: Mapping[str, Any]) -> PageRef:
    return PageRef(**{name: place[name] for name in PageRef.__slots__})
