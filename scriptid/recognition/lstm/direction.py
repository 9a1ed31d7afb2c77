"""Puts right-to-left text in logical order. A network reads every line from the left."""

import re
from collections.abc import Sequence
from dataclasses import replace
from unicodedata import bidirectional

from scriptid.recognition.crops.crop import Word
from scriptid.recognition.crops.word_spans import has_right_to_left_letters, turned_line

# A letter for each of Unicode's bidirectional classes that may keep its order: a left-to-right
# letter, a digit, a separator inside a number, and a mark
_KINDS = {"L": "L", "EN": "9", "AN": "9", "CS": ",", "ES": ",", "NSM": "^", "R": "R", "AL": "R"}
_KEEPS_ORDER = re.compile(r"L(?:[^R]*[L9])?\^*|9(?:,?9)*")


def as_it_lies(character: str) -> str:
    """Return the code points of one of a model's characters from left to right."""
    return character[::-1] if has_right_to_left_letters(character) else character


def in_logical_order(words: Sequence[Word]) -> list[Word]:
    """Return the words of a right-to-left line, which are given as they lie from the left."""
    return [replace(words[n], text=_turned(words[n].text)) for n in turned_line(words)]


def _turned(text: str) -> str:
    """Reverse a word, but for the numbers and the left-to-right letters in it."""
    kinds = "".join(_KINDS.get(bidirectional(character), "?") for character in text)
    characters = [*text]
    for found in _KEEPS_ORDER.finditer(kinds):
        kept = slice(*found.span())
        characters[kept] = reversed(characters[kept])
    return "".join(reversed(characters))
