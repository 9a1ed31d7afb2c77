"""Makes documents of the rows of a list."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from scriptid.archive import kinds
from scriptid.archive.containers.opener import Opener
from scriptid.archive.layouts.plain import NOT_A_PAGE
from scriptid.archive.layouts.trees import EXCLUDED, StoredTree
from scriptid.archive.listing.named_file import contents
from scriptid.archive.listing.walking import walk
from scriptid.archive.manifests import links, lists
from scriptid.archive.references import AWAY, Archive, Document, File, Found, Skipped
from scriptid.errors import StorageDown, Unavailable, UnreadablePage, is_lasting
from scriptid.patterns import matches
from scriptid.storage import names, urls
from scriptid.storage.names import parent_of, suffix_of
from scriptid.storage.prefetch import in_threads

_NOT_LISTED = kinds.NOT_PAGES - {"json", "xml"}


def listed(opener: Opener, rows: list[lists.Row]) -> Iterator[Found]:
    """Images go by item, or else by folder, in the list's order. A repeat counts once."""
    archive = opener.archive
    files: dict[str, tuple[File, str | None]] = {}
    for row, file in in_threads(lambda row: _listed_file(archive, row.place), rows):
        files.setdefault(file.path, (file._replace(label=row.label), row.item))
    folders = {path for path, (file, _) in files.items() if file.version == links.FOLDER}
    images: dict[str, tuple[list[File], str | None]] = {}
    documents = set()
    for path, (file, item) in files.items():
        parts = path.split("/")
        if folders and any("/".join(parts[:end]) in folders for end in range(len(parts)) if path):
            continue
        for found in _listed_entry(opener, file):
            if isinstance(found, File):
                name = names.join(parent_of(path), item) if item else parent_of(path)
                images.setdefault(name, ([], item))[0].append(found)
            elif isinstance(found, Skipped):
                yield found
            elif found.path not in documents:  # two collections may share a manifest
                documents.add(found.path)
                yield replace(found, item=item or found.item)
    for name, (pages, item) in images.items():
        yield Document(name, "images", tuple(pages), item)


def _listed_entry(opener: Opener, file: File) -> Iterator[Found | File]:
    try:
        if matches(file.path, opener.archive.exclude):
            yield Skipped(file.path, EXCLUDED)
        elif file.version == links.FOLDER:
            yield from walk(StoredTree(opener, file.path), file.path)
        elif suffix_of(file.path) in _NOT_LISTED and not kinds.format_named(file.path):
            yield Skipped(file.path, NOT_A_PAGE)
        else:
            yield from contents(opener, file)
            is_named = kinds.format_named(file.path) or kinds.is_pack(file.path)
            if file.version == AWAY and urls.is_web(file.path) and not is_named:
                yield _unseen(file, file.error)
    except (UnreadablePage, Unavailable) as error:
        if isinstance(error, StorageDown) and not urls.is_web(file.path):
            raise
        yield Document.failed(file, error)
        if not is_lasting(error):
            yield _unseen(file, error)


def _unseen(file: File, cause: object) -> Skipped:
    """An entry may have been a folder, or a collection whose documents have any name."""
    is_manifest = urls.is_web(file.path) or suffix_of(file.path) in {"json", "xml"}
    return Skipped.unseen(file.path, cause, "" if is_manifest else None)


def _listed_file(archive: Archive, place: str) -> File:
    if refused := links.refusal(place):
        return refused
    if urls.is_web(archive.url):
        return links.follow(archive, archive.url, place)
    place = urls.without_file_protocol(place)
    if urls.protocol_of(place):
        url = urls.absolute(place)
    else:
        protocol, mark, base = archive.base.rpartition("://")
        path = posixpath.join(
            base or "/", posixpath.expanduser(names.real(place).replace("\\", "/"))
        )
        url = protocol + mark + posixpath.normpath(path)
    return links.file_at(archive, archive.path_of(url))
