"""Any other folder: its images are one document, and each container is another."""

from collections.abc import Iterator

from scriptid.archive import suffixes
from scriptid.archive.references import Document, Skipped
from scriptid.archive.trees import Folder, Tree
from scriptid.storage import names

NOT_A_PAGE = "not a page image or a container"


def claim(folder: Folder, tree: Tree) -> Iterator[Document]:
    images = []
    for file in folder.files:
        suffix = names.suffix_of(file.path)
        if suffix in suffixes.BOOKS or suffix in suffixes.PACKS:
            yield Document(file.path, "container", (file,))
        elif suffix in suffixes.NOT_PAGES:
            folder.skipped.append(Skipped(file.path, NOT_A_PAGE))
        elif suffix in suffixes.UNSUPPORTED:
            folder.skipped.append(Skipped(file.path, f"{suffix.upper()} is not supported"))
        else:
            images.append(file)
    if images:
        yield Document(folder.path, "images", tuple(images))
