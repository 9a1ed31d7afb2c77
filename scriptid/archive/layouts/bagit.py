"""A BagIt bag (RFC 8493): the payload lies in `data`, and the tag files beside it describe it."""

import re
from collections.abc import Iterator

from scriptid import limits
from scriptid.archive.kinds import is_image
from scriptid.archive.layouts.copies import best_copies, is_use, merge_copy_folders
from scriptid.archive.layouts.trees import Folder, Tree
from scriptid.archive.references import Document, File
from scriptid.storage.names import name_of

_OUTSIDE = "outside the bag's payload"
_IDENTIFIER = re.compile(r"^External-Identifier\s*:[ \t]*(\S.*?)\s*$", re.IGNORECASE | re.MULTILINE)
_INFO_BYTES = 64 * 1024
_MANIFEST_NAME = re.compile(r"manifest-\w+\.txt")
_MANIFEST_LINE = re.compile(r"\s*[0-9a-fA-F]+[ \t]+\*?(?:\.[/\\])?(?P<path>data[/\\].+)")
_ESCAPE = re.compile(r"%(0A|0D|25)", re.IGNORECASE)  # a line break or a percent sign in a path


def claim_tags(folder: Folder, tree: Tree) -> list[Document]:
    """If the folder is a bag, read its identifier and manifest, and skip all but its payload.

    This makes no document. The other layouts find those in the payload.
    """
    has_payload = "data" in map(name_of, folder.folders)
    declaration = folder.take(lambda name: name == "bagit.txt") if has_payload else []
    if not declaration:
        return []
    folder.bag = _identifier(folder, tree) or folder.name
    # There is one manifest for each kind of checksum, and each lists the whole payload.
    if manifest := _first_named(folder, _MANIFEST_NAME):
        for path in _payload_paths(tree.peek(folder, manifest, limits.LIST_BYTES)):
            tree.expect(folder.path, path)
    folder.skip(declaration + folder.take_all(), _OUTSIDE)
    folder.skip_paths(folder.take_folders(lambda name: name != "data"), _OUTSIDE)
    return []


def claim_copies(folder: Folder, tree: Tree) -> Iterator[Document]:
    """In a payload, `1.tif` and `1.jpg` are one page, also across `master/` and `access/`.

    The best copies among the folder's own images are left in it, for the plain layout.
    """
    if not folder.bag:
        return
    if sum(is_use(name_of(path)) for path in folder.folders) > 1:
        yield from merge_copy_folders(folder, tree, folder.take_folders(is_use), item=None)
    pages, skipped = best_copies(folder.take(is_image))
    folder.files += pages
    folder.skipped += skipped


def _first_named(folder: Folder, pattern: str | re.Pattern[str]) -> File | None:
    return next((file for file in folder.files if re.fullmatch(pattern, name_of(file.path))), None)


def _identifier(bag: Folder, tree: Tree) -> str | None:
    info = _first_named(bag, r"bag-info\.txt")
    if not info:
        return None
    match = _IDENTIFIER.search(tree.peek(bag, info, _INFO_BYTES).decode("utf-8-sig", "replace"))
    return match[1] if match else None


def _payload_paths(manifest: bytes) -> Iterator[str]:
    """Yield the paths that a manifest lists, apart from any that could lead out of the payload."""
    for line in manifest.splitlines():
        match = _MANIFEST_LINE.fullmatch(line.decode("utf-8-sig", "surrogateescape"))
        if not match:
            continue
        path = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), match["path"])
        if not path.startswith("data/"):  # it was written on Windows
            path = path.replace("\\", "/")
        if {"", ".", ".."}.isdisjoint(path.split("/")):
            yield path
