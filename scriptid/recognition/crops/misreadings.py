"""Mends what Tesseract's models always write wrongly, because they lack the right character."""

import re
from collections.abc import Sequence
from dataclasses import replace

from scriptid.recognition.crops.crop import Word, text_of

ARABIC_COMMA = "\N{ARABIC COMMA}"
_ARABIC = "\u0620-\u06d3"
_HAMZA = "\N{ARABIC LETTER HAMZA}"
# A word ends in a hamza after a long vowel, or else it is one of a few: part, warmth, slowness,
# fill, burden, start, man, youth, equal, warding off, cure, hidden.
_LONG_VOWELS = "\u0622\u0623\u0627\u0648\u0649\u064a\u06cc"
_WITH_HAMZA = ("جز", "دف", "بط", "مل", "عب", "بد", "مر", "نش", "كف", "در", "بر", "خب")
_FALSE_HAMZA = re.compile(f"(?<=[{_ARABIC}])(?<![{_LONG_VOWELS}]){_HAMZA}$")
_LATIN_COMMA = re.compile(f"(?<=[{_ARABIC}]),$")
_LONE_QUOTE = re.compile(f"(?<=[{_ARABIC}])»$")
# The models for Fraktur learnt from fonts that keep these ligatures in the place of other signs.
_LIGATURES = {"<": "ch", ">": "ck"}
_IN_A_WORD = re.compile(r"(?<=[^\W\d])[<>]|^<(?=[a-zäöü])")


def without_misreadings(words: Sequence[Word], script: str) -> list[Word]:
    """Restore the commas in one line of Arabic script, or the ch and ck in one of Fraktur."""
    if script in ("Arab", "Aran"):
        has_quotation = "«" in text_of(words)
        return [replace(word, text=_with_comma(word.text, has_quotation)) for word in words]
    if script == "Latf":
        return [replace(word, text=_with_ligatures(word.text)) for word in words]
    return [*words]


def _with_comma(text: str, has_quotation: bool) -> str:
    """No model has the Arabic comma, so a word ends in a hamza, a quote or a Latin comma."""
    if not text.removesuffix(_HAMZA).endswith(_WITH_HAMZA):
        text = _FALSE_HAMZA.sub(ARABIC_COMMA, text)
    if not has_quotation:
        text = _LONE_QUOTE.sub(ARABIC_COMMA, text)
    return _LATIN_COMMA.sub(ARABIC_COMMA, text)


def _with_ligatures(text: str) -> str:
    if text.startswith("<") and ">" in text:  # an editor's brackets
        return text
    text = re.sub("c<h?|<h", "ch", text).replace("c>", "ck")  # it often reads half of one as well
    return _IN_A_WORD.sub(lambda found: _LIGATURES[found[0]], text)
