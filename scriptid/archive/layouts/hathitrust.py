"""HathiTrust: a volume is `NS/pairtree_root/39/01/.../ID/ID.zip`, ordered by `ID.mets.xml`."""

import re
from collections.abc import Iterator

from scriptid.archive.containers.opener import Opener
from scriptid.archive.layouts.mets_order import in_mets_order
from scriptid.archive.layouts.trees import Folder, Tree
from scriptid.archive.references import Discovered, Document
from scriptid.storage.names import name_of

_PAIRTREE = re.compile(r"(?P<namespace>[^/]*)/pairtree_root/")
# The two ways in which the Pairtree specification makes an identifier safe for a file's name.
_SUBSTITUTES = str.maketrans("=+,", "/:.")
_HEX_ESCAPE = re.compile(r"\^([0-9a-f]{2})")


def claim(folder: Folder, tree: Tree) -> Iterator[Document]:
    """Take each ZIP that has its METS beside it, or that is named as its folder in a pairtree."""
    pairtree = _PAIRTREE.search(folder.url)
    by_name = {
        name_of(file.path): file
        for file in folder.files
        if file.path.endswith((".zip", ".mets.xml"))
    }
    taken = set()
    for volume in sorted(name.removesuffix(".zip") for name in by_name if name.endswith(".zip")):
        names = [f"{volume}.zip"]
        if f"{volume}.mets.xml" in by_name:
            names.append(f"{volume}.mets.xml")
        elif not (pairtree and volume == folder.name):
            continue
        taken.update(names)
        files = tuple(by_name[name] for name in names)
        item = f"{pairtree['namespace']}.{_unescaped(volume)}" if pairtree else volume
        yield Document(files[0].path, "hathitrust", files, item)
    if taken:
        folder.take(lambda name: name in taken)


def resolve(document: Document, opener: Opener) -> Iterator[Discovered]:
    """Order the images in a volume's ZIP by its METS, if it has one."""
    zip_file, *mets_files = document.files
    members = opener.members(zip_file)
    return in_mets_order(document, opener, members, mets_files, pdfs_are_pages=False)


def _unescaped(name: str) -> str:
    """Return the identifier that a name in a pairtree stands for."""
    return _HEX_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), name.translate(_SUBSTITUTES))
