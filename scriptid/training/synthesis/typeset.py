"""Set words into clean lines of ink, and keep which stretch of a line is in which script.

A "guest" is a second script whose words appear inside a line, such as Greek in a Latin book.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from random import Random

import numpy as np

from scriptid.scripts import NO_SCRIPT, SCRIPTS, UNKNOWN
from scriptid.training.synthesis import lettering, numerals
from scriptid.training.synthesis.alphabets import CHINESE, CJK, RIGHT_TO_LEFT, UNSPACED, clusters
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.ink import (
    LINE_HEIGHT,
    dot_matrix,
    draw_text,
    ink_rows,
    letterspaced,
    scaled,
    side_by_side,
)
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.punctuation import punctuated
from scriptid.training.synthesis.spelling import Spelling, choose_old_alphabet
from scriptid.training.synthesis.styles import (
    Style,
    choose_cursive,
    choose_face,
    choose_features,
    choose_hand,
)
from scriptid.training.synthesis.texts import distinctive_words, is_distinctive, single_letters

TRIES = 40  # the most words that are tried from one text, and the most texts
BORROWED_DIGITS_SIZE = 36  # the font size, in pixels, of digits from another face
USUAL_NUMBER_SHARE = 0.03  # of a line's words
GUEST_SHARE = 0.35  # of the words of a line that has a guest
# The share of texts that are all in capitals
CAPITALS = {Style.PRINT: 0.2, Style.SIGN: 0.55, Style.DOT_MATRIX: 0.55}
CAPITALS_BY_HAND = 0.05
# The share of texts that leave no space between words, in a script that usually has them
RUN_TOGETHER = {Style.BOOK_HAND: 0.45, Style.STYLUS: 0.65, Style.RUNNING_HAND: 0.1}
RUN_TOGETHER_IN_PRINT = 0.03


@dataclass(frozen=True)
class SetWord:
    ink: np.ndarray
    top: int  # the y of its first row when the baseline is at 0
    script: str
    text: str

    @property
    def width(self) -> int:
        return self.ink.shape[1]


@dataclass(frozen=True)
class SetLine:
    """A line's ink. A column of Chinese or Mongolian lies on its side, its top at the left."""

    ink: np.ndarray
    top: int  # the rows of `ink` that hold the line, without the tips of rare tall marks
    bottom: int
    spans: tuple[tuple[int, int, str], ...]  # left, right and script of each word
    script: str
    handwritten: bool
    column: bool
    text: str = ""
    # A row for each character: about which x it lies at, and its code point
    letters: np.ndarray = field(default_factory=lambda: np.empty((0, 2), np.int32))

    @property
    def width(self) -> int:
        return self.ink.shape[1]

    @property
    def height(self) -> int:
        return self.bottom - self.top


class Setter:
    """Sets lines in one face and one language, or in one writer's hand, all chosen at random."""

    def __init__(
        self,
        fonts: FontSet,
        script: str,
        rng: Random,
        style: Style = Style.PRINT,
        *,
        column: bool = False,
        vocabulary: int = 10_000,
    ) -> None:
        """After `vocabulary` words it reuses those that it has drawn, which is much faster."""
        self.rng = rng
        self.style = style
        self.vocabulary = vocabulary
        self.column = column or script == "Mong"
        self.script = script if script in SCRIPTS else UNKNOWN  # the label of its words
        self.formulas: Sequence[SetWord] = ()  # if given any, it sets them in place of most numbers

        old_alphabet = None
        if style in (Style.PRINT, Style.BOOK_HAND):
            old_alphabet = choose_old_alphabet(script, rng, book_hand=style is Style.BOOK_HAND)
        if old_alphabet and not fonts.has_letter(script, old_alphabet.sample_letter):
            old_alphabet = None
        needed_letter = old_alphabet.sample_letter if old_alphabet else ""
        self.face = choose_face(fonts, script, style, rng, needed_letter)
        self.font_size = round(LINE_HEIGHT / min(max(self.face.height, 0.5), 2.2))
        self.hand = choose_hand(fonts, self.face, style, rng)
        self._cursive = None if old_alphabet else choose_cursive(self.hand, script, style, rng)
        self._features = choose_features(self.face, style, rng)
        # Digits often come from a Latin face, or their design would give away the script.
        self._digits_face = self.face
        if "Latn" in fonts.scripts and (not self.face.covers("1(.") or rng.random() < 0.3):
            self._digits_face = fonts.choose("Latn", rng)

        self._choose_spacing(is_unspaced=script in UNSPACED or old_alphabet is not None)
        self.punctuation = rng.choice((0.05, 0.12, 0.12, 0.4))  # the share of words with a mark
        if script == "Ethi" and rng.random() < 0.5:  # dots part its words
            self.punctuation = 1
        has_simple_letters = script in ("Latn", "Cyrl", "Grek")
        rows_of_dots = rng.uniform(7, 14) if has_simple_letters else rng.uniform(15, 22)
        self._dot_pitch = LINE_HEIGHT / rows_of_dots
        self._dot_size = rng.uniform(0.5, 1.1)

        spelling = Spelling(
            script,
            rng,
            can_draw=self._cursive.covers if self._cursive else self.face.covers,
            capitals_share=CAPITALS.get(style, CAPITALS_BY_HAND),
            cursive=style is Style.RUNNING_HAND and not self._cursive,
            old_alphabet=old_alphabet,
        )
        self._texts = fonts.texts
        self._words: Iterator[str] = map(spelling.respell, fonts.texts.words(script, rng))
        self._drawn: list[SetWord] = []

    def _choose_spacing(self, is_unspaced: bool) -> None:
        """Choose the gaps between words and letters. An unspaced script has almost none."""
        rng = self.rng
        # Pixels between Han characters
        self.tracking = rng.choice((0, 0, 0, 0.1, 0.3)) * LINE_HEIGHT
        # The space between words, as a share of the line's height
        if is_unspaced or rng.random() < RUN_TOGETHER.get(self.style, RUN_TOGETHER_IN_PRINT):
            self.gap = rng.uniform(0.03, 0.12)
        elif self.style is Style.RUNNING_HAND:
            self.gap = rng.uniform(0.18, 0.9)
        else:
            self.gap = rng.uniform(0.18, 0.75 if rng.random() < 0.2 else 0.5)
        # Pixels that are added between letters, as by a typewriter or for emphasis
        letterspaced_share = 0.3 if self.style is Style.DOT_MATRIX else 0.1
        is_letterspaced = not self.style.is_handwritten and rng.random() < letterspaced_share
        self.letterspace = round(between(rng, 2, 22)) if is_letterspaced else 0
        self.gap += 1.5 * self.letterspace / LINE_HEIGHT

    def guest(self, fonts: FontSet, script: str, style: Style | None = None) -> "Setter":
        """Return a setter of foreign words at a size that goes with this one's."""
        guest = Setter(fonts, script, self.rng, style or self.style, vocabulary=self.vocabulary)
        mean_size = (guest.font_size * self.font_size) ** 0.5
        guest.font_size = round(mean_size * self.rng.uniform(0.85, 1.05))
        return guest

    def keep_to_distinctive_characters(self) -> None:
        """From now on, set only characters that the other form of Chinese lacks."""
        self._words = distinctive_words(self._words, self.script)

    def line(
        self,
        width: float,
        *,
        guest: "Setter | None" = None,
        justify: bool = False,
        number_share: float = USUAL_NUMBER_SHARE,
    ) -> SetLine:
        """Set at least one word, and as many as fit in `width` pixels."""
        gap = max(self.gap, 0.25 if guest else 0) * LINE_HEIGHT
        words: list[SetWord] = []
        used = -gap  # the first word has no gap before it
        while True:
            word = self._word_or_number(guest, number_share)
            if words and used + gap + word.width > width:
                break
            words.append(word)
            used += gap + word.width
        if justify and len(words) > 1:
            gap += min((width - used) / (len(words) - 1), 1.1 * LINE_HEIGHT)
        return self.line_of(words, gap)

    def line_of(self, words: list[SetWord], gap: float = 0) -> SetLine:
        """Set words that are given in reading order, about `gap` pixels apart."""
        text = " ".join(word.text for word in words)
        if self.face.script in RIGHT_TO_LEFT:
            words = words[::-1]
        gaps = [round(gap * self.rng.uniform(0.85, 1.15)) for _ in words]
        ink, _, lefts = side_by_side([(word.ink, word.top) for word in words], gaps)
        spans = []
        letters: list[tuple[int, int]] = []
        for word, left in zip(words, lefts, strict=True):
            spans.append((left, left + word.width, self._label(word)))
            letters += _letter_positions(word, left)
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
            letters=np.array(letters, np.int32).reshape(-1, 2),
        )

    def character(self) -> SetLine:
        """Set one letter, as large as a line. If the face has none to offer, set one word."""
        for text in islice(single_letters(self._words, self.face.script, self.rng), TRIES):
            ink, _ = draw_text(self.face.path, self.font_size, text)
            if not (self.face.covers(text) and ink.size):
                continue
            height, width = ink.shape
            zoom = LINE_HEIGHT * self.rng.uniform(0.9, 1.2) / max(height, 0.6 * width)
            ink = scaled(ink, zoom, zoom)
            if self.hand:
                ink, _ = self.hand.write(ink, self.rng)
            if ink.size:
                return self.line_of([SetWord(ink, top=0, script=self.script, text=text)])
        return self.line(width=0)

    def word(self) -> SetWord:
        """Return the next word of the text that can be drawn."""
        if len(self._drawn) >= self.vocabulary:
            return self.rng.choice(self._drawn)
        for attempt in range(TRIES):
            for text in islice(self._words, TRIES):
                if word := self.draw(self._with_marks(text), self.script):
                    self._drawn.append(word)
                    return word
            # The face lacks letters of this text or its spelling. A text is picked again at random,
            # which may be the same one, and is used as it is written. Running text is preferred,
            # since word lists hold more rare letters. Any seed will do for that choice.
            self._words = self._texts.words(self.face.script, Random(attempt), prose_only=True)
        raise LookupError(f"{self.face.path} lacks the letters of its text")

    def number(self, pattern: str | None = None) -> SetWord:
        """Return digits or marks that show no script, or a word if they cannot be drawn."""
        if self.formulas and self.rng.random() < 0.8:
            return self.rng.choice(self.formulas)
        return self.draw(numerals.random_number(self.rng, pattern), NO_SCRIPT) or self.word()

    def page_number(self, pattern: str = "{}") -> SetWord:
        """Return a number of up to three digits, often in those of the script itself."""
        text = pattern.format(numerals.random_value(self.rng, most_digits=3))
        if numerals.has_native_digits(self.face.script) and self.rng.random() < 0.6:
            native = numerals.in_native_digits(text, self.face.script)
            if word := self.draw(native, self.script):
                return word
        return self.draw(text, NO_SCRIPT) or self.word()

    def draw(self, text: str, script: str) -> SetWord | None:
        """Return `text` as a word that is labelled `script`, or None if the face lacks it."""
        face = self._digits_face if script == NO_SCRIPT else self.face
        if not text or not face.covers(text):
            return None
        if self._cursive and script != NO_SCRIPT:
            ink, top = self._cursive.write(text)
            return SetWord(ink, top, script, text.lower()) if ink.size else None
        if face is self.face:
            ink, top = self._draw_in_own_face(text, script)
        else:
            ink, top = draw_text(face.path, BORROWED_DIGITS_SIZE, text, self._features)
        if ink.size and self.style is Style.DOT_MATRIX:
            ink, top = dot_matrix(ink, top, self._dot_pitch, self._dot_size)
        if ink.size and self.letterspace:
            ink = letterspaced(ink, self.letterspace)
        if ink.size and self.hand:
            ink, shift = self.hand.write(ink, self.rng)
            top += shift
        return SetWord(ink, top, script, text) if ink.size else None

    def _draw_in_own_face(self, text: str, script: str) -> tuple[np.ndarray, int]:
        """Return ink and its top. The font lays the word out, unless we space its letters."""
        hand_spacing = self.hand.spacing if self.hand else None
        if script in CJK and (self.column or self.tracking or hand_spacing is not None):
            return lettering.in_squares(
                text,
                self._draw_letter,
                size=self.font_size,
                tracking=int(self.tracking),
                column=self.column,
            )
        if self.hand and hand_spacing is not None and not self._features:
            return lettering.letter_by_letter(
                text,
                self.face.script,
                self._draw_letter,
                self.rng,
                spacing=hand_spacing,
                unevenness=self.hand.unevenness,
            )
        return draw_text(self.face.path, self.font_size, text, self._features)

    def _draw_letter(self, letter: str) -> tuple[np.ndarray, int]:
        ink, top = draw_text(self.face.path, self.font_size, letter)
        if ink.size and self.hand and self.hand.unevenness:
            ink, shift = self.hand.vary(ink, self.rng)
            top += shift
        return ink, top

    def _word_or_number(self, guest: "Setter | None", number_share: float) -> SetWord:
        if guest and self.rng.random() < GUEST_SHARE:
            return guest.word()
        return self.number() if self.rng.random() < number_share else self.word()

    def _with_marks(self, text: str) -> str:
        """Return a word, sometimes punctuated, and rarely replaced by the script's own digits."""
        if numerals.has_native_digits(self.face.script) and self.rng.random() < 0.02:
            text = numerals.random_native_digits(self.face.script, self.rng)
        marked = punctuated(text, self.script, self.rng)
        is_marked = self.rng.random() < self.punctuation and self.face.covers(marked)
        return marked if is_marked else text

    def _label(self, word: SetWord) -> str:
        """Return the word's script, or "Hani" for horizontal Chinese that both forms write alike.

        The network could otherwise only tell the two forms apart by their fonts.
        """
        if word.script not in CHINESE or self.column:
            return word.script
        return word.script if is_distinctive(word.text, word.script) else "Hani"


def _letter_positions(word: SetWord, left: int) -> list[tuple[int, int]]:
    """Return the x and the code point of each character, as if all letters were equally wide."""
    letters = clusters(word.text)
    if word.script in RIGHT_TO_LEFT:
        letters.reverse()
    return [
        (left + round((number + 0.5) / len(letters) * word.width), ord(character))
        for number, letter in enumerate(letters)
        for character in letter
    ]
