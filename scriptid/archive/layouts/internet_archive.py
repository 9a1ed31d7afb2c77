"""An item keeps its pages in `ID_jp2.zip`, again in other formats, and `ID_scandata.xml`."""

import re
from collections.abc import Iterable, Iterator

from scriptid.archive.containers.opener import Opener
from scriptid.archive.kinds import format_named, is_pack
from scriptid.archive.layouts.copies import THUMBNAIL, best_copies, copy_of
from scriptid.archive.layouts.ordering import Leaf, ordered
from scriptid.archive.layouts.plain import NOT_A_PAGE
from scriptid.archive.layouts.trees import Folder, Tree
from scriptid.archive.manifests.xml import parse
from scriptid.archive.references import Document, File, Found, Skipped
from scriptid.errors import UnreadablePage
from scriptid.storage.names import name_of, stem_of, suffix_of

# What follows a book's name in each of its copies, best first. The images may be unpacked.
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
_COPIES = (
    *(kind + packing for kind in _IMAGE_SETS for packing in (".zip", ".tar", "")),
    *("_images.zip", "_images.tar", ".cbz", ".pdf", "_text.pdf", "_bw.pdf", ".djvu"),
)
_PREVIEWS = (".gif", "_flippy.zip", "_daisy.zip", "_encrypted.pdf", "_itemimage.jpg", "_thumb.jpg")
_SCANDATA, _THUMBNAIL = ("scandata.xml", "scandata.zip"), "__ia_thumb.jpg"
_COPY = re.compile(f"(.+?)({'|'.join(map(re.escape, _COPIES))})")
_SIGN = re.compile(r"(.+)_(meta|files|scandata)\.xml")


def claim(folder: Folder, tree: Tree) -> Iterator[Document]:
    copies: dict[str, dict[str, File]] = {}
    signs = set()
    for file in (*folder.files, *(File(path, 0, "") for path in folder.folders)):
        name = name_of(file.path)
        if name.endswith(_COPIES) and (copy := _COPY.fullmatch(name)):
            copies.setdefault(copy[1], {})[copy[2]] = file
        elif name.endswith(".xml") and (sign := _SIGN.fullmatch(name)):
            signs.add((sign[1], sign[2]))
    described = (
        name for name, sign in sorted(signs) if sign == "meta" and (name, "files") in signs
    )
    identifier = next(described, None)
    thumbnails = folder.take(lambda name: name == _THUMBNAIL)
    folder.skip(thumbnails, THUMBNAIL)
    if not copies:
        return
    left = _Left(folder)
    for book, found in copies.items():
        named = book == folder.name and any(kind.startswith(_IMAGE_SETS) for kind in found)
        signed = any((book, sign) in signs for sign in ("meta", "files", "scandata"))
        if identifier or thumbnails or named or signed or found.keys() & {"_jp2.zip", "_jp2.tar"}:
            # Older items name their scandata after no book.
            prefixes = [f"{book}_", ""] if len(copies) == 1 or book == identifier else [f"{book}_"]
            scandata = left.take(prefix + name for prefix in prefixes for name in _SCANDATA)
            yield _book(left, tree, book, found, scandata, identifier or book)
    folder.files, folder.folders = [*left.files.values()], [*left.folders.values()]


class _Left:
    """A folder's entries by name, since it may hold many thousands of books."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.files = {name_of(file.path): file for file in folder.files}
        self.folders = {name_of(path): path for path in folder.folders}

    def take(self, names: Iterable[str]) -> list[File]:
        return [self.files.pop(name) for name in names if name in self.files]

    def take_folders(self, names: Iterable[str]) -> list[str]:
        return [self.folders.pop(name) for name in names if name in self.folders]


def _book(
    left: _Left, tree: Tree, book: str, copies: dict[str, File], scandata: list[File], item: str
) -> Document:
    folder, names = left.folder, [book + kind for kind in copies]
    best, *others = (copies[kind] for kind in _COPIES if kind in copies)
    left.take(names)
    unpacked = best.path in left.take_folders(names)
    folder.skip(others, copy_of(best))
    folder.skip(left.take(book + kind for kind in _PREVIEWS), "a preview")
    previews = left.take_folders([f"{book}.thumbs", f"{item}.thumbs"])
    folder.skipped += (Skipped(path, "thumbnails") for path in previews)
    if format_named(best.path) and not unpacked:
        folder.skip(scandata, NOT_A_PAGE)
        return Document(best.path, "container", (best,), item)
    folder.skip(scandata[1:], NOT_A_PAGE)
    files = tree.files_under(best.path, folder.skipped) if unpacked else [best]
    return Document(best.path, "internet archive", (*files, *scandata[:1]), item)


def resolve(document: Document, opener: Opener) -> Iterator[Found]:
    scandata = [file for file in document.files if file.path.endswith(_SCANDATA)]
    files = [file for file in document.files if not file.path.endswith(_SCANDATA)]
    if len(files) == 1 and is_pack(files[0].path):
        files = opener.members(files[0])
    skipped: list[Skipped] = []
    images = best_copies(files, skipped)
    yield from skipped

    def leaves_in(file: File) -> list[Leaf]:
        if is_pack(file.path):
            inside = [each for each in opener.members(file) if each.path.endswith(_SCANDATA[0])]
            if not inside:
                raise UnreadablePage(f"it holds no {_SCANDATA[0]}")
            file = inside[0]
        prefix = re.sub(r"\d+$", "", stem_of(images[0].path))
        return [
            Leaf(
                f"{prefix}{page.get('leafNum', '').zfill(4)}.{suffix_of(images[0].path)}",
                page.findtext("{*}pageNumber", "").strip() or None,
                page.findtext("{*}addToAccessFormats", "").strip().lower() != "false",
            )
            for page in parse(opener.blob(file)).iterfind(".//{*}pageData/{*}page")
        ]

    metadata = scandata if images else []
    yield from ordered(document.path, document.item, images, metadata, leaves_in, _leaf_number)


def _leaf_number(path: str) -> str:
    return re.sub(r".*?0*(\d+)$", r"\1", stem_of(path))
