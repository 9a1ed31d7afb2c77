"""`BOOK/PTIFF` holds the processed pages, and `BOOK/OTIFF` the same pages as scanned."""

from collections.abc import Iterator

from scriptid.archive.layouts.copies import merge
from scriptid.archive.layouts.trees import Folder, Tree
from scriptid.archive.references import Document


def claim(folder: Folder, tree: Tree) -> Iterator[Document]:
    twins = folder.take_folders(lambda name: name.upper() in {"PTIFF", "OTIFF"})
    return merge(folder, tree, twins, folder.name)
