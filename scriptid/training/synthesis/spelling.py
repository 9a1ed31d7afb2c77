"""How one book or one scribe spells: capitals, vowel points and historical letter forms."""
# ruff: noqa: RUF001

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from scriptid.training.synthesis.alphabets import HIRAGANA

HEBREW_POINTS = "\u05b0\u05b4\u05b5\u05b6\u05b7\u05b8\u05b9\u05bc"
# The marks that some books add to letters, and the share of the letters that get one
POINTS = {
    "Hebr": (HEBREW_POINTS, 0.7),
    "Arab": ("\u064e\u064e\u064f\u0650\u0651\u0652", 0.7),
    "Syrc": ("\u0730\u0733\u0736\u073a\u0732\u0735", 0.6),
    "Cyrl": ("\u0301\u0300", 0.15),
    "Copt": ("\u0304\u0305", 0.15),
}
POINTED_SHARE = 0.25  # of the texts in those scripts
KATAKANA_OFFSET = ord("ア") - ord("あ")

Substitution = tuple[str, str | Callable[[re.Match[str]], str]]  # a pattern, and its replacement
LONG_S = (r"s(?=\w)", "ſ")
# How older books spell and shape their letters
OLD_SPELLINGS: dict[str, list[Substitution]] = {
    "Latn": [LONG_S, ("^et$|^and$", "&")],
    "Latf": [LONG_S, (",", "/")],
    "Cyrl": [
        ("(?<=[бвгдзклмнпрстх])$", "ъ"),
        ("(?<=[влмрсд])е", "ѣ"),
        ("и(?=[аеийоя])", "і"),
        ("т", "m"),
    ],
    "Grek": [("στ", "ϛ"), ("[σς]", "ϲ"), ("π", "ϖ"), ("θ", "ϑ"), ("κ", "ϰ"), ("β", "ϐ")],
    "Jpan": [("[ぁ-ゖ]", lambda kana: chr(ord(kana[0]) + KATAKANA_OFFSET))],
}
# The shapes that a running hand gives to letters. Many are those of other Latin letters.
CURSIVE_SHAPES: dict[str, list[Substitution]] = {
    "Cyrl": [("т", "m"), ("д", "g"), ("п", "n"), ("и", "u"), ("г", "ƨ"), ("в", "ϐ"), ("у", "y")],
    "Grek": [
        ("κ", "u"),
        ("η", "n"),
        ("π", "ϖ"),
        ("θ", "ϑ"),
        ("β", "ϐ"),
        ("τ", "z"),
        ("α", "a"),
        ("γ", "ɣ"),
        ("φ", "ϕ"),
        ("ρ", "ϱ"),
    ],
}
MOSTLY_KANA_SHARE = 0.25  # of Japanese texts, which are then like tales and poems
OLD_SHARE = 0.2  # of texts, which may then have old spellings
OLD_FRAKTUR_SHARE = 0.8
SUBSTITUTION_SHARE = 0.65  # of the old spellings and cursive shapes, which such a text uses


@dataclass(frozen=True)
class OldAlphabet:
    """An old form of a script's alphabet, which was written without spaces."""

    convert: Callable[[str], str]  # from today's letters
    sample_letter: str  # a font that has this is taken to have the whole alphabet
    print_share: float  # of the script's printed texts that are set in it
    book_hand_share: float  # of its manuscripts in a book hand


def without_accents(word: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))


def _unaccented_capitals(word: str) -> str:
    return without_accents(word).upper()


def _georgian_from(first_letter: str) -> Callable[[str], str]:
    """Return a conversion to the Georgian alphabet that starts at `first_letter` in Unicode."""
    offset = ord(first_letter) - ord("ა")
    table = {code: code + offset for code in range(ord("ა"), ord("ჵ") + 1)}
    return lambda word: word.translate(table)


_TO_UNCIAL = str.maketrans("αβγδεζηθικλμνξοπρσςτυφχψω", "ⲁⲃⲅⲇⲉⲍⲏⲑⲓⲕⲗⲙⲛⲝⲟⲡⲣⲥⲥⲧⲩⲫⲭⲯⲱ")
_TO_ROUNDED = str.maketrans("ΣΕΩΜ", "CЄωμ")


def _greek_uncials(word: str) -> str:
    """Coptic kept the Greek uncials, so its letters stand in for them."""
    return without_accents(word).lower().translate(_TO_UNCIAL)


def _rounded_greek_capitals(word: str) -> str:
    return _unaccented_capitals(word).translate(_TO_ROUNDED)


ERKATAGIR = OldAlphabet(str.upper, "Ա", print_share=0.02, book_hand_share=0.25)
NUSKHURI = OldAlphabet(_georgian_from("ⴀ"), "ⴀ", print_share=0.1, book_hand_share=0.4)
ASOMTAVRULI = OldAlphabet(_georgian_from("Ⴀ"), "Ⴀ", print_share=0.03, book_hand_share=0.15)
OLD_ALPHABETS = {
    "Armn": [ERKATAGIR],
    "Geor": [NUSKHURI, ASOMTAVRULI],
    "Grek": [
        OldAlphabet(_greek_uncials, "ⲁ", print_share=0, book_hand_share=0.14),
        OldAlphabet(_rounded_greek_capitals, "Є", print_share=0.01, book_hand_share=0.18),
    ],
    "Latn": [OldAlphabet(_unaccented_capitals, "A", print_share=0, book_hand_share=0.04)],
}


def choose_old_alphabet(script: str, rng: Random, book_hand: bool) -> OldAlphabet | None:
    """Return an old form of the alphabet, or more often None for today's."""
    chance = rng.random()
    for alphabet in OLD_ALPHABETS.get(script, ()):
        chance -= alphabet.book_hand_share if book_hand else alphabet.print_share
        if chance < 0:
            return alphabet
    return None


class Spelling:
    """One text's habits, which are chosen at random."""

    def __init__(
        self,
        script: str,
        rng: Random,
        *,
        can_draw: Callable[[str], bool],
        capitals_share: float,
        cursive: bool,
        old_alphabet: OldAlphabet | None,
    ) -> None:
        """`can_draw` says whether the font has the letters of a string.

        `capitals_share` is the probability that the whole text is in capitals. Fraktur (`Latf`) and
        Georgian are not set that way.
        """
        self._script = script
        self._rng = rng
        self._can_draw = can_draw
        self._old_alphabet = old_alphabet
        self._is_upper = script not in {"Latf", "Geor"} and rng.random() < capitals_share
        self._is_pointed = script in POINTS and rng.random() < POINTED_SHARE
        self._is_mostly_kana = script == "Jpan" and rng.random() < MOSTLY_KANA_SHARE
        is_old = rng.random() < (OLD_FRAKTUR_SHARE if script == "Latf" else OLD_SHARE)
        possible: list[Substitution] = []
        if is_old:
            possible += OLD_SPELLINGS.get(script, [])
        if cursive:
            possible += CURSIVE_SHAPES.get(script, [])
        self._substitutions = [each for each in possible if rng.random() < SUBSTITUTION_SHARE]

    def respell(self, word: str) -> str:
        """Return a word of modern text in the alphabet, case and spelling that were chosen."""
        rng = self._rng
        if self._old_alphabet:
            return self._old_alphabet.convert(word)
        if self._is_upper:
            return _unaccented_capitals(word) if self._script == "Grek" else word.upper()
        if self._is_mostly_kana and rng.random() < 0.7:
            word = re.sub("[^ぁ-ゖ]", lambda _: rng.choice(HIRAGANA), word)
        for pattern, replacement in self._substitutions:
            word = self._if_drawable(re.sub(pattern, replacement, word), word)
        if self._is_pointed:
            word = self._if_drawable(self._pointed(word), word)
        return word

    def _if_drawable(self, changed: str, word: str) -> str:
        return changed if self._can_draw(changed) else word

    def _pointed(self, word: str) -> str:
        """Return the word with a random mark on some of its letters."""
        points, share = POINTS[self._script]
        return "".join(
            c + self._rng.choice(points) if c.isalpha() and self._rng.random() < share else c
            for c in word
        )
