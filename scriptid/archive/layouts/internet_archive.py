"""An item keeps its pages in `ID_jp2.zip`, again in other formats, and `ID_scandata.xml`."""

import re
from collections.abc import Iterator

from scriptid.archive.containers.opener import Opener
from scriptid.archive.kinds import format_named, is_pack
from scriptid.archive.layouts.copies import THUMBNAIL, best_copies, copy_of
from scriptid.archive.layouts.ordering import Leaf, ordered
from scriptid.archive.layouts.trees import Folder, Tree
from scriptid.archive.manifests.xml import parse
from scriptid.archive.references import Document, File, Found, Skipped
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
_SCANDATA, _THUMBNAIL = "_scandata.xml", "__ia_thumb.jpg"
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
    for book, found in copies.items():
        named = book == folder.name and any(kind.startswith(_IMAGE_SETS) for kind in found)
        signed = any((book, sign) in signs for sign in ("meta", "files", "scandata"))
        if identifier or thumbnails or named or signed or found.keys() & {"_jp2.zip", "_jp2.tar"}:
            yield from _claim_book(folder, tree, book, found, identifier or book)


def _claim_book(
    folder: Folder, tree: Tree, book: str, copies: dict[str, File], item: str
) -> Iterator[Document]:
    best, *others = (copies[kind] for kind in _COPIES if kind in copies)
    names = {book + kind for kind in copies}
    folder.take(names.__contains__)
    unpacked = best.path in folder.take_folders(names.__contains__)
    folder.skip(others, copy_of(best))
    folder.skip(folder.take({book + kind for kind in _PREVIEWS}.__contains__), "a preview")
    previews = folder.take_folders({f"{book}.thumbs", f"{item}.thumbs"}.__contains__)
    folder.skipped += (Skipped(path, "thumbnails") for path in previews)
    if format_named(best.path) and not unpacked:
        yield Document(best.path, "container", (best,), item)
        return
    files = tree.files_under(best.path, folder.skipped) if unpacked else [best]
    scandata = folder.take(lambda name: name == book + _SCANDATA)
    yield Document(best.path, "internet archive", (*files, *scandata), item)


def resolve(document: Document, opener: Opener) -> Iterator[Found]:
    scandata = [file for file in document.files if file.path.endswith(_SCANDATA)]
    files = [file for file in document.files if file not in scandata]
    if len(files) == 1 and is_pack(files[0].path):
        files = opener.members(files[0])
    skipped: list[Skipped] = []
    images = best_copies(files, skipped)
    yield from skipped

    def leaves_in(file: File) -> list[Leaf]:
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
