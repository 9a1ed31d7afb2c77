"""Finds an archive's documents, from its listing or from the file that stands for it."""

from collections.abc import Iterator
from dataclasses import replace

from scriptid import limits
from scriptid.archive.containers.opener import Opener
from scriptid.archive.layouts.trees import StoredTree
from scriptid.archive.listing.listed_files import listed
from scriptid.archive.listing.named_file import contents
from scriptid.archive.listing.walking import walk
from scriptid.archive.manifests import links, lists
from scriptid.archive.references import Archive, Document, File, Found, Skipped
from scriptid.errors import ScriptidError, Unavailable, UnreadablePage, parsing
from scriptid.storage.names import parent_of, suffix_of


def discover(archive: Archive) -> Iterator[Found]:
    """Yield the archive's documents as the listing reaches them. A listing error raises."""
    opener = Opener(archive)
    settings = repr((archive.include, archive.exclude, archive.leaves_out))
    whole = archive.url == archive.base
    try:
        for found in walk(StoredTree(opener, ""), "") if whole else _from_file(opener):
            yield replace(found, settings=settings) if isinstance(found, Document) else found
    except UnreadablePage as error:
        raise ScriptidError(f"cannot read {archive.url}: {error}") from error


def _from_file(opener: Opener) -> Iterator[Found]:
    archive = opener.archive
    file = links.file_at(archive, archive.path_of(archive.url))
    suffix = suffix_of(file.path)
    if file.error:
        prefix = f"cannot read {archive.url}: "
        raise Unavailable(prefix + file.error.removeprefix(prefix))
    if suffix in lists.TEXTS | lists.TABLES:
        data = opener.blob(file).whole(limits.LIST_BYTES)
        with parsing("list"):
            rows = list(lists.rows(data, suffix in lists.TABLES))
        unnamed = (row.line for row in rows if not row.place)
        yield from (Skipped(f"{file.path}, line {line}", "names no file") for line in unnamed)
        yield from listed(opener, [row for row in rows if row.place])
        return
    for found in contents(opener, file):
        yield (
            Document(parent_of(file.path), "images", (file,)) if isinstance(found, File) else found
        )
