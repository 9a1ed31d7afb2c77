"""Each script's letters, and made-up words for the scripts that no package has text in."""

import unicodedata
from collections import defaultdict
from functools import cache
from random import Random

from fontTools.unicodedata import script as unicode_script

# Scripts that stand for "unknown". None is a close copy of a script that the model knows.
UNKNOWN_SCRIPTS = (
    "Adlm", "Avst", "Bamu", "Batk", "Brah", "Bugi", "Cakm", "Cham", "Dsrt", "Glag", "Goth", "Gran",
    "Hmng", "Kali", "Khar", "Lana", "Lepc", "Limb", "Linb", "Mand", "Mani", "Mend", "Modi", "Nkoo",
    "Orkh", "Osge", "Osma", "Phag", "Phli", "Phnx", "Rjng", "Rohg", "Runr", "Samr", "Saur", "Shaw",
    "Sora", "Sund", "Tale", "Talu", "Tavt", "Tfng", "Tglg", "Ugar", "Vaii", "Wara", "Wcho", "Xsux",
    "Yiii", "Egyp", "Armi", "Sogd", "Tang",
)  # fmt: skip
CHINESE = ("Hans", "Hant")
CJK = (*CHINESE, "Jpan", "Kore")  # the scripts that are set in squares, and may run in columns
UNSPACED = {"Hans", "Hant", "Jpan", "Tibt", "Java", "Bali", "Tang"}  # no spaces between words
RIGHT_TO_LEFT = {"Hebr", "Arab", "Aran", "Syrc", "Thaa", "Adlm", "Mand", "Nkoo", "Rohg", "Samr"}
# A letter's shape depends on its neighbours, so a word cannot be drawn letter by letter.
JOINING = {"Arab", "Aran", "Syrc", "Mong", "Adlm", "Mand", "Mani", "Nkoo", "Phag", "Rohg", "Sogd"}

LAST_CODE_POINT = 0x1EA00  # of any script above
# The codes that are not scripts in Unicode, and the Unicode scripts that have their letters
UNICODE_SCRIPTS = {
    "Latf": ("Latn",),
    "Aran": ("Arab",),
    "Hans": ("Hani",),
    "Hant": ("Hani",),
    "Kore": ("Hang",),
    "Jpan": ("Hani", "Hira", "Kana"),
}
# The letters in common use, where Unicode has many that print never uses
COMMON_LETTERS = {
    "Arab": range(0x627, 0x63B),
    "Armn": range(0x561, 0x587),
    "Cher": range(0x13A0, 0x13F5),
    "Copt": (*range(0x2C81, 0x2CB2, 2), 0x3E3, 0x3E5, 0x3E9, 0x3EB, 0x3ED, 0x3EF),
    "Cyrl": range(0x430, 0x450),
    "Geor": range(0x10D0, 0x10F1),
    "Grek": range(0x3B1, 0x3CA),
    "Hebr": range(0x5D0, 0x5EB),
    "Latn": range(0x61, 0x7B),
    "Mong": range(0x1820, 0x1843),
    "Mtei": range(0xABC0, 0xABEE),
}
HIRAGANA = [chr(code) for code in range(ord("あ"), ord("ん") + 1)]
LONG_VOWEL_MARK = "\u30fc"  # Japanese, though Unicode counts it with no script
VIRAMA = 9  # the combining class of a sign that stacks the next consonant
ZERO_WIDTH_JOINER = "\u200d"
JAVANESE_BLOCK = range(0xA980, 0xA9E0)

# Vowels, consonants and final consonants, each as many times as it is common
MONGOLIAN_CONSONANTS = "ᠨᠨᠪᠪᠬᠬᠬᠭᠭᠭᠭᠮᠯᠯᠰᠰᠲᠲᠳᠳᠴᠵᠶᠷᠷ"
MONGOLIAN_FINALS = "ᠨᠨᠨᠩᠭᠯᠯᠷᠷᠰᠳᠮᠪᠢ"
SYLLABLES = {
    "Mong": (
        ("ᠠᠠᠠᠣᠤᠤᠢ", MONGOLIAN_CONSONANTS, MONGOLIAN_FINALS),  # a word has back vowels
        ("ᠡᠡᠡᠥᠦᠦᠢ", MONGOLIAN_CONSONANTS, MONGOLIAN_FINALS),  # or else front ones
        ("ᠠᠠᡝᡝᡳᡳᠣᡠᡠ", "ᠨᡴᡤᡥᡥᠪᠪᠰᠰᡧᡨᡩᡩᠯᠮᠴᠵᠶᡵᡶᠸ", "ᠨᠨᠨᠩᠮᡵᠯ"),  # Manchu
    ),
    "Copt": (("ⲁⲁⲉⲉⲉⲏⲓⲓⲟⲟⲩⲩⲱ", "ⲃⲕⲗⲙⲙⲛⲛⲛⲡⲡⲣⲣⲥⲥⲧⲧⲧⲑⲫⲭϣϣϥϥϩϩϫϭϯ", "ⲛⲛⲥϥⲧⲩⲓⲣⲙ"),),
}


@cache
def _letters_by_script() -> dict[str, str]:
    found = defaultdict(list)
    for character in map(chr, range(LAST_CODE_POINT)):
        if unicodedata.category(character).startswith(("L", "M")):  # a letter or a mark
            found[unicode_script(character)].append(character)
    return {script: "".join(characters) for script, characters in found.items()}


@cache
def characters_of(script: str) -> frozenset[str]:
    """Return all of a script's letters and marks."""
    parts = UNICODE_SCRIPTS.get(script, (script,))
    own = "".join(_letters_by_script().get(part, "") for part in parts)
    return frozenset(own + (LONG_VOWEL_MARK if script == "Jpan" else ""))


@cache
def alphabet(script: str) -> tuple[list[str], list[str]]:
    """Return a script's common letters, and the vowel signs that follow them."""
    characters = [*map(chr, COMMON_LETTERS.get(script, ()))] or sorted(characters_of(script))
    signs = [c for c in characters if "VOWEL SIGN" in unicodedata.name(c, "")]
    if script == "Cher":  # Unicode counts its usual letters as capitals
        return characters, signs
    small_or_caseless = [c for c in characters if unicodedata.category(c) in {"Ll", "Lo"}]
    return small_or_caseless, signs


def invent_word(script: str, rng: Random) -> str:
    """Return a word of random letters, for a script in which no real text is at hand."""
    if script in SYLLABLES:
        vowels, consonants, finals = rng.choice(SYLLABLES[script])
        return _pronounceable_word(vowels, consonants, finals, rng)
    letters, signs = alphabet(script)
    longest = 4 if signs or script in (*CJK, "Tang") else 8
    word = ""
    for _ in range(rng.randint(2, longest)):
        word += rng.choice(letters)
        if signs and rng.random() < 0.5:
            word += rng.choice(signs)
    return word


def _pronounceable_word(vowels: str, consonants: str, finals: str, rng: Random) -> str:
    """Return one to four random syllables. `finals` are the letters that may close one."""
    word = ""
    syllables = rng.choice((1, 2, 2, 3, 3, 4))
    for _ in range(syllables):
        if word or rng.random() < 0.7:  # only the first syllable may start with its vowel
            word += rng.choice(consonants)
        word += rng.choice(vowels)
        if rng.random() < 0.35:
            word += rng.choice(finals)
    return word


def clusters(word: str) -> list[str]:
    """Split a word into what a scribe writes as one letter, with its marks and stacked letters."""
    found: list[str] = []
    for character in word:
        is_mark = unicodedata.category(character) in {"Mn", "Mc", "Cf"}
        if found and (is_mark or stacks_next(found[-1])):
            found[-1] += character
        else:
            found.append(character)
    return found


def stacks_next(text: str) -> bool:
    """Say whether the letter after `text` joins its last one."""
    return unicodedata.combining(text[-1]) == VIRAMA or text[-1] == ZERO_WIDTH_JOINER


def javanese_to_balinese() -> dict[int, str | None]:
    """Map Javanese characters to the Balinese ones of the same name, and drop the rest."""
    balinese_terms = {
        "JAVANESE": "BALINESE",
        "PANGKON": "ADEG ADEG",
        "WULU": "ULU",
        "TARUNG": "TEDUNG",
        "LAYAR": "SURANG",
        "CECAK": "CECEK",
        "WIGNYAN": "BISAH",
    }
    balinese = {unicodedata.name(c): c for c in characters_of("Bali")}
    table = {}
    for code in JAVANESE_BLOCK:
        words = unicodedata.name(chr(code), "").split()
        table[code] = balinese.get(" ".join(balinese_terms.get(word, word) for word in words))
    return table
