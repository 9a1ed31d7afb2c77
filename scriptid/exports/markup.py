"""Builds XML that stays well formed whatever names and text an archive holds."""

import re
from collections.abc import Mapping
from importlib.metadata import version
from xml.etree.ElementTree import Element, SubElement, indent, tostring

SOFTWARE = "scriptid"
RELEASE = version("scriptid")

# XML cannot hold these at all. The surrogates come from file names that are not UTF-8.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FORBIDDEN_OR_ESCAPED = re.compile('[\x00-\x1f\ud800-\udfff\ufffe\uffff&<>"]')
_ESCAPES = str.maketrans(
    {
        "&": "&amp;",
        "<": "&lt;",
        ">": "&gt;",
        '"': "&quot;",
        "\t": "&#9;",
        "\n": "&#10;",
        "\r": "&#13;",
    }
)


def add(parent: Element, tag: str, text: object = None, /, **attributes: object) -> Element:
    """Append an element. An attribute of None is left out, and `class_` stands for `class`."""
    given = {
        name.rstrip("_"): _xml_text(value)
        for name, value in attributes.items()
        if value is not None
    }
    element = SubElement(parent, tag, given)
    element.text = None if text is None else _xml_text(text)
    return element


def serialise(root: Element, doctype: str = "", tails: Mapping[Element, str] = {}) -> bytes:
    """Return a tree as an indented file in UTF-8. With a `doctype`, it is also read as HTML.

    An element in `tails` is followed by the text given there, and not by indentation. That is for
    words, where any white space would count as a space in the line.
    """
    indent(root)
    for element, tail in tails.items():
        element.tail = tail
    # A browser would take <span/> for a tag that is never closed.
    body = tostring(root, "unicode", short_empty_elements=not doctype)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{doctype}{body}\n'.encode()


def fits_in_xml(text: str) -> bool:
    """Say whether XML can hold every character of a text, if need be as an entity."""
    return not _FORBIDDEN.search(text)


def needs_escaping(text: str) -> bool:
    return bool(_FORBIDDEN_OR_ESCAPED.search(text))


def escaped(value: object) -> str:
    """Return a value as it stands between the double quotes of an attribute."""
    text = str(value)
    return _xml_text(text).translate(_ESCAPES) if needs_escaping(text) else text


def _xml_text(value: object) -> str:
    """Return a value as text, with the replacement character for each that XML forbids."""
    return _FORBIDDEN.sub("\ufffd", str(value))
