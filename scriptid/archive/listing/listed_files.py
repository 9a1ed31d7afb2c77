"""Makes documents of the rows of a list of paths and URLs."""

import posixpath
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from scriptid.archive import kinds, reasons
from scriptid.archive.containers.opener import Opener
from scriptid.archive.layouts.trees import StoredTree
from scriptid.archive.listing.named_file import contents_of
from scriptid.archive.listing.walking import walk
from scriptid.archive.manifests import links
from scriptid.archive.manifests.lists import ListRow
from scriptid.archive.references import (
    EVERY_DOCUMENT,
    UNAVAILABLE_VERSION,
    Archive,
    Discovered,
    Document,
    File,
    Skipped,
)
from scriptid.errors import StorageDown, Unavailable, UnreadablePage, is_lasting
from scriptid.patterns import matches
from scriptid.storage import names, urls
from scriptid.storage.names import parent_of, suffix_of
from scriptid.storage.prefetch import in_threads

_SKIPPED_SUFFIXES = kinds.NON_PAGE_SUFFIXES - kinds.MANIFEST_SUFFIXES


class _ImageGroup(NamedTuple):
    """The listed images that make one document."""

    item: str | None
    images: list[File]


def documents_of_rows(opener: Opener, rows: list[ListRow]) -> Iterator[Discovered]:
    """Yield the documents that a list's rows stand for.

    Images make one document for each folder and item, in the list's order. A file counts once, even
    if it is listed again, or lies in a folder that is listed.
    """
    entries: dict[str, tuple[File, str | None]] = {}  # by path, each file with its item
    for row, file in in_threads(lambda row: _look_up(opener.archive, row.location), rows):
        entries.setdefault(file.path, (file._replace(label=row.label), row.item))
    folders = {file.path for file, _ in entries.values() if file.version == links.FOLDER_VERSION}

    groups: dict[str, _ImageGroup] = {}  # by the document's path
    yielded_paths = set()
    for file, item in entries.values():
        if folders and _lies_in_any(file.path, folders):
            continue
        for found in _contents_of_entry(opener, file):
            if isinstance(found, File):
                folder = parent_of(file.path)
                path = names.join(folder, item) if item else folder
                groups.setdefault(path, _ImageGroup(item, [])).images.append(found)
            elif isinstance(found, Skipped):
                yield found
            elif found.path not in yielded_paths:  # two collections may share a manifest
                yielded_paths.add(found.path)
                yield replace(found, item=item or found.item)
    for path, group in groups.items():
        yield Document(path, "images", tuple(group.images), group.item)


def _look_up(archive: Archive, location: str) -> File:
    """Return the file or folder that a row names. A path is relative to the list."""
    if refused := links.refusal_of_credentials(location):
        return refused
    if urls.is_web(archive.url):
        return links.follow(archive, archive.url, location)
    location = urls.without_file_protocol(location)
    if urls.protocol_of(location):
        url = urls.absolute(location)
    else:
        protocol, separator, base = archive.base.rpartition("://")
        path = posixpath.expanduser(names.unescaped(location).replace("\\", "/"))
        url = protocol + separator + posixpath.normpath(posixpath.join(base or "/", path))
    return links.file_at(archive, archive.path_of(url))


def _lies_in_any(path: str, folders: Collection[str]) -> bool:
    """Say whether a path lies below any of these folders, at any depth.

    The list's own folder is "". Every relative path lies below it, but no absolute path or URL.
    """
    is_relative = not path.startswith("/") and not urls.protocol_of(path)
    if path and is_relative and "" in folders:
        return True
    while path := parent_of(path):
        if path in folders:
            return True
    return False


def _contents_of_entry(opener: Opener, file: File) -> Iterator[Discovered | File]:
    """Yield what one row stands for. Its errors cost no other row, unless all storage is down."""
    try:
        if matches(file.path, opener.archive.exclude):
            yield Skipped(file.path, reasons.EXCLUDED)
        elif file.version == links.FOLDER_VERSION:
            yield from walk(StoredTree(opener, file.path))
        elif suffix_of(file.path) in _SKIPPED_SUFFIXES and not kinds.format_by_name(file.path):
            yield Skipped(file.path, reasons.NOT_A_PAGE)
        else:
            yield from contents_of(opener, file)
            may_be_manifest = urls.is_web(file.path) and not kinds.has_readable_suffix(file.path)
            if may_be_manifest and file.version == UNAVAILABLE_VERSION:
                yield _unseen(file, file.error)
    except (UnreadablePage, Unavailable) as error:
        if isinstance(error, StorageDown) and not urls.is_web(file.path):
            raise
        yield Document.failed(file, error)
        if not is_lasting(error):
            yield _unseen(file, error)


def _unseen(file: File, cause: object) -> Skipped:
    """Report a row that cannot be read now, so that the index keeps what it had from there.

    A folder's documents lie below its path, but those of a collection may have any path.
    """
    may_be_manifest = urls.is_web(file.path) or suffix_of(file.path) in kinds.MANIFEST_SUFFIXES
    return Skipped.unseen(file.path, cause, hides=EVERY_DOCUMENT if may_be_manifest else file.path)
