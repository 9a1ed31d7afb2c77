"""The Digital Library of India: `BOOK/PTIFF` has processed pages, and `BOOK/OTIFF` their scans."""

from collections.abc import Iterator

from scriptid.archive.layouts.copies import merge_copy_folders
from scriptid.archive.layouts.trees import Folder, Tree
from scriptid.archive.references import Document


def claim(folder: Folder, tree: Tree) -> Iterator[Document]:
    """Take a book's two folders as one document, whose item is the book's name."""
    paths = folder.take_folders(lambda name: name.upper() in {"PTIFF", "OTIFF"})
    return merge_copy_folders(folder, tree, paths, item=folder.name)
