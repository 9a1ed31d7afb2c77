"""Finds an archive's documents, from its listing or from the file that stands for it."""

from collections.abc import Iterator
from dataclasses import replace

from scriptid import limits
from scriptid.archive.containers.opener import Opener
from scriptid.archive.layouts.trees import StoredTree
from scriptid.archive.listing.listed_files import documents_of_rows
from scriptid.archive.listing.named_file import contents_of
from scriptid.archive.listing.walking import walk
from scriptid.archive.manifests import links, lists
from scriptid.archive.references import Archive, Discovered, Document, File, Skipped
from scriptid.errors import ScriptidError, Unavailable, UnreadablePage, parsing
from scriptid.storage.names import parent_of, suffix_of


def discover(archive: Archive) -> Iterator[Discovered]:
    """Yield the archive's documents, and what is skipped, as the listing reaches them.

    This raises if the archive itself cannot be listed or read.
    """
    opener = Opener(archive)
    settings = repr((archive.include, archive.exclude, archive.leaves_out))
    discovered = walk(StoredTree(opener, root="")) if archive.is_folder else _in_file(opener)
    try:
        for found in discovered:
            yield replace(found, settings=settings) if isinstance(found, Document) else found
    except UnreadablePage as error:
        raise ScriptidError(f"cannot read {archive.url}: {error}") from error


def _in_file(opener: Opener) -> Iterator[Discovered]:
    """Yield the documents of an archive that is one file: a list, manifest, container or image."""
    archive = opener.archive
    file = links.file_at(archive, archive.path_of(archive.url))
    if file.error:
        prefix = f"cannot read {archive.url}: "  # which the error may have already
        raise Unavailable(prefix + file.error.removeprefix(prefix))
    if suffix_of(file.path) in lists.TEXT_SUFFIXES | lists.TABLE_SUFFIXES:
        yield from _in_list(opener, file)
        return
    for found in contents_of(opener, file):
        if isinstance(found, File):
            yield Document(parent_of(file.path), "images", (file,))
        else:
            yield found


def _in_list(opener: Opener, file: File) -> Iterator[Discovered]:
    data = opener.blob(file).whole(limits.LIST_BYTES)
    with parsing("list"):
        rows = list(lists.rows(data, is_table=suffix_of(file.path) in lists.TABLE_SUFFIXES))
    for row in rows:
        if not row.location:
            yield Skipped(f"{file.path}, line {row.line}", "names no file")
    yield from documents_of_rows(opener, [row for row in rows if row.location])
