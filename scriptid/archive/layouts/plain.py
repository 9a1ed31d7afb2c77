"""Any other folder: its images are one document, and each container is another."""

from collections.abc import Iterator

from scriptid.archive import kinds
from scriptid.archive.layouts.trees import Folder, Tree
from scriptid.archive.references import Document, Skipped
from scriptid.storage import names

NOT_A_PAGE = "not a page image or a container"


def claim(folder: Folder, tree: Tree) -> Iterator[Document]:
    images = []
    for file in folder.files:
        suffix = names.suffix_of(file.path)
        if kinds.is_image(file.path):
            images.append(file)
        elif kinds.is_container(file.path):
            yield Document(file.path, "container", (file,))
        elif suffix in kinds.NOT_PAGES:
            folder.skipped.append(Skipped(file.path, NOT_A_PAGE))
        elif suffix in kinds.UNSUPPORTED:
            folder.skipped.append(Skipped(file.path, f"{suffix.upper()} is not supported"))
        elif file.failure:
            yield Document.failed(file, file.failure)
        else:
            images.append(file)
    if images:
        yield Document(folder.path, "images", tuple(images))
