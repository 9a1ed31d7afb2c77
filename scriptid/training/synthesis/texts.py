"""Words to set in each script: running text and word lists, or else invented syllables."""
# ruff: noqa: RUF001

import re
import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from random import Random

from fontTools.unicodedata import script as unicode_script

# Scripts that stand for "unknown". None is a close copy of a script that the model knows.
STRANGERS = (
    "Adlm", "Avst", "Bamu", "Batk", "Brah", "Bugi", "Cakm", "Cham", "Dsrt", "Glag", "Goth", "Gran",
    "Hmng", "Kali", "Khar", "Lana", "Lepc", "Limb", "Linb", "Mand", "Mani", "Mend", "Modi", "Nkoo",
    "Orkh", "Osge", "Osma", "Phag", "Phli", "Phnx", "Rjng", "Rohg", "Runr", "Samr", "Saur", "Shaw",
    "Sora", "Sund", "Tale", "Talu", "Tavt", "Tfng", "Tglg", "Ugar", "Vaii", "Wara", "Wcho", "Xsux",
    "Yiii", "Egyp", "Armi", "Sogd", "Tang",
)  # fmt: skip
HAN = ("Hans", "Hant", "Jpan", "Kore")
UNSPACED = {"Hans", "Hant", "Jpan", "Tibt", "Java", "Bali", "Tang"}
BACKWARDS = {"Hebr", "Arab", "Aran", "Syrc", "Thaa", "Adlm", "Mand", "Nkoo", "Rohg", "Samr"}

# Texts whose script their characters alone do not tell.
SPECIAL = {
    "Latf": "deu deu_1901 deu_1996 frk swe dan lat",
    "Aran": "urd urd_2 pnb pes_1 fas",
    "Arab": "arb ara fas pes_1 pes_2 uig_arab pbu",
    "Hans": "cmn_hans cmn_hans_beijing chi-sim",
    "Hant": "cmn_hant chi-tra",
    "Jpan": "jpn jpn_tokyo jpn_osaka",
    "Kore": "kor",
}
# These get most of their script's lines, as they do in libraries.
MAJOR = {"eng", "fra", "deu", "deu_1996", "spa", "ita", "lat", "rus", "ukr", "bul", "mya", "heb"}
MAJOR |= {"vie", "pol", "tur"}
# Scripts that borrow the text of a relative, letter by letter.
RELATIVE = {"Bali": ("Java", "JAVANESE", "BALINESE")}
# Where Unicode's block holds many letters that print never uses.
IN_USE = {"Mong": range(0x1820, 0x1843), "Copt": range(0x2C81, 0x2CB2, 2)}
IN_USE |= {"Mtei": range(0xABC0, 0xABEE), "Latn": range(0x61, 0x7B), "Grek": range(0x3B1, 0x3CA)}
IN_USE |= {"Cyrl": range(0x430, 0x450), "Geor": range(0x10D0, 0x10F1), "Hebr": range(0x5D0, 0x5EB)}
IN_USE |= {"Cher": range(0x13A0, 0x13F5)}
IN_USE |= {"Arab": range(0x627, 0x63B), "Armn": range(0x561, 0x587)}
PRIMERS = {"Jpan": (*range(0x3042, 0x3094), *range(0x30A2, 0x30F4)), "Kore": range(0x3131, 0x3164)}
WORDS_PER_LIST = 20_000
LONGEST_WORD = 14
HEBREW_POINTS = "\u05b0\u05b4\u05b5\u05b6\u05b7\u05b8\u05b9\u05bc"
VOWELS = {"Hebr": HEBREW_POINTS, "Arab": "\u064e\u064e\u064f\u0650\u0651\u0652"}
VOWELS |= {"Syrc": "\u0730\u0733\u0736\u073a\u0732\u0735", "Cyrl": "\u0301\u0300"}
# How older books spell and shape their letters
LONG_S = (r"s(?=\w)", "ſ")
OLD_HABITS: dict[str, list[tuple[str, str | Callable[[re.Match[str]], str]]]] = {
    "Latn": [LONG_S, ("^et$|^and$", "&")],
    "Latf": [LONG_S, (",", "/")],
    "Cyrl": [
        ("(?<=[бвгдзклмнпрстх])$", "ъ"),
        ("(?<=[влмрсд])е", "ѣ"),
        ("и(?=[аеийоя])", "і"),
        ("т", "m"),
    ],
    "Grek": [("[σς]", "ϲ"), ("π", "ϖ"), ("θ", "ϑ"), ("κ", "ϰ"), ("β", "ϐ")],
    "Jpan": [("[ぁ-ゖ]", lambda kana: chr(ord(kana[0]) + 0x60))],  # katakana for hiragana
}
MOSTLY_KANA = 0.25  # of Japanese texts, as tales and poems are


class Texts:
    """The text of a materials folder, by script."""

    def __init__(self, materials: Path | None) -> None:
        self._running: dict[str, list[list[str]]] = defaultdict(list)
        self._lists: dict[str, list[list[str]]] = defaultdict(list)
        if materials:
            for file in sorted(materials.glob("udhr/*.html")):
                body = file.read_text("utf-8").partition("<body>")[2]
                _shelve(self._running, file.stem, re.sub("<[^>]+>|&.*?;", " ", body).split())
            for file in sorted(materials.glob("words/*/words.txt")):
                words = file.read_text("utf-8").split()
                _shelve(self._lists, file.parent.name, words[:: len(words) // WORDS_PER_LIST + 1])
        for script, (relative, old, new) in RELATIVE.items():
            table = _by_name(relative, old, new)
            self._running[script] = [
                [word.translate(table) for word in text] for text in self._running[relative]
            ]

    def words(
        self, script: str, rng: Random, plain: bool = False, capitals: float = 0.13
    ) -> Iterator[str]:
        """Yield words without end, in one language. `plain` leaves out capitals and points.

        `capitals` is the probability that the whole text is in capitals.
        """
        running = rng.choice(self._running[script] or [[]])
        listed = rng.choice(self._lists[script] or [[]])
        place = rng.randrange(len(running) or 1)
        from_list = rng.choice((0.1, 0.5, 0.8)) if running and not plain else not running
        is_upper = not plain and script not in {"Latf", "Geor"} and rng.random() < capitals
        points = "" if plain or rng.random() > 0.25 else VOWELS.get(script, "")
        old = not plain and rng.random() < (0.8 if script == "Latf" else 0.2)
        habits = [habit for habit in OLD_HABITS.get(script, ()) if old and rng.random() < 0.7]
        kana = script == "Jpan" and not plain and rng.random() < MOSTLY_KANA
        while True:
            if rng.random() >= from_list:
                word = running[place := (place + 1) % len(running)]
            else:
                word = rng.choice(listed) if listed else _invent(script, rng)
                word = word.lower() if word.isupper() and script != "Cher" else word
                word += "\u0f0b" if script == "Tibt" else ""
            if kana and rng.random() < 0.7:
                word = re.sub("[^ぁ-ゖ]", lambda _: chr(rng.randint(0x3042, 0x3093)), word)
            for pattern, spelling in habits:
                word = re.sub(pattern, spelling, word)
            if points:
                rate = 0.15 if script == "Cyrl" else 0.7
                word = "".join(
                    c + rng.choice(points) * (c.isalpha() and rng.random() < rate) for c in word
                )
            yield _upper(word, script) if is_upper else word


def _upper(word: str, script: str) -> str:
    if script == "Grek":  # its capitals drop their accents
        word = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
    return word.upper()


def letters(words: Iterator[str], script: str, rng: Random) -> Iterator[str]:
    """Yield single letters: of the words, or from anywhere in the alphabet."""
    alphabet = [*map(chr, PRIMERS.get(script, ()))] or _alphabet(script)[0][:60]
    for word in words:
        own = [c for c in word if c.isalpha() and (script != "Jpan" or c < "\u3100")]
        if script not in ("Hans", "Hant") and rng.random() < 0.6:
            yield rng.choice(alphabet)
        elif own:
            yield rng.choice(own)


def is_telling(text: str, script: str) -> bool:
    """Say whether Chinese holds a character that its other form lacks."""
    other = {"Hans": "big5", "Hant": "gb2312"}[script]
    return any(c.isalpha() and not c.encode(other, "ignore") for c in text)


def telling(words: Iterator[str], script: str) -> Iterator[str]:
    """Yield words of only those characters that the other form of Chinese lacks."""
    characters = (c for word in words for c in word if is_telling(c, script))
    while True:
        yield "".join(islice(characters, 3))


def _shelve(shelf: dict[str, list[list[str]]], name: str, words: list[str]) -> None:
    scripts_seen = Counter(unicode_script(c) for c in "".join(words[::17]) if c.isalpha())
    if scripts_seen.total() < 30 or name == "chr_cased":  # Cherokee is printed in capitals
        return
    found = scripts_seen.most_common(1)[0][0]
    scripts = [script for script, names in SPECIAL.items() if name in names.split()]
    if found not in {"Arab", "Hani", "Hira", "Kana", "Hang"}:
        scripts.append(found)
    for script in scripts:
        own = _characters(script)
        pieces = [p for word in words for p in _pieces(word, script) if _belongs(p, own)]
        weight = {"Latn": 80, "Cyrl": 20}.get(script, 4) if name in MAJOR else 1
        shelf[script] += [pieces] * weight


def _belongs(word: str, own: frozenset[str]) -> bool:
    return not own.isdisjoint(word) and all(c in own or not c.isalnum() for c in word)


def _pieces(word: str, script: str) -> list[str]:
    """Cut a run of unspaced text into pieces of a word's length, between syllables."""
    longest = 3 if script in HAN else LONGEST_WORD
    if len(word) <= longest:
        return [word]
    pieces = [""]
    for character in word:
        last = pieces[-1]
        if len(last) >= min(longest, 7) and character.isalpha():
            stacked = unicodedata.combining(last[-1]) == 9
            pieces += [] if stacked else [""]
        pieces[-1] += character
    return pieces


@cache
def _blocks() -> dict[str, str]:
    blocks: dict[str, list[str]] = defaultdict(list)
    for character in map(chr, range(min(sys.maxunicode, 0x1EA00))):
        if unicodedata.category(character)[0] in "LM":
            blocks[unicode_script(character)].append(character)
    return {script: "".join(characters) for script, characters in blocks.items()}


@cache
def _characters(script: str) -> frozenset[str]:
    parts = {"Latf": "Latn", "Aran": "Arab", "Hans": "Hani", "Hant": "Hani", "Kore": "Hang"}
    parts |= {"Jpan": "Hani Hira Kana"}
    own = "".join(_blocks().get(part, "") for part in parts.get(script, script).split())
    return frozenset(own + {"Jpan": "\u30fc"}.get(script, ""))


@cache
def _alphabet(script: str) -> tuple[list[str], list[str]]:
    """Return a script's letters, and the vowel signs that follow them."""
    characters = [*map(chr, IN_USE.get(script, ()))] or sorted(_characters(script))
    characters += "\u03e3\u03e5\u03e9\u03eb\u03ed\u03ef" if script == "Copt" else ""
    signs = [c for c in characters if "VOWEL SIGN" in unicodedata.name(c, "")]
    alphabet = [
        c for c in characters if unicodedata.category(c) in {"Lo", "Ll"} or script == "Cher"
    ]
    return alphabet, signs


def _invent(script: str, rng: Random) -> str:
    alphabet, signs = _alphabet(script)
    return "".join(
        rng.choice(alphabet) + (rng.choice(signs) if signs and rng.random() < 0.5 else "")
        for _ in range(rng.randint(2, 4 if signs or script in (*HAN, "Tang") else 8))
    )


def _by_name(script: str, old: str, new: str) -> dict[int, str | None]:
    """Map a script's characters to the like-named ones of another, and drop the rest."""
    twins = {"PANGKON": "ADEG ADEG", "WULU": "ULU", "TARUNG": "TEDUNG", "LAYAR": "SURANG"}
    twins |= {"CECAK": "CECEK", "WIGNYAN": "BISAH"}
    named = {unicodedata.name(c, ""): c for c in "".join(_blocks().values())}
    table = {}
    for character in map(chr, range(0x10000)):
        if unicode_script(character) == script:
            name = unicodedata.name(character, "").replace(old, new)
            table[ord(character)] = named.get(" ".join(twins.get(w, w) for w in name.split()))
    return table
