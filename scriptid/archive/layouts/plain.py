"""Any other folder: its images are one document, and each container is another."""

from collections.abc import Iterator

from scriptid.archive import kinds, reasons
from scriptid.archive.layouts.trees import Folder, Tree
from scriptid.archive.references import Document
from scriptid.storage.names import suffix_of


def claim(folder: Folder, tree: Tree) -> Iterator[Document]:
    """Sort the files that the other layouts have left, by their extensions."""
    images = []
    for file in folder.files:
        suffix = suffix_of(file.path)
        if kinds.is_image(file.path):
            images.append(file)
        elif kinds.is_container(file.path):
            yield Document(file.path, "container", (file,))
        elif suffix in kinds.NON_PAGE_SUFFIXES:
            folder.skip_paths([file.path], reasons.NOT_A_PAGE)
        elif suffix in kinds.UNSUPPORTED_SUFFIXES:
            folder.skip_paths([file.path], f"{suffix.upper()} is not supported")
        elif file.failure:
            yield Document.failed(file, file.failure)
        else:
            images.append(file)  # its content will tell, when the document is expanded
    if images:
        yield Document(folder.path, "images", tuple(images))
