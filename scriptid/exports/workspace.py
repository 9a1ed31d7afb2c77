"""The METS file that makes a folder of page files and images an OCR-D workspace."""

from collections import defaultdict
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element

from scriptid.exports.folder.ledger import Ledger
from scriptid.exports.format import PageFormat
from scriptid.exports.markup import RELEASE, SOFTWARE, add, serialise
from scriptid.exports.paths import file_id
from scriptid.exports.target import Target
from scriptid.index import sql
from scriptid.records import Page

METS_FILE = "mets.xml"
IMAGES, PAGES = "OCR-D-IMG", "OCR-D-SEG"
_NAMESPACES = {
    "xmlns:mets": "http://www.loc.gov/METS/",
    "xmlns:mods": "http://www.loc.gov/mods/v3",
    "xmlns:xlink": "http://www.w3.org/1999/xlink",
}
_IMAGE_TYPES = {"jpg": "image/jpeg", "png": "image/png"}


def mets_of(target: Target) -> bytes:
    """Describe each page of the index that has its file and its image in the folder.

    They all lie in that one folder. kraken looks for an image from the page's file, and OCR-D from
    the METS file, so no other place gives both the same name.
    """
    ledger = Ledger(target.folder)
    paths = defaultdict[str, dict[str, str]](dict)  # of each page, by suffix
    for files in ledger.files().values():
        for entry in ledger.entries(files):
            if entry.state == "current" and len(entry.pages) == 1:
                paths[entry.pages[0]][entry.path.rpartition(".")[2]] = entry.path
    with sql.connect(target.store) as database:
        pages = database.sql(f"""
            SELECT page_id, document, page, label, source FROM {sql.table(target.store, "pages")}
            ORDER BY document, page, source, page_id
        """).to_arrow_table()
    [output] = target.outputs(PageFormat)
    workspace = Workspace(str(output.writer.media_type), target.archive.url)
    for row in pages.to_pylist():
        own = paths[row["page_id"]]
        image = next(filter(None, map(own.get, _IMAGE_TYPES)), None)
        if image and output.name in own:
            workspace.add_page(Page(**row), image, own[output.name])
    return workspace.mets()


class Workspace:
    def __init__(self, media_type: str, archive: str) -> None:
        self._media_type, self._root = media_type, Element("mets:mets", _NAMESPACES)
        header = add(self._root, "mets:metsHdr")
        agent = add(header, "mets:agent", ROLE="CREATOR", TYPE="OTHER", OTHERTYPE="SOFTWARE")
        add(agent, "mets:name", f"{SOFTWARE} {RELEASE}")
        wrap = add(add(self._root, "mets:dmdSec", ID="DMD"), "mets:mdWrap", MDTYPE="MODS")
        name = uuid5(NAMESPACE_URL, ascii(archive)).urn
        add(add(add(wrap, "mets:xmlData"), "mods:mods"), "mods:identifier", name, type="urn")
        files = add(self._root, "mets:fileSec")
        self._groups = {name: add(files, "mets:fileGrp", USE=name) for name in (IMAGES, PAGES)}
        logical = add(self._root, "mets:structMap", TYPE="LOGICAL")
        self._collection = add(logical, "mets:div", ID="LOG", TYPE="collection", DMDID="DMD")
        physical = add(self._root, "mets:structMap", TYPE="PHYSICAL")
        self._sequence = add(physical, "mets:div", TYPE="physSequence")
        self._links = Element("mets:structLink")
        self._documents: dict[str, str] = {}

    def add_page(self, page: Page, image: str, file: str) -> None:
        order, name = len(self._sequence) + 1, file_id(page, "PHYS")
        labels = {"ORDER": order, "ORDERLABEL": page.label or page.page}
        leaf = add(self._sequence, "mets:div", ID=name, TYPE="page", **labels)
        image_type = _IMAGE_TYPES[image.rpartition(".")[2]]
        for group, path, kind in (IMAGES, image, image_type), (PAGES, file, self._media_type):
            entry = add(self._groups[group], "mets:file", ID=file_id(page, group), MIMETYPE=kind)
            add(entry, "mets:FLocat", LOCTYPE="OTHER", OTHERLOCTYPE="FILE", **{"xlink:href": path})
            add(leaf, "mets:fptr", FILEID=file_id(page, group))
        if page.document not in self._documents:
            part = self._documents[page.document] = f"LOG_{len(self._documents) + 1}"
            add(self._collection, "mets:div", ID=part, TYPE="document", LABEL=page.document)
        ends = {"xlink:from": self._documents[page.document], "xlink:to": name}
        add(self._links, "mets:smLink", **ends)

    def mets(self) -> bytes:
        root = Element(self._root.tag, self._root.attrib)
        root.extend([*self._root, self._links] if len(self._links) else self._root)
        return serialise(root)
