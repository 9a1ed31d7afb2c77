"""Finds what a file that the user names stands for: itself, or the pages that it points to."""

from collections.abc import Iterator

from scriptid.archive import kinds, reasons
from scriptid.archive.containers.opener import Opener
from scriptid.archive.failures import diagnose
from scriptid.archive.layouts.copies import best_link
from scriptid.archive.layouts.trees import Folder, ListedTree
from scriptid.archive.listing.walking import claim_documents
from scriptid.archive.manifests import iiif, links, mets, nested
from scriptid.archive.manifests.mets import MetsPage
from scriptid.archive.manifests.nested import LinkedManifest, ManifestContents
from scriptid.archive.references import Archive, Discovered, Document, File, Skipped
from scriptid.storage import urls
from scriptid.storage.blobs import Blob
from scriptid.storage.names import parent_of, suffix_of


def contents_of(opener: Opener, file: File) -> Iterator[Discovered | File]:
    """Yield the documents of a container or a manifest, or the file itself if it is an image.

    A file that is missing also counts as an image, so that it becomes a failed page.
    """
    if kinds.is_container(file.path):
        # The layouts see it alone in its folder, so that `ID_jp2.zip`, say, still gets its item.
        parent = parent_of(file.path)
        folder = Folder(parent, opener.archive.url_of(parent), files=[file])
        yield from claim_documents(folder, ListedTree(opener, parent, [file]))
    elif file.failure and suffix_of(file.path) in kinds.MANIFEST_SUFFIXES:
        raise file.failure
    elif kinds.is_image(file.path) or file.error:
        yield file
    else:
        yield from _by_content(opener, file)


def _by_content(opener: Opener, file: File) -> Iterator[Discovered | File]:
    """Do as `contents_of` does for a file whose name does not say what it is."""
    blob = opener.blob(file)
    kind = kinds.kind_in(blob)
    format = kinds.format_of_kind(kind)
    if kind == "json":
        yield from nested.documents(opener, file, blob, iiif.read)
    elif kind == "xml":
        yield from nested.documents(opener, file, blob, _read_mets)
    elif kind in kinds.ZIP_AND_TAR_KINDS or (format and format.is_document):
        yield Document(file.path, "container", (file,))
    elif format:
        yield file
    else:
        message = "it is not an image, container, list, METS or IIIF manifest"
        raise diagnose(opener.archive, file, kinds.unknown_format_error(blob, message))


def _read_mets(archive: Archive, mets_file: File, blob: Blob) -> ManifestContents:
    """Return a document for each record that has pages, and the METS files of any volumes."""
    records = mets.read(blob)
    found: list[Discovered] = []
    for record, path in zip(records, mets.document_paths(records, mets_file.path), strict=True):
        found += (Skipped(path, remark) for remark in record.remarks)
        pages = []
        for page in record.pages:
            best = _best_copy(archive, mets_file, page)
            if page.is_colour_card:
                found.append(Skipped(best.path, reasons.COLOUR_CARD))
            else:
                pages.append(best._replace(label=page.label))
        if record.pages:
            found.append(Document(path, "pages", tuple(pages), record.identifier))
    volumes = [
        LinkedManifest(links.follow(archive, mets_file.path, href), may_link_further=False)
        for record in records
        for href in record.volumes
    ]
    return ManifestContents(found, volumes)


def _best_copy(archive: Archive, mets_file: File, page: MetsPage) -> File:
    """Return a page's best copy among those beside the METS file, or else those on the web."""
    files = {link: links.follow(archive, mets_file.path, link.href) for link in page.copies}
    usable = [link for link, file in files.items() if not file.error]
    in_archive = [link for link in usable if not urls.is_web(files[link].path)]
    return files[best_link(in_archive or usable or files)]
