"""What a column is filled with: paragraphs, verse, headings, tables, contents and pictures.

Each function sets one passage at the top of an area, and returns the depth that it took.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis.ink import LINE_HEIGHT, paste, scaled
from scriptid.training.synthesis.layout import Sheet
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.pictures import ornament, picture
from scriptid.training.synthesis.typeset import Setter

HIRAGANA = [*map(chr, range(0x3042, 0x3094))]
FIGURES = ("{}", "{}", "{}.{:02}", "{},{:03}")


@dataclass(frozen=True)
class Area:
    left: float
    top: float
    width: float
    depth: float

    def rows(self, count: int, height: float, pitch: float) -> list[float]:
        """Return the middles of `count` rows, or of as many as fit."""
        fitting = int((self.depth - height) / pitch) + 1 if self.depth >= height else 0
        return [self.top + (number + 0.5) * pitch for number in range(min(count, fitting))]


@dataclass(frozen=True)
class Design:
    """What stays the same through a page."""

    guest: Setter | None = None  # sets the foreign words inside lines
    is_justified: bool = False
    initials: float = 0  # the share of paragraphs that start with a drop capital
    has_furigana: bool = False
    headword_size: float = 1  # of a glossary's foreign words, in heights of a line
    ruling: int = 0  # the tone of the lines that were ruled for a writer, if any

    @classmethod
    def any(cls, rng: Random, setter: Setter, guest: Setter | None, is_plain: bool) -> "Design":
        is_ruled = rng.random() < (0.35 if setter.style.is_handwritten or setter.column else 0.03)
        return cls(
            guest=guest,
            is_justified=rng.random() < 0.6,
            initials=0 if is_plain else rng.choice((0, 0.3, 1)),
            has_furigana=not is_plain and setter.script == "Jpan" and rng.random() < 0.6,
            headword_size=between(rng, 1, 2.4),
            ruling=rng.randint(50, 255) if is_ruled else 0,
        )


Passage = Callable[[Sheet, Setter, Area, Design], float]


def paragraph(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    rng = sheet.rng
    height = sheet.height * rng.choice((1, 1, 1, 1, 0.8))
    pitch = height * max(sheet.leading, 1.6 if design.has_furigana else 0)
    rows = area.rows(rng.randint(1, 12), height, pitch)
    indents = [min(1.5 * height, area.width / 4)]
    if len(rows) > 2 and rng.random() < design.initials:
        deep = min(rng.choice((2, 2, 3, 3, 4)), len(rows))
        indents = [_drop_capital(sheet, setter, area, rows[:deep], height)] * deep
    for number, middle in enumerate(rows):
        indent = indents[number] if number < len(indents) else 0
        is_full = number < len(rows) - 1
        length = (area.width - indent) * (1 if is_full else rng.uniform(0.2, 1))
        start = area.left + indent
        justify = is_full and design.is_justified
        end = sheet.put(setter, (start, middle, length), height, 0, design.guest, justify)
        if design.has_furigana:
            _furigana(sheet, setter, (start, end), middle - height / 2, height)
        _ruling(sheet, setter, area, middle, pitch, design)
    return len(rows) * pitch


def verse(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    pitch = sheet.height * sheet.leading
    rows = area.rows(sheet.rng.randint(2, 12), sheet.height, pitch)
    indent = min(1.5 * sheet.height, area.width / 4)
    for middle in rows:
        length = (area.width - indent) * sheet.rng.uniform(0.3, 1)
        sheet.put(setter, (area.left + indent, middle, length), sheet.height, 0, design.guest)
        _ruling(sheet, setter, area, middle, pitch, design)
    return len(rows) * pitch


def heading(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    height = sheet.height * between(sheet.rng, 1, 2.8)
    pitch = height * sheet.leading
    rows = area.rows(sheet.rng.randint(1, 2), height, pitch)
    for middle in rows:
        length = area.width * sheet.rng.uniform(0.2, 1)
        sheet.put(setter, (area.left + (area.width - length) / 2, middle, length), height, 0.5)
    return len(rows) * pitch


def entry(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    """A dictionary's entry, with a hanging indent."""
    pitch = sheet.height * sheet.leading
    rows = area.rows(sheet.rng.randint(1, sheet.rng.choice((3, 6, 20))), sheet.height, pitch)
    for number, middle in enumerate(rows):
        indent = min(0.9 * sheet.height, area.width / 4) if number else 0
        is_full = number < len(rows) - 1
        length = (area.width - indent) * (1 if is_full else sheet.rng.uniform(0.2, 1))
        box = (area.left + indent, middle, length)
        sheet.put(setter, box, sheet.height, 0, design.guest, justify=is_full)
    return len(rows) * pitch


def gloss(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    """A glossary's entry: a foreign word, often far larger, in a column beside its meaning."""
    rng, height = sheet.rng, sheet.height
    word_height = height * design.headword_size
    pitch = height * min(sheet.leading, 1.3)
    middle = area.top + word_height / 2
    if word_height > area.depth:
        return area.depth
    room = 0.42 * area.width
    # A word that is plainly larger stays a line of its own, however near its meaning it ends.
    gap = height * (rng.uniform(0.3, 1) if design.headword_size > 1.4 else 1)
    box = (area.left, middle, room * rng.uniform(0.3, 1.3))
    room = max(room, sheet.put(design.guest or setter, box, word_height) + gap - area.left)
    if room > area.width - 2 * height:
        return word_height
    meaning = Area(area.left + room, middle - pitch / 2, area.width - room, area.depth - pitch / 2)
    rows = meaning.rows(rng.choice((1, 1, 1, 2, 3)), height, pitch)
    for row in rows:
        sheet.put(setter, (meaning.left, row, meaning.width * rng.uniform(0.3, 1)), height)
    return max(word_height * 0.9, (word_height - pitch) / 2 + len(rows) * pitch)


def table(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    """Columns of words and of figures, with or without rules between them."""
    rng, height = sheet.rng, sheet.height
    pitch = height * max(sheet.leading, rng.uniform(1.2, 1.8))
    rows = area.rows(rng.randint(3, 14), height, pitch)
    count = max(1, min(rng.randint(2, 8), int(area.width / height / 4)))
    figures = [rng.choice(FIGURES) if rng.random() < 0.55 else None for _ in range(count)]
    shares = [rng.uniform(1, 1.5) if pattern else rng.uniform(1.5, 3.5) for pattern in figures]
    edges = area.left + area.width * np.cumsum([0, *shares]) / sum(shares)
    has_uprights = rng.random() < 0.6
    padding = height * (rng.uniform(0.2, 0.6) if has_uprights else rng.uniform(0.6, 1))
    for left, right, pattern in zip(edges[:-1], edges[1:], figures, strict=True):
        align = rng.choice((0.5, 1, 1)) if pattern else rng.choice((0, 0, 0.5))
        room = right - left - 2 * padding
        for middle in rows if room > height else ():
            box = (left + padding, middle, room)
            if rng.random() < 0.07:  # an empty cell
                continue
            if pattern:
                sheet.fit(setter.line_of([setter.number(pattern)], 0), box, height, align)
            else:
                sheet.put(setter, box, height, align)
    bottom = area.top + len(rows) * pitch
    for x in edges if has_uprights else ():
        sheet.rule((x, area.top), (x, bottom))
    every = 1 if rng.random() < 0.6 else max(len(rows), 1)
    for y in area.top + pitch * np.arange(0, len(rows) + 1, every):
        sheet.rule((area.left, y), (area.left + area.width, y))
    return len(rows) * pitch


def chart(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    """A ruled grid with a letter or a short number in each cell, as in a calendar."""
    rng, height = sheet.rng, sheet.height
    pitch = height * rng.uniform(1.3, 2.2)
    side = height * rng.uniform(1.6, 3)
    rows = area.rows(rng.randint(3, 14), height, pitch)
    edges = area.left + side * np.arange(int(area.width / side) + 1)
    has_numbers = rng.random() < 0.5
    for middle, left in product(rows, edges[:-1]):
        cell = setter.line_of([setter.page_number("{}")], 0) if has_numbers else setter.character()
        size = height if has_numbers else 0.8 * height
        sheet.fit(cell, (left + 0.2 * height, middle, side - 0.4 * height), size, 0.5)
    bottom = area.top + len(rows) * pitch
    for x in edges:
        sheet.rule((x, area.top), (x, bottom))
    for y in area.top + pitch * np.arange(len(rows) + 1):
        sheet.rule((area.left, y), (edges[-1], y))
    return len(rows) * pitch


def contents(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    """Titles and their page numbers are lines. The dot leaders between them are none."""
    rng, height = sheet.rng, sheet.height
    pitch = height * sheet.leading
    rows = area.rows(rng.randint(3, 14), height, pitch)
    spacing = height * rng.choice((rng.uniform(0.22, 0.4), rng.uniform(0.4, 1.5)))
    radius = height * rng.uniform(0.04, 0.075)
    clearance = height * rng.uniform(0.2, 1)
    for middle in rows:
        end = sheet.put(setter, (area.left, middle, area.width * rng.uniform(0.2, 0.7)), height)
        number = setter.page_number("{}")
        if area.left + area.width - end < 4 * height:
            continue
        sheet.fit(setter.line_of([number], 0), (area.left, middle, area.width), height, 1)
        stop = sheet.lines[-1].centerline[0, 0] - clearance
        for x in np.arange(stop, end + 0.2 * height, -spacing):
            centre = (round(16 * x), round(16 * (middle + height / 4)))
            cv2.circle(sheet.ink, centre, round(16 * radius), 255, -1, cv2.LINE_AA, 4)
    return len(rows) * pitch


def divider(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    """A row of dots or a band of ornament, which is as high as a line and is none."""
    rng = sheet.rng
    depth = round(sheet.height * rng.uniform(0.4, 1.5)) + 2
    width = round(area.width * rng.uniform(0.3, 1)) + 1
    if rng.random() < 0.5:
        band = (ornament(rng, (depth, width)) * 255).astype(np.uint8)
    else:
        band = np.zeros((depth, width), np.uint8)
        pen = max(round(sheet.height * 0.1), 1)
        band[-pen:, np.arange(width) // pen % rng.randint(2, 5) == 0] = 255
    paste(sheet.pictures, band, int(area.left + (area.width - width) / 2), int(area.top))
    return depth + 0.4 * sheet.height


def illustration(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    depth = space(sheet, setter, area, design)
    width = area.width * sheet.rng.choice((1, sheet.rng.uniform(0.3, 1)))
    if min(depth, width) > 8:
        art = picture(sheet.rng, (int(depth), int(width)))
        paste(sheet.pictures, art, int(area.left + (area.width - width) / 2), int(area.top))
    return depth + 0.4 * sheet.height


def space(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    return min(between(sheet.rng, 1.5, 25) * sheet.height, area.depth)


def _drop_capital(
    sheet: Sheet, setter: Setter, area: Area, rows: list[float], height: float
) -> float:
    """Set a capital as deep as `rows`, as a line of its own. Return the indent that it needs."""
    letter = setter.word().text[0]
    capital = setter.draw(letter.upper(), setter.script)
    if not capital or letter.upper() == letter.lower():  # its script has no capitals
        return 0
    top = rows[0] - height * sheet.rng.uniform(0.3, 0.8)
    bottom = rows[-1] + height / 4
    scale = (bottom - top) / len(capital.ink)
    if scale * capital.ink.shape[1] > area.width / 2:
        return 0
    end = sheet.place(setter.line_of([capital], 0), area.left, (top + bottom) / 2, scale, scale)
    return end - area.left + height * sheet.rng.uniform(0.1, 0.6)


def _furigana(
    sheet: Sheet, setter: Setter, stretch: tuple[float, float], top: float, height: float
) -> None:
    """Put small kana above a line. They belong to no line, and do not make it taller."""
    rng = sheet.rng
    scale = 0.48 * height / LINE_HEIGHT
    x = stretch[0] + height * rng.randint(0, 3)
    while x < stretch[1] - height:
        reading = setter.draw("".join(rng.choices(HIRAGANA, k=rng.randint(1, 5))), setter.script)
        if not reading:
            return
        ink = scaled(reading.ink, scale, scale)
        paste(sheet.ink, ink, round(x), round(top - 0.3 * height - len(ink) / 2))
        x += ink.shape[1] + height * between(rng, 0.5, 5)


def _ruling(
    sheet: Sheet, setter: Setter, area: Area, middle: float, pitch: float, design: Design
) -> None:
    if design.ruling:
        y = middle + (pitch / 2 if setter.column else 0.3 * sheet.height)
        sheet.rule((area.left, y), (area.left + area.width, y), design.ruling)
