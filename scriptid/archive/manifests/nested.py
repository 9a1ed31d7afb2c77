"""Reads a manifest and those that it links to: a collection's members, or a work's volumes."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from scriptid.archive.containers.opener import Opener
from scriptid.archive.references import EVERY_DOCUMENT, Archive, Discovered, Document, File, Skipped
from scriptid.errors import ScriptidError, Unavailable, UnreadablePage, is_lasting
from scriptid.storage.blobs import Blob
from scriptid.storage.urls import is_web


class LinkedManifest(NamedTuple):
    """A manifest that another names."""

    file: File
    may_link_further: bool  # false if it is known to be one document, and not a collection


class ManifestContents(NamedTuple):
    """What one manifest holds itself, and the manifests that it names."""

    found: Sequence[Discovered]
    linked: Sequence[LinkedManifest] = ()


ManifestReader = Callable[[Archive, File, Blob], ManifestContents]


def documents(opener: Opener, file: File, blob: Blob, read: ManifestReader) -> Iterator[Discovered]:
    """Yield the documents of a manifest and of all that it links to, depth first and each once.

    An error in `file` itself raises. One in a linked manifest costs only that manifest.
    """
    try:
        contents = read(opener.archive, file, blob)
    except (UnreadablePage, Unavailable) as error:
        raise _blaming_the_server(file, error) from error.__cause__
    seen = {file.path}
    waiting: list[LinkedManifest] = []
    while True:
        yield from contents.found
        new = {each.file.path: each for each in contents.linked if each.file.path not in seen}
        seen |= new.keys()
        waiting += reversed(new.values())
        if not waiting:
            return
        contents = _read_linked(opener, waiting.pop(), read)


def _read_linked(
    opener: Opener, manifest: LinkedManifest, read: ManifestReader
) -> ManifestContents:
    """Read a linked manifest. If that fails, its contents are a failed document."""
    file = manifest.file
    try:
        return read(opener.archive, file, opener.blob(file))
    except (UnreadablePage, Unavailable) as error:
        cause = _blaming_the_server(file, error)
        found: list[Discovered] = [Document.failed(file, cause)]
        if manifest.may_link_further and not is_lasting(cause):
            # A collection's documents may have any path, so none may be taken for removed.
            found.append(Skipped.unseen(file.path, cause, hides=EVERY_DOCUMENT))
        return ManifestContents(found)


def _blaming_the_server(file: File, error: ScriptidError) -> ScriptidError:
    """Make an error temporary if the file came from the web, and return any other as it is.

    A server in trouble may answer 200, and send a message in place of the manifest. But a file
    that already had an `error` when it was listed was never fetched, so no server is to blame.
    """
    if is_lasting(error) and is_web(file.path) and not file.error:
        return Unavailable(f"cannot read {file.path}: {error}")
    return error
