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
INDENT, RAGGED_INDENT = 0.55, 1.5  # the least, in a justified column and in any other
SHORT = 2  # by which a paragraph's last line must end before the edge to be known as such


class _Line(NamedTuple):
    """One line of `Boxes`, in plain numbers, which are far quicker one at a time."""

    number: int
    left: float
    right: float
    middle: float
    height: float


@dataclass
class _Block:
    lines: list[_Line]
    left: float
    right: float

    def add(self, line: _Line) -> None:
        self.lines.append(line)
        self.left = min(self.left, line.left)
        self.right = max(self.right, line.right)


def group(boxes: Boxes) -> list[list[int]]:
    """Return the blocks, as line numbers. No block reaches into two columns."""
    fields = np.stack([boxes.left, boxes.right, boxes.middle, boxes.height], 1).tolist()
    lines = [_Line(number, *own) for number, own in enumerate(fields)]
    blocks = []
    for numbers in columns(boxes):
        blocks += _Column([lines[number] for number in numbers.tolist()]).blocks()
    return [[line.number for line in block.lines] for block in blocks]


class _Column:
    def __init__(self, lines: list[_Line]) -> None:
        self.rows = _rows(lines)
        self.height = median(line.height for line in lines)
        # The usual step from row to row, in heights. It is below the median, as spaces raise that.
        steps = sorted(below[0].middle - above[0].middle for above, below in pairwise(self.rows))
        usual_step = steps[int(0.4 * len(steps))] / self.height if steps else 0
        self.pitch = min(max(usual_step, 1), WIDEST_PITCH)
        ends = sorted(row[-1].right for row in self.rows)
        self.right_edge = ends[int(0.8 * len(ends))]
        flush_rows = sum(abs(end - self.right_edge) < 0.7 * self.height for end in ends)
        self.is_justified = flush_rows >= max(JUSTIFIED_SHARE * len(ends), 3)

    def blocks(self) -> list[_Block]:
        blocks: list[_Block] = []
        next_starters = [*(row[0] for row in self.rows[1:]), None]
        for row, below in zip(self.rows, next_starters, strict=True):
            for line in row:
                is_under = (
                    blocks and blocks[-1].left <= line.right and line.left <= blocks[-1].right
                )
                if is_under and (line is not row[0] or self._continues(blocks, line, below)):
                    blocks[-1].add(line)
                else:
                    blocks.append(_Block([line], line.left, line.right))
        return blocks

    def _continues(self, blocks: list[_Block], line: _Line, below: _Line | None) -> bool:
        """Say whether a row's first line belongs to the last block. `below` starts the next row."""
        block = blocks[-1]
        if len(blocks) > 1 and line.left < blocks[-2].right:
            cell_before = blocks[-2].lines[-1]
            if block.lines[0].middle - cell_before.middle < cell_before.height / 2:
                return False  # the block would grow under the cell to its left
        last = block.lines[-1]
        smaller, larger = sorted((line.height, last.height))
        size = max(smaller, self.height)
        is_too_far = line.middle - last.middle > LARGEST_STEP * self.pitch * size
        is_other_size = larger > LARGEST_SIZE_RATIO * size
        return not (is_too_far or is_other_size or self._starts_paragraph(block, line, below))

    def _starts_paragraph(self, block: _Block, line: _Line, below: _Line | None) -> bool:
        last = block.lines[-1]
        indent = self.height * (INDENT if self.is_justified else RAGGED_INDENT)
        short = SHORT * self.height
        shift = line.left - last.left
        centre_shift = (shift + line.right - last.right) / 2
        if abs(shift) > RAGGED_INDENT * self.height and abs(centre_shift) < 0.375 * self.height:
            return False  # both are centred

        if self.is_justified and last.right < self.right_edge - short:
            is_last_the_shortest = max(line.right, block.right) > last.right + short
            if abs(shift) > indent or is_last_the_shortest:
                return True
        elif len(block.lines) > 2 and line.right > block.right + short:
            # A wider measure begins, if the block had an even edge of its own.
            return all(block.right - each.right < self.height / 2 for each in block.lines[-3:-1])

        if len(block.lines) == 1:
            return False
        if shift < -indent:  # a dictionary's next entry, after a hanging indent
            return self.is_justified and last.left > block.lines[0].left + indent
        is_only_line_indented = below is not None and below.left < line.left - indent
        return shift > indent and is_only_line_indented


def _rows(lines: list[_Line]) -> list[list[_Line]]:
    """Gather lines, given from the top down, into rows that each read from the left."""
    rows = [[lines[0]]]
    for above, line in pairwise(lines):
        first = rows[-1][0]
        is_level = line.middle - first.middle < 0.6 * max(line.height, first.height)
        shared_width = min(line.right, above.right) - max(line.left, above.left)
        if is_level and shared_width < line.height:
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.left) for row in rows]
