"""The Internet Archive: a book's pages are in `ID_jp2.zip`, and again in other formats.

`ID_scandata.xml` gives their order and labels. An item usually has one book, and may have several.
"""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from scriptid.archive import reasons, xml
from scriptid.archive.containers.opener import Opener
from scriptid.archive.kinds import format_by_name, is_zip_or_tar
from scriptid.archive.layouts.copies import best_copies
from scriptid.archive.layouts.ordering import Leaf, in_metadata_order
from scriptid.archive.layouts.trees import Folder, Tree
from scriptid.archive.references import Discovered, Document, File
from scriptid.errors import UnreadablePage
from scriptid.storage.names import name_of, stem_of, suffix_of

# What follows a book's name in each set of its images, best first.
_IMAGE_SETS = (
    "_jp2",
    "_tif",
    "_jpg",
    "_orig_jp2",
    "_orig_tif",
    "_orig_jpg",
    "_raw_jp2",
    "_raw_jpg",
)
# What follows its name in each of its copies, best first. A set may be unpacked into a folder.
_COPY_ENDINGS = (
    *(image_set + packing for image_set in _IMAGE_SETS for packing in (".zip", ".tar", "")),
    *("_images.zip", "_images.tar", ".cbz", ".pdf", "_text.pdf", "_bw.pdf", ".djvu"),
)
_TELLTALE_ENDINGS = {"_jp2.zip", "_jp2.tar"}  # these alone show that a book is of this layout
_PREVIEW_ENDINGS = (
    ".gif",
    "_flippy.zip",
    "_daisy.zip",
    "_encrypted.pdf",
    "_itemimage.jpg",
    "_thumb.jpg",
)
_SCANDATA_XML = "scandata.xml"
_SCANDATA_NAMES = (_SCANDATA_XML, "scandata.zip")
_THUMBNAIL_NAME = "__ia_thumb.jpg"
_COPY_NAME = re.compile(f"(?P<book>.+?)(?P<ending>{'|'.join(map(re.escape, _COPY_ENDINGS))})")
_METADATA_NAME = re.compile(r"(?P<book>.+)_(?P<role>meta|files|scandata)\.xml")

Copies = dict[str, File]  # of one book, by their endings


def claim(folder: Folder, tree: Tree) -> Iterator[Document]:
    """Take each book's best copy as a document, and skip its other copies and its previews.

    A name such as `ID.pdf` proves nothing, so there must be some other sign of this layout.
    """
    copies_by_book, roles_by_book = _books_in(folder)
    thumbnails = folder.take(lambda name: name == _THUMBNAIL_NAME)
    folder.skip(thumbnails, "a thumbnail")
    if not copies_by_book:
        return
    # `ID_meta.xml` and `ID_files.xml` are named after the item.
    items = (name for name, roles in roles_by_book.items() if {"meta", "files"} <= roles)
    item = min(items, default=None)
    remaining = _Remaining(folder)
    for book, copies in copies_by_book.items():
        has_image_set = any(ending.startswith(_IMAGE_SETS) for ending in copies)
        is_of_this_layout = (
            item
            or thumbnails
            or book in roles_by_book
            or (book == folder.name and has_image_set)
            or copies.keys() & _TELLTALE_ENDINGS
        )
        if is_of_this_layout:
            scandata = remaining.take(f"{book}_{name}" for name in _SCANDATA_NAMES)
            if len(copies_by_book) == 1 or book == item:
                scandata += remaining.take(_SCANDATA_NAMES)  # older items name it after no book
            yield _take_book(remaining, tree, book, copies, scandata, item=item or book)
    folder.files = list(remaining.files.values())
    folder.folders = list(remaining.folders.values())


def resolve(document: Document, opener: Opener) -> Iterator[Discovered]:
    """List a book's set of images, and order and label them by its scandata."""
    scandata = [file for file in document.files if file.path.endswith(_SCANDATA_NAMES)]
    files = [file for file in document.files if not file.path.endswith(_SCANDATA_NAMES)]
    if len(files) == 1 and is_zip_or_tar(files[0].path):
        files = opener.members(files[0])
    images, skipped = best_copies(files)
    yield from skipped
    yield from in_metadata_order(
        document,
        images,
        metadata=scandata if images else [],
        read_leaves=partial(_read_scandata, opener, images),
        match_key=_leaf_number,
    )


def _books_in(folder: Folder) -> tuple[dict[str, Copies], dict[str, set[str]]]:
    """Return, by the name of each possible book, its copies and the roles of its XML files."""
    copies: dict[str, Copies] = {}
    roles: dict[str, set[str]] = {}
    subfolders = (File(path, size=0, version="") for path in folder.folders)
    for file in (*folder.files, *subfolders):
        name = name_of(file.path)
        # Testing the ending first spares most names the pattern.
        if name.endswith(_COPY_ENDINGS) and (match := _COPY_NAME.fullmatch(name)):
            copies.setdefault(match["book"], {})[match["ending"]] = file
        elif name.endswith(".xml") and (match := _METADATA_NAME.fullmatch(name)):
            roles.setdefault(match["book"], set()).add(match["role"])
    return copies, roles


class _Remaining:
    """What is left in a folder, by name. `Folder.take` would be too slow for thousands of books."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.files = {name_of(file.path): file for file in folder.files}
        self.folders = {name_of(path): path for path in folder.folders}

    def take(self, names: Iterable[str]) -> list[File]:
        """Remove and return the files that have these names."""
        return [self.files.pop(name) for name in names if name in self.files]

    def take_folders(self, names: Iterable[str]) -> list[str]:
        """Remove the folders that have these names, and return their paths."""
        return [self.folders.pop(name) for name in names if name in self.folders]


def _take_book(
    remaining: _Remaining, tree: Tree, book: str, copies: Copies, scandata: list[File], item: str
) -> Document:
    """Take all of one book's files out of `remaining`, and return a document of its best copy."""
    folder = remaining.folder
    best, *others = (copies[ending] for ending in _COPY_ENDINGS if ending in copies)
    copy_names = [book + ending for ending in copies]
    remaining.take(copy_names)
    best_is_folder = best.path in remaining.take_folders(copy_names)
    folder.skip(others, reasons.copy_of(best.path))
    folder.skip(remaining.take(book + ending for ending in _PREVIEW_ENDINGS), "a preview")
    thumbnail_folders = remaining.take_folders([f"{book}.thumbs", f"{item}.thumbs"])
    folder.skip_paths(thumbnail_folders, reasons.THUMBNAILS)

    if format_by_name(best.path) and not best_is_folder:  # a PDF or a DjVu has its own order
        folder.skip(scandata, reasons.NOT_A_PAGE)
        return Document(best.path, "container", (best,), item)
    folder.skip(scandata[1:], reasons.NOT_A_PAGE)
    files = tree.files_under(best.path, folder.skipped) if best_is_folder else [best]
    return Document(best.path, "internet archive", (*files, *scandata[:1]), item)


def _read_scandata(opener: Opener, images: list[File], scandata: File) -> list[Leaf]:
    """Return the leaves that a scandata file lists, each named after the pattern of the images."""
    if is_zip_or_tar(scandata.path):
        inside = [file for file in opener.members(scandata) if file.path.endswith(_SCANDATA_XML)]
        if not inside:
            raise UnreadablePage(f"it holds no {_SCANDATA_XML}")
        scandata = inside[0]
    prefix = re.sub(r"\d+$", "", stem_of(images[0].path))
    suffix = suffix_of(images[0].path)
    return [
        Leaf(
            name=f"{prefix}{page.get('leafNum', '').zfill(4)}.{suffix}",
            label=page.findtext("{*}pageNumber", "").strip() or None,
            is_page=page.findtext("{*}addToAccessFormats", "").strip().lower() != "false",
        )
        for page in xml.parse(opener.blob(scandata)).iterfind(".//{*}pageData/{*}page")
    ]


def _leaf_number(path: str) -> str:
    """Return the number at the end of a file's stem without leading zeros, or else the stem."""
    return re.sub(r".*?0*(\d+)$", r"\1", stem_of(path))
