"""Chronicling America's newspapers.

An issue is the folder `LCCN/REEL/YYYYMMDDEE/`. It has each page as JPEG 2000, TIFF and PDF, and a
METS file.
"""

import re
from collections.abc import Iterator

from scriptid.archive import reasons
from scriptid.archive.containers.opener import Opener
from scriptid.archive.kinds import is_image
from scriptid.archive.layouts.mets_order import in_mets_order
from scriptid.archive.layouts.trees import Folder, Tree
from scriptid.archive.references import Discovered, Document
from scriptid.storage.names import name_of

# Inside a batch's folder any name may be a title. Elsewhere it must look like an LCCN.
_TITLE = r"(?:/batch_[^/]+/(?:data/)?|/(?=[a-z]{2}\d{8}/))(?P<title>[^/]+)"
_ISSUE_URL = re.compile(_TITLE + r"/[^/]+/(?P<issue>[12]\d{9})$")
_METS_NAME = re.compile(r"[12]\d{9}(_\d+)?\.xml")


def claim(folder: Folder, tree: Tree) -> Iterator[Document]:
    """Take an issue's files as one document, or skip the files of a reel that holds issues."""
    if issue := _ISSUE_URL.search(folder.url):
        if files := folder.take_all():
            item = f"{issue['title']}/{issue['issue']}"
            yield Document(folder.path, "chronicling america", tuple(files), item)
    elif any(_ISSUE_URL.search(f"{folder.url}/{name_of(path)}") for path in folder.folders):
        # A reel's own images are its technical targets, and its METS lists only those.
        targets = folder.take(lambda name: is_image(name) or name.endswith(".pdf"))
        folder.skip(targets, reasons.COLOUR_CARD)
        folder.skip(folder.take(lambda name: name.endswith(".xml")), "describes a reel")


def resolve(document: Document, opener: Opener) -> Iterator[Discovered]:
    """Choose the best copy of each of an issue's pages, and order them by its METS."""
    mets_files = [file for file in document.files if _METS_NAME.fullmatch(name_of(file.path))]
    files = [file for file in document.files if file not in mets_files]
    return in_mets_order(document, opener, files, mets_files, pdfs_are_pages=True)
