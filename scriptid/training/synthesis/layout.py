"""Lay lines out on a clean sheet: columns, headings, tables, pictures and rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.pictures import picture
from scriptid.training.synthesis.typeset import LINE_HEIGHT, SetLine, Setter, paste, scaled

CENTERLINE_POINTS = 9


@dataclass(frozen=True)
class PlacedLine:
    """A line on a page. Its centerline is points (x, y) along its middle."""

    centerline: np.ndarray
    height: float
    line: SetLine


class Sheet:
    """Ink, and the lines that were set in it."""

    def __init__(self, shape: tuple[int, int], rng: Random, height: float) -> None:
        self.rng, self.height = rng, height
        self.ink = np.zeros(shape, np.uint8)
        self.pictures = np.zeros(shape, np.uint8)
        self.lines: list[PlacedLine] = []
        self.leading = rng.choice(
            (rng.uniform(0.9, 1.3), rng.uniform(1.1, 1.6), between(rng, 1, 2.6))
        )
        self.stretch = between(rng, 0.85, 1.2)
        self.justified = rng.random() < 0.6
        self.dictionary = False  # narrow columns of entries with hanging indents

    def put(
        self,
        setter: Setter,
        box: tuple[float, float, float],
        height: float,
        align: float = 0,
        guest: Setter | None = None,
        justify: bool = False,
        digits: float = 0.03,
    ) -> float:
        """Set one line in a box (left, middle, width), and return its right end."""
        left, middle, width = box
        down = height / LINE_HEIGHT
        line = setter.line(width / down / self.stretch, guest, justify, digits)
        across = down * self.stretch
        natural = line.ink.shape[1] * across
        if natural > width * 1.4 and self.lines:
            return left
        if natural > width or (justify and natural > (0.7 if self.dictionary else 0.85) * width):
            across *= width / natural
        x = left + align * (width - round(line.ink.shape[1] * across))
        return self.place(line, x, middle, across, down)

    def place(self, line: SetLine, x: float, middle: float, across: float, down: float) -> float:
        """Paste a line, scaled by `across` and `down`, and return its right end."""
        ink = scaled(line.ink, across, down)
        paste(self.ink, ink, round(x), round(middle - (line.top + line.bottom) / 2 * down))
        centerline = np.linspace((x, middle), (x + ink.shape[1], middle), CENTERLINE_POINTS)
        self.lines.append(PlacedLine(centerline, (line.bottom - line.top) * down, line))
        return x + ink.shape[1]

    def rule(self, start: tuple[float, float], end: tuple[float, float], tone: int = 255) -> None:
        pen = max(1, round(self.height * self.rng.uniform(0.03, 0.1)))
        a, b = ((round(x), round(y)) for x, y in (start, end))
        cv2.line(self.pictures, a, b, tone, pen)

    def fill(self, setters: Sequence[Setter], guest: Setter | None, plain: bool) -> None:
        """Fill the sheet. Setters take turns by column, or else by paragraph or line."""
        rng, height = self.rng, self.height
        rows, columns = self.ink.shape
        left, right, top, bottom = (rng.uniform(0.01, 0.16) for _ in range(4))
        x0, x1, y0, y1 = left * columns, (1 - right) * columns, top * rows, (1 - bottom) * rows
        if rng.random() < 0.25:
            for a, b in ((x0, x1), (x1, x0)):
                self.rule((a, y0), (a, y1))
                self.rule((a, y0 if a < b else y1), (b, y0 if a < b else y1))
            inset = height * rng.uniform(0.2, 1)
            x0, x1, y0, y1 = x0 + inset, x1 - inset, y0 + inset, y1 - inset
        if rng.random() < 0.5 and y1 - y0 > 8 * height:
            y0 = self._head(setters[0], x0, x1, y0)
        if x0 > 4 * height and rng.random() < 0.3:
            for y in np.arange(y0, y1, height * self.leading * rng.randint(2, 9)):
                self.put(setters[0], (0, y, x0 - height), height * 0.8, 1, digits=rng.random())
        most = int((x1 - x0) / height / 11)
        count = 1 if most < 2 or rng.random() < 0.3 else rng.randint(max(most // 3, 2), most)
        ruled = rng.random() < (0.55 if self.dictionary else 0.35)
        narrowest = 0.35 if ruled else max(0.55, 1.4 * setters[0].gap)
        gutter = height * between(rng, narrowest, 1.3 if self.dictionary else 3.5)
        count = min(max(count, 2), most, 3) or 1 if self.dictionary else count
        width = (x1 - x0 + gutter) / count - gutter
        for number in range(count):
            x = x0 + number * (width + gutter)
            if ruled and number:
                self.rule((x - gutter / 2, y0), (x - gutter / 2, y1))
            turn = [setters[number % len(setters)]] if count > 1 else setters
            self._column(turn, guest, (x, y0, width, y1), plain)

    def _head(self, setter: Setter, x0: float, x1: float, y: float) -> float:
        rng, width = self.rng, x1 - x0
        height = min(self.height * rng.choice((0.85, 1, between(rng, 1.2, 5))), width / 6)
        y += height / 2
        self.put(setter, (x0 + width * 0.2, y, width * 0.6), height, 0.5)
        if height <= self.height:
            self.put(
                setter, (rng.choice((x0, x1 - 2.5 * height)), y, 2.5 * height), height, digits=1
            )
        if rng.random() < 0.4:
            self.rule((x0, y + height * 0.7), (x1, y + height * 0.7))
        return y + height / 2 + self.height * rng.uniform(0.5, 2)

    def _column(
        self,
        setters: Sequence[Setter],
        guest: Setter | None,
        box: tuple[float, float, float, float],
        plain: bool,
    ) -> None:
        rng = self.rng
        x, y, width, bottom = box
        kinds: Sequence[str] = (
            "prose",
            "verse",
            "heading",
            "picture",
            "table",
            "contents",
            "space",
        )
        weights: Sequence[float] = (
            (10, 1, 1, 0, 0, 0, 0) if plain else [n * rng.random() for n in (14, 3, 3, 4, 2, 1, 2)]
        )
        if self.dictionary:
            kinds, weights = ("entry",), (1,)
        turn, lined = 0, rng.random() < (0.35 if setters[0].hand or setters[0].column else 0.03)
        tone, longest = rng.randint(50, 255), rng.choice((3, 6, 20))
        while y + self.height < bottom:
            kind, setter = rng.choices(kinds, weights)[0], setters[turn % len(setters)]
            turn += 1
            if kind in {"picture", "space"}:
                depth = min(between(rng, 1.5, 25) * self.height, bottom - y)
                if kind == "picture" and min(depth, width) > 8:
                    wide = width * rng.choice((1, rng.uniform(0.3, 1)))
                    art = picture(rng, (int(depth), int(wide)))
                    paste(self.pictures, art, int(x + (width - wide) / 2), int(y))
                y += depth + self.height * 0.4
                continue
            sizes = {"heading": [between(rng, 1, 2.8)], "entry": [1.0]}
            height = self.height * rng.choice(sizes.get(kind, [1, 1, 1, 1, 0.8]))
            pitch = height * (max(self.leading, 1.3) if kind == "table" else self.leading)
            count = rng.randint(1, {"heading": 2, "entry": longest}.get(kind, 12))
            cells = max(1, min(rng.randint(2, 6), int(width / height / 5)))
            grid = rng.random() < 0.6
            for number in range(count):
                if y + height > bottom:
                    return
                row = (x, y + pitch / 2, width)
                if kind == "table":
                    self._table_row(setter, row, height, cells, pitch * grid)
                elif kind == "contents":
                    self._contents_row(setter, row, height)
                else:
                    self._text_row(setter, guest, row, height, kind, number / max(count - 1, 1))
                y += pitch
                if lined:
                    under = y - (0 if setter.column else (pitch - height * 0.6) / 2)
                    self.rule((x, under), (x + width, under), tone)
            if not self.dictionary:  # whose columns keep in step, which hides their gutter best
                y += height * rng.choice((0, 0, rng.uniform(0, 1.5)))

    def _text_row(
        self,
        setter: Setter,
        guest: Setter | None,
        row: tuple[float, float, float],
        height: float,
        kind: str,
        progress: float,
    ) -> None:
        x, y, width = row
        indented = kind == "verse" or (progress == 0) != (kind == "entry")
        indent = min(height * (0.9 if kind == "entry" else 1.5), width / 4) * indented
        whole = kind in ("prose", "entry") and progress < 1
        length = (width - indent) * (1 if whole else self.rng.uniform(0.2, 1))
        start = x + ((width - length) / 2 if kind == "heading" else indent)
        self.put(
            setter,
            (start, y, length),
            height,
            0,
            guest,
            whole and (self.justified or self.dictionary),
        )

    def _table_row(
        self,
        setter: Setter,
        row: tuple[float, float, float],
        height: float,
        cells: int,
        pitch: float,
    ) -> None:
        x, y, width = row
        for cell in range(cells):
            left, wide = x + cell * width / cells, width / cells
            room = wide - height * (0.7 if pitch else 2)
            if room > height:
                self.put(
                    setter, (left + height * 0.3, y, room * 0.9), height, digits=0.6 * (cell % 2)
                )
            if pitch:
                self.rule((left, y - pitch / 2), (left, y + pitch / 2))
                self.rule((left, y + pitch / 2), (left + wide, y + pitch / 2))

    def _contents_row(self, setter: Setter, row: tuple[float, float, float], height: float) -> None:
        x, y, width = row
        end = self.put(setter, (x, y, width * self.rng.uniform(0.2, 0.6)), height)
        for dot in np.arange(end + height, x + width - 3 * height, height * 0.6):
            self.rule((dot, y + height / 4), (dot + height / 16, y + height / 4))
        if width > 10 * height:
            self.put(setter, (x + width - 2.2 * height, y, 2.2 * height), height, 1, digits=1)
