"""Reads a manifest and those that it names: a collection's members, or a work's volumes."""

from collections.abc import Callable, Iterator

from scriptid.archive.containers.opener import Opener
from scriptid.archive.references import Archive, Document, File, Found, Skipped
from scriptid.errors import Unavailable, UnreadablePage, is_lasting
from scriptid.storage.blobs import Blob
from scriptid.storage.urls import is_web

Part = tuple[File, bool]  # a manifest, and whether it may name further ones
Reader = Callable[[Archive, File, Blob], tuple[list[Found], list[Part]]]


def documents(opener: Opener, file: File, blob: Blob, read: Reader) -> Iterator[Found]:
    """Trouble with a part costs no other part. An error in `file` itself raises."""
    seen, waiting = {file.path}, [(file, True)]
    while waiting:
        each, may_name_more = waiting.pop()
        try:
            found, parts = read(opener.archive, each, blob if each is file else opener.blob(each))
        except (UnreadablePage, Unavailable) as error:
            trouble = error
            if is_lasting(error) and is_web(each.path) and not each.error:
                # A server in trouble may answer 200, with a message.
                trouble = Unavailable(f"cannot read {each.path}: {error}")
            if each is file:
                raise trouble from error.__cause__
            found, parts = [Document.failed(each, trouble)], []
            if may_name_more and not is_lasting(trouble):
                found.append(Skipped.unseen(each.path, trouble, hides=""))
        yield from found
        fresh = {part[0].path: part for part in parts if part[0].path not in seen}
        seen |= fresh.keys()
        waiting += reversed(fresh.values())
