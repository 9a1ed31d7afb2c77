"""Restores the long s of roman type from before about 1800.

Tesseract's models for Latin letters lack it, and confidently read an f. Its model for Fraktur has
it and reads roman type too, though worse, so that one is asked about nothing else.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from scriptid.recognition.crops.crop import Word, text_of

LONG_S = "\u017f"
# Inside words, every language has more s than f. The long s took the place of nearly all of them.
F_RATIO = 2
LEAST_FS = 8
_INNER_S = re.compile("s(?=[a-z])")
_INNER_F = re.compile("f(?=[a-z])")


def has_long_s(text: str) -> bool:
    """Say whether a text has so many f inside its words that most must be a misread long s."""
    return len(_INNER_F.findall(text)) >= max(F_RATIO * len(_INNER_S.findall(text)), LEAST_FS)


def may_have_long_s(word: Word) -> bool:
    return "f" in word.text


def with_long_s(words: Sequence[Word], other: Sequence[Word]) -> list[Word]:
    """Return the words with a long s for each f where the `other` reading has one."""
    ours = text_of(words)
    theirs = text_of(other)
    letters = [*ours]
    matcher = SequenceMatcher(None, ours, theirs.replace(LONG_S, "f"), autojunk=False)
    for start, their_start, size in matcher.get_matching_blocks():
        letters[start : start + size] = theirs[their_start : their_start + size]
    texts = "".join(letters).split()
    return [replace(word, text=text) for word, text in zip(words, texts, strict=True)]
