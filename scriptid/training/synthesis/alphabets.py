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
HAN = ("Hans", "Hant", "Jpan", "Kore")
UNSPACED = {"Hans", "Hant", "Jpan", "Tibt", "Java", "Bali", "Tang"}
RIGHT_TO_LEFT = {"Hebr", "Arab", "Aran", "Syrc", "Thaa", "Adlm", "Mand", "Nkoo", "Rohg", "Samr"}
# A letter's shape depends on its neighbours, so a word cannot be drawn letter by letter.
JOINING = {"Arab", "Aran", "Syrc", "Mong", "Adlm", "Mand", "Mani", "Nkoo", "Phag", "Rohg", "Sogd"}

LAST_CODE_POINT = 0x1EA00  # of any script above
# The Unicode scripts of those codes that are not one themselves
UNICODE_SCRIPTS = {
    "Latf": ("Latn",),
    "Aran": ("Arab",),
    "Hans": ("Hani",),
    "Hant": ("Hani",),
    "Kore": ("Hang",),
    "Jpan": ("Hani", "Hira", "Kana"),
}
# The letters in common use, where Unicode has many that print never uses
IN_USE = {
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
LONG_VOWEL_MARK = "\u30fc"  # Japanese, though Unicode counts it with no script
VIRAMA = 9  # the combining class of a sign that stacks the next consonant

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
        if unicodedata.category(character)[0] in "LM":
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
    characters = [*map(chr, IN_USE.get(script, ()))] or sorted(characters_of(script))
    signs = [c for c in characters if "VOWEL SIGN" in unicodedata.name(c, "")]
    letters = [c for c in characters if unicodedata.category(c) in {"Lo", "Ll"} or script == "Cher"]
    return letters, signs


def invent_word(script: str, rng: Random) -> str:
    if script in SYLLABLES:
        return _syllables(*rng.choice(SYLLABLES[script]), rng)
    letters, signs = alphabet(script)
    longest = 4 if signs or script in (*HAN, "Tang") else 8
    return "".join(
        rng.choice(letters) + (rng.choice(signs) if signs and rng.random() < 0.5 else "")
        for _ in range(rng.randint(2, longest))
    )


def _syllables(vowels: str, consonants: str, finals: str, rng: Random) -> str:
    word = ""
    for number in range(rng.choice((1, 2, 2, 3, 3, 4))):
        if number or rng.random() < 0.7:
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
    return unicodedata.combining(text[-1]) == VIRAMA or text[-1] == "\u200d"


def javanese_to_balinese() -> dict[int, str | None]:
    """Map Javanese characters to the Balinese ones of the same name, and drop the rest."""
    other_names = {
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
    for code in range(0xA980, 0xA9E0):
        words = unicodedata.name(chr(code), "").split()
        table[code] = balinese.get(" ".join(other_names.get(word, word) for word in words))
    return table
