"""Lay out a page: its margins, running head, page number, side notes and columns."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, pairwise

import numpy as np

from scriptid.training.synthesis import passages, tables
from scriptid.training.synthesis.design import choose_design
from scriptid.training.synthesis.layout import CENTRE, LEFT, RIGHT, Area, Sheet, Slot
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.passages import Passage
from scriptid.training.synthesis.sampling import weighted_choice
from scriptid.training.synthesis.typeset import Setter

# The weight of each kind of passage on a page of plain prose
PLAIN: dict[Passage, float] = {passages.paragraph: 10, passages.verse: 1, passages.heading: 1}
# On other pages, each column draws its own weights, from 0 up to these.
VARIED: dict[Passage, float] = {
    passages.paragraph: 14,
    passages.verse: 3,
    passages.heading: 3,
    passages.illustration: 4,
    tables.table: 3,
    tables.chart: 0.7,
    tables.contents: 2.5,
    passages.divider: 1.5,
    passages.blank_space: 2,
}
ENTRIES = (passages.dictionary_entry, passages.dictionary_entry, passages.glossary_entry)
NARROWEST_COLUMN = 11  # line heights
PAGE_NUMBERS = ("{}", "{}", "{}", "{}", "[{}]", "({})", "- {} -")


class Composition:
    """Fills a sheet. Each method that sets a part of the page returns the area that is left."""

    def __init__(
        self,
        sheet: Sheet,
        setters: Sequence[Setter],
        guest: Setter | None,
        *,
        is_plain: bool,
        is_dictionary: bool,
    ) -> None:
        """The setters take turns by column, or else by passage. `guest` sets foreign words."""
        self._sheet = sheet
        self._rng = sheet.rng
        self._line_height = sheet.line_height
        self._setters = setters
        self._main_setter = setters[0]
        self._is_plain = is_plain
        self._is_dictionary = is_dictionary
        self._entry = sheet.rng.choice(ENTRIES)
        self._design = choose_design(sheet.rng, self._main_setter, guest, is_plain)

    def fill(self) -> None:
        """Fill the sheet with one page, or sometimes with two that face each other."""
        height, width = self._sheet.ink.shape
        is_wide = width > 30 * self._line_height
        if self._is_plain or not is_wide or self._rng.random() > 0.15:
            self._page(Area(left=0, top=0, width=width, height=height))
            return
        self._page(Area(left=0, top=0, width=width / 2, height=height))
        self._page(Area(left=width / 2, top=0, width=width / 2, height=height))
        self._shadow_of_binding()

    def _shadow_of_binding(self) -> None:
        pictures = self._sheet.pictures
        width = pictures.shape[1]
        from_binding = abs(np.arange(width) - width / 2) / self._line_height
        darkest = self._rng.uniform(60, 255)
        shadow = darkest * np.exp(-from_binding / between(self._rng, 0.1, 1.5))
        np.maximum(pictures, shadow.astype(np.uint8), out=pictures)

    def _page(self, page: Area) -> None:
        """Fill one page: first its margins and what stands around the text, then the columns."""
        rng = self._rng
        area = self._margins(page)
        if rng.random() < 0.2:
            area = self._frame(area)
        if area.height > 8 * self._line_height and rng.random() < 0.5:
            area = self._header(area)
        if area.height > 8 * self._line_height and rng.random() < 0.4:
            area = self._footer(area)
        if not self._is_plain and area.width > 18 * self._line_height and rng.random() < 0.3:
            area = self._side_notes(area)
        self._columns(area)

    def _margins(self, page: Area) -> Area:
        """Return what is left of the page inside random margins."""
        left, right = (page.width * self._rng.uniform(0.01, 0.16) for _ in range(2))
        top, bottom = (page.height * self._rng.uniform(0.01, 0.16) for _ in range(2))
        return Area(
            left=page.left + left,
            top=page.top + top,
            width=page.width - left - right,
            height=page.height - top - bottom,
        )

    def _frame(self, area: Area) -> Area:
        """Rule a frame around the area, and return what is left inside it."""
        corners = [
            (area.left, area.top),
            (area.right, area.top),
            (area.right, area.bottom),
            (area.left, area.bottom),
        ]
        for start, end in pairwise([*corners, corners[0]]):
            self._sheet.rule(start, end)
        inset = self._line_height * self._rng.uniform(0.2, 1)
        return Area(
            left=area.left + inset,
            top=area.top + inset,
            width=area.width - 2 * inset,
            height=area.height - 2 * inset,
        )

    def _header(self, area: Area) -> Area:
        """Set a title, or a running head with a page number, perhaps over a rule."""
        rng = self._rng
        size = rng.choice((0.85, 1, between(rng, 1.2, 5)))
        height = min(self._line_height * size, area.width / 6)
        middle = area.top + height / 2
        slot = Slot(area.left + 0.2 * area.width, middle, 0.6 * area.width)
        self._sheet.put(self._main_setter, slot, height, align=CENTRE)
        if height <= self._line_height and area.width > 16 * height:
            self._page_number(area, middle, align=rng.choice((LEFT, RIGHT)))
        if rng.random() < 0.4:
            y = middle + 0.7 * height
            self._sheet.rule((area.left, y), (area.right, y))
        return area.without_top(height + self._line_height * rng.uniform(0.5, 2))

    def _footer(self, area: Area) -> Area:
        middle = area.bottom - self._line_height / 2
        self._page_number(area, middle, align=self._rng.choice((LEFT, CENTRE, CENTRE, RIGHT)))
        return replace(area, height=area.height - self._line_height * self._rng.uniform(1.6, 5))

    def _page_number(self, area: Area, middle: float, align: float) -> None:
        setter = self._main_setter
        line = setter.line_of([setter.page_number(self._rng.choice(PAGE_NUMBERS))])
        height = self._line_height * self._rng.uniform(0.8, 1.1)
        self._sheet.fit(line, Slot(area.left, middle, area.width), height, align=align)

    def _side_notes(self, area: Area) -> Area:
        """Set notes or line numbers close beside the text."""
        sheet = self._sheet
        rng = self._rng
        setter = self._main_setter
        are_numbers = rng.random() < 0.3
        width = self._line_height * (2 if are_numbers else rng.uniform(3.5, 6))
        gap = self._line_height * between(rng, 0.45, 1.5)
        is_on_left = rng.random() < 0.5
        left = area.left if is_on_left else area.right - width
        align = rng.choice((LEFT, RIGHT, RIGHT)) if is_on_left else LEFT
        height = self._line_height * rng.uniform(0.6, 0.9)
        text_pitch = self._line_height * sheet.leading
        y = area.top + text_pitch * (rng.randint(0, 4) + 0.5)
        while y < area.bottom - 5 * height:
            if are_numbers:
                number = setter.line_of([setter.number("{}")])
                sheet.fit(number, Slot(left, y, width), height, align=align)
            else:
                for row in range(rng.randint(1, 4)):
                    slot = Slot(left, y + 1.15 * height * row, width)
                    sheet.put(setter, slot, height, align=align)
            y += text_pitch * rng.randint(5, 9)
        used = width + gap
        text_left = area.left + used if is_on_left else area.left
        return replace(area, left=text_left, width=area.width - used)

    def _columns(self, area: Area) -> None:
        """Fill the area with one or more columns, which may have rules between them."""
        count = self._choose_column_count(area)
        is_ruled = self._rng.random() < (0.55 if self._is_dictionary else 0.35)
        # Without a rule, a gutter must be plainly wider than the space between words.
        narrowest_gutter = 0.35 if is_ruled else max(0.55, 1.4 * self._main_setter.gap)
        widest_gutter = 1.3 if self._is_dictionary else 3.5
        gutter = self._line_height * between(self._rng, narrowest_gutter, widest_gutter)
        width = (area.width + gutter) / count - gutter
        for number in range(count):
            left = area.left + number * (width + gutter)
            if is_ruled and number > 0:
                x = left - gutter / 2
                self._sheet.rule((x, area.top), (x, area.bottom))
            setters = [self._setters[number % len(self._setters)]] if count > 1 else self._setters
            self._column(setters, replace(area, left=left, width=width))

    def _choose_column_count(self, area: Area) -> int:
        most = int(area.width / self._line_height / NARROWEST_COLUMN)
        if most < 2:
            return 1
        if self._is_dictionary:
            return self._rng.randint(2, min(most, 3))
        return 1 if self._rng.random() < 0.4 else self._rng.randint(max(most // 3, 2), most)

    def _column(self, setters: Sequence[Setter], area: Area) -> None:
        """Fill a column from the top with random passages, each set by the next of `setters`."""
        rng = self._rng
        weights = self._choose_passage_weights()
        for setter in cycle(setters):
            passage = weighted_choice(rng, weights)
            # A passage that found no room takes up a line, so that the column is sure to end.
            used = passage(self._sheet, setter, area, self._design) or self._line_height
            # A dictionary's columns keep their lines level, which makes the gutter hardest to see.
            if not self._is_dictionary:
                used += self._line_height * rng.choice((0, 0, rng.uniform(0, 1.5)))
            area = area.without_top(used)
            if area.height < self._line_height:
                return

    def _choose_passage_weights(self) -> dict[Passage, float]:
        if self._is_dictionary:
            return {self._entry: 1}
        if self._is_plain:
            return PLAIN
        return {passage: most * self._rng.random() for passage, most in VARIED.items()}
