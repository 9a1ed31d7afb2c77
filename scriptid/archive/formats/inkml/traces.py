"""Reads the traces of a W3C InkML file. References to other files are never followed.

A trace is one stroke: points between commas, each with a value for every channel, such as X, Y and
pressure. A context says which channels there are, in which order, and in which units.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from scriptid.archive import xml
from scriptid.archive.decoding.ink import Drawing, Stroke, check_point_count
from scriptid.archive.formats.inkml.transforms import IDENTITY, Affine, affine_of, transformed
from scriptid.errors import UnreadablePage, parsing
from scriptid.storage.blobs import MemoryBlob

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
METRES = {
    "m": 1,
    "cm": 0.01,
    "mm": 0.001,
    "in": 0.0254,
    "pt": 0.0254 / 72,
    "pc": 0.0254 / 6,
    "himetric": 1e-5,
}
# One value of a point, which may follow the last with no space.
VALUE = re.compile(
    r"""
    ([!'"]?) \s*                                        # the prefix
    (   [-+]? (?:\d+\.?\d*|\.\d+) (?:[eE][-+]?\d+)?     # a decimal number
      | -? \# [\dA-F]+                                  # a hexadecimal one
      | [TF*?]                                          # true, false, as before, or unknown
    )""",
    re.VERBOSE,
)
EXPLICIT = "!"
FIRST_DIFFERENCE = "'"


class _Context(NamedTuple):
    """How to read a trace. Each pair is for X and Y."""

    columns: tuple[int, ...] = (0, 1)  # where the value stands among those of a point
    scales: tuple[float, ...] = (1, 1)  # what turns it into a length on the page
    transform: Affine = IDENTITY  # onto the canvas


def open_inkml(data: bytes) -> Drawing:
    """Open all the `ink` elements of an XML file as one page."""
    root = xml.parse(MemoryBlob(data))
    with parsing("InkML"):
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]  # without its namespace
        check_point_count(sum((trace.text or "").count(",") + 1 for trace in root.iter("trace")))
        return Drawing([group for ink in root.iter("ink") for group in _InkReader(ink).groups()])


class _InkReader:
    """Reads one `ink` element, and follows the references inside it."""

    def __init__(self, ink: Element) -> None:
        self._ink = ink
        self._by_id = {element.get(XML_ID, element.get("id")): element for element in ink.iter()}
        self._drawn: set[Element] = set()

    def groups(self) -> Iterator[list[Stroke]]:
        """Yield the strokes of each outermost trace group, and then those that are in none."""
        context = _Context()
        ungrouped: list[Stroke] = []
        for element in self._ink:
            if element.tag in {"context", "traceFormat", "inkSource"}:
                context = self._context(element, context)
            elif element.tag == "traceGroup":
                yield list(self._strokes(element, context))
            else:
                ungrouped += self._strokes(element, context)
        yield ungrouped

    def _strokes(self, element: Element, context: _Context) -> Iterator[Stroke]:
        """Yield the strokes of a trace, a group or a view, but none that was yielded before.

        A view stands for what it refers to, such as a trace among the file's definitions.
        """
        if element.tag not in {"trace", "traceGroup", "traceView"} or element in self._drawn:
            return
        self._drawn.add(element)
        for own_context in self._referenced(element, "contextRef"):
            context = self._context(own_context, context)
        if element.tag == "trace" and element.get("type") != "penUp":
            points = _points(element.text or "", context.columns)
            yield transformed(points, context.transform) * context.scales
        for inner in [*self._referenced(element, "traceDataRef"), *element]:
            yield from self._strokes(inner, context)

    def _context(self, element: Element, inherited: _Context) -> _Context:
        """Return the inherited context, changed by a `context`, `traceFormat` or `inkSource`."""
        for parent in self._referenced(element, "contextRef"):
            inherited = self._context(parent, inherited)
        transforms = self._referenced(element, "canvasTransformRef")
        transforms += element.findall("canvasTransform")
        if transforms:
            inherited = inherited._replace(transform=affine_of(transforms[-1]))

        sources = [element, *self._referenced(element, "inkSourceRef", "traceFormatRef")]
        canvas_formats = element.findall("canvas/traceFormat")  # these describe no trace
        trace_formats = [
            trace_format
            for source in sources
            for trace_format in source.iter("traceFormat")
            if trace_format not in canvas_formats
        ]
        if not trace_formats:
            return inherited
        channels = {
            channel.get("name", "").upper(): channel
            for channel in trace_formats[-1].iter("channel")
        }
        if "X" not in channels or "Y" not in channels:
            raise UnreadablePage("the InkML trace format has no X and Y channels")
        resolutions = {
            resolution.get("channel"): resolution
            for source in sources
            for resolution in source.iterfind(".//channelProperty[@name='resolution']")
        }
        return inherited._replace(
            columns=tuple(list(channels).index(name) for name in "XY"),
            scales=tuple(_scale(channels[name], resolutions.get(name)) for name in "XY"),
        )

    def _referenced(self, element: Element, *attributes: str) -> list[Element]:
        """Return the elements that these attributes refer to, such as `contextRef="#pen"`."""
        references = [element.attrib[name] for name in attributes if element.get(name)]
        if any("#" in reference[1:] for reference in references):
            raise UnreadablePage("the InkML refers to another file, which is not read")
        ids = (reference.removeprefix("#") for reference in references)
        return [self._by_id[each] for each in ids if each in self._by_id]


def _scale(channel: Element, resolution: Element | None) -> float:
    """Return the length of one unit of a channel, negative if the channel runs backwards."""
    sign = -1 if channel.get("orientation") == "-ve" else 1
    if resolution is not None and (steps := float(resolution.get("value", 0))):
        unit = resolution.get("units", "").removeprefix("1/")
        return sign * METRES.get(unit, 1) / steps
    return sign * METRES.get(channel.get("units", ""), 1)


def _points(text: str, columns: tuple[int, ...]) -> Stroke:
    """Parse a trace's text, and return the values in two of its columns."""
    points = [VALUE.findall(point) for point in text.split(",") if point.strip()]
    if any(len(point) <= max(columns) for point in points):
        raise UnreadablePage("damaged InkML: a point of a trace lacks its X or its Y")
    channels = [_decode_channel([point[column] for point in points]) for column in columns]
    return np.array(channels).T


def _decode_channel(tokens: list[tuple[str, str]]) -> list[float]:
    """Return one channel's values, from the prefix and the number that each point has for it.

    A number is the value itself after `!`, its difference from the last value after `'`, and the
    difference from the last difference after `"`. A prefix holds until the channel's next one.
    """
    values = []
    encoding = EXPLICIT
    value = velocity = number = 0.0
    for prefix, token in tokens:
        encoding = prefix or encoding
        if "#" in token:
            number = int(token.replace("#", ""), 16)
        elif token not in {"*", "?"}:  # these repeat the number before
            number = float(token)
        if encoding == EXPLICIT:
            velocity = number - value
        elif encoding == FIRST_DIFFERENCE:
            velocity = number
        else:
            velocity += number
        value += velocity
        values.append(value)
    return values
