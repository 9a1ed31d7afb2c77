"""Lay out a page: its margins, running head, page number, side notes and columns."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from scriptid.training.synthesis import passages
from scriptid.training.synthesis.layout import Sheet
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.passages import Area, Design, Passage
from scriptid.training.synthesis.typeset import Setter

# The weight of each kind of passage, on a page of plain prose and at the most on any other
PLAIN: dict[Passage, float] = {passages.paragraph: 10, passages.verse: 1, passages.heading: 1}
VARIED: dict[Passage, float] = {
    passages.paragraph: 14,
    passages.verse: 3,
    passages.heading: 3,
    passages.illustration: 4,
    passages.table: 3,
    passages.chart: 0.7,
    passages.contents: 2.5,
    passages.divider: 1.5,
    passages.space: 2,
}
NARROWEST_COLUMN = 11  # heights
PAGE_NUMBERS = ("{}", "{}", "{}", "{}", "[{}]", "({})", "- {} -")


class Composition:
    def __init__(
        self,
        sheet: Sheet,
        setters: Sequence[Setter],
        guest: Setter | None,
        is_plain: bool,
        is_dictionary: bool,
    ) -> None:
        """Setters take turns by column, or else by passage."""
        self._sheet = sheet
        self._rng = sheet.rng
        self._setters = setters
        self._is_plain = is_plain
        self._is_dictionary = is_dictionary
        self._entry = sheet.rng.choice((passages.entry, passages.entry, passages.gloss))
        self._design = Design.any(sheet.rng, setters[0], guest, is_plain)

    def fill(self) -> None:
        rows, columns = self._sheet.ink.shape
        is_wide = columns > 30 * self._sheet.height
        if self._is_plain or not is_wide or self._rng.random() > 0.15:
            self._page(Area(0, 0, columns, rows))
            return
        # Facing pages, with the shadow of the binding between them
        self._page(Area(0, 0, columns / 2, rows))
        self._page(Area(columns / 2, 0, columns / 2, rows))
        from_binding = abs(np.arange(columns) - columns / 2) / self._sheet.height
        shadow = self._rng.uniform(60, 255) * np.exp(-from_binding / between(self._rng, 0.1, 1.5))
        np.maximum(self._sheet.pictures, shadow.astype(np.uint8), out=self._sheet.pictures)

    def _page(self, leaf: Area) -> None:
        rng, height = self._rng, self._sheet.height
        left, right = (leaf.width * rng.uniform(0.01, 0.16) for _ in range(2))
        top, bottom = (leaf.depth * rng.uniform(0.01, 0.16) for _ in range(2))
        area = Area(leaf.left + left, top, leaf.width - left - right, leaf.depth - top - bottom)
        if rng.random() < 0.2:
            area = self._frame(area)
        if area.depth > 8 * height and rng.random() < 0.5:
            area = self._head(area)
        if area.depth > 8 * height and rng.random() < 0.4:
            area = self._foot(area)
        if not self._is_plain and area.width > 18 * height and rng.random() < 0.3:
            area = self._side_notes(area)
        self._columns(area)

    def _frame(self, area: Area) -> Area:
        right, bottom = area.left + area.width, area.top + area.depth
        corners = [(area.left, area.top), (right, area.top), (right, bottom), (area.left, bottom)]
        for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
            self._sheet.rule(start, end)
        inset = self._sheet.height * self._rng.uniform(0.2, 1)
        return Area(
            area.left + inset, area.top + inset, area.width - 2 * inset, area.depth - 2 * inset
        )

    def _head(self, area: Area) -> Area:
        """Set a running head or a title, and return what is left below it."""
        sheet, rng = self._sheet, self._rng
        height = min(sheet.height * rng.choice((0.85, 1, between(rng, 1.2, 5))), area.width / 6)
        middle = area.top + height / 2
        box = (area.left + 0.2 * area.width, middle, 0.6 * area.width)
        sheet.put(self._setters[0], box, height, 0.5)
        if height <= sheet.height and area.width > 16 * height:
            self._page_number(area, middle, rng.choice((0, 1)))
        if rng.random() < 0.4:
            y = middle + 0.7 * height
            sheet.rule((area.left, y), (area.left + area.width, y))
        used = height + sheet.height * rng.uniform(0.5, 2)
        return replace(area, top=area.top + used, depth=area.depth - used)

    def _foot(self, area: Area) -> Area:
        middle = area.top + area.depth - self._sheet.height / 2
        self._page_number(area, middle, self._rng.choice((0, 0.5, 0.5, 1)))
        return replace(area, depth=area.depth - self._sheet.height * self._rng.uniform(1.6, 5))

    def _page_number(self, area: Area, middle: float, align: float) -> None:
        setter = self._setters[0]
        line = setter.line_of([setter.page_number(self._rng.choice(PAGE_NUMBERS))], 0)
        height = self._sheet.height * self._rng.uniform(0.8, 1.1)
        self._sheet.fit(line, (area.left, middle, area.width), height, align)

    def _side_notes(self, area: Area) -> Area:
        """Set notes or line numbers close beside the text, and return what is left for that."""
        sheet, rng, setter = self._sheet, self._rng, self._setters[0]
        are_numbers = rng.random() < 0.3
        width = sheet.height * (2 if are_numbers else rng.uniform(3.5, 6))
        used = width + sheet.height * between(rng, 0.45, 1.5)
        is_left = rng.random() < 0.5
        left = area.left if is_left else area.left + area.width - width
        align = rng.choice((0, 1, 1)) if is_left else 0
        height = sheet.height * rng.uniform(0.6, 0.9)
        pitch = sheet.height * sheet.leading
        y = area.top + pitch * (rng.randint(0, 4) + 0.5)
        while y < area.top + area.depth - 5 * height:
            if are_numbers:
                sheet.fit(setter.line_of([setter.number("{}")], 0), (left, y, width), height, align)
            else:
                for row in range(rng.randint(1, 4)):
                    sheet.put(setter, (left, y + 1.15 * height * row, width), height, align)
            y += pitch * rng.randint(5, 9)
        return replace(area, left=area.left + used * is_left, width=area.width - used)

    def _columns(self, area: Area) -> None:
        sheet, rng = self._sheet, self._rng
        most = int(area.width / sheet.height / NARROWEST_COLUMN)
        if most < 2:
            count = 1
        elif self._is_dictionary:
            count = rng.randint(2, min(most, 3))
        else:
            count = 1 if rng.random() < 0.4 else rng.randint(max(most // 3, 2), most)
        is_ruled = rng.random() < (0.55 if self._is_dictionary else 0.35)
        narrowest = 0.35 if is_ruled else max(0.55, 1.4 * self._setters[0].gap)
        gutter = sheet.height * between(rng, narrowest, 1.3 if self._is_dictionary else 3.5)
        width = (area.width + gutter) / count - gutter
        for number in range(count):
            left = area.left + number * (width + gutter)
            if is_ruled and number:
                x = left - gutter / 2
                sheet.rule((x, area.top), (x, area.top + area.depth))
            own = [self._setters[number % len(self._setters)]] if count > 1 else self._setters
            self._column(own, replace(area, left=left, width=width))

    def _column(self, setters: Sequence[Setter], area: Area) -> None:
        sheet, rng = self._sheet, self._rng
        weights: dict[Passage, float]
        if self._is_dictionary:
            weights = {self._entry: 1}
        elif self._is_plain:
            weights = PLAIN
        else:
            weights = {kind: most * rng.random() for kind, most in VARIED.items()}
        for setter in cycle(setters):
            passage = rng.choices([*weights], [*weights.values()])[0]
            used = passage(sheet, setter, area, self._design) or sheet.height
            if not self._is_dictionary:  # whose columns keep in step, which hides their gutter best
                used += sheet.height * rng.choice((0, 0, rng.uniform(0, 1.5)))
            area = replace(area, top=area.top + used, depth=area.depth - used)
            if area.depth < sheet.height:
                return
