"""The form in which text is compared: words with a space after each, and no case or accents.

It is stored, so a change here needs a new format.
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
# Here spaces do not part words, or not from their endings, so each letter counts as a word.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf\u1b00-\u1b7f\ua980-\ua9ff"
    "\uaa60-\uaadf\u3005-\u3007\u3040-\u31ff\u3400-\u9fff\ua000-\ua4cf\uac00-\ud7a3"
    "\U00020000-\U0003ffff]"
)
# Letters that Unicode does not decompose, or that keyboards type in two ways.
_PLAINER = dict(
    zip("øłđħŧ\u0131\u06cc\u0649\u06a9\u0671", "oldhti\u064a\u064a\u0643\u0627", strict=True)
) | {
    "æ": "ae",
    "œ": "oe",
    "\u09ce": "\u09a4\u09cd",  # Bengali khanda ta, and the Malayalam chillus
    **{chr(0x0D7A + n): f"{c}\u0d4d" for n, c in enumerate("\u0d23\u0d28\u0d30\u0d32\u0d33\u0d15")},
}
_SIGNS = "%&#@*_§\\"  # Unicode calls these punctuation, but they carry meaning as $ and + do
_BREAKS = "\u200b\u02b9\u02bb\u02bc\u02be\u02bf¬"  # a space without width, and apostrophes
_HYPHENATED = re.compile("[^\\s\\d][-\u00ad\u00ac\u2010\u2011\u2e17\u058a\u05be]\\s*$")
_JOIN = "\b"  # stands before a mark, until the space before that is taken out


class _Characters(dict[int, str]):
    """The table for `str.translate`, which is filled as characters turn up."""

    def __missing__(self, code: int) -> str:
        self[code] = folded = "".join(map(self._spaced, self._plain(chr(code))))
        return folded

    @staticmethod
    def _plain(character: str) -> str:
        if "\uac00" <= character <= "\ud7a3":  # a Korean syllable stays whole
            return character
        if unicodedata.category(character) == "Sk":  # an accent on its own is used as a quote
            return " "
        bare = _OPTIONAL.sub("", unicodedata.normalize("NFKD", character))
        return _OPTIONAL.sub("", unicodedata.normalize("NFKD", bare.casefold()))

    @staticmethod
    def _spaced(character: str) -> str:
        kind = unicodedata.category(character)
        if character in _BREAKS:
            return " "
        if kind[0] == "S" or character in _SIGNS:
            return f" {character} "
        if kind[0] in "PZC":
            return "" if kind == "Cf" else " "
        if _UNSPACED.match(character):
            return f"{_JOIN if kind[0] == 'M' else ' '}{character} "
        return _PLAINER.get(character, character)


_CHARACTERS = _Characters()


def fold(text: str) -> str:
    """Return the words of a text, such that the lines of a page can be laid end to end."""
    spaced = unicodedata.normalize("NFC", text).translate(_CHARACTERS)
    words = spaced.replace(f" {_JOIN}", "").replace(_JOIN, "").split()
    return " ".join([*words, ""])


def is_hyphenated(line: str) -> bool:
    """Say whether a line's last word may go on in the next."""
    return bool(_HYPHENATED.search(line[-8:]))
