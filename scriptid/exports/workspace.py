"""The METS file that makes a folder of page files and images an OCR-D workspace.

All files lie in that one folder. kraken looks for an image from the page's file, and OCR-D from the
METS file, so in no other place would the same relative name serve both.
"""

from collections import defaultdict
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element

from scriptid.exports.folder.ledger import Ledger
from scriptid.exports.format import PageFormat
from scriptid.exports.images import MEDIA_TYPES
from scriptid.exports.markup import RELEASE, SOFTWARE, add, serialise
from scriptid.exports.paths import file_id, suffix_of
from scriptid.exports.target import Target
from scriptid.index import sql
from scriptid.records import Page

METS_FILE = "mets.xml"
IMAGE_GROUP = "OCR-D-IMG"
PAGE_GROUP = "OCR-D-SEG"
_NAMESPACES = {
    "xmlns:mets": "http://www.loc.gov/METS/",
    "xmlns:mods": "http://www.loc.gov/mods/v3",
    "xmlns:xlink": "http://www.w3.org/1999/xlink",
}


def mets_of(target: Target) -> bytes:
    """Return a METS file that lists each page of the index whose file and image are both in OUT."""
    paths = _current_paths(Ledger(target.folder))
    with sql.connect(target.store) as database:
        pages = database.sql(f"""
            SELECT page_id, document, page, label, source FROM {sql.table(target.store, "pages")}
            ORDER BY document, page, source, page_id
        """).to_arrow_table()
    [output] = target.outputs(PageFormat)
    mets = _Mets(str(output.writer.media_type), target.archive.url)
    for row in pages.to_pylist():
        by_suffix = paths.get(row["page_id"], {})
        images = [by_suffix[suffix] for suffix in MEDIA_TYPES if suffix in by_suffix]
        if images and output.name in by_suffix:
            mets.add_page(Page(**row), image=images[0], file=by_suffix[output.name])
    return mets.to_bytes()


def _current_paths(ledger: Ledger) -> dict[str, dict[str, str]]:
    """Return the paths of the pages' current files, by page id and then by suffix."""
    paths = defaultdict[str, dict[str, str]](dict)
    for ledger_files in ledger.files().values():
        for entry in ledger.entries(ledger_files):
            if entry.state == "current" and len(entry.pages) == 1:
                paths[entry.pages[0]][suffix_of(entry.path)] = entry.path
    return paths


class _Mets:
    """A METS file that grows page by page. `media_type` is that of the pages' files."""

    def __init__(self, media_type: str, archive_url: str) -> None:
        self._media_type = media_type
        self._root = Element("mets:mets", _NAMESPACES)
        self._add_header(archive_url)
        files = add(self._root, "mets:fileSec")
        self._file_groups = {
            name: add(files, "mets:fileGrp", USE=name) for name in (IMAGE_GROUP, PAGE_GROUP)
        }
        logical = add(self._root, "mets:structMap", TYPE="LOGICAL")
        self._collection = add(logical, "mets:div", ID="LOG", TYPE="collection", DMDID="DMD")
        physical = add(self._root, "mets:structMap", TYPE="PHYSICAL")
        self._sequence = add(physical, "mets:div", TYPE="physSequence")
        self._links = Element("mets:structLink")
        self._document_ids: dict[str, str] = {}

    def add_page(self, page: Page, image: str, file: str) -> None:
        """List a page after the earlier ones, with the paths of its two files and its document."""
        physical_id = file_id(page, "PHYS")
        division = add(
            self._sequence,
            "mets:div",
            ID=physical_id,
            TYPE="page",
            ORDER=len(self._sequence) + 1,
            ORDERLABEL=page.label or page.page,
        )
        for group, path, media_type in (
            (IMAGE_GROUP, image, MEDIA_TYPES[suffix_of(image)]),
            (PAGE_GROUP, file, self._media_type),
        ):
            own_id = file_id(page, group)
            listed = add(self._file_groups[group], "mets:file", ID=own_id, MIMETYPE=media_type)
            add(listed, "mets:FLocat", LOCTYPE="OTHER", OTHERLOCTYPE="FILE", **{"xlink:href": path})
            add(division, "mets:fptr", FILEID=own_id)
        ends = {"xlink:from": self._document_id(page.document), "xlink:to": physical_id}
        add(self._links, "mets:smLink", **ends)

    def to_bytes(self) -> bytes:
        """Finish the file. No page can be added after this."""
        if len(self._links):  # METS allows no empty list of links
            self._root.append(self._links)
        return serialise(self._root)

    def _add_header(self, archive_url: str) -> None:
        """Name the software, and give the workspace an identifier that follows from its archive."""
        header = add(self._root, "mets:metsHdr")
        agent = add(header, "mets:agent", ROLE="CREATOR", TYPE="OTHER", OTHERTYPE="SOFTWARE")
        add(agent, "mets:name", f"{SOFTWARE} {RELEASE}")
        description = add(self._root, "mets:dmdSec", ID="DMD")
        wrapper = add(description, "mets:mdWrap", MDTYPE="MODS")
        mods = add(add(wrapper, "mets:xmlData"), "mods:mods")
        add(mods, "mods:identifier", uuid5(NAMESPACE_URL, ascii(archive_url)).urn, type="urn")

    def _document_id(self, document: str) -> str:
        """Return a document's id in the logical map, to which it is added when first met."""
        if document not in self._document_ids:
            new_id = f"LOG_{len(self._document_ids) + 1}"
            self._document_ids[document] = new_id
            add(self._collection, "mets:div", ID=new_id, TYPE="document", LABEL=document)
        return self._document_ids[document]
