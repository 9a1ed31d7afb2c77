"""Reads the traces of a W3C InkML file. References to other files are never followed."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from scriptid.archive.decoding.ink import Drawing, Stroke, check_points
from scriptid.archive.formats.inkml.transforms import IDENTITY, Affine, affine_of, transformed
from scriptid.archive.manifests import xml
from scriptid.errors import UnreadablePage, parsing
from scriptid.storage.blobs import MemoryBlob

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
METRES = {"m": 1, "cm": 0.01, "mm": 0.001, "in": 0.0254, "pt": 0.0254 / 72, "pc": 0.0254 / 6}
METRES |= {"himetric": 1e-5}
# A value may follow the last with no space. Its prefix holds until the channel's next prefix.
VALUE = re.compile(r"""([!'"]?)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|-?#[\dA-F]+|[TF*?])""")
DIFFERENCE_ORDERS = {"!": 0, "'": 1, '"': 2}


class _Channels(NamedTuple):
    """Where X and Y stand in a point, and what turns each into a length on the page."""

    columns: tuple[int, ...] = (0, 1)
    scales: tuple[float, ...] = (1, 1)
    transform: Affine = IDENTITY  # onto the canvas


def open_inkml(data: bytes) -> Drawing:
    root = xml.parse(MemoryBlob(data))
    with parsing("InkML"):
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        check_points(sum((trace.text or "").count(",") + 1 for trace in root.iter("trace")))
        return Drawing([group for ink in root.iter("ink") for group in _Document(ink).groups()])


class _Document:
    def __init__(self, root: Element) -> None:
        self._root, self._drawn = root, set[Element]()
        self._by_id = {element.get(XML_ID, element.get("id")): element for element in root.iter()}

    def groups(self) -> Iterator[list[Stroke]]:
        """Yield the strokes of each outermost trace group, and then those in none."""
        channels, loose = _Channels(), list[Stroke]()
        for element in self._root:
            if element.tag in {"context", "traceFormat", "inkSource"}:
                channels = self._channels(element, channels)
            elif element.tag == "traceGroup":
                yield [*self._strokes(element, channels)]
            else:
                loose += self._strokes(element, channels)
        yield loose

    def _strokes(self, element: Element, channels: _Channels) -> Iterator[Stroke]:
        """A view draws what it names, such as a trace among the definitions, but nothing twice."""
        if element.tag not in {"trace", "traceGroup", "traceView"} or element in self._drawn:
            return
        self._drawn.add(element)
        for context in self._named(element, "contextRef"):
            channels = self._channels(context, channels)
        if element.tag == "trace" and element.get("type") != "penUp":
            points = _points(element.text or "", channels.columns)
            yield transformed(points, channels.transform) * channels.scales
        for inner in [*self._named(element, "traceDataRef"), *element]:
            yield from self._strokes(inner, channels)

    def _channels(self, context: Element, inherited: _Channels) -> _Channels:
        for parent in self._named(context, "contextRef"):
            inherited = self._channels(parent, inherited)
        transforms = self._named(context, "canvasTransformRef") + context.findall("canvasTransform")
        if transforms:
            inherited = inherited._replace(transform=affine_of(transforms[-1]))
        parts = [context, *self._named(context, "inkSourceRef", "traceFormatRef")]
        of_canvas = context.findall("canvas/traceFormat")
        formats = [f for part in parts for f in part.iter("traceFormat") if f not in of_canvas]
        if not formats:
            return inherited
        channels = {c.get("name", "").upper(): c for c in formats[-1].iter("channel")}
        if not {"X", "Y"} <= channels.keys():
            raise UnreadablePage("the InkML trace format has no X and Y channels")
        resolutions = {
            found.get("channel"): found
            for part in parts
            for found in part.iterfind(".//channelProperty[@name='resolution']")
        }
        return _Channels(
            tuple([*channels].index(name) for name in "XY"),
            tuple(_scale(channels[name], resolutions.get(name)) for name in "XY"),
            inherited.transform,
        )

    def _named(self, element: Element, *attributes: str) -> list[Element]:
        references = [*filter(None, map(element.get, attributes))]
        if any("#" in reference[1:] for reference in references):
            raise UnreadablePage("the InkML refers to another file, which is not read")
        names = (reference.removeprefix("#") for reference in references)
        return [self._by_id[name] for name in names if name in self._by_id]


def _scale(channel: Element, resolution: Element | None) -> float:
    sign = -1 if channel.get("orientation") == "-ve" else 1
    if resolution is not None and (steps := float(resolution.get("value", 0))):
        return sign * METRES.get(resolution.get("units", "").removeprefix("1/"), 1) / steps
    return sign * METRES.get(channel.get("units", ""), 1)


def _points(text: str, columns: tuple[int, ...]) -> Stroke:
    points = [VALUE.findall(point) for point in text.split(",") if point.strip()]
    if any(len(point) <= max(columns) for point in points):
        raise UnreadablePage("damaged InkML: a point of a trace lacks its X or its Y")
    return np.array([[*_values([point[column] for point in points])] for column in columns]).T


def _values(tokens: list[tuple[str, str]]) -> Iterator[float]:
    """Undo one channel's differences."""
    order, value, velocity, given = 0, 0.0, 0.0, 0.0
    for prefix, token in tokens:
        order = DIFFERENCE_ORDERS.get(prefix, order)
        if token not in "*?":  # else it is as in the point before
            given = int(token.replace("#", ""), 16) if "#" in token else float(token)
        velocity = (given - value, given, velocity + given)[order]
        value += velocity
        yield value
