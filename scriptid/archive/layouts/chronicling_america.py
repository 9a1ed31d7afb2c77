"""An issue is `LCCN/REEL/YYYYMMDDEE/`, with each page as JPEG 2000, TIFF and PDF, and a METS."""

import re
from collections.abc import Iterator

from scriptid.archive.containers.opener import Opener
from scriptid.archive.kinds import is_image
from scriptid.archive.layouts.copies import COLOUR_CARD
from scriptid.archive.layouts.mets_order import in_mets_order
from scriptid.archive.layouts.trees import Folder, Tree
from scriptid.archive.references import Document, Found
from scriptid.storage.names import name_of

# Outside a batch's folder, the title must look like an LCCN.
_TITLE = r"(?:/batch_[^/]+/(?:data/)?|/(?=[a-z]{2}\d{8}/))(?P<title>[^/]+)"
_ISSUE = re.compile(_TITLE + r"/[^/]+/(?P<issue>[12]\d{9})$")
_METS = re.compile(r"[12]\d{9}(_\d+)?\.xml")


def claim(folder: Folder, tree: Tree) -> Iterator[Document]:
    if issue := _ISSUE.search(folder.url):
        if files := folder.take(bool):
            item = f"{issue['title']}/{issue['issue']}"
            yield Document(folder.path, "chronicling america", tuple(files), item)
    elif any(_ISSUE.search(f"{folder.url}/{name_of(path)}") for path in folder.folders):
        # A reel's own images are its technical targets, and its METS lists only those.
        folder.skip(folder.take(lambda name: is_image(name) or name.endswith(".pdf")), COLOUR_CARD)
        folder.skip(folder.take(lambda name: name.endswith(".xml")), "describes a reel")


def resolve(document: Document, opener: Opener) -> Iterator[Found]:
    metadata = [file for file in document.files if _METS.fullmatch(name_of(file.path))]
    files = [file for file in document.files if file not in metadata]
    return in_mets_order(document, opener, files, metadata, pdfs=True)
