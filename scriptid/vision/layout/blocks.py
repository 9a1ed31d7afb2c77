"""Group lines into paragraphs, headings and cells, in reading order."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from scriptid.vision.boxes import Boxes
from scriptid.vision.layout.columns import columns

LARGEST_STEP = 1.45  # from line to line within a block, as a multiple of the column's usual step
LARGEST_SIZE_RATIO = 1.6
JUSTIFIED_SHARE = 0.4  # of a justified column's lines end at its right edge
# These are in heights of a line.
WIDEST_PITCH = 2.6
INDENT, RAGGED_INDENT = 0.55, 1.5
SHORT = 2  # by which a paragraph's last line must end before the edge to be known as such


class _Box(NamedTuple):
    number: int
    left: float
    right: float
    middle: float
    height: float


@dataclass
class _Block:
    lines: list[_Box]
    left: float
    right: float


def group(boxes: Boxes) -> list[list[int]]:
    """Return the blocks, as line numbers. No block reaches into two columns."""
    fields = np.stack([boxes.left, boxes.right, boxes.middle, boxes.height], 1).tolist()
    lines = [_Box(number, *own) for number, own in enumerate(fields)]
    found = (_Column([lines[n] for n in column.tolist()]).blocks() for column in columns(boxes))
    return [[line.number for line in block.lines] for blocks in found for block in blocks]


class _Column:
    def __init__(self, lines: list[_Box]) -> None:
        self.rows = _rows(lines)
        self.height = median(line.height for line in lines)
        steps = sorted(below[0].middle - above[0].middle for above, below in pairwise(self.rows))
        usual = steps[len(steps) * 2 // 5] / self.height if steps else 0
        self.pitch = min(max(usual, 1), WIDEST_PITCH)
        ends = sorted(row[-1].right for row in self.rows)
        self.edge = ends[len(ends) * 4 // 5]
        flush = sum(abs(end - self.edge) < 0.7 * self.height for end in ends)
        self.justified = flush >= max(JUSTIFIED_SHARE * len(ends), 3)

    def blocks(self) -> list[_Block]:
        blocks: list[_Block] = []
        for row, below in zip(self.rows, [*(row[0] for row in self.rows[1:]), None], strict=True):
            for line in row:
                if blocks and self._continues(blocks, line, line is row[0], below):
                    block = blocks[-1]
                    block.lines.append(line)
                    block.left, block.right = (
                        min(block.left, line.left),
                        max(block.right, line.right),
                    )
                else:
                    blocks.append(_Block([line], line.left, line.right))
        return blocks

    def _continues(
        self, blocks: list[_Block], line: _Box, starts_row: bool, below: _Box | None
    ) -> bool:
        block, last = blocks[-1], blocks[-1].lines[-1]
        if line.left > block.right or line.right < block.left:
            return False
        if not starts_row:
            return True
        if len(blocks) > 1 and line.left < blocks[-2].right:  # it would grow over the cell before
            before = blocks[-2].lines[-1]
            if block.lines[0].middle - before.middle < before.height / 2:
                return False
        smaller, larger = sorted((line.height, last.height))
        reach = LARGEST_STEP * self.pitch * max(smaller, self.height)
        if line.middle - last.middle > reach or larger > LARGEST_SIZE_RATIO * max(
            smaller, self.height
        ):
            return False
        return not self._starts_paragraph(block, line, below)

    def _starts_paragraph(self, block: _Block, line: _Box, below: _Box | None) -> bool:
        last, indent = block.lines[-1], self.height * (INDENT if self.justified else RAGGED_INDENT)
        shift = line.left - last.left
        if abs(shift) > 1.5 * self.height > 2 * abs(shift + line.right - last.right):
            return False  # both are centred
        short = SHORT * self.height
        if self.justified and last.right < self.edge - short:
            if abs(shift) > indent or max(line.right, block.right) > last.right + short:
                return True
        elif len(block.lines) > 2 and line.right > block.right + short:  # a wider measure begins
            return all(block.right - each.right < self.height / 2 for each in block.lines[-3:-1])
        if shift < -indent:  # a dictionary's next entry, unless this is a paragraph's second line
            return (
                self.justified and len(block.lines) > 1 and last.left > block.lines[0].left + indent
            )
        returns = below is not None and below.left < line.left - indent
        return shift > indent and returns and len(block.lines) > 1


def _rows(lines: list[_Box]) -> list[list[_Box]]:
    """Gather lines, given from the top down, into rows that each read from the left."""
    rows = [[lines[0]]]
    for above, line in pairwise(lines):
        level = line.middle - rows[-1][0].middle < 0.6 * max(line.height, rows[-1][0].height)
        shared = min(line.right, above.right) - max(line.left, above.left)
        if level and shared < line.height:
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.left) for row in rows]
