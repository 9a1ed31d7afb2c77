"""Puts a page's lines in blocks, and those in the order in which a person reads them.

Drop capitals, side notes and tables are set aside, the running text is put in order, and they are
then put back where they belong.
"""

from dataclasses import replace

import numpy as np

from scriptid.vision.boxes import Boxes
from scriptid.vision.layout.blocks import group
from scriptid.vision.layout.initials import drop_capitals
from scriptid.vision.layout.margins import side_notes
from scriptid.vision.layout.tables import ruled_tables
from scriptid.vision.pyramid import Pyramid

Blocks = list[list[int]]

SPREAD_SHAPE = 1.05  # width over height, from which a scan may show two pages
BINDING_REACH = 0.12  # of the scan's width, from its middle
NARROWEST_BINDING = 2.5  # heights of a line
PAGE_LINE = 10  # heights: the shortest that a page's longer lines are, unlike a table's cells
CAPITAL_REACH = 0.75  # of a drop capital's height, from its middle to that of a line beside it
SAME_INDENT = 1.5  # heights of a line, by which the lines beside a drop capital may start apart


def reading_order(page: Pyramid, boxes: Boxes, is_printed: bool) -> Blocks:
    """Return the blocks, as numbers of lines. The rules under handwriting make no table."""
    blocks = []
    for lines in _facing_pages(page, boxes):
        own = boxes if len(lines) == len(boxes) else boxes.only(lines)
        tables = ruled_tables(page, own) if is_printed else []
        blocks += [lines[block].tolist() for block in _of_one_page(own, tables)]
    return blocks


def _facing_pages(page: Pyramid, boxes: Boxes) -> list[np.ndarray]:
    """Return the lines of each page. Two have a blank binding between them, from top to bottom."""
    whole = np.arange(len(boxes))
    width, height = abs(boxes.to_page.T) @ page.size
    if width < SPREAD_SHAPE * height or len(whole) < 4:
        return [whole]
    order = np.argsort(boxes.left)
    reached = np.maximum.accumulate(boxes.right[order])[:-1]
    starts = boxes.left[order][1:]
    middle = (boxes.to_page.T @ page.size)[0] / 2
    is_central = (reached < middle + BINDING_REACH * width) & (
        starts > middle - BINDING_REACH * width
    )
    gaps = (starts - reached) * is_central
    line_height = float(np.median(boxes.height))
    pages = np.split(order, [gaps.argmax() + 1])
    has_prose = all(np.quantile(boxes.width[own], 0.7) > PAGE_LINE * line_height for own in pages)
    return pages if gaps.max() > NARROWEST_BINDING * line_height and has_prose else [whole]


def _of_one_page(boxes: Boxes, tables: list[Blocks]) -> Blocks:
    in_tables = [[line for cell in table for line in cell] for table in tables]
    aside = {line for lines in in_tables for line in lines}
    capital_of_line = {
        first: capital
        for capital, first in drop_capitals(boxes).items()
        if aside.isdisjoint((capital, first))
    }
    aside |= {*capital_of_line.values()}
    notes = [
        (lines, host)
        for lines, host in side_notes(boxes)
        if aside.isdisjoint([*lines, host]) and capital_of_line.keys().isdisjoint(lines)
    ]
    aside |= {line for lines, _ in notes for line in lines}
    if not aside:
        return group(boxes)

    # Each table stands in the text as one line of its width.
    text = [line for line in range(len(boxes)) if line not in aside]
    units = [[line] for line in text] + in_tables
    blocks: Blocks = []
    for block in group(_without_indents(boxes, capital_of_line).around(units)):
        blocks.append([])
        for unit in block:
            if unit >= len(text):
                blocks += [*tables[unit - len(text)], []]
            elif text[unit] in capital_of_line:
                blocks.append([capital_of_line[text[unit]], text[unit]])
            else:
                blocks[-1].append(text[unit])
        hosts = {text[unit] for unit in block if unit < len(text)}
        blocks += [lines for lines, host in notes if host in hosts]
    return [block for block in blocks if block]


def _without_indents(boxes: Boxes, capital_of_line: dict[int, int]) -> Boxes:
    """Let the lines beside a drop capital start where it does, or they would look like a block."""
    left = boxes.left.copy()
    for first, capital in capital_of_line.items():
        distances = abs(boxes.middle - boxes.middle[capital])
        is_beside = distances < CAPITAL_REACH * boxes.height[capital]
        is_beside &= abs(boxes.left - boxes.left[first]) < SAME_INDENT * boxes.height[first]
        left[is_beside] = boxes.left[capital]
    return replace(boxes, left=left)
