"""Reads the strokes of a UNIPEN file. `.INCLUDE` names another file, and is never followed.

A file is a series of statements, each a keyword such as `.PEN_DOWN` and its arguments. The pen's
paths, on the paper and above it, are its components. A `.SEGMENT` says which of them, by their
numbers, make up a word, a line or the like.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from scriptid import limits
from scriptid.archive.decoding.ink import Drawing, Stroke, check_point_count
from scriptid.errors import UnreadablePage, parsing

KEYWORD = re.compile(r"^(?:\xef\xbb\xbf)?\.([A-Z][A-Z_]*)(?=\s|$)", re.MULTILINE)
RESOLUTION_KEYWORD = re.compile("(?P<axis>[XY])_POINTS_PER_(?P<unit>MM|INCH)")
# A component's number in a delineation such as `3-7,9:0-11:24`. After a colon comes a point's.
COMPONENT_NUMBER = re.compile(r"(?:^|[-,])(\d+)")
MILLIMETRES = {"MM": 1, "INCH": 25.4}


class _Statement(NamedTuple):
    keyword: str  # without its dot
    text: str  # all up to the next keyword


def open_unipen(data: bytes) -> Drawing:
    """Open a file as one page."""
    limits.check(len(data), limits.METADATA_BYTES, "bytes")
    statements = _statements(data)
    with parsing("UNIPEN"):
        groups = list(_Reader(_default_channels(statements)).groups(statements))
        if not any(groups) and any(keyword == "INCLUDE" for keyword, _ in statements):
            raise UnreadablePage("the UNIPEN file's strokes are in another file, which is not read")
        return Drawing(groups, may_be_upside_down=True)


def _statements(data: bytes) -> list[_Statement]:
    text = re.sub("\r\n?", "\n", data.decode("latin-1"))
    _preamble, *parts = KEYWORD.split(text)  # keywords and their texts take turns
    return [_Statement(*pair) for pair in zip(parts[::2], parts[1::2], strict=True)]


def _default_channels(statements: Sequence[_Statement]) -> list[str]:
    """Return what each value of a point means, until a `.COORD` says so.

    That statement may lie in an included file. The channels are then guessed from the number of
    values on each line.
    """
    keywords = {keyword for keyword, _ in statements}
    if "COORD" in keywords:
        return ["X", "Y"]
    strokes = [text for keyword, text in statements if keyword == "PEN_DOWN"]
    points = [line.split() for text in strokes for line in text.splitlines() if line.strip()]
    line_lengths = {len(point) for point in points}
    is_uneven = len(line_lengths) > 1
    if line_lengths <= {2} or (is_uneven and "INCLUDE" not in keywords):
        return ["X", "Y"]
    if is_uneven or min(line_lengths) < 2:
        raise UnreadablePage(
            "the UNIPEN file's .COORD is in another file, which is not read, and its points are "
            "not one to a line"
        )
    first_values = np.array([point[0] for point in points], float)
    is_time_first = (np.diff(first_values) > 0).all()
    channels = ["T", "X", "Y"] if is_time_first else ["X", "Y"]
    return channels + ["?"] * (len(points[0]) - len(channels))


class _Reader:
    """Goes through a file's statements, and keeps the settings that they have made so far."""

    def __init__(self, channels: list[str]) -> None:
        self._channels = channels
        self._millimetres = {"X": 1.0, "Y": 1.0}  # for one unit
        self._top_level: str | None = None  # the kind of segment that makes a group, such as LINE
        self._point_count = 0
        # These two belong to the current set, in which components are numbered from 0.
        self._components: list[Stroke | None] = []  # None where the pen is up
        self._group_starts = {0}

    def groups(self, statements: Sequence[_Statement]) -> Iterator[list[Stroke]]:
        """Yield the strokes of each segment of the top level, and those between such segments."""
        for keyword, text in statements:
            if keyword == "START_SET":
                yield from self._end_set()
            else:
                self._apply(keyword, text.split())
        yield from self._end_set()

    def _apply(self, keyword: str, arguments: list[str]) -> None:
        """Act on one statement of the file. Keywords that do not affect the strokes are ignored."""
        if keyword == "COORD":
            self._channels = arguments
        elif resolution := RESOLUTION_KEYWORD.fullmatch(keyword):
            units = float(arguments[0]) or 1
            self._millimetres[resolution["axis"]] = MILLIMETRES[resolution["unit"]] / units
        elif keyword == "START_BOX":
            self._group_starts.add(len(self._components))
        elif keyword == "HIERARCHY" and arguments:
            self._top_level = arguments[0]
        elif keyword == "SEGMENT" and arguments:
            self._add_segment(level=arguments[0], delineation="".join(arguments[1:2]))
        elif keyword == "PEN_UP" and arguments:
            self._components.append(None)
        elif keyword == "PEN_DOWN" and arguments:
            self._components.append(self._stroke(arguments))

    def _add_segment(self, level: str, delineation: str) -> None:
        """Note where a top-level segment starts and ends. One without numbers starts here."""
        self._top_level = self._top_level or level
        if level != self._top_level:
            return
        numbers = [int(number) for number in COMPONENT_NUMBER.findall(delineation)]
        if numbers:
            self._group_starts |= {min(numbers), max(numbers) + 1}
        else:
            self._group_starts.add(len(self._components))

    def _stroke(self, values: list[str]) -> Stroke:
        """Return the points of a `.PEN_DOWN` in millimetres, with y turned to grow downwards."""
        channels = self._channels
        self._point_count += len(values) // len(channels)
        check_point_count(self._point_count)
        if "X" not in channels or "Y" not in channels or len(values) % len(channels):
            raise UnreadablePage(
                f"damaged UNIPEN: a stroke has no whole X and Y under .COORD {' '.join(channels)}"
            )
        x_and_y = [values[channels.index(axis) :: len(channels)] for axis in "XY"]
        return np.array(x_and_y, float).T * (self._millimetres["X"], -self._millimetres["Y"])

    def _end_set(self) -> Iterator[list[Stroke]]:
        """Yield the groups of the current set, and begin a new one."""
        starts = sorted(self._group_starts)
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            yield [stroke for stroke in self._components[start:end] if stroke is not None]
        self._components = []
        self._group_starts = {0}
