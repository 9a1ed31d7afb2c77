"""Folds text into the form in which it is searched: without case, accents or punctuation.

Folded text is stored in the index, so a change here needs a new format.
"""

import re
import unicodedata

# Marks that a writer may leave out. The vowel signs of Indic and South-East Asian scripts, the
# nukta and the Japanese voicing marks spell other words, so they stay.
_OPTIONAL = re.compile(
    "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f"  # accents
    "\u0483-\u0489\u2cef-\u2cf1\u135d-\u135f"  # Cyrillic, Coptic and Ethiopic marks
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew points
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed\u08ca-\u08ff"  # Arabic vowels, tatweel
    "\u0711\u0730-\u074a"  # Syriac points
    "\u0951-\u0954\u1cd0-\u1ce8\ua8e0-\ua8f1"  # Vedic tones
    "\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]"  # variation selectors
)
# In these scripts spaces do not separate words, or not from their endings, so each letter counts
# as a word: Thai, Lao, Myanmar, Khmer, the Tai scripts, Balinese, Javanese, CJK and Yi.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf\u1b00-\u1b7f\ua980-\ua9ff"
    "\uaa60-\uaadf\u3005-\u3007\u3040-\u31ff\u3400-\u9fff\ua000-\ua4cf\uac00-\ud7a3"
    "\U00020000-\U0003ffff]"
)
# Letters that Unicode does not decompose, or that keyboards type in two ways.
_PLAINER = {
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "ħ": "h",
    "ŧ": "t",
    "æ": "ae",
    "œ": "oe",
    "\N{LATIN SMALL LETTER DOTLESS I}": "i",
    "\N{ARABIC LETTER FARSI YEH}": "\N{ARABIC LETTER YEH}",
    "\N{ARABIC LETTER ALEF MAKSURA}": "\N{ARABIC LETTER YEH}",
    "\N{ARABIC LETTER KEHEH}": "\N{ARABIC LETTER KAF}",
    "\N{ARABIC LETTER ALEF WASLA}": "\N{ARABIC LETTER ALEF}",
    # Bengali khanda ta and the six Malayalam chillus become their consonant with a virama.
    "\u09ce": "\u09a4\u09cd",
    "\u0d7a": "\u0d23\u0d4d",
    "\u0d7b": "\u0d28\u0d4d",
    "\u0d7c": "\u0d30\u0d4d",
    "\u0d7d": "\u0d32\u0d4d",
    "\u0d7e": "\u0d33\u0d4d",
    "\u0d7f": "\u0d15\u0d4d",
}
_SIGNS = "%&#@*_§\\"  # Unicode calls these punctuation, but they carry meaning as $ and + do
_BREAKS = "\u200b\u02b9\u02bb\u02bc\u02be\u02bf¬"  # a space without width, and apostrophes
_HYPHENATED = re.compile("[^\\s\\d][-\u00ad\u00ac\u2010\u2011\u2e17\u058a\u05be]\\s*$")
_LINE_END = 8  # characters in which a hyphen is looked for
# Put before a combining mark in an unspaced script. `fold` removes it with the space before it, so
# that the mark stays on its letter.
_JOIN = "\b"


class _Characters(dict[int, str]):
    """A table for `str.translate`, which folds each character when it is first looked up."""

    def __missing__(self, code: int) -> str:
        self[code] = folded = "".join(map(self._spaced, self._plain(chr(code))))
        return folded

    @staticmethod
    def _plain(character: str) -> str:
        """Return a character decomposed, in lower case, and without its optional marks."""
        if "\uac00" <= character <= "\ud7a3":  # a Korean syllable stays whole
            return character
        if unicodedata.category(character) == "Sk":  # an accent on its own is used as a quote
            return " "
        bare = _OPTIONAL.sub("", unicodedata.normalize("NFKD", character))
        return _OPTIONAL.sub("", unicodedata.normalize("NFKD", bare.casefold()))

    @staticmethod
    def _spaced(character: str) -> str:
        """Return a plain character with the spaces that end words around it, or in its place."""
        kind = unicodedata.category(character)
        if character in _BREAKS:
            return " "
        if kind[0] == "S" or character in _SIGNS:  # a symbol is a word of its own
            return f" {character} "
        if kind[0] in "PZC":  # punctuation, separators and control characters
            return "" if kind == "Cf" else " "  # a format character, such as a joiner, ends no word
        if _UNSPACED.match(character):
            return f"{_JOIN if kind[0] == 'M' else ' '}{character} "
        return _PLAINER.get(character, character)


_CHARACTERS = _Characters()


def fold(text: str) -> str:
    """Return the folded words of a text, each followed by a space: "Café, 12" gives "cafe 12 ".

    With that last space, the folded lines of a page can be laid end to end and searched as one
    text.
    """
    spaced = unicodedata.normalize("NFC", text).translate(_CHARACTERS)
    words = spaced.replace(f" {_JOIN}", "").replace(_JOIN, "").split()
    return " ".join([*words, ""])


def is_hyphenated(line: str) -> bool:
    """Say whether a line ends in a hyphen, so that its last word may go on in the next line."""
    return bool(_HYPHENATED.search(line[-_LINE_END:]))
