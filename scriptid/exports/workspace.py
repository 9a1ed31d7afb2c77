"""The METS file that makes a folder of page files and images an OCR-D workspace."""

from datetime import UTC, datetime
from uuid import uuid4
from xml.etree.ElementTree import Element

from scriptid.exports.markup import RELEASE, SOFTWARE, add, serialise
from scriptid.records import Page

METS_FILE = "mets.xml"
IMAGES, PAGES = "OCR-D-IMG", "OCR-D-SEG"
_NAMESPACES = {
    "xmlns:mets": "http://www.loc.gov/METS/",
    "xmlns:mods": "http://www.loc.gov/mods/v3",
    "xmlns:xlink": "http://www.w3.org/1999/xlink",
}
_IMAGE_TYPES = {"jpg": "image/jpeg", "png": "image/png"}


def file_id(page: Page, group: str = PAGES) -> str:
    return f"{group}_{page.page_id}"


class Workspace:
    def __init__(self, media_type: str) -> None:
        self._media_type, self._root = media_type, Element("mets:mets", _NAMESPACES)
        now = datetime.now(UTC).isoformat(timespec="seconds")
        header = add(self._root, "mets:metsHdr", CREATEDATE=now)
        agent = add(header, "mets:agent", ROLE="CREATOR", TYPE="OTHER", OTHERTYPE="SOFTWARE")
        add(agent, "mets:name", f"{SOFTWARE} {RELEASE}")
        wrap = add(add(self._root, "mets:dmdSec", ID="DMD"), "mets:mdWrap", MDTYPE="MODS")
        add(add(add(wrap, "mets:xmlData"), "mods:mods"), "mods:identifier", uuid4().urn, type="urn")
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
