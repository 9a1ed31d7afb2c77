"""Puts an item's images in the order, and under the labels, that its metadata gives."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from scriptid.archive.layouts.copies import COLOUR_CARD
from scriptid.archive.references import AWAY, Document, File, Found, Skipped
from scriptid.errors import UnreadablePage
from scriptid.storage.names import join, parent_of


class Leaf(NamedTuple):
    name: str  # of its file, or what the file would be called
    label: str | None
    is_page: bool = True


def missing(path: str, label: str | None) -> File:
    """Keep the place of a page that the metadata lists, so that later pages keep their numbers."""
    return File(path, 0, AWAY, (), label, "listed in the item's metadata, but missing")


def ordered(
    path: str,
    item: str | None,
    images: list[File],
    metadata: Iterable[File],
    leaves_in: Callable[[File], list[Leaf]],
    key: Callable[[str], Hashable],
) -> Iterator[Found]:
    """Images that the metadata does not mention come last. `key` matches leaves with images."""
    leaves: list[Leaf] = []
    for file in metadata:
        try:
            leaves = leaves or leaves_in(file)
        except UnreadablePage as error:
            yield Document.failed(file, error, item)
    by_key = {key(file.path): file for file in reversed(images)}
    if not any(key(leaf.name) in by_key for leaf in leaves):
        leaves = []  # it describes other files
    pages, placed = [], set()
    for leaf in leaves:
        image = by_key.get(key(leaf.name))
        placed.add(image)
        if leaf.is_page:
            lost = missing(join(parent_of(images[0].path), leaf.name), leaf.label)
            pages.append(image._replace(label=leaf.label) if image else lost)
        elif image:
            yield Skipped(image.path, COLOUR_CARD)
    pages += (image for image in images if image not in placed)
    if not images:
        yield Skipped(path, "holds no pages")
    yield Document(path, "pages", tuple(pages), item)
