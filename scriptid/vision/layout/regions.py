"""Turn labelled lines into the page's block, line and word records, in reading order."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scriptid.records import Direction, Level, Points, Region
from scriptid.scripts import NO_SCRIPT, is_right_to_left
from scriptid.vision.boxes import Boxes, by_direction
from scriptid.vision.classification.decoder import Label
from scriptid.vision.layout.edges import Edges, around_boxes, around_points, trim_overlaps
from scriptid.vision.layout.outlines import extents, outlines
from scriptid.vision.layout.reading_order import reading_order
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

STEEP = 5  # degrees of skew, beyond which upright boxes cannot both hold blocks and stay apart


class LabelledWord(NamedTuple):
    shape: Line
    label: Label


class LabelledLine(NamedTuple):
    shape: Line
    label: Label
    is_handwritten: bool
    is_column: bool  # its letters are written downwards, as Chinese or Mongolian may be
    words: Sequence[LabelledWord]  # from left to right, if they were asked for


def build_regions(page: Pyramid, lines: Sequence[LabelledLine], main: str) -> tuple[Region, ...]:
    """Return the blocks, then the lines, and then the words. `main` is the page's script."""
    outline_of = _outlines(page, lines)
    edges_of = {shape: around_points(polygon) for shape, (_, polygon) in outline_of.items()}
    blocks = _blocks(page, lines, main)
    hulls = [around_boxes([edges_of[line.shape] for line in block]) for block in blocks]
    longest = max(lines, key=lambda line: line.shape.length)
    skew = (longest.shape.angle + 45) % 90 - 45
    if abs(skew) < STEEP:
        trim_overlaps(hulls)

    regions = _Regions(main)
    for block, hull in zip(blocks, hulls, strict=True):
        block_region = regions.add("block", hull, *_block_label(block), parent=None)
        for line in block:
            edges = edges_of[line.shape]
            outline = outline_of[line.shape]
            line_region = regions.add("line", edges, line.label, line, block_region, outline)
            for word in _in_reading_order(line.words, line_region.direction):
                regions.add("word", edges_of[word.shape], word.label, line, line_region)
    return tuple(region for level in regions.by_level.values() for region in level)


class _Regions:
    """Numbers the regions of each level as they are added."""

    def __init__(self, main: str) -> None:
        self.by_level: dict[Level, list[Region]] = {"block": [], "line": [], "word": []}
        self._main = main

    def add(
        self,
        level: Level,
        edges: Edges,
        label: Label,
        line: LabelledLine,
        parent: Region | None,
        outline: tuple[Points, Points] | tuple[None, None] = (None, None),
    ) -> Region:
        """The region takes its angle, direction and handwriting from `line`."""
        script = self._main if label.script == NO_SCRIPT else label.script
        across: Direction = "rtl" if is_right_to_left(script) else "ltr"
        angle = line.shape.angle - 90 * line.is_column  # an upright column runs downwards
        left, top, right, bottom = edges
        region = Region(
            level=level,
            x=left,
            y=top,
            width=max(right - left, 1),
            height=max(bottom - top, 1),
            angle=round((angle + 45) % 360 - 45, 1),
            script=label.script,
            confidence=round(label.confidence, 4),
            handwritten=line.is_handwritten,
            direction="ttb" if line.is_column else across,
            order=len(self.by_level[level]),
            parent=parent.order if parent else None,
            baseline=outline[0],
            polygon=outline[1],
        )
        self.by_level[level].append(region)
        return region


def _outlines(page: Pyramid, lines: Sequence[LabelledLine]) -> dict[Line, tuple[Points, Points]]:
    """Return the baseline and polygon of each line and word. Words are as high as their line."""
    shapes = [line.shape for line in lines]
    line_extents = extents(page, shapes)
    line_extents[[line.is_column for line in lines], 1] = 0  # a column's baseline is its middle
    word_extents = line_extents.repeat([len(line.words) for line in lines], axis=0)
    shapes += [word.shape for line in lines for word in line.words]
    found = outlines(shapes, np.concatenate([line_extents, word_extents]), page.size)
    return dict(zip(shapes, found, strict=True))


def _blocks(page: Pyramid, lines: Sequence[LabelledLine], main: str) -> list[list[LabelledLine]]:
    """Group the lines that run each way apart from the others, the commonest way first."""
    is_printed = sum(line.is_handwritten for line in lines) < len(lines) / 2
    blocks = []
    for numbers in by_direction([line.shape for line in lines]):
        own = [lines[number] for number in numbers]
        # Mongolian columns follow each other rightwards, against all other scripts' lines.
        shapes = [line.shape for line in own]
        boxes = Boxes.of(shapes, flip_x=is_right_to_left(main), flip_y=main == "Mong")
        blocks += [[own[n] for n in block] for block in reading_order(page, boxes, is_printed)]
    return blocks


def _block_label(block: Sequence[LabelledLine]) -> tuple[Label, LabelledLine]:
    """Return the script of most of a block's length, and its longest line in that script."""
    by_script = defaultdict(list)
    for line in [line for line in block if line.label.script != NO_SCRIPT] or block:
        by_script[line.label.script].append(line)
    lengths = {script: sum(line.shape.length for line in own) for script, own in by_script.items()}
    script = max(lengths, key=lambda script: lengths[script])
    lines = by_script[script]
    confidence = sum(line.label.confidence * line.shape.length for line in lines) / lengths[script]
    return Label(script, confidence), max(lines, key=lambda line: line.shape.length)


def _in_reading_order(words: Sequence[LabelledWord], direction: Direction) -> list[LabelledWord]:
    """Order words given from left to right. A run in the other direction keeps its own."""
    is_leftwards = direction == "rtl"
    runs: list[list[LabelledWord]] = []
    was_contrary = False
    for word in reversed(words) if is_leftwards else words:
        script = word.label.script
        is_contrary = script != NO_SCRIPT and is_right_to_left(script) != is_leftwards
        if is_contrary and was_contrary:
            runs[-1].insert(0, word)
        else:
            runs.append([word])
        was_contrary = is_contrary
    return [word for run in runs for word in run]
