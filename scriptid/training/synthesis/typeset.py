"""Set words into clean lines of ink, and keep which stretch of a line is in which script."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

import cv2
import numpy as np

from scriptid.scripts import NO_SCRIPT, SCRIPTS, UNKNOWN
from scriptid.training.synthesis.fonts import FontSet, draw_text, ink_rows
from scriptid.training.synthesis.handwriting import Hand, thin
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.texts import BACKWARDS, HAN, UNSPACED, is_telling, letters, telling

LINE_HEIGHT = 42  # pixels of ink: enough to thin and bend, and little enough to keep many lines
TRIES = 40  # words that a font may fail to cover before another language is tried
FIGURE_SIZE = 36
NUMBERS = (
    "{}", "{}", "{}", "{}", "{}.", "({})", "[{}]", "{},", "{}-{}", "{}.{}", "{}.{:02}", "{},{:03}",
    "{} {:03}", "{}/{}", "{}:{}", "{}.{}.{}", "-{}.{}", "{}%", "${}.{:02}", "\u2014", ". . . . . .",
)  # fmt: skip
USUAL_MARKS = (
    "{},", "{},", "{}.", "{}.", "{};", "{}:", "{}-", "({})", "({}.", "{}?", '"{}"', "[{}]",
)  # fmt: skip
BOLD = re.compile("bold|-700-|heavy|hei|gothic|sans", re.IGNORECASE)
MARKS: dict[str, tuple[str, ...]] = dict.fromkeys(
    HAN, ("{}\u3002", "{}\u3001", "{},", "({})", "\u300c{}\u300d")
)
MARKS |= {"Tibt": ("{}\u0f0d",), "Ethi": ("{}\u1361", "{}\u1362", *USUAL_MARKS[:3])}
ZEROS = {"Deva": 0x966, "Beng": 0x9E6, "Gujr": 0xAE6, "Orya": 0xB66, "Knda": 0xCE6, "Arab": 0x660}
ZEROS |= {"Aran": 0x6F0, "Thai": 0xE50, "Mymr": 0x1040, "Khmr": 0x17E0, "Guru": 0xA66}


@dataclass(frozen=True)
class Word:
    ink: np.ndarray
    top: int  # below the baseline
    script: str
    text: str


@dataclass(frozen=True)
class SetLine:
    """A line's ink. A column of Chinese or Mongolian lies on its side, its top at the left."""

    ink: np.ndarray
    top: int
    bottom: int
    spans: tuple[tuple[int, int, str], ...]  # left, right and script of each word
    script: str
    handwritten: bool
    column: bool
    text: str = ""


class Setter:
    """Sets lines in one face and one language, or in one writer's hand."""

    def __init__(
        self,
        fonts: FontSet,
        script: str,
        rng: Random,
        handwritten: bool = False,
        column: bool = False,
        vocabulary: int = 10_000,
        style: str = "",
    ) -> None:
        """After `vocabulary` words it repeats itself, which is much faster.

        `style` may be "sign", "dots" for a matrix printer, or "character" for a stylus.
        """
        self.rng, self.column, self.vocabulary = rng, column or script == "Mong", vocabulary
        self.script = script if script in SCRIPTS else UNKNOWN
        self.face = fonts.choose(script, rng, handwritten)
        for _ in range(rng.choice((0, 1, 4)) if style in ("sign", "dots") else 0):
            if not BOLD.search(self.face.path.name):
                self.face = fonts.choose(script, rng)
        self.hand = Hand.of(rng, script, style == "character") if handwritten else None
        self.size = round(LINE_HEIGHT / min(max(self.face.height, 0.5), 2.2))
        rows = rng.uniform(7, 14) if script in ("Latn", "Cyrl", "Grek") else rng.uniform(15, 22)
        self.dots = (LINE_HEIGHT / rows, rng.uniform(0.5, 1.1)) if style == "dots" else None
        self.formulas: Sequence[Word] = ()  # set among the numbers
        self.tracking = rng.choice((0, 0, 0, 0.1, 0.3)) * LINE_HEIGHT
        unspaced = script in UNSPACED or rng.random() < (0.3 if handwritten else 0.03)
        widest = 1.1 if handwritten else 0.75 if rng.random() < 0.2 else 0.5
        self.gap = rng.uniform(0.04, 0.12) if unspaced else rng.uniform(0.18, widest)
        # Typewriters and emphasis set letters wide apart.
        is_spaced = not handwritten and rng.random() < (0.3 if self.dots else 0.1)
        self.letterspace = round(between(rng, 2, 22)) if is_spaced else 0
        self.gap += 1.5 * self.letterspace / LINE_HEIGHT
        self.punctuation = rng.choice((0.05, 0.12, 0.12, 0.5))
        # Digits are often borrowed, or they would betray the scripts whose fonts have them.
        borrows = not self.face.covers("1(.") or rng.random() < 0.3
        self.figures = (
            fonts.choose("Latn", rng) if borrows and "Latn" in fonts.scripts else self.face
        )
        if script == "Ethi" and rng.random() < 0.4:  # words parted by dots in place of spaces
            self.punctuation = 1
        capitals = 0.55 if style in ("sign", "dots") else 0.08 if handwritten else 0.22
        self._texts, self._words = fonts.texts, fonts.texts.words(script, rng, capitals=capitals)
        self._drawn: list[Word] = []

    def keep_to_telling_characters(self) -> None:
        self._words = telling(self._words, self.script)

    def word(self) -> Word:
        if len(self._drawn) >= self.vocabulary:
            return self.rng.choice(self._drawn)
        for seed in range(TRIES):
            for text in islice(self._words, TRIES):
                if word := self._draw(self._punctuate(text), self.script):
                    self._drawn.append(word)
                    return word
            self._words = self._texts.words(self.face.script, Random(seed), plain=True)
        raise LookupError(f"{self.face.path} lacks the letters of its text")

    def number(self) -> Word:
        """Return digits or marks that show no script."""
        rng = self.rng
        if self.formulas and rng.random() < 0.8:
            return rng.choice(self.formulas)
        text = rng.choice(NUMBERS).format(*(rng.randrange(10 ** rng.randint(1, 4)) for _ in "abc"))
        return self._draw(text, NO_SCRIPT) or self.word()

    def character(self) -> SetLine:
        """Set one letter, as large as a line."""
        for text in islice(letters(self._words, self.face.script, self.rng), TRIES):
            ink = draw_text(self.face.path, self.size, text)[0]
            if self.face.covers(text) and ink.size:
                zoom = LINE_HEIGHT * self.rng.uniform(0.9, 1.2) / max(len(ink), 0.6 * ink.shape[1])
                ink = scaled(ink, zoom, zoom)
                ink = self.hand.write(ink, self.rng)[0] if self.hand else ink
                if ink.size:
                    spans = ((0, ink.shape[1], self._label(text, self.script)),)
                    return SetLine(ink, 0, len(ink), spans, self.script, True, False, text)
        return self.line(0)

    def _label(self, text: str, script: str) -> str:
        """Level Chinese is of neither form unless a character tells, or the font would."""
        is_either = script in ("Hans", "Hant") and not self.column and not is_telling(text, script)
        return "Hani" if is_either else script

    def _punctuate(self, text: str) -> str:
        rng = self.rng
        if (zero := ZEROS.get(self.face.script)) and rng.random() < 0.02:
            text = "".join(chr(zero + rng.randrange(10)) for _ in range(rng.randint(1, 4)))
        marked = rng.choice(MARKS.get(self.script, USUAL_MARKS)).format(text)
        return marked if rng.random() < self.punctuation and self.face.covers(marked) else text

    def _draw(self, text: str, script: str) -> Word | None:
        face = self.figures if script == NO_SCRIPT else self.face
        if not face.covers(text):
            return None
        if script in HAN and (self.column or self.tracking):
            ink, top = self._glyph_by_glyph(text)
        else:
            size = self.size if face is self.face else FIGURE_SIZE
            ink, top = draw_text(face.path, size, text)
        if self.dots and ink.size:
            ink, top = _dotted(ink, top, *self.dots)
        if self.letterspace:
            inked = ink.max(axis=0, initial=0) > 60
            ink = np.insert(
                ink, np.flatnonzero(inked[:-1] > inked[1:]).repeat(self.letterspace) + 1, 0, 1
            )
        if ink.size and self.hand:
            ink, shift = self.hand.write(ink, self.rng)
            top += shift
        return Word(ink, top, script, text) if ink.size else None

    def _glyph_by_glyph(self, text: str) -> tuple[np.ndarray, int]:
        side = int(self.size * 1.3)
        step = self.size + int(self.tracking)
        ink = np.zeros((side, step * len(text) + side), np.uint8)
        for number, character in enumerate(text):
            glyph = draw_text(self.face.path, self.size, character)[0][:side, :side]
            glyph = np.rot90(glyph) if self.column and character != "\u30fc" else glyph
            y, x = (side - glyph.shape[0]) // 2, number * step + (side - glyph.shape[1]) // 2
            paste(ink, glyph, x, y)
        return ink[:, (side - step) // 2 * (side > step) :][:, : step * len(text)], -self.size

    def line(
        self,
        width: float,
        guest: "Setter | None" = None,
        justify: bool = False,
        digits: float = 0.03,
    ) -> SetLine:
        """Set at least one word, and as many as fit in `width`. Some may be a `guest`'s."""
        gap, words = self.gap * LINE_HEIGHT, list[Word]()
        used = -gap
        for word in self._mixed(guest, digits):
            if words and used + gap + word.ink.shape[1] > width:
                break
            words.append(word)
            used += gap + word.ink.shape[1]
        if justify and len(words) > 1:
            gap += min((width - used) / (len(words) - 1), 0.7 * LINE_HEIGHT)
        text = " ".join(word.text for word in words)
        top = min(word.top for word in words)
        height = max(word.top + len(word.ink) for word in words) - top
        spans, x = [], 0
        words = words[::-1] if self.face.script in BACKWARDS else words
        for word in words:
            spans.append((x, x + word.ink.shape[1], self._label(word.text, word.script)))
            foreign = 0.25 * LINE_HEIGHT if guest else 0
            x += word.ink.shape[1] + round(max(gap, foreign) * self.rng.uniform(0.85, 1.15))
        ink = np.zeros((height, spans[-1][1]), np.uint8)
        for word, (left, _, _) in zip(words, spans, strict=True):
            paste(ink, word.ink, left, word.top - top)
        script = NO_SCRIPT if all(word.script == NO_SCRIPT for word in words) else self.script
        by_hand = bool(self.hand)
        return SetLine(ink, *ink_rows(ink), tuple(spans), script, by_hand, self.column, text)

    def _mixed(self, guest: "Setter | None", digits: float) -> Iterator[Word]:
        while True:
            if guest and self.rng.random() < 0.35:
                yield guest.word()
            else:
                yield self.number() if self.rng.random() < digits else self.word()

    def guest(self, fonts: FontSet, script: str) -> "Setter":
        """Return a setter of foreign words at a size that goes with this one's."""
        guest = Setter(fonts, script, self.rng, bool(self.hand), vocabulary=self.vocabulary)
        guest.size = round((guest.size * self.size) ** 0.5 * self.rng.uniform(0.85, 1.05))
        return guest


def _dotted(ink: np.ndarray, top: int, pitch: float, size: float) -> tuple[np.ndarray, int]:
    """Return a word as a matrix printer draws it, with dots of `size` pitches, and its new top."""
    strokes = np.pad(thin(np.pad(ink, 1)), ((0, round(pitch)), (0, round(pitch))))
    cells = scaled(strokes * np.float32(pitch), 1 / pitch, 1 / pitch) > 0.42
    dots = np.zeros(np.add(strokes.shape, 2), np.uint8)
    for y, x in (16 * (np.argwhere(cells) + 0.5) * pitch).astype(int).tolist():
        cv2.circle(dots, (x, y), round(8 * size * pitch), 255, -1, cv2.LINE_AA, 4)
    x, y, width, height = cv2.boundingRect(dots)
    return dots[y : y + height, x : x + width], top + y


def paste(sheet: np.ndarray, ink: np.ndarray, x: int, y: int) -> None:
    """Lay `ink` on `sheet` with its corner at x, y, losing what overhangs."""
    ink = ink[max(-y, 0) :, max(-x, 0) :]
    x, y = max(x, 0), max(y, 0)
    under = sheet[y : y + ink.shape[0], x : x + ink.shape[1]]
    np.maximum(under, ink[: under.shape[0], : under.shape[1]], out=under)


def scaled(ink: np.ndarray, across: float, down: float) -> np.ndarray:
    size = max(round(ink.shape[1] * across), 1), max(round(ink.shape[0] * down), 1)
    return cv2.resize(ink, size, interpolation=cv2.INTER_AREA if down < 1 else cv2.INTER_CUBIC)
