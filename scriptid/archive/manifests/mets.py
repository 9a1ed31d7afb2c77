"""Reads what a METS file says of an item's pages."""

import re
from collections import Counter
from typing import NamedTuple
from xml.etree.ElementTree import Element

from scriptid.archive import kinds
from scriptid.archive.manifests.xml import parse
from scriptid.errors import UnreadablePage
from scriptid.storage import names
from scriptid.storage.blobs import Blob

_XLINK = "{http://www.w3.org/1999/xlink}"
_ROOT = re.compile(rb"<(\w+:)?mets[\s>]|metadataPrefix=.mets")
_TARGET = re.compile(r"colou?r[ _-]?(checker|card|chart|target)|farb(keil|karte)", re.IGNORECASE)


class Link(NamedTuple):
    href: str
    use: str


class Page(NamedTuple):
    copies: list[Link]
    label: str | None
    is_target: bool  # a colour card


class Record(NamedTuple):
    identifier: str | None
    pages: list[Page]
    other_files: list[str]  # images and PDFs that are listed, but on no page
    volumes: list[str]  # the METS files of its parts, if it has no pages of its own
    remarks: list[str]  # on pages that it has, and that cannot be read


def is_mets(head: bytes) -> bool:
    return bool(_ROOT.search(head))


def read(blob: Blob) -> list[Record]:
    """Return the file's record, or each of those in an OAI-PMH reply."""
    root = parse(blob)
    is_mets = root.tag.rpartition("}")[2] == "mets"
    records = [_record(each) for each in ([root] if is_mets else root.iterfind(".//{*}mets"))]
    if not records:
        raise UnreadablePage(root.findtext("{*}error") or "the XML holds no METS record")
    if root.findtext("{*}ListRecords/{*}resumptionToken", "").strip():
        records[-1].remarks.append("the reply has further parts, which are not fetched")
    return records


def paths(records: list[Record], path: str) -> list[str]:
    """Name the documents of one file's records."""
    identifiers = [record.identifier for record in records]
    are_distinct = len({*identifiers} - {None}) == len(records)
    parts = identifiers if are_distinct else range(1, len(records) + 1)
    return [f"{path}/{part}" for part in parts] if len(records) > 1 else [path]


def _record(root: Element) -> Record:
    links = _links(root)
    maps = [(chart, _divisions(chart, links)) for chart in root.iterfind("{*}structMap")]
    chart, divisions = max(maps, key=_preference, default=(None, []))
    # A PDF that several pages point into is the whole book.
    uses = Counter(link for _, copies in divisions for link in set(copies))
    targets, numbers = _targets(root), _page_numbers(root)
    pages = [
        Page(own, _label(division, numbers), division in targets)
        for division, copies in divisions
        if (own := [link for link in copies if uses[link] == 1 or not _is_pdf(link)])
    ]
    shown = {link for page in pages for link in page.copies}
    others = [link.href for each in links.values() for link in each if link not in shown]
    # A volume points at its whole work in the same way.
    pointers = () if pages else root.iterfind("{*}structMap//{*}mptr")
    volumes = [href for each in pointers if (href := each.get(f"{_XLINK}href", "").strip())]
    listed = () if chart is None else chart.iterfind(".//{*}div")
    bare = sum(each.get("TYPE", "").lower() == "page" for each in listed) - len(pages)
    remarks = [f"{bare} of its pages name no image"] if pages and bare > 0 else []
    if not pages and not volumes:
        remarks.append("lists no page images")
    return Record(_identifier(root), pages, others, volumes, remarks)


def _links(root: Element) -> dict[str, list[Link]]:
    """Return where each image or PDF lies, by its ID."""
    links = {}
    for group in root.iterfind("{*}fileSec//{*}fileGrp"):
        for file in group.iterfind("{*}file"):
            hrefs = (place.get(f"{_XLINK}href", "").strip() for place in file.iterfind("{*}FLocat"))
            is_image = file.get("MIMETYPE", "").startswith("image/")
            links[file.get("ID", "")] = [
                Link(href, file.get("USE") or group.get("USE", ""))
                for href in hrefs
                if href and (is_image or kinds.is_image(href) or names.suffix_of(href) == "pdf")
            ]
    return links


def _divisions(chart: Element, links: dict[str, list[Link]]) -> list[tuple[Element, list[Link]]]:
    """Return the divisions that are pages, in order, each with its copies."""
    found, waiting = [], [chart]
    while waiting:
        division = waiting.pop()
        inner = division.findall("{*}div")
        if all(each.get("ORDER", "").strip().isdecimal() for each in inner):
            inner.sort(key=lambda each: int(each.attrib["ORDER"]))
        pointers = (each for pointer in division.iterfind("{*}fptr") for each in pointer.iter())
        copies = [link for each in pointers for link in links.get(each.get("FILEID", ""), ())]
        # A volume may point at a cover or a download of its own, and a page may hold articles.
        if copies and (not inner or "page" in division.get("TYPE", "").lower()):
            found.append((division, copies))
        else:
            waiting += reversed(inner)
    return found


def _preference(candidate: tuple[Element, list[tuple[Element, list[Link]]]]) -> tuple[bool, int]:
    chart, divisions = candidate
    return bool(divisions) and chart.get("TYPE", "").lower() == "physical", len(divisions)


def _is_pdf(link: Link) -> bool:
    return names.suffix_of(link.href) == "pdf"


def _targets(root: Element) -> set[Element]:
    """Return the divisions that are called a colour card, or linked to one that is."""
    divisions = root.findall("{*}structMap//{*}div")
    types = {each.get("ID") for each in divisions if _TARGET.fullmatch(each.get("TYPE", ""))} - {
        None
    }
    links = root.iterfind("{*}structLink/{*}smLink")
    linked = {link.get(f"{_XLINK}to", "") for link in links if link.get(f"{_XLINK}from") in types}
    return {
        each
        for each in divisions
        if each.get("ID") in linked
        or any(_TARGET.search(each.get(name, "")) for name in ("TYPE", "LABEL", "ORDERLABEL"))
    }


def _page_numbers(root: Element) -> dict[str, str]:
    """Newspapers keep a page's printed number in a MODS record of its own."""
    number = ".//{*}detail[@type='page number']/{*}number"
    return {each.get("ID", ""): each.findtext(number, "") for each in root.iterfind("{*}dmdSec")}


def _label(division: Element, numbers: dict[str, str]) -> str | None:
    label = division.get("ORDERLABEL") or numbers.get(division.get("DMDID", ""))
    # Beside a page's number, HathiTrust's LABEL holds tags such as "IMAGE_ON_PAGE".
    named = division.get("LABEL", "")
    return (label or ("" if "_" in named and named.isupper() else named)).strip() or None


def _identifier(root: Element) -> str | None:
    places = (".//{*}mods/{*}recordInfo/{*}recordIdentifier", ".//{*}mods/{*}identifier")
    found = (root.get("OBJID", ""), *(root.findtext(place, "") for place in places))
    return next((each.strip() for each in found if each.strip()), None)
