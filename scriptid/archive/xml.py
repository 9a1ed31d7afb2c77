"""Parses XML of bounded size, without entities and without the network."""

from xml.etree.ElementTree import Element

from scriptid import limits
from scriptid.errors import UnreadablePage, parsing
from scriptid.storage.blobs import Blob


def parse(blob: Blob) -> Element:
    """Return the root element, or raise `UnreadablePage`."""
    from defusedxml import DefusedXmlException, ElementTree

    with parsing("XML"):
        try:
            root: Element = ElementTree.fromstring(blob.whole(limits.METADATA_BYTES))
        except DefusedXmlException as error:
            raise UnreadablePage("the XML declares entities, which are not read") from error
    return root
