"""Chooses the best of several copies of a page."""

import re
from collections.abc import Iterable, Iterator

from scriptid.archive.formats import jpeg_2000, tiff
from scriptid.archive.kinds import is_image
from scriptid.archive.layouts.plain import NOT_A_PAGE
from scriptid.archive.layouts.trees import CLUTTER, Folder, Tree
from scriptid.archive.manifests.mets import Link
from scriptid.archive.references import Document, File, Skipped
from scriptid.storage import names
from scriptid.storage.names import name_of, natural_key, parent_of, stem_of, suffix_of

THUMBNAIL = "a thumbnail"
COLOUR_CARD = "a colour card or target, and not a page"

# What a file group or a folder is for, from worst to best. Any other use ranks as "default".
_USES = (
    r"thumb\w*|icons?",
    r"min|preview|small|otiff",
    r"bin|binari[sz]ed|crop\w*|deskew\w*|dewarp\w*|despeck\w*|denois\w*|seg",
    r"default|access|derivatives?|presentation|jpe?g|png|pdf",
    r"masters?|max|originals?|archiv\w+|preservation|service|ptiff|tiff?|jp2",
)
_DEFAULT = 3


def rank_of(use: str) -> int | None:
    """Return the rank of a use such as `OCR-D-IMG-BIN`, or None if it is not a known one."""
    words = re.findall(r"[a-z0-9]+", use.lower())
    ranks = (rank for rank, kind in enumerate(_USES) if any(re.fullmatch(kind, w) for w in words))
    return next(ranks, None)


def is_use(name: str) -> bool:
    return any(re.fullmatch(kind, name.lower()) for kind in _USES)


def quality(file: File, use: str = "") -> tuple[int, ...]:
    """Rank a copy. JPEG 2000 beats TIFF, since it shows the same and decodes at reduced size."""
    suffix, rank = suffix_of(file.path), rank_of(use)
    formats = (suffix in jpeg_2000.FORMAT.suffixes, suffix in tiff.FORMAT.suffixes, file.size)
    return not file.error, rank != 0, suffix != "pdf", _DEFAULT if rank is None else rank, *formats


def best_link(links: Iterable[Link]) -> Link:
    return max(links, key=lambda link: quality(File(link.href, 0, ""), link.use))


def copy_of(best: File) -> str:
    return f"a copy of {best.path}"


def best_copies(files: Iterable[File], skipped: list[Skipped], pdfs: bool = False) -> list[File]:
    """Return one file for each page's name, in natural order, and add the others to `skipped`."""
    copies: dict[str, list[File]] = {}
    for file in files:
        suffix = suffix_of(file.path)
        if any(map(names.is_clutter, file.path.split("/"))):
            skipped.append(Skipped(file.path, CLUTTER))
        elif is_image(file.path) or (pdfs and suffix == "pdf"):
            copies.setdefault(stem_of(file.path), []).append(file)
        else:
            skipped.append(Skipped(file.path, NOT_A_PAGE))
    pages = []
    for stem in sorted(copies, key=natural_key):
        best = max(copies[stem], key=lambda file: quality(file, name_of(parent_of(file.path))))
        pages.append(best)
        skipped += (Skipped(f.path, f.error or copy_of(best)) for f in copies[stem] if f != best)
    return pages


def merge(folder: Folder, tree: Tree, twins: list[str], item: str | None) -> Iterator[Document]:
    """Make one document of folders that hold the same pages, named after the best of them."""
    images = []
    for twin in map(tree.folder, twins):
        if rank_of(twin.name) == 0:
            folder.skipped.append(Skipped(twin.path, "thumbnails"))
            continue
        images += twin.take(is_image)
        folder.files += twin.files
        folder.folders += twin.folders
        folder.skipped += twin.skipped
    if pages := best_copies(images, folder.skipped):
        best = max(twins, key=lambda path: rank_of(name_of(path)) or 0)
        yield Document(best, "images", tuple(pages), item)
