"""How one book or one scribe spells: capitals, vowel points and historical letter forms."""
# ruff: noqa: RUF001

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

HEBREW_POINTS = "\u05b0\u05b4\u05b5\u05b6\u05b7\u05b8\u05b9\u05bc"
# The marks that some books add to letters, and the share of the letters that get one
POINTS = {
    "Hebr": (HEBREW_POINTS, 0.7),
    "Arab": ("\u064e\u064e\u064f\u0650\u0651\u0652", 0.7),
    "Syrc": ("\u0730\u0733\u0736\u073a\u0732\u0735", 0.6),
    "Cyrl": ("\u0301\u0300", 0.15),
    "Copt": ("\u0304\u0305", 0.15),
}
POINTED_SHARE = 0.25

Habit = tuple[str, str | Callable[[re.Match[str]], str]]  # a pattern, and its replacement
LONG_S = (r"s(?=\w)", "ſ")
# How older books spell and shape their letters
OLD_HABITS: dict[str, list[Habit]] = {
    "Latn": [LONG_S, ("^et$|^and$", "&")],
    "Latf": [LONG_S, (",", "/")],
    "Cyrl": [
        ("(?<=[бвгдзклмнпрстх])$", "ъ"),
        ("(?<=[влмрсд])е", "ѣ"),
        ("и(?=[аеийоя])", "і"),
        ("т", "m"),
    ],
    "Grek": [("στ", "ϛ"), ("[σς]", "ϲ"), ("π", "ϖ"), ("θ", "ϑ"), ("κ", "ϰ"), ("β", "ϐ")],
    "Jpan": [("[ぁ-ゖ]", lambda kana: chr(ord(kana[0]) + 0x60))],  # katakana for hiragana
}
# The shapes that a running hand gives to letters. Many are those of other Latin letters.
CURSIVE_HABITS: dict[str, list[Habit]] = {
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
# Of Japanese texts. Tales and poems are written so.
MOSTLY_KANA_SHARE = 0.25


@dataclass(frozen=True)
class LetterForms:
    """An old form of a script's alphabet, which was written without spaces."""

    convert: Callable[[str], str]
    probe: str  # a letter that a font must have
    in_print: float  # the share of the script's printed text that takes this form
    by_hand: float  # and of its manuscripts in a book hand


def without_accents(word: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))


def _capitals(word: str) -> str:
    return without_accents(word).upper()


def _shifted(first: int, last: int, target: int) -> Callable[[str], str]:
    table = {code: code - first + target for code in range(first, last + 1)}
    return lambda word: word.translate(table)


_TO_UNCIAL = str.maketrans("αβγδεζηθικλμνξοπρσςτυφχψω", "ⲁⲃⲅⲇⲉⲍⲏⲑⲓⲕⲗⲙⲛⲝⲟⲡⲣⲥⲥⲧⲩⲫⲭⲯⲱ")
_TO_ROUNDED = str.maketrans("ΣΕΩΜ", "CЄωμ")
OLD_FORMS = {
    "Grek": (
        # Coptic kept the Greek uncials, so its letters stand in for them.
        LetterForms(lambda word: without_accents(word).lower().translate(_TO_UNCIAL), "ⲁ", 0, 0.14),
        LetterForms(lambda word: _capitals(word).translate(_TO_ROUNDED), "Є", 0.01, 0.18),
    ),
    "Armn": (LetterForms(str.upper, "Ա", 0.02, 0.25),),  # Erkatagir
    "Geor": (
        LetterForms(_shifted(0x10D0, 0x10F5, 0x2D00), "ⴀ", 0.1, 0.4),  # Nuskhuri
        LetterForms(_shifted(0x10D0, 0x10F5, 0x10A0), "Ⴀ", 0.03, 0.15),  # Asomtavruli
    ),
    "Latn": (LetterForms(_capitals, "A", 0, 0.04),),
}


def choose_forms(script: str, rng: Random, book_hand: bool) -> LetterForms | None:
    """Return an old form of the alphabet, or more often None for today's."""
    chance = rng.random()
    for forms in OLD_FORMS.get(script, ()):
        chance -= forms.by_hand if book_hand else forms.in_print
        if chance < 0:
            return forms
    return None


class Spelling:
    """One text's habits, which are drawn at random."""

    def __init__(
        self,
        script: str,
        rng: Random,
        can_draw: Callable[[str], bool],
        capitals: float,
        cursive: bool = False,
        forms: LetterForms | None = None,
    ) -> None:
        """`capitals` is the probability that the whole text is in capitals."""
        self._script = script
        self._rng = rng
        self._can_draw = can_draw
        self._forms = forms
        self._is_upper = script not in {"Latf", "Geor"} and rng.random() < capitals
        self._is_pointed = script in POINTS and rng.random() < POINTED_SHARE
        self._is_mostly_kana = script == "Jpan" and rng.random() < MOSTLY_KANA_SHARE
        is_old = rng.random() < (0.8 if script == "Latf" else 0.2)
        habits = OLD_HABITS.get(script, []) if is_old else []
        if cursive:
            habits = habits + CURSIVE_HABITS.get(script, [])
        self._habits = [habit for habit in habits if rng.random() < 0.65]

    def __call__(self, word: str) -> str:
        rng = self._rng
        if self._forms:
            return self._forms.convert(word)
        if self._is_upper:
            return _capitals(word) if self._script == "Grek" else word.upper()
        if self._is_mostly_kana and rng.random() < 0.7:
            word = re.sub("[^ぁ-ゖ]", lambda _: chr(rng.randint(0x3042, 0x3093)), word)
        for pattern, replacement in self._habits:
            word = self._if_drawable(re.sub(pattern, replacement, word), word)
        if self._is_pointed:
            word = self._if_drawable(self._pointed(word), word)
        return word

    def _if_drawable(self, changed: str, word: str) -> str:
        return changed if self._can_draw(changed) else word

    def _pointed(self, word: str) -> str:
        points, share = POINTS[self._script]
        return "".join(
            c + self._rng.choice(points) if c.isalpha() and self._rng.random() < share else c
            for c in word
        )
