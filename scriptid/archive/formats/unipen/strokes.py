"""Reads the strokes of a UNIPEN file. `.INCLUDE` names another file, and is never followed."""

import re
from collections.abc import Iterator

import numpy as np

from scriptid import limits
from scriptid.archive.decoding.ink import Drawing, Stroke, check_points
from scriptid.errors import UnreadablePage, parsing

KEYWORD = re.compile(r"^(?:\xef\xbb\xbf)?\.([A-Z][A-Z_]*)(?=\s|$)", re.MULTILINE)
MILLIMETRES = {"MM": 1, "INCH": 25.4}

Statements = list[tuple[str, list[str]]]  # each keyword with its arguments


def open_unipen(data: bytes) -> Drawing:
    limits.check(len(data), limits.METADATA_BYTES, "bytes")
    parts = KEYWORD.split(re.sub("\r\n?", "\n", data.decode("latin-1")))
    sets: list[Statements] = [[]]
    for keyword, arguments in zip(parts[1::2], parts[2::2], strict=True):
        if keyword == "START_SET":  # the components are numbered afresh
            sets.append([])
        sets[-1].append((keyword, arguments.split()))
    with parsing("UNIPEN"):
        groups = [*_groups(sets, _default_channels(parts[1::2], parts[2::2]))]
        if not any(groups) and "INCLUDE" in parts[1::2]:
            raise UnreadablePage("the UNIPEN file's strokes are in another file, which is not read")
        return Drawing(groups, may_be_upside_down=True)


def _default_channels(keywords: list[str], arguments: list[str]) -> list[str]:
    """Work out a point's channels from the lines, where `.COORD` is in another file."""
    if "COORD" in keywords:
        return ["X", "Y"]
    strokes = [text for key, text in zip(keywords, arguments, strict=True) if key == "PEN_DOWN"]
    points = [line.split() for text in strokes for line in text.splitlines() if line.strip()]
    lengths = set(map(len, points))
    if lengths <= {2} or (len(lengths) > 1 and "INCLUDE" not in keywords):
        return ["X", "Y"]
    if len(lengths) > 1 or min(lengths) < 2:
        raise UnreadablePage(
            "the UNIPEN file's .COORD is in another file, which is not read, and its points are "
            "not one to a line"
        )
    is_clock_first = (np.diff(np.array([point[0] for point in points], float)) > 0).all()
    channels = ["T", "X", "Y"] if is_clock_first else ["X", "Y"]
    return channels + ["?"] * (len(points[0]) - len(channels))


def _groups(sets: list[Statements], channels: list[str]) -> Iterator[list[Stroke]]:
    """Yield the strokes of each segment of the top level, and those between such segments."""
    scales = {"X": 1.0, "Y": 1.0}
    level = None
    count = 0
    for statements in sets:
        components: list[Stroke | None] = []  # None where the pen is up
        cuts = {0}
        for keyword, arguments in statements:
            if keyword == "COORD":
                channels = arguments
            elif found := re.fullmatch("([XY])_POINTS_PER_(MM|INCH)", keyword):
                scales[found[1]] = MILLIMETRES[found[2]] / (float(arguments[0]) or 1)
            elif keyword == "HIERARCHY" and arguments:
                level = arguments[0]
            elif keyword == "START_BOX":
                cuts.add(len(components))
            elif keyword == "SEGMENT" and arguments:
                level = level or arguments[0]
                if arguments[0] == level:
                    cuts |= _ends(arguments[1:2]) or {len(components)}
            elif keyword == "PEN_UP" and arguments:
                components.append(None)
            elif keyword == "PEN_DOWN" and arguments:
                check_points(count := count + len(arguments) // len(channels))
                components.append(_points(arguments, channels) * (scales["X"], -scales["Y"]))
        starts = sorted(cuts)
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            yield [stroke for stroke in components[start:end] if stroke is not None]


def _ends(delineation: list[str]) -> set[int]:
    """Return the first component of `3-7,9:0-11:24` or the like, and the one after its last."""
    numbers = [*map(int, re.findall(r"(?:^|[-,])(\d+)", "".join(delineation)))]
    return {min(numbers), max(numbers) + 1} if numbers else set()


def _points(values: list[str], channels: list[str]) -> Stroke:
    if not {"X", "Y"} <= {*channels} or len(values) % len(channels):
        raise UnreadablePage(
            f"damaged UNIPEN: a stroke has no whole X and Y under .COORD {' '.join(channels)}"
        )
    return np.array([values[channels.index(name) :: len(channels)] for name in "XY"], float).T
