"""Turn labelled lines into the page's block, line and word records, in reading order."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from scriptid.records import Direction, Level, Points, Region
from scriptid.scripts import NO_SCRIPT, is_right_to_left
from scriptid.vision.boxes import Boxes, by_direction
from scriptid.vision.classification.decoder import Label
from scriptid.vision.classification.predictions import LinePrediction
from scriptid.vision.layout.outlines import extents, outlines
from scriptid.vision.layout.reading_order import reading_order
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

STEEP = 5  # degrees of skew, beyond which upright boxes cannot both hold blocks and stay apart

Word = tuple[Line, Label]
Edges = list[int]  # left, top, right and bottom


def build_regions(
    page: Pyramid,
    predictions: Sequence[LinePrediction],
    labels: Sequence[Label],
    handwritten: Sequence[bool],
    words: Sequence[Sequence[Word]],
    main: str,
) -> tuple[Region, ...]:
    """Each sequence has an entry for each line. `main` is the page's script."""
    lines = [prediction.line for prediction in predictions]
    found: dict[Level, list[Region]] = {"block": [], "line": [], "word": []}

    def add(level: Level, edges: Edges, label: Label, like: int, **more: Any) -> Region:
        column = predictions[like].column  # which runs downwards when it is upright
        script = main if label.script == NO_SCRIPT else label.script
        x, y, right, bottom = edges
        region = Region(
            level=level,
            x=x,
            y=y,
            width=max(right - x, 1),
            height=max(bottom - y, 1),
            angle=round((lines[like].angle - 90 * column + 45) % 360 - 45, 1),
            script=label.script,
            confidence=round(label.confidence, 4),
            handwritten=handwritten[like],
            direction="ttb" if column else "rtl" if is_right_to_left(script) else "ltr",
            order=len(found[level]),
            **more,
        )
        found[level].append(region)
        return region

    reaches = extents(page, lines)
    reaches[[prediction.column for prediction in predictions], 1] = (
        0  # a column hangs on its middle
    )
    parts = [*lines, *(word for own in words for word, _ in own)]
    reaches = np.concatenate([reaches, reaches.repeat([*map(len, words)], axis=0)])
    shapes = outlines(parts, reaches, page.size)
    edges = {part: _edges(polygon) for part, (_, polygon) in zip(parts, shapes, strict=True)}
    blocks = _blocks(page, lines, main, is_printed=2 * sum(handwritten) < len(lines))
    hulls = [_hull([edges[lines[n]] for n in block]) for block in blocks]
    if abs((max(lines, key=lambda line: line.length).angle + 45) % 90 - 45) < STEEP:
        _part(hulls)
    for block, hull in zip(blocks, hulls, strict=True):
        parent = add("block", hull, *_block_label(block, lines, labels), parent=None).order
        for n in block:
            baseline, polygon = shapes[n]
            shape = {"baseline": baseline, "polygon": polygon}
            line = add("line", edges[lines[n]], labels[n], n, parent=parent, **shape)
            for word, label in _in_reading_order(words[n], line.direction):
                add("word", edges[word], label, n, parent=line.order)
    return (*found["block"], *found["line"], *found["word"])


def _blocks(page: Pyramid, lines: Sequence[Line], main: str, is_printed: bool) -> list[list[int]]:
    """Group the lines that run each way apart from the others, the commonest way first."""
    blocks = []
    for way in by_direction(lines):
        # Mongolian columns follow each other rightwards, against all other scripts' lines.
        boxes = Boxes.of([lines[n] for n in way], is_right_to_left(main), main == "Mong")
        blocks += [[way[n] for n in block] for block in reading_order(page, boxes, is_printed)]
    return blocks


def _block_label(
    block: Sequence[int], lines: Sequence[Line], labels: Sequence[Label]
) -> tuple[Label, int]:
    """Return the script of most of a block's length, and its longest line in that script."""
    by_script = defaultdict(list)
    for n in [n for n in block if labels[n].script != NO_SCRIPT] or block:
        by_script[labels[n].script].append((lines[n].length, n))
    total, script = max((sum(length for length, _ in own), s) for s, own in by_script.items())
    confidence = sum(labels[n].confidence * length for length, n in by_script[script]) / total
    return Label(script, confidence), max(by_script[script])[1]


def _edges(points: Points) -> Edges:
    xs, ys = zip(*points, strict=True)
    return [min(xs), min(ys), max(xs), max(ys)]


def _hull(boxes: Sequence[Edges]) -> Edges:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return [min(lefts), min(tops), max(rights), max(bottoms)]


def _part(hulls: list[Edges]) -> None:
    """Trim boxes that overlap, as those of close or slightly skewed blocks do, to meet halfway."""
    shapes = shapely.box(*np.transpose(hulls))
    for m, n in shapely.STRtree(shapes).query(shapes).T.tolist():
        a, b = hulls[m], hulls[n]
        depths = [min(a[axis + 2], b[axis + 2]) - max(a[axis], b[axis]) for axis in (0, 1)]
        if m >= n or min(depths) <= 0:
            continue
        for axis in sorted((0, 1), key=depths.__getitem__):
            first, second = (a, b) if a[axis] < b[axis] else (b, a)
            if first[axis] < second[axis] and first[axis + 2] < second[axis + 2]:
                first[axis + 2] = second[axis] = (first[axis + 2] + second[axis]) // 2
                break


def _in_reading_order(words: Sequence[Word], direction: Direction) -> list[Word]:
    """Order words given from left to right. A run in the other direction keeps its own."""
    backwards = direction == "rtl"
    runs: list[list[Word]] = []
    within = False
    for word in reversed(words) if backwards else words:
        script = word[1].script
        against = script != NO_SCRIPT and is_right_to_left(script) != backwards
        if against and within:
            runs[-1].insert(0, word)
        else:
            runs.append([word])
        within = against
    return [word for run in runs for word in run]
