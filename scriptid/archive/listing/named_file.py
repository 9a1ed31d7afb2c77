"""What a file that the user names stands for: itself, or the pages that it points to."""

from collections.abc import Iterator

from scriptid.archive import kinds
from scriptid.archive.containers.opener import Opener
from scriptid.archive.failures import reconsidered
from scriptid.archive.formats import known
from scriptid.archive.layouts.copies import COLOUR_CARD, best_link
from scriptid.archive.layouts.trees import Folder, ListedTree
from scriptid.archive.listing.walking import claim
from scriptid.archive.manifests import iiif, links, mets, nested
from scriptid.archive.references import Archive, Document, File, Found, Skipped
from scriptid.storage import urls
from scriptid.storage.blobs import Blob
from scriptid.storage.names import parent_of, suffix_of


def contents(opener: Opener, file: File) -> Iterator[Found | File]:
    """Yield what a file that the user names stands for, or the file itself if it is an image."""
    if kinds.is_container(file.path):
        parent = parent_of(file.path)
        alone = Folder(parent, opener.archive.url_of(parent), [file])
        yield from claim(alone, ListedTree(opener, parent, [file]))
    elif file.failure and suffix_of(file.path) in {"json", "xml"}:
        raise file.failure
    elif kinds.is_image(file.path) or file.error:
        yield file
    else:
        blob = opener.blob(file)
        kind = kinds.kind_in(blob)
        format = known().get(kind or "")
        if kind == "json":
            yield from nested.documents(opener, file, blob, iiif.read)
        elif kind == "xml":
            yield from nested.documents(opener, file, blob, _read_mets)
        elif kind in {"zip", "tar"} or (format and format.holds == "a document"):
            yield Document(file.path, "container", (file,))
        elif format:
            yield file
        else:
            error = kinds.refusal(
                blob, "it is not an image, container, list, METS or IIIF manifest"
            )
            raise reconsidered(opener.archive, file, error)


def _read_mets(archive: Archive, file: File, blob: Blob) -> tuple[list[Found], list[nested.Part]]:
    records = mets.read(blob)
    found: list[Found] = []
    for record, path in zip(records, mets.paths(records, file.path), strict=True):
        found += (Skipped(path, remark) for remark in record.remarks)
        found += _from_mets(archive, file, record, path) if record.pages else ()
    hrefs = (href for record in records for href in record.volumes)
    return found, [(links.follow(archive, file.path, href), False) for href in hrefs]


def _from_mets(archive: Archive, file: File, record: mets.Record, path: str) -> Iterator[Found]:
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
    yield Document(path, "pages", tuple(pages), record.identifier)
