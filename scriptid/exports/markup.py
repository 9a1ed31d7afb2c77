"""Builds XML in which any text from an archive stays text."""

import re
from collections.abc import Mapping
from importlib.metadata import version
from xml.etree.ElementTree import Element, SubElement, indent, tostring

SOFTWARE, RELEASE = "scriptid", version("scriptid")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NEEDS_CARE = re.compile('[\x00-\x1f\ud800-\udfff\ufffe\uffff&<>"]')
_ENTITIES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
    | {space: f"&#{ord(space)};" for space in "\t\n\r"}
)


def add(parent: Element, tag: str, text: object = None, /, **attributes: object) -> Element:
    """Append an element. An attribute of None is left out, and `class_` stands for `class`."""
    given = {k.rstrip("_"): _plain(value) for k, value in attributes.items() if value is not None}
    element = SubElement(parent, tag, given)
    element.text = None if text is None else _plain(text)
    return element


def serialise(root: Element, doctype: str = "", inline: Mapping[Element, str] = {}) -> bytes:
    """`inline` gives the elements that are not to be followed by indentation, but by this text."""
    indent(root)
    for element, tail in inline.items():
        element.tail = tail
    # A browser would take <span/> for a tag that is never closed.
    body = tostring(root, "unicode", short_empty_elements=not doctype)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{doctype}{body}\n'.encode()


def is_plain(text: str) -> bool:
    return not _NEEDS_CARE.search(text)


def quoted(value: object) -> str:
    """Return a value as it stands between the double quotes of an attribute."""
    text = str(value)
    return text if is_plain(text) else _plain(text).translate(_ENTITIES)


def _plain(value: object) -> str:
    return _NOT_XML.sub("\ufffd", str(value))
