"""Says how likely a word is before it is seen, from a model's word list and from its shape."""

import re
import unicodedata
from collections.abc import Container, Mapping
from functools import lru_cache
from math import inf
from typing import NamedTuple

# Penalties, which are taken from the logarithm of a reading's probability
UNLISTED = 2.0  # for a word that is not in the list
UNLISTED_LETTER = 0.3  # and for each of its letters
INNER_STOP = 1.0  # for punctuation between two words with no space
MIXED = 2.0  # for letters among digits, or a capital after a small letter
WORDS_HELD = 20_000
_INSIDE_WORDS = "'\u200c\u200d"  # the apostrophe, and the two joiners
_UNSPACED = re.compile("[\u0e01-\u0e5b\u3040-\u9fff]")  # Thai, Japanese and Chinese letters


def is_unspaced(text: str) -> bool:
    """Say whether a text is in a script that puts no spaces between its words."""
    return bool(_UNSPACED.search(text))


class Verdict(NamedTuple):
    is_listed: bool
    penalty: float


class Spelling:
    def __init__(self, word_list: Container[str]) -> None:
        self._word_list = word_list
        self.judge = lru_cache(WORDS_HELD)(self._judge)

    def best(self, texts: Mapping[str, float]) -> str:
        """Return the text whose log-probability, less its words' penalties, is highest."""
        best = ""
        best_score = -inf
        for text in sorted(texts, key=texts.__getitem__, reverse=True):
            if texts[text] <= best_score:  # no later one can win, so spare the look-ups
                break
            score = texts[text] - sum(self.judge(word).penalty for word in text.split())
            if score > best_score:
                best = text
                best_score = score
        return best

    def _judge(self, text: str) -> Verdict:
        """Judge a text without spaces."""
        if is_unspaced(text):  # it is a whole phrase, on which a word list has no bearing
            return Verdict(is_listed=True, penalty=0)
        words = _between_punctuation(text)
        unlisted = [word for word in words if not self._is_listed(word)]
        penalty = sum(UNLISTED + UNLISTED_LETTER * len(word) for word in unlisted)
        penalty += MIXED * sum(map(_is_mixed, unlisted))
        penalty += INNER_STOP * max(len(words) - 1, 0)
        return Verdict(is_listed=bool(words) and not unlisted, penalty=penalty)

    def _is_listed(self, word: str) -> bool:
        if word.isdigit() or word in self._word_list:
            return True
        has_capitals = word.istitle() or word.isupper()
        return has_capitals and (word.lower() in self._word_list or word.title() in self._word_list)


def _between_punctuation(text: str) -> list[str]:
    if text.isalnum():
        return [text]
    text = text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    spaced = "".join(
        each if unicodedata.category(each)[0] in "LMN" or each in _INSIDE_WORDS else " "
        for each in text
    )
    return [word for each in spaced.split() if (word := each.strip("'"))]


def _is_mixed(word: str) -> bool:
    has_late_capital = word[1:] != word[1:].lower() and not word.isupper()
    return has_late_capital or any(map(str.isdigit, word))
