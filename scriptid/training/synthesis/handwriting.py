"""Redraw type as handwriting: vary each letter, trace it with a pen, and join it to the next."""

from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis.alphabets import JOINING
from scriptid.training.synthesis.noise import between, field, grid, warp
from scriptid.training.synthesis.pen import Path, Pen, paths_of

HEADLINED = {"Deva", "Beng", "Guru"}
CURSIVE = {"Latn", "Cyrl", "Armn", "Grek", "Geor"}
# These have letters that are open enough for a wide nib.
OPEN = {"Latn", "Latf", "Cyrl", "Grek", "Copt", "Armn", "Hebr", "Ethi", "Deva", "Syrc", "Arab"}
# A brush, and Nastaliq's pen, swell and taper as no nib here does, so the font's strokes are kept.
TAPERED = {"Aran", "Hans", "Hant", "Jpan", "Tibt", "Mong"}
MARGIN = 10  # pixels around a word, into which its strokes may move
SHORTEST_LETTER = 24  # points of a path. Anything shorter is a dot or an accent


@dataclass(frozen=True)
class Hand:
    """One writer's habits."""

    pen: Pen | None  # None keeps the font's own strokes
    slant: float = 0
    unevenness: float = 0  # about 0.5 in a scribe's book hand, and 1.5 in a scrawl
    rounding: float = 1  # see `paths_of`
    spacing: float | None = None  # pixels between letters. None keeps the font's own joins
    joins: float = 0  # the share of letters that are joined to the next
    drops_headline: bool = False

    @classmethod
    def running(cls, rng: Random, script: str) -> "Hand":
        """Return an everyday hand, of letters and notebooks."""
        pressure = rng.uniform(0, 0.5)
        if rng.random() < (0.4 if script in TAPERED else 0.12):
            pen = None
        elif rng.random() < 0.25:
            pen = Pen.broad(rng, between(rng, 2.6, 5), pressure)
        else:
            pen = Pen.round(between(rng, 1.35, 3.9), pressure)
        is_joined = script in CURSIVE and rng.random() < 0.6
        leaning = rng.choice((0, 0.25, 0.55)) if script in CURSIVE else 0.05
        return cls(
            pen=pen,
            slant=rng.gauss(leaning, 0.17),
            unevenness=rng.uniform(0.7, 2),
            rounding=between(rng, 1.2, 3.6 if script in OPEN else 2.4),
            spacing=_spacing(rng, script, widest=rng.choice((3, 5, 7, 12))),
            joins=rng.uniform(0.5, 1) if is_joined else 0,
            drops_headline=script in HEADLINED and rng.random() < 0.35,
        )

    @classmethod
    def formal(cls, rng: Random, script: str) -> "Hand":
        """Return a scribe's even book hand."""
        widest = 8 if script in OPEN else 5.2
        if rng.random() < (0.6 if script in TAPERED else 0.35):
            pen = None
        elif rng.random() < 0.75:
            pen = Pen.broad(rng, between(rng, 3.5, widest), rng.uniform(0, 0.4))
        else:
            pen = Pen.round(between(rng, 2.4, 4.6), rng.uniform(0, 0.4))
        leaning = rng.choice((0, 0.3)) if script in ("Armn", "Geor") else 0.02
        return cls(
            pen=pen,
            slant=rng.gauss(leaning, 0.09),
            unevenness=rng.uniform(0.4, 0.9),
            rounding=rng.uniform(0.8, 1.8),
            spacing=_spacing(rng, script, widest=3),
            joins=0.6 if script in ("Grek", "Latn") and rng.random() < 0.3 else 0,
        )

    @classmethod
    def stylus(cls, rng: Random, script: str) -> "Hand":
        """Return plain, round lines, such as a stylus leaves on a palm leaf or a tablet."""
        return cls(
            pen=Pen.round(between(rng, 1.7, 3.4)),
            slant=rng.gauss(0.03, 0.12),
            unevenness=rng.uniform(0.6, 1.7),
            rounding=rng.uniform(1.3, 2.6),
            spacing=_spacing(rng, script, widest=5),
        )

    @classmethod
    def punchcutter(cls, rng: Random, script: str) -> "Hand":
        """Return a hand that never varies, which so turns one font into another typeface."""
        if rng.random() < 0.75:
            pen = Pen.broad(rng, between(rng, 2.6, 6 if script in OPEN else 4.5))
        else:
            pen = Pen.round(between(rng, 1.6, 4.2))
        return cls(pen, rounding=rng.uniform(0.6, 1.2))

    def with_own_joins(self) -> "Hand":
        return replace(self, spacing=None, joins=self.joins / 2)

    def vary(self, letter: np.ndarray, rng: Random) -> tuple[np.ndarray, int]:
        """Return a letter with a size and a tilt of its own, and how far its top has moved."""
        letter = cv2.copyMakeBorder(letter, MARGIN, MARGIN, MARGIN, MARGIN, cv2.BORDER_CONSTANT)
        rows, columns = letter.shape
        change = np.reshape([rng.gauss(0, 0.07 * self.unevenness) for _ in range(4)], (2, 2))
        change[1, 0] *= min(1, 45 / columns)  # a wide letter would swing out of its line
        middle = np.array([columns, rows]) / 2
        shift = -change @ middle + (0, rng.gauss(0, self.unevenness))
        matrix = np.column_stack([np.eye(2) + change, shift])
        return _cropped(cv2.warpAffine(letter, matrix, (columns, rows)))

    def write(self, word: np.ndarray, rng: Random) -> tuple[np.ndarray, int]:
        """Return a word rewritten, and how far its top has moved."""
        side = MARGIN + int(abs(self.slant) * len(word) / 2)
        ink = cv2.copyMakeBorder(word, MARGIN, MARGIN, side, side, cv2.BORDER_CONSTANT)
        if self.drops_headline:
            row = int(ink.sum(axis=1).argmax())
            ink[row - 2 : row + 3, field(rng, (1, ink.shape[1]), 1, 9)[0] > -0.2] = 0
        if self.pen:
            paths = paths_of(ink, self.rounding)
            ink = self.pen.draw(paths + self._ligatures(paths, rng), ink.shape, rng)
        if self.unevenness:
            ink = self._bent(ink, rng)
        ink, top = _cropped(ink)
        return ink, top + round(rng.gauss(0, self.unevenness))

    def _bent(self, ink: np.ndarray, rng: Random) -> np.ndarray:
        def sway() -> np.ndarray:
            return 1.5 * field(rng, ink.shape, 24) + 0.35 * field(rng, ink.shape, 11)

        _, y = grid(ink.shape)
        slant = np.float32(self.slant + rng.gauss(0, 0.04 * self.unevenness))
        across = self.unevenness * sway() + slant * (y - len(ink) / 2)
        return warp(ink, across, self.unevenness * sway())

    def _ligatures(self, paths: list[Path], rng: Random) -> list[Path]:
        """Return curves that lead from the foot of a letter up to the start of the next."""
        if not self.joins:
            return []
        letters = sorted(
            (p for p in paths if len(p) > SHORTEST_LETTER), key=lambda p: p[:, 0].min()
        )
        along = np.linspace(0, 1, 8)[:, None]
        curves = []
        last = None
        for letter in letters:
            if last is not None and letter[:, 0].max() <= last[:, 0].max():
                continue  # the inside of a loop
            if last is not None and rng.random() < self.joins:
                start = last[(last @ (2, 0.7)).argmax()]
                end = letter[(letter @ (2, rng.uniform(0, 0.6))).argmin()]
                sag = (start + end) / 2 + (1, rng.uniform(0, 7))
                curve = (1 - along) ** 2 * start + 2 * along * (1 - along) * sag + along**2 * end
                curves.append(np.concatenate([curve, curve[::-1]]))
            last = letter
        return curves


def _spacing(rng: Random, script: str, widest: float) -> float | None:
    if script in JOINING or rng.random() < 0.15:
        return None
    if script in HEADLINED and rng.random() < 0.7:  # each letter's headline meets the next
        return rng.uniform(-4, -1)
    return rng.uniform(0, widest)


def _cropped(ink: np.ndarray) -> tuple[np.ndarray, int]:
    left, top, width, height = cv2.boundingRect(ink)
    return ink[top : top + height, left : left + width], top - MARGIN
