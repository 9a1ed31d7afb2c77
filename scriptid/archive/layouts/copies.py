"""Chooses the best of several copies of a page.

A copy's use is what it was made for, such as "master" or "thumbnail". It is the name of its folder,
or of its file group in METS.
"""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from scriptid.archive import reasons
from scriptid.archive.formats import jpeg_2000, tiff
from scriptid.archive.kinds import is_image
from scriptid.archive.layouts.trees import Folder, Tree
from scriptid.archive.manifests.mets import Link
from scriptid.archive.references import Document, File, Skipped
from scriptid.storage.names import is_clutter, name_of, natural_key, parent_of, stem_of, suffix_of


class Rank(IntEnum):
    """How good the copies of a use are, from worst to best."""

    THUMBNAIL = 0
    PREVIEW = 1
    PROCESSED = 2
    DEFAULT = 3
    MASTER = 4


_WORDS_BY_RANK = {
    Rank.THUMBNAIL: r"thumb\w*|icons?",
    Rank.PREVIEW: r"min|preview|small|otiff",
    Rank.PROCESSED: r"bin|binari[sz]ed|crop\w*|deskew\w*|dewarp\w*|despeck\w*|denois\w*|seg",
    Rank.DEFAULT: r"default|access|derivatives?|presentation|jpe?g|png|pdf",
    Rank.MASTER: r"masters?|max|originals?|archiv\w+|preservation|service|ptiff|tiff?|jp2",
}


class Quality(NamedTuple):
    """A sort key by which the best copy is the greatest. An earlier field outweighs later ones."""

    is_readable: bool
    is_not_thumbnail: bool
    is_not_pdf: bool
    rank: Rank
    is_jpeg_2000: bool  # beats TIFF, since it shows the same and can be decoded at a reduced size
    is_tiff: bool
    size: int


def rank_of(use: str) -> Rank | None:
    """Return the worst rank of any word in a use such as `OCR-D-IMG-BIN`, or None if none has."""
    words = re.findall(r"[a-z0-9]+", use.lower())
    for rank, pattern in _WORDS_BY_RANK.items():
        if any(re.fullmatch(pattern, word) for word in words):
            return rank
    return None


def is_use(name: str) -> bool:
    """Say whether a folder's whole name is a known use, such as `master` or `thumbs`."""
    return any(re.fullmatch(pattern, name.lower()) for pattern in _WORDS_BY_RANK.values())


def quality(file: File, use: str) -> Quality:
    """Return the key by which copies of one page are compared. The greatest is preferred."""
    suffix = suffix_of(file.path)
    rank = rank_of(use)
    return Quality(
        is_readable=not file.error,
        is_not_thumbnail=rank != Rank.THUMBNAIL,
        is_not_pdf=suffix != "pdf",
        rank=Rank.DEFAULT if rank is None else rank,
        is_jpeg_2000=suffix in jpeg_2000.FORMAT.suffixes,
        is_tiff=suffix in tiff.FORMAT.suffixes,
        size=file.size,
    )


def best_link(links: Iterable[Link]) -> Link:
    """Return the best of a METS page's copies, judging only by their names and uses."""
    return max(links, key=lambda link: quality(File(link.href, size=0, version=""), link.use))


def best_copies(
    files: Iterable[File], pdfs_are_pages: bool = False
) -> tuple[list[File], list[Skipped]]:
    """Return the best file for each page, in natural order, and the reasons for skipping the rest.

    Images are copies of one page if their names differ only in the folder and the extension.
    """
    skipped = []
    copies_by_stem: dict[str, list[File]] = {}
    for file in files:
        if any(map(is_clutter, file.path.split("/"))):
            skipped.append(Skipped(file.path, reasons.CLUTTER))
        elif is_image(file.path) or (pdfs_are_pages and suffix_of(file.path) == "pdf"):
            copies_by_stem.setdefault(stem_of(file.path), []).append(file)
        else:
            skipped.append(Skipped(file.path, reasons.NOT_A_PAGE))
    pages = []
    for stem in sorted(copies_by_stem, key=natural_key):
        copies = copies_by_stem[stem]
        best = max(copies, key=lambda file: quality(file, use=name_of(parent_of(file.path))))
        pages.append(best)
        for copy in copies:
            if copy != best:
                skipped.append(Skipped(copy.path, copy.error or reasons.copy_of(best.path)))
    return pages, skipped


def merge_copy_folders(
    parent: Folder, tree: Tree, paths: list[str], item: str | None
) -> Iterator[Document]:
    """Yield one document for folders that hold the same pages, named after the best of them.

    Whatever else they hold is handed to `parent`, for the later layouts.
    """
    images = []
    for folder in map(tree.folder, paths):
        if rank_of(folder.name) == Rank.THUMBNAIL:
            parent.skip_paths([folder.path], reasons.THUMBNAILS)
            continue
        images += folder.take(is_image)
        parent.files += folder.files
        parent.folders += folder.folders
        parent.skipped += folder.skipped
    pages, skipped = best_copies(images)
    parent.skipped += skipped
    if pages:
        best_path = max(paths, key=lambda path: rank_of(name_of(path)) or Rank.THUMBNAIL)
        yield Document(best_path, "images", tuple(pages), item)
