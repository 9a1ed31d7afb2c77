"""Redraw type as handwriting: vary each letter, trace it with a pen, and join it to the next."""

from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis.alphabets import JOINING
from scriptid.training.synthesis.ink import cropped
from scriptid.training.synthesis.noise import between, field, pixel_grid
from scriptid.training.synthesis.pen import Pen, PenPath, paths_of

HEADLINED = {"Deva", "Beng", "Guru"}  # their letters hang from a horizontal stroke
CURSIVE = {
    "Latn",
    "Cyrl",
    "Armn",
    "Grek",
    "Geor",
}  # their handwriting may join letters that type parts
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
    slant: float = 0  # pixels to the right for each pixel of height
    unevenness: float = 0  # about 0.5 in a scribe's book hand, and 1.5 in a scrawl
    rounding: float = 1  # the length, in pixels, over which the pen cuts corners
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
    def book(cls, rng: Random, script: str) -> "Hand":
        """Return a scribe's even book hand."""
        widest_nib = 8 if script in OPEN else 5.2
        if rng.random() < (0.6 if script in TAPERED else 0.35):
            pen = None
        elif rng.random() < 0.75:
            pen = Pen.broad(rng, between(rng, 3.5, widest_nib), rng.uniform(0, 0.4))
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
        """Return a hand that never varies. It turns a font into a different typeface."""
        if rng.random() < 0.75:
            pen = Pen.broad(rng, between(rng, 2.6, 6 if script in OPEN else 4.5))
        else:
            pen = Pen.round(between(rng, 1.6, 4.2))
        return cls(pen, rounding=rng.uniform(0.6, 1.2))

    def keeping_joins(self) -> "Hand":
        """Return this hand for a font whose letters are joined already."""
        return replace(self, spacing=None, joins=self.joins / 2)

    def vary(self, letter: np.ndarray, rng: Random) -> tuple[np.ndarray, int]:
        """Return a letter with a size and a tilt of its own, and the rows that its top sank."""
        letter = np.pad(letter, MARGIN)
        rows, columns = letter.shape
        distortion = np.reshape([rng.gauss(0, 0.07 * self.unevenness) for _ in range(4)], (2, 2))
        distortion[1, 0] *= min(1, 45 / columns)  # or a wide letter would swing out of its line
        centre = np.array([columns, rows]) / 2
        drop = rng.gauss(0, self.unevenness)
        shift = -distortion @ centre + (0, drop)  # so that it is distorted about its centre
        matrix = np.column_stack([np.eye(2) + distortion, shift])
        ink, first_row = cropped(cv2.warpAffine(letter, matrix, (columns, rows)))
        return ink, first_row - MARGIN

    def write(self, word: np.ndarray, rng: Random) -> tuple[np.ndarray, int]:
        """Return a word's ink as this hand writes it, and how far its top has moved."""
        side_margin = MARGIN + int(abs(self.slant) * len(word) / 2)
        ink = np.pad(word, ((MARGIN, MARGIN), (side_margin, side_margin)))
        if self.drops_headline:
            _erase_most_of_headline(ink, rng)
        if self.pen:
            paths = paths_of(ink, self.rounding)
            ink = self.pen.draw(paths + self._joining_strokes(paths, rng), ink.shape, rng)
        if self.unevenness:
            ink = self._slanted_and_bent(ink, rng)
        ink, first_row = cropped(ink)
        drop = round(rng.gauss(0, self.unevenness))
        return ink, first_row - MARGIN + drop

    def _slanted_and_bent(self, ink: np.ndarray, rng: Random) -> np.ndarray:
        """Return the ink leaning at this hand's slant, and warped as much as the hand is uneven."""

        def wobble() -> np.ndarray:
            noise = 1.5 * field(rng, ink.shape, 24) + 0.35 * field(rng, ink.shape, 11)
            return self.unevenness * noise

        x, y = pixel_grid(ink.shape)
        slant = np.float32(self.slant + rng.gauss(0, 0.04 * self.unevenness))
        x_shift = wobble() + slant * (y - len(ink) / 2)
        y_shift = wobble()
        return cv2.remap(ink, x + x_shift, y + y_shift, cv2.INTER_LINEAR)

    def _joining_strokes(self, paths: list[PenPath], rng: Random) -> list[PenPath]:
        """Return strokes that join some of a word's letters to the next."""
        if not self.joins:
            return []
        return [
            _joining_stroke(letter, next_letter, rng)
            for letter, next_letter in pairwise(_letters_among(paths))
            if rng.random() < self.joins
        ]


def _letters_among(paths: list[PenPath]) -> list[PenPath]:
    """Return the paths from left to right, without dots, accents and the insides of loops."""
    long_paths = [path for path in paths if len(path) > SHORTEST_LETTER]
    letters: list[PenPath] = []
    for path in sorted(long_paths, key=lambda path: path[:, 0].min()):
        if not letters or path[:, 0].max() > letters[-1][:, 0].max():
            letters.append(path)
    return letters


def _joining_stroke(letter: PenPath, next_letter: PenPath, rng: Random) -> PenPath:
    """Return a sagging curve from a letter's lower right to the next one's left, and back."""
    start = _furthest_point(letter, direction=(2, 0.7))
    end = _furthest_point(next_letter, direction=(-2, -rng.uniform(0, 0.6)))
    control = (start + end) / 2 + (1, rng.uniform(0, 7))
    t = np.linspace(0, 1, 8)[:, None]
    bezier = (1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end
    return np.concatenate([bezier, bezier[::-1]])


def _furthest_point(path: PenPath, direction: tuple[float, float]) -> np.ndarray:
    return path[(path @ direction).argmax()]


def _erase_most_of_headline(ink: np.ndarray, rng: Random) -> None:
    headline = int(ink.sum(axis=1).argmax())
    is_erased = field(rng, (1, ink.shape[1]), stretch=9)[0] > -0.2
    ink[headline - 2 : headline + 3, is_erased] = 0


def _spacing(rng: Random, script: str, widest: float) -> float | None:
    """Return the pixels to leave between letters, or None to keep the font's own spacing."""
    if script in JOINING or rng.random() < 0.15:
        return None
    if script in HEADLINED and rng.random() < 0.7:  # each letter's headline meets the next
        return rng.uniform(-4, -1)
    return rng.uniform(0, widest)
