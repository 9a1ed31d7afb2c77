"""A volume is `NS/pairtree_root/39/01/.../ID/ID.zip`, ordered by `ID.mets.xml`."""

import re
from collections.abc import Iterator

from scriptid.archive.containers.opener import Opener
from scriptid.archive.layouts.mets_order import in_mets_order
from scriptid.archive.layouts.trees import Folder, Tree
from scriptid.archive.references import Document, Found
from scriptid.storage.names import name_of

_PAIRTREE = re.compile(r"([^/]*)/pairtree_root/")
_ESCAPES = str.maketrans("=+,", "/:.")  # of the Pairtree specification


def claim(folder: Folder, tree: Tree) -> Iterator[Document]:
    pairtree = _PAIRTREE.search(folder.url)
    files = {name_of(f.path): f for f in folder.files if f.path.endswith((".zip", ".mets.xml"))}
    taken = set()
    for volume in sorted(name.removesuffix(".zip") for name in files if name.endswith(".zip")):
        names = [name for name in (f"{volume}.zip", f"{volume}.mets.xml") if name in files]
        if len(names) == 2 or (pairtree and volume == folder.name):
            taken.update(names)
            identifier = re.sub(r"\^([0-9a-f]{2})", _unescape, volume.translate(_ESCAPES))
            item = f"{pairtree[1]}.{identifier}" if pairtree else volume
            yield Document(
                files[names[0]].path, "hathitrust", tuple(map(files.__getitem__, names)), item
            )
    if taken:
        folder.take(taken.__contains__)


def resolve(document: Document, opener: Opener) -> Iterator[Found]:
    pack, *metadata = document.files
    return in_mets_order(document, opener, opener.members(pack), metadata, pdfs=False)


def _unescape(code: re.Match[str]) -> str:
    return chr(int(code[1], 16))
