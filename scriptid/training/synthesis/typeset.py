"""Set words into clean lines of ink, and keep which stretch of a line is in which script."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from random import Random

import numpy as np

from scriptid.scripts import NO_SCRIPT, SCRIPTS, UNKNOWN
from scriptid.training.synthesis.alphabets import HAN, RIGHT_TO_LEFT, UNSPACED, clusters
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.ink import (
    LINE_HEIGHT,
    dot_matrix,
    draw_text,
    ink_rows,
    letterspaced,
    paste,
    scaled,
    side_by_side,
)
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.spelling import Spelling, choose_forms
from scriptid.training.synthesis.styles import (
    Style,
    choose_cursive,
    choose_face,
    choose_features,
    choose_hand,
)
from scriptid.training.synthesis.texts import is_telling, letters, telling

TRIES = 40  # words that a font may fail to cover before another language is tried
FIGURE_SIZE = 36
NUMBERS = (
    "{}", "{}", "{}", "{}", "{}.", "({})", "[{}]", "{},", "{}-{}", "{}.{}", "{}.{:02}", "{},{:03}",
    "{} {:03}", "{}/{}", "{}:{}", "{}.{}.{}", "-{}.{}", "{}%", "${}.{:02}", "\u2014", ". . . . . .",
)  # fmt: skip
USUAL_MARKS = (
    "{},", "{},", "{}.", "{}.", "{};", "{}:", "{}-", "({})", "({}.", "{}?", '"{}"', "[{}]",
)  # fmt: skip
MARKS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(HAN, ("{}\u3002", "{}\u3001", "{},", "({})", "\u300c{}\u300d")),
    **dict.fromkeys(("Deva", "Beng"), ("{}\u0964", "{}\u0965", *USUAL_MARKS[:7])),
    "Tibt": ("{}\u0f0d",),
    "Ethi": ("{}\u1361", "{}\u1361", "{}\u1361", "{}\u1362", *USUAL_MARKS[:2]),
}
# The digit 0 of the scripts that have digits of their own
ZEROS = {
    "Arab": 0x660, "Aran": 0x6F0, "Beng": 0x9E6, "Deva": 0x966, "Gujr": 0xAE6, "Guru": 0xA66,
    "Khmr": 0x17E0, "Knda": 0xCE6, "Mymr": 0x1040, "Orya": 0xB66, "Thai": 0xE50,
}  # fmt: skip
# The share of texts that are all in capitals
CAPITALS = {Style.PRINT: 0.2, Style.SIGN: 0.55, Style.DOTS: 0.55}
CAPITALS_BY_HAND = 0.05
# The share of texts that leave no space between words, in a script that usually has them
RUN_TOGETHER = {Style.BOOK_HAND: 0.45, Style.STYLUS: 0.65, Style.RUNNING_HAND: 0.1}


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
    # About where each letter lies, and its code point
    letters: np.ndarray = field(default_factory=lambda: np.empty((0, 2), np.int32))


class Setter:
    """Sets lines in one face and one language, or in one writer's hand."""

    def __init__(
        self,
        fonts: FontSet,
        script: str,
        rng: Random,
        style: Style = Style.PRINT,
        column: bool = False,
        vocabulary: int = 10_000,
    ) -> None:
        """After `vocabulary` words it repeats itself, which is much faster."""
        self.rng = rng
        self.style = style
        self.vocabulary = vocabulary
        self.column = column or script == "Mong"
        self.script = script if script in SCRIPTS else UNKNOWN

        forms = None
        if style in (Style.PRINT, Style.BOOK_HAND):
            forms = choose_forms(script, rng, style is Style.BOOK_HAND)
        if forms and not fonts.has_letter(script, forms.probe):
            forms = None
        self.face = choose_face(fonts, script, style, rng, forms.probe if forms else "")
        self.size = round(LINE_HEIGHT / min(max(self.face.height, 0.5), 2.2))
        self.hand = choose_hand(fonts, self.face, style, rng)
        self._cursive = None if forms else choose_cursive(self.hand, script, style, rng)
        self.features = choose_features(self.face, style, rng)
        # Digits are often borrowed, or they would betray the scripts whose fonts have them.
        self.figures = self.face
        if "Latn" in fonts.scripts and (not self.face.covers("1(.") or rng.random() < 0.3):
            self.figures = fonts.choose("Latn", rng)
        self.formulas: Sequence[Word] = ()  # set among the numbers
        self._choose_spacing(is_unspaced=script in UNSPACED or forms is not None)

        self._texts = fonts.texts
        spelling = Spelling(
            script,
            rng,
            can_draw=self._cursive.covers if self._cursive else self.face.covers,
            capitals=CAPITALS.get(style, CAPITALS_BY_HAND),
            cursive=style is Style.RUNNING_HAND and not self._cursive,
            forms=forms,
        )
        self._words: Iterator[str] = map(spelling, fonts.texts.words(script, rng))
        self._drawn: list[Word] = []

    def _choose_spacing(self, is_unspaced: bool) -> None:
        """All but `gap`, which is in heights of a line, are in pixels."""
        rng = self.rng
        self.tracking = rng.choice((0, 0, 0, 0.1, 0.3)) * LINE_HEIGHT  # between Han characters
        if is_unspaced or rng.random() < RUN_TOGETHER.get(self.style, 0.03):
            self.gap = rng.uniform(0.03, 0.12)
        elif self.style is Style.RUNNING_HAND:
            self.gap = rng.uniform(0.18, 0.9)
        else:
            self.gap = rng.uniform(0.18, 0.75 if rng.random() < 0.2 else 0.5)
        # Typewriters and emphasis set letters wide apart.
        spaced_share = 0.3 if self.style is Style.DOTS else 0.1
        is_spaced = not self.style.is_handwritten and rng.random() < spaced_share
        self.letterspace = round(between(rng, 2, 22)) if is_spaced else 0
        self.gap += 1.5 * self.letterspace / LINE_HEIGHT
        self.punctuation = rng.choice((0.05, 0.12, 0.12, 0.4))
        if self.script == "Ethi" and rng.random() < 0.5:  # dots part its words
            self.punctuation = 1
        dot_rows = rng.uniform(*((7, 14) if self.script in ("Latn", "Cyrl", "Grek") else (15, 22)))
        self._dots = (LINE_HEIGHT / dot_rows, rng.uniform(0.5, 1.1))

    def keep_to_telling_characters(self) -> None:
        self._words = telling(self._words, self.script)

    def word(self) -> Word:
        if len(self._drawn) >= self.vocabulary:
            return self.rng.choice(self._drawn)
        for seed in range(TRIES):
            for text in islice(self._words, TRIES):
                if word := self.draw(self._punctuate(text), self.script):
                    self._drawn.append(word)
                    return word
            self._words = self._texts.words(self.face.script, Random(seed), plain=True)
        raise LookupError(f"{self.face.path} lacks the letters of its text")

    def number(self, pattern: str | None = None) -> Word:
        """Return digits or marks that show no script."""
        rng = self.rng
        if self.formulas and rng.random() < 0.8:
            return rng.choice(self.formulas)
        values = [rng.randrange(10 ** rng.randint(1, 4)) for _ in range(3)]
        text = (pattern or rng.choice(NUMBERS)).format(*values)
        return self.draw(text, NO_SCRIPT) or self.word()

    def page_number(self, pattern: str) -> Word:
        """Return a number of up to three digits, often in those of the script itself."""
        text = pattern.format(self.rng.randrange(10 ** self.rng.randint(1, 3)))
        if (zero := ZEROS.get(self.face.script)) and self.rng.random() < 0.6:
            own = text.translate({ord("0") + digit: zero + digit for digit in range(10)})
            if word := self.draw(own, self.script):
                return word
        return self.draw(text, NO_SCRIPT) or self.word()

    def character(self) -> SetLine:
        """Set one letter, as large as a line."""
        for text in islice(letters(self._words, self.face.script, self.rng), TRIES):
            ink, _ = draw_text(self.face.path, self.size, text)
            if not (self.face.covers(text) and ink.size):
                continue
            zoom = LINE_HEIGHT * self.rng.uniform(0.9, 1.2) / max(len(ink), 0.6 * ink.shape[1])
            ink = scaled(ink, zoom, zoom)
            if self.hand:
                ink, _ = self.hand.write(ink, self.rng)
            if ink.size:
                return self.line_of([Word(ink, 0, self.script, text)], gap=0)
        return self.line(0)

    def line(
        self,
        width: float,
        guest: "Setter | None" = None,
        justify: bool = False,
        digits: float = 0.03,
    ) -> SetLine:
        """Set at least one word, and as many as fit in `width`. Some may be a `guest`'s."""
        gap = max(self.gap, 0.25 if guest else 0) * LINE_HEIGHT
        words: list[Word] = []
        used = -gap
        for word in self._mixed(guest, digits):
            if words and used + gap + word.ink.shape[1] > width:
                break
            words.append(word)
            used += gap + word.ink.shape[1]
        if justify and len(words) > 1:
            gap += min((width - used) / (len(words) - 1), 1.1 * LINE_HEIGHT)
        return self.line_of(words, gap)

    def line_of(self, words: list[Word], gap: float) -> SetLine:
        text = " ".join(word.text for word in words)
        if self.face.script in RIGHT_TO_LEFT:
            words = words[::-1]
        gaps = [round(gap * self.rng.uniform(0.85, 1.15)) for _ in words]
        ink, _, lefts = side_by_side([(word.ink, word.top) for word in words], gaps)
        spans = []
        places: list[tuple[int, int]] = []
        for word, left in zip(words, lefts, strict=True):
            spans.append((left, left + word.ink.shape[1], self._label(word)))
            places += _letter_places(word, left)
        top, bottom = ink_rows(ink)
        return SetLine(
            ink=ink,
            top=top,
            bottom=bottom,
            spans=tuple(spans),
            script=NO_SCRIPT if all(word.script == NO_SCRIPT for word in words) else self.script,
            handwritten=self.style.is_handwritten,
            column=self.column,
            text=text,
            letters=np.array(places, np.int32).reshape(-1, 2),
        )

    def guest(self, fonts: FontSet, script: str, style: Style | None = None) -> "Setter":
        """Return a setter of foreign words at a size that goes with this one's."""
        guest = Setter(fonts, script, self.rng, style or self.style, vocabulary=self.vocabulary)
        guest.size = round((guest.size * self.size) ** 0.5 * self.rng.uniform(0.85, 1.05))
        return guest

    def _mixed(self, guest: "Setter | None", digits: float) -> Iterator[Word]:
        while True:
            if guest and self.rng.random() < 0.35:
                yield guest.word()
            else:
                yield self.number() if self.rng.random() < digits else self.word()

    def _label(self, word: Word) -> str:
        """Level Chinese is of neither form unless a character tells, or the font would."""
        is_chinese = word.script in ("Hans", "Hant")
        if is_chinese and not self.column and not is_telling(word.text, word.script):
            return "Hani"
        return word.script

    def _punctuate(self, text: str) -> str:
        rng = self.rng
        if (zero := ZEROS.get(self.face.script)) and rng.random() < 0.02:
            text = "".join(chr(zero + rng.randrange(10)) for _ in range(rng.randint(1, 4)))
        marked = rng.choice(MARKS.get(self.script, USUAL_MARKS)).format(text)
        return marked if rng.random() < self.punctuation and self.face.covers(marked) else text

    def draw(self, text: str, script: str) -> Word | None:
        face = self.figures if script == NO_SCRIPT else self.face
        size = self.size if face is self.face else FIGURE_SIZE
        if not text or not face.covers(text):
            return None
        if self._cursive and script != NO_SCRIPT:
            ink, top = self._cursive.write(text)
            return Word(ink, top, script, text.lower()) if ink.size else None
        is_by_letter = self.hand and self.hand.spacing is not None and face is self.face
        if script in HAN and (self.column or self.tracking or is_by_letter):
            ink, top = self._in_squares(text)
        elif is_by_letter and not self.features:
            ink, top = self._letter_by_letter(text)
        else:
            ink, top = draw_text(face.path, size, text, self.features)
        if ink.size and self.style is Style.DOTS:
            ink, top = dot_matrix(ink, top, *self._dots)
        if ink.size and self.letterspace:
            ink = letterspaced(ink, self.letterspace)
        if ink.size and self.hand:
            ink, shift = self.hand.write(ink, self.rng)
            top += shift
        return Word(ink, top, script, text) if ink.size else None

    def _letter(self, text: str) -> tuple[np.ndarray, int]:
        ink, top = draw_text(self.face.path, self.size, text)
        if ink.size and self.hand and self.hand.unevenness:
            ink, shift = self.hand.vary(ink, self.rng)
            top += shift
        return ink, top

    def _letter_by_letter(self, text: str) -> tuple[np.ndarray, int]:
        assert self.hand and self.hand.spacing is not None
        drawn = [letter for letter in map(self._letter, clusters(text)) if letter[0].size]
        if not drawn:
            return np.zeros((0, 0), np.uint8), 0
        if self.face.script in RIGHT_TO_LEFT:
            drawn.reverse()
        gaps = [round(self.rng.gauss(self.hand.spacing, self.hand.unevenness)) for _ in drawn]
        ink, top, _ = side_by_side(drawn, gaps)
        return ink, top

    def _in_squares(self, text: str) -> tuple[np.ndarray, int]:
        """Draw each Han character in a square of its own, on its side if this is a column."""
        side = int(self.size * 1.3)
        step = self.size + int(self.tracking)
        ink = np.zeros((side, step * len(text) + side), np.uint8)
        for number, character in enumerate(text):
            glyph = self._letter(character)[0][:side, :side]
            if self.column and character != "\u30fc":
                glyph = np.rot90(glyph)
            left = number * step + (side - glyph.shape[1]) // 2
            paste(ink, glyph, left, (side - glyph.shape[0]) // 2)
        start = max(side - step, 0) // 2
        return ink[:, start : start + step * len(text)], -self.size


def _letter_places(word: Word, left: int) -> list[tuple[int, int]]:
    """Spread a word's letters evenly over its width."""
    parts = clusters(word.text)
    if word.script in RIGHT_TO_LEFT:
        parts.reverse()
    return [
        (left + round((number + 0.5) / len(parts) * word.ink.shape[1]), ord(character))
        for number, part in enumerate(parts)
        for character in part
    ]
