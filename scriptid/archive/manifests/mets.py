"""Reads what a METS file says of an item's pages.

Its `fileSec` lists files in groups, one for each use. A `structMap` is a tree of divisions (`div`),
which point at those files by their IDs. The pages are among the divisions.
"""

import re
from collections import Counter
from typing import NamedTuple
from xml.etree.ElementTree import Element

from scriptid.archive import kinds, xml
from scriptid.errors import UnreadablePage
from scriptid.storage.blobs import Blob
from scriptid.storage.names import suffix_of

_XLINK = "{http://www.w3.org/1999/xlink}"
_METS_OR_OAI_REPLY = re.compile(rb"<(\w+:)?mets[\s>]|metadataPrefix=.mets")
_COLOUR_CARD = re.compile(
    r"colou?r[ _-]?(checker|card|chart|target)|farb(keil|karte)", re.IGNORECASE
)


class Link(NamedTuple):
    """Where one copy of a page lies."""

    href: str
    use: str  # what the copy is for, such as MASTER or THUMBS


class MetsPage(NamedTuple):
    copies: list[Link]
    label: str | None
    is_colour_card: bool


class MetsRecord(NamedTuple):
    """What one `mets` element says."""

    identifier: str | None
    pages: list[MetsPage]
    other_files: list[str]  # the links to images and PDFs that are listed, but on no page
    volumes: list[str]  # the links to the METS files of its parts, if it has no pages of its own
    remarks: list[str]  # for the user, on what cannot be read


class _PageDivision(NamedTuple):
    element: Element
    copies: list[Link]


def is_mets(head: bytes) -> bool:
    """Say whether an XML file's first bytes are those of METS, or of an OAI-PMH reply with METS."""
    return bool(_METS_OR_OAI_REPLY.search(head))


def read(blob: Blob) -> list[MetsRecord]:
    """Return the file's record, or each of those in an OAI-PMH reply."""
    root = xml.parse(blob)
    root_is_mets = root.tag.rpartition("}")[2] == "mets"
    elements = [root] if root_is_mets else root.findall(".//{*}mets")
    if not elements:
        raise UnreadablePage(root.findtext("{*}error") or "the XML holds no METS record")
    records = [_record(element) for element in elements]
    if root.findtext("{*}ListRecords/{*}resumptionToken", "").strip():
        records[-1].remarks.append("the reply has further parts, which are not fetched")
    return records


def document_paths(records: list[MetsRecord], path: str) -> list[str]:
    """Return a document's path for each record of the file at `path`.

    Several records get their identifiers added to that path, or else their numbers.
    """
    if len(records) == 1:
        return [path]
    identifiers = [record.identifier for record in records]
    if None not in identifiers and len(set(identifiers)) == len(records):
        return [f"{path}/{identifier}" for identifier in identifiers]
    return [f"{path}/{number}" for number in range(1, len(records) + 1)]


def _record(root: Element) -> MetsRecord:
    """Return what a METS file lists: its pages, its other files, and any volumes."""
    links_by_id = _links_by_id(root)
    struct_map, divisions = _best_struct_map(root, links_by_id)
    pages = _pages(root, divisions)
    on_pages = {link for page in pages for link in page.copies}
    all_links = (link for links in links_by_id.values() for link in links)
    # Only a record without pages has volumes, since a volume points at its whole work likewise.
    volumes = [] if pages else _hrefs(root, "{*}structMap//{*}mptr")

    remarks = []
    if pages and struct_map is not None:
        types = [division.get("TYPE", "").lower() for division in struct_map.iterfind(".//{*}div")]
        without_image = types.count("page") - len(pages)
        if without_image > 0:
            remarks.append(f"{without_image} of its pages name no image")
    elif not volumes:
        remarks.append("lists no page images")
    return MetsRecord(
        identifier=_identifier(root),
        pages=pages,
        other_files=[link.href for link in all_links if link not in on_pages],
        volumes=volumes,
        remarks=remarks,
    )


def _hrefs(parent: Element, path: str) -> list[str]:
    """Return the links of the elements that an ElementTree path finds, apart from empty ones."""
    hrefs = (element.get(f"{_XLINK}href", "").strip() for element in parent.iterfind(path))
    return [href for href in hrefs if href]


def _links_by_id(root: Element) -> dict[str, list[Link]]:
    """Return where each image or PDF lies, by its ID."""
    links = {}
    for group in root.iterfind("{*}fileSec//{*}fileGrp"):
        for file in group.iterfind("{*}file"):
            has_image_type = file.get("MIMETYPE", "").startswith("image/")
            links[file.get("ID", "")] = [
                Link(href, use=file.get("USE") or group.get("USE", ""))
                for href in _hrefs(file, "{*}FLocat")
                if has_image_type or kinds.is_image(href) or _is_pdf(href)
            ]
    return links


def _best_struct_map(
    root: Element, links_by_id: dict[str, list[Link]]
) -> tuple[Element | None, list[_PageDivision]]:
    """Return the physical map with its pages if it has any, or else the map with the most pages."""

    def merit(candidate: tuple[Element, list[_PageDivision]]) -> tuple[bool, int]:
        struct_map, divisions = candidate
        is_physical = struct_map.get("TYPE", "").lower() == "physical"
        return is_physical and bool(divisions), len(divisions)

    candidates = [
        (struct_map, _page_divisions(struct_map, links_by_id))
        for struct_map in root.iterfind("{*}structMap")
    ]
    return max(candidates, key=merit) if candidates else (None, [])


def _page_divisions(struct_map: Element, links_by_id: dict[str, list[Link]]) -> list[_PageDivision]:
    """Return the divisions that are pages, in order, each with its copies."""
    pages = []
    waiting = [struct_map]
    while waiting:
        division = waiting.pop()
        children = division.findall("{*}div")
        if all(child.get("ORDER", "").strip().isdecimal() for child in children):
            children.sort(key=lambda child: int(child.attrib["ORDER"]))
        # The ID stands in the pointer itself, or in an `area` inside it.
        file_ids = [
            element.get("FILEID", "")
            for pointer in division.iterfind("{*}fptr")
            for element in pointer.iter()
        ]
        copies = [link for file_id in file_ids for link in links_by_id.get(file_id, ())]
        # A volume may point at a cover or a download of its own, and a page may hold articles.
        if copies and (not children or "page" in division.get("TYPE", "").lower()):
            pages.append(_PageDivision(division, copies))
        else:
            waiting += reversed(children)
    return pages


def _pages(root: Element, divisions: list[_PageDivision]) -> list[MetsPage]:
    """Give each division its label, and drop any PDF that several share: that is the whole book."""
    pages_by_link = Counter(link for division in divisions for link in set(division.copies))
    colour_cards = _colour_cards(root)
    printed_numbers = _printed_numbers(root)
    pages = []
    for element, links in divisions:
        copies = [link for link in links if pages_by_link[link] == 1 or not _is_pdf(link.href)]
        if copies:
            label = _label(element, printed_numbers)
            pages.append(MetsPage(copies, label, is_colour_card=element in colour_cards))
    return pages


def _is_pdf(href: str) -> bool:
    return suffix_of(href) == "pdf"


def _colour_cards(root: Element) -> set[Element]:
    """Return the divisions that show a colour card, and not a page of the book.

    Their type or label may say so, or a division whose whole TYPE says so may link to them.
    """
    divisions = root.findall("{*}structMap//{*}div")
    card_ids = {
        division.attrib["ID"]
        for division in divisions
        if "ID" in division.attrib and _COLOUR_CARD.fullmatch(division.get("TYPE", ""))
    }
    linked_ids = {
        link.get(f"{_XLINK}to", "")
        for link in root.iterfind("{*}structLink/{*}smLink")
        if link.get(f"{_XLINK}from") in card_ids
    }

    def is_called_a_card(division: Element) -> bool:
        texts = (division.get(name, "") for name in ("TYPE", "LABEL", "ORDERLABEL"))
        return any(map(_COLOUR_CARD.search, texts))

    return {each for each in divisions if each.get("ID") in linked_ids or is_called_a_card(each)}


def _printed_numbers(root: Element) -> dict[str, str]:
    """Return the page numbers that newspapers keep in MODS records, by each record's ID."""
    path = ".//{*}detail[@type='page number']/{*}number"
    return {each.get("ID", ""): each.findtext(path, "") for each in root.iterfind("{*}dmdSec")}


def _label(division: Element, printed_numbers: dict[str, str]) -> str | None:
    """Return a page's ORDERLABEL, or else its printed number, or else its LABEL."""
    label = division.get("LABEL", "")
    if "_" in label and label.isupper():  # HathiTrust puts tags there, such as IMAGE_ON_PAGE
        label = ""
    printed_number = printed_numbers.get(division.get("DMDID", ""))
    return (division.get("ORDERLABEL") or printed_number or label).strip() or None


def _identifier(root: Element) -> str | None:
    candidates = (
        root.get("OBJID", ""),
        root.findtext(".//{*}mods/{*}recordInfo/{*}recordIdentifier", ""),
        root.findtext(".//{*}mods/{*}identifier", ""),
    )
    return next((text.strip() for text in candidates if text.strip()), None)
