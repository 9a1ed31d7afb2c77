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
    names = {name_of(file.path) for file in folder.files if file.path.endswith((".zip", ".xml"))}
    for volume in sorted(name.removesuffix(".zip") for name in names if name.endswith(".zip")):
        if f"{volume}.mets.xml" in names or (pairtree and volume == folder.name):
            *metadata, pack = folder.take({f"{volume}.mets.xml", f"{volume}.zip"}.__contains__)
            identifier = re.sub(r"\^([0-9a-f]{2})", _unescape, volume.translate(_ESCAPES))
            item = f"{pairtree[1]}.{identifier}" if pairtree else None
            yield Document(pack.path, "hathitrust", (pack, *metadata), item or volume)


def resolve(document: Document, opener: Opener) -> Iterator[Found]:
    pack, *metadata = document.files
    return in_mets_order(document, opener, opener.members(pack), metadata, pdfs=False)


def _unescape(code: re.Match[str]) -> str:
    return chr(int(code[1], 16))
