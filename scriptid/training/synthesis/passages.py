"""What a column is filled with: paragraphs, verse, headings, entries, ornaments and pictures.

Each passage is set at the top of an area, and returns the height that it took. A "pitch" is the
distance from one line to the next. Tables are passages too, and are in `tables.py`.
"""

from collections.abc import Callable

import numpy as np

from scriptid.training.synthesis.alphabets import HIRAGANA
from scriptid.training.synthesis.design import Design
from scriptid.training.synthesis.ink import LINE_HEIGHT, paste, scaled
from scriptid.training.synthesis.layout import CENTRE, Area, Sheet, Slot
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.pictures import ornament, picture
from scriptid.training.synthesis.typeset import Setter

Passage = Callable[[Sheet, Setter, Area, Design], float]


def paragraph(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    """Set running text, which opens with an indent or a drop capital."""
    rng = sheet.rng
    height = sheet.line_height * rng.choice((1, 1, 1, 1, 0.8))
    pitch = height * max(sheet.leading, 1.6 if design.has_furigana else 0)
    rows = area.rows(rng.randint(1, 12), height, pitch)
    indented_rows = 1
    opening_indent = min(1.5 * height, area.width / 4)
    if len(rows) > 2 and rng.random() < design.drop_capital_share:
        indented_rows = rng.choice((2, 2, 3, 3, 4))
        opening_indent = _drop_capital(sheet, setter, area, rows[:indented_rows], height)
    for number, middle in enumerate(rows):
        indent = opening_indent if number < indented_rows else 0
        is_last = number == len(rows) - 1
        width = (area.width - indent) * (rng.uniform(0.2, 1) if is_last else 1)
        slot = Slot(area.left + indent, middle, width)
        justify = design.is_justified and not is_last
        end = sheet.put(setter, slot, height, guest=design.guest, justify=justify)
        if design.has_furigana:
            _furigana(sheet, setter, slot, end, height)
        _ruling(sheet, setter, area, design, middle=middle, pitch=pitch)
    return len(rows) * pitch


def verse(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    """Set indented lines of uneven length."""
    height = sheet.line_height
    pitch = height * sheet.leading
    rows = area.rows(sheet.rng.randint(2, 12), height, pitch)
    indent = min(1.5 * height, area.width / 4)
    for middle in rows:
        width = (area.width - indent) * sheet.rng.uniform(0.3, 1)
        sheet.put(setter, Slot(area.left + indent, middle, width), height, guest=design.guest)
        _ruling(sheet, setter, area, design, middle=middle, pitch=pitch)
    return len(rows) * pitch


def heading(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    height = sheet.line_height * between(sheet.rng, 1, 2.8)
    pitch = height * sheet.leading
    rows = area.rows(sheet.rng.randint(1, 2), height, pitch)
    for middle in rows:
        width = area.width * sheet.rng.uniform(0.2, 1)
        sheet.put(setter, Slot(area.centred_left(width), middle, width), height, align=CENTRE)
    return len(rows) * pitch


def dictionary_entry(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    """A justified paragraph with a hanging indent."""
    rng = sheet.rng
    height = sheet.line_height
    pitch = height * sheet.leading
    most_rows = rng.choice((3, 6, 20))
    rows = area.rows(rng.randint(1, most_rows), height, pitch)
    for number, middle in enumerate(rows):
        indent = 0 if number == 0 else min(0.9 * height, area.width / 4)
        is_last = number == len(rows) - 1
        width = (area.width - indent) * (rng.uniform(0.2, 1) if is_last else 1)
        slot = Slot(area.left + indent, middle, width)
        sheet.put(setter, slot, height, guest=design.guest, justify=not is_last)
    return len(rows) * pitch


def glossary_entry(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    """A foreign headword, often far larger, in a column beside its meaning."""
    rng = sheet.rng
    height = sheet.line_height
    headword_height = height * design.headword_size
    if headword_height > area.height:
        return area.height
    middle = area.top + headword_height / 2
    column_width = 0.42 * area.width
    # A word that is plainly larger stays a line of its own, however near its meaning it ends.
    gap = height * (rng.uniform(0.3, 1) if design.headword_size > 1.4 else 1)
    slot = Slot(area.left, middle, column_width * rng.uniform(0.3, 1.3))
    headword_end = sheet.put(design.guest or setter, slot, headword_height)

    indent = max(column_width, headword_end + gap - area.left)
    if indent > area.width - 2 * height:  # no room is left for the meaning
        return headword_height
    pitch = height * min(sheet.leading, 1.3)
    meaning = Area(
        left=area.left + indent,
        top=middle - pitch / 2,
        width=area.width - indent,
        height=area.height - pitch / 2,
    )
    rows = meaning.rows(rng.choice((1, 1, 1, 2, 3)), height, pitch)
    for row in rows:
        sheet.put(setter, Slot(meaning.left, row, meaning.width * rng.uniform(0.3, 1)), height)
    return max(headword_height * 0.9, (headword_height - pitch) / 2 + len(rows) * pitch)


def divider(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    """A band of ornament or a row of dots, which is as high as a line but is not text."""
    rng = sheet.rng
    height = round(sheet.line_height * rng.uniform(0.4, 1.5)) + 2
    width = round(area.width * rng.uniform(0.3, 1)) + 1
    if rng.random() < 0.5:
        band = (ornament(rng, (height, width)) * 255).astype(np.uint8)
    else:
        dot_size = max(round(sheet.line_height * 0.1), 1)
        dot_spacing = dot_size * rng.randint(2, 5)
        band = np.zeros((height, width), np.uint8)
        band[-dot_size:, np.arange(width) % dot_spacing < dot_size] = 255
    paste(sheet.pictures, band, int(area.centred_left(width)), int(area.top))
    return height + 0.4 * sheet.line_height


def illustration(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    height = blank_space(sheet, setter, area, design)
    width = area.width * sheet.rng.choice((1, sheet.rng.uniform(0.3, 1)))
    if min(height, width) > 8:
        ink = picture(sheet.rng, (int(height), int(width)))
        paste(sheet.pictures, ink, int(area.centred_left(width)), int(area.top))
    return height + 0.4 * sheet.line_height


def blank_space(sheet: Sheet, setter: Setter, area: Area, design: Design) -> float:
    return min(between(sheet.rng, 1.5, 25) * sheet.line_height, area.height)


def _drop_capital(
    sheet: Sheet, setter: Setter, area: Area, rows: list[float], line_height: float
) -> float:
    """Set a capital as deep as `rows`, as a line of its own. Return the indent that it needs."""
    letter = setter.word().text[0]
    capital = setter.draw(letter.upper(), setter.script)
    has_capitals = letter.upper() != letter.lower()
    if not capital or not has_capitals:
        return 0
    top = rows[0] - line_height * sheet.rng.uniform(0.3, 0.8)
    bottom = rows[-1] + line_height / 4
    scale = (bottom - top) / len(capital.ink)
    if scale * capital.width > area.width / 2:
        return 0
    middle = (top + bottom) / 2
    end = sheet.place(setter.line_of([capital]), area.left, middle, x_scale=scale, y_scale=scale)
    return end - area.left + line_height * sheet.rng.uniform(0.1, 0.6)


def _furigana(sheet: Sheet, setter: Setter, slot: Slot, end: float, line_height: float) -> None:
    """Put small kana above the line in `slot`, up to its `end`. They are part of no line."""
    rng = sheet.rng
    scale = 0.48 * line_height / LINE_HEIGHT
    line_top = slot.middle - line_height / 2
    middle = line_top - 0.3 * line_height
    x = slot.left + line_height * rng.randint(0, 3)
    while x < end - line_height:
        reading = setter.draw("".join(rng.choices(HIRAGANA, k=rng.randint(1, 5))), setter.script)
        if not reading:
            return
        ink = scaled(reading.ink, scale, scale)
        paste(sheet.ink, ink, round(x), round(middle - len(ink) / 2))
        x += ink.shape[1] + line_height * between(rng, 0.5, 5)


def _ruling(
    sheet: Sheet, setter: Setter, area: Area, design: Design, *, middle: float, pitch: float
) -> None:
    """If the page is ruled, rule a line's baseline, or the space between two vertical lines."""
    if design.ruling_tone:
        y = middle + (pitch / 2 if setter.column else 0.3 * sheet.line_height)
        sheet.rule((area.left, y), (area.right, y), design.ruling_tone)
