"""Passages in rows and columns: tables, charts and tables of contents.

Each is set at the top of an area, and returns the height that it took. A "pitch" is the distance
from one row to the next.
"""

from itertools import pairwise, product

import numpy as np

from scriptid.training.synthesis.design import Design
from scriptid.training.synthesis.ink import draw_dot
from scriptid.training.synthesis.layout import CENTRE, LEFT, RIGHT, Area, Sheet, Slot
from scriptid.training.synthesis.typeset import Setter

NUMBER_PATTERNS = ("{}", "{}", "{}.{:02}", "{},{:03}")
EMPTY_CELL_SHARE = 0.07


def table(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    """Columns of words and of numbers, with or without rules between them."""
    rng = sheet.rng
    height = sheet.line_height
    pitch = height * max(sheet.leading, rng.uniform(1.2, 1.8))
    rows = area.rows(rng.randint(3, 14), height, pitch)
    count = max(1, min(rng.randint(2, 8), int(area.width / height / 4)))
    # A column of numbers has a pattern for them, and a column of words has None.
    patterns = [rng.choice(NUMBER_PATTERNS) if rng.random() < 0.55 else None for _ in range(count)]
    shares = [rng.uniform(1, 1.5) if pattern else rng.uniform(1.5, 3.5) for pattern in patterns]
    edges = area.left + area.width * np.cumsum([0, *shares]) / sum(shares)
    has_vertical_rules = rng.random() < 0.6
    padding = height * (rng.uniform(0.2, 0.6) if has_vertical_rules else rng.uniform(0.6, 1))
    for (left, right), pattern in zip(pairwise(edges), patterns, strict=True):
        cells = [Slot(left + padding, middle, right - left - 2 * padding) for middle in rows]
        _fill_column(sheet, setter, cells, pattern)

    if has_vertical_rules:
        for x in edges:
            sheet.rule((x, area.top), (x, area.top + len(rows) * pitch))
    rows_between_rules = 1 if rng.random() < 0.6 else max(len(rows), 1)
    for y in area.top + pitch * np.arange(0, len(rows) + 1, rows_between_rules):
        sheet.rule((area.left, y), (area.right, y))
    return len(rows) * pitch


def _fill_column(sheet: Sheet, setter: Setter, cells: list[Slot], pattern: str | None) -> None:
    """Fill cells with numbers in the given pattern, or with words if there is none."""
    rng = sheet.rng
    height = sheet.line_height
    align = rng.choice((CENTRE, RIGHT, RIGHT)) if pattern else rng.choice((LEFT, LEFT, CENTRE))
    for cell in cells:
        if cell.width <= height or rng.random() < EMPTY_CELL_SHARE:
            continue
        if pattern:
            sheet.fit(setter.line_of([setter.number(pattern)]), cell, height, align=align)
        else:
            sheet.put(setter, cell, height, align=align)


def chart(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    """A ruled grid with a letter or a short number in each cell, as in a calendar."""
    rng = sheet.rng
    height = sheet.line_height
    pitch = height * rng.uniform(1.3, 2.2)
    cell_width = height * rng.uniform(1.6, 3)
    rows = area.rows(rng.randint(3, 14), height, pitch)
    edges = area.left + cell_width * np.arange(int(area.width / cell_width) + 1)
    has_numbers = rng.random() < 0.5
    padding = 0.2 * height
    for middle, left in product(rows, edges[:-1]):
        cell = Slot(left + padding, middle, cell_width - 2 * padding)
        if has_numbers:
            sheet.fit(setter.line_of([setter.page_number()]), cell, height, align=CENTRE)
        else:
            sheet.fit(setter.character(), cell, 0.8 * height, align=CENTRE)
    for x in edges:
        sheet.rule((x, area.top), (x, area.top + len(rows) * pitch))
    for y in area.top + pitch * np.arange(len(rows) + 1):
        sheet.rule((area.left, y), (edges[-1], y))
    return len(rows) * pitch


def contents(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    """Each title is a line, and so is its page number. The dot leader between them is not."""
    rng = sheet.rng
    height = sheet.line_height
    pitch = height * sheet.leading
    rows = area.rows(rng.randint(3, 14), height, pitch)
    dot_spacing = height * rng.choice((rng.uniform(0.22, 0.4), rng.uniform(0.4, 1.5)))
    dot_radius = height * rng.uniform(0.04, 0.075)
    gap_before_number = height * rng.uniform(0.2, 1)
    for middle in rows:
        title_slot = Slot(area.left, middle, area.width * rng.uniform(0.2, 0.7))
        title_end = sheet.put(setter, title_slot, height)
        number = setter.page_number()
        if area.right - title_end < 4 * height:
            continue
        whole_row = Slot(area.left, middle, area.width)
        sheet.fit(setter.line_of([number]), whole_row, height, align=RIGHT)
        number_start = sheet.lines[-1].centerline[0, 0]
        last_dot = number_start - gap_before_number
        for x in np.arange(last_dot, title_end + 0.2 * height, -dot_spacing):
            draw_dot(sheet.ink, x, middle + height / 4, dot_radius)
    return len(rows) * pitch
