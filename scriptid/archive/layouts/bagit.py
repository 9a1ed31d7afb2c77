"""A BagIt bag (RFC 8493): the payload lies in `data`, and all beside it describes the bag."""

import re
from collections.abc import Iterator

from scriptid import limits
from scriptid.archive.kinds import is_image
from scriptid.archive.layouts.copies import best_copies, is_use, merge
from scriptid.archive.layouts.trees import Folder, Tree
from scriptid.archive.references import Document, Skipped
from scriptid.storage.names import name_of

_OUTSIDE = "outside the bag's payload"
_IDENTIFIER = re.compile(r"^External-Identifier\s*:[ \t]*(\S.*?)\s*$", re.IGNORECASE | re.MULTILINE)
_INFO_BYTES = 64 * 1024
_MANIFEST = re.compile(r"manifest-\w+\.txt")  # each lists the whole payload
_PAYLOAD = re.compile(r"\s*[0-9a-fA-F]+[ \t]+\*?(?:\.[/\\])?(data[/\\].+)")
_ESCAPE = re.compile(r"%(0A|0D|25)", re.IGNORECASE)


def claim_tags(folder: Folder, tree: Tree) -> Iterator[Document]:
    if "data" in map(name_of, folder.folders) and (tags := folder.take(lambda n: n == "bagit.txt")):
        folder.bag = folder.name
        for info in [each for each in folder.files if name_of(each.path) == "bag-info.txt"]:
            text = tree.peek(folder, info, _INFO_BYTES).decode("utf-8-sig", "replace")
            folder.bag = next(iter(_IDENTIFIER.findall(text)), folder.name)
        for manifest in [f for f in folder.files if _MANIFEST.fullmatch(name_of(f.path))][:1]:
            _expect_payload(folder, tree, tree.peek(folder, manifest, limits.LIST_BYTES))
        folder.skip(tags + folder.take(bool), _OUTSIDE)
        outside = folder.take_folders(lambda name: name != "data")
        folder.skipped += (Skipped(path, _OUTSIDE) for path in outside)
    return iter(())


def _expect_payload(folder: Folder, tree: Tree, manifest: bytes) -> None:
    for line in manifest.splitlines():
        if listed := _PAYLOAD.fullmatch(line.decode("utf-8-sig", "surrogateescape")):
            path = _ESCAPE.sub(lambda code: chr(int(code[1], 16)), listed[1])
            path = path if path.startswith("data/") else path.replace("\\", "/")
            if not {"", ".", ".."} & {*path.split("/")}:
                tree.expect(folder.path, path)


def claim_copies(folder: Folder, tree: Tree) -> Iterator[Document]:
    """In a payload, `1.tif` and `1.jpg` are one page, also across `master/` and `access/`."""
    if not folder.bag:
        return
    if sum(is_use(name_of(path)) for path in folder.folders) > 1:
        yield from merge(folder, tree, folder.take_folders(is_use), None)
    pages = best_copies(folder.take(is_image), folder.skipped)
    folder.files += pages
