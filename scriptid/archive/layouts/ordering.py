"""Puts an item's images in the order, and under the labels, that its metadata gives."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from scriptid.archive import reasons
from scriptid.archive.references import Discovered, Document, File, Skipped
from scriptid.errors import UnreadablePage
from scriptid.storage.names import join, parent_of


class Leaf(NamedTuple):
    """One scan, as an item's metadata lists it."""

    name: str  # of its file, or what the file would be called
    label: str | None
    is_page: bool  # a colour card, say, is not


def missing_page(path: str, label: str | None) -> File:
    """Stand in for a page that the metadata lists, so that later pages keep their numbers."""
    return File.unavailable(path, "listed in the item's metadata, but missing", label)


def in_metadata_order(
    document: Document,
    images: list[File],
    *,
    metadata: Iterable[File],
    read_leaves: Callable[[File], list[Leaf]],
    match_key: Callable[[str], Hashable],
) -> Iterator[Discovered]:
    """Yield the document again with `images` as its ordered pages, after anything that is skipped.

    The first of the `metadata` files in which `read_leaves` finds any leaves gives the order. A
    leaf's name and an image's path belong together if they have the same `match_key`. Images that
    the metadata does not mention come last.
    """
    leaves: list[Leaf] = []
    for file in metadata:
        try:
            leaves = leaves or read_leaves(file)
        except UnreadablePage as error:
            yield Document.failed(file, error, document.item)
    image_by_key = {match_key(file.path): file for file in reversed(images)}  # the first one wins
    if not any(match_key(leaf.name) in image_by_key for leaf in leaves):
        leaves = []  # the metadata describes other files

    pages = []
    mentioned = set()
    for leaf in leaves:
        image = image_by_key.get(match_key(leaf.name))
        mentioned.add(image)
        if leaf.is_page and image:
            pages.append(image._replace(label=leaf.label))
        elif leaf.is_page:
            pages.append(missing_page(join(parent_of(images[0].path), leaf.name), leaf.label))
        elif image:
            yield Skipped(image.path, reasons.COLOUR_CARD)
    pages += (image for image in images if image not in mentioned)
    if not images:
        yield Skipped(document.path, "holds no pages")
    yield Document(document.path, "pages", tuple(pages), document.item)
