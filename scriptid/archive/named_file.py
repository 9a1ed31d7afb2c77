"""What a file that the user names stands for: itself, or the pages that it points to."""

from collections.abc import Iterator

from scriptid.archive import suffixes
from scriptid.archive.layouts.copies import COLOUR_CARD, best_link
from scriptid.archive.manifests import iiif, links, mets
from scriptid.archive.opener import Opener
from scriptid.archive.references import Archive, Document, File, Found, Skipped
from scriptid.archive.signatures import IMAGE_KINDS, kind_of
from scriptid.archive.trees import Folder, ListedTree
from scriptid.archive.walking import claim
from scriptid.errors import UnreadablePage
from scriptid.storage import urls
from scriptid.storage.names import parent_of, suffix_of


def contents(opener: Opener, file: File) -> Iterator[Found | File]:
    """Yield what a file that the user names stands for, or the file itself if it is an image."""
    suffix = suffix_of(file.path)
    if suffix in suffixes.BOOKS | suffixes.PACKS:
        parent = parent_of(file.path)
        alone = Folder(parent, opener.archive.url_of(parent), [file])
        yield from claim(alone, ListedTree(opener, parent, [file]))
    elif suffix in suffixes.IMAGES or file.error:
        yield file
    else:
        blob = opener.blob(file)
        kind = kind_of(blob.head())
        if kind == "json":
            yield from iiif.documents(opener, file, blob)
        elif kind == "xml" and mets.is_mets(blob.head()):
            yield from _from_mets(opener.archive, file, mets.read(blob))
        elif kind in {"pdf", "djvu", "zip", "tar"}:
            yield Document(file.path, "container", (file,))
        elif kind in IMAGE_KINDS:
            yield file
        else:
            raise UnreadablePage("it is not an image, container, list, METS or IIIF manifest")


def _from_mets(archive: Archive, file: File, record: mets.Record) -> Iterator[Found]:
    pages = []
    for page in record.pages:
        found = {link: links.follow(archive, file.path, link.href) for link in page.copies}
        usable = [link for link in found if not found[link].error]
        near = [link for link in usable if not urls.is_web(found[link].path)]
        best = found[best_link(near or usable or found)]
        if page.is_target:
            yield Skipped(best.path, COLOUR_CARD)
        else:
            pages.append(best._replace(label=page.label))
    yield Document(file.path, "pages", tuple(pages), record.identifier)
