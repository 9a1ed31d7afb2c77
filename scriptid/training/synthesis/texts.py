"""Words to set in each script: running text and word lists, or else invented ones."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random

from fontTools.unicodedata import script as unicode_script

from scriptid.training.synthesis.alphabets import (
    HAN,
    alphabet,
    characters_of,
    invent_word,
    javanese_to_balinese,
    stacks_next,
)

# The texts of the scripts that their characters alone do not tell
TEXTS_OF = {
    "Latf": "deu deu_1901 deu_1996 frk swe dan lat",
    "Aran": "urd urd_2 pnb pes_1 fas",
    "Arab": "arb ara fas pes_1 pes_2 uig_arab pbu",
    "Hans": "cmn_hans cmn_hans_beijing chi-sim",
    "Hant": "cmn_hant chi-tra",
    "Jpan": "jpn jpn_tokyo jpn_osaka",
    "Kore": "kor",
}
# These languages get most of their script's lines, as they do in libraries.
MAJOR = set("eng fra deu deu_1996 spa ita lat rus ukr bul mya heb vie pol tur".split())
MAJOR_WEIGHTS = {"Latn": 80, "Cyrl": 20}
# What a learner writes first, where that is not simply the start of the alphabet
PRIMERS = {"Jpan": (*range(0x3042, 0x3094), *range(0x30A2, 0x30F4)), "Kore": range(0x3131, 0x3164)}
WORDS_PER_LIST = 20_000
FEWEST_LETTERS = 30  # in a sample of a text, to tell its script
LONGEST_WORD = 14
TIBETAN_DOT = "\u0f0b"  # ends each syllable

Shelf = dict[str, list[list[str]]]  # by script, the words of each text


class Texts:
    """The text of a materials folder, by script."""

    def __init__(self, materials: Path | None) -> None:
        self._running: Shelf = defaultdict(list)
        self._lists: Shelf = defaultdict(list)
        if materials:
            for file in sorted(materials.glob("udhr/*.html")):
                body = file.read_text("utf-8").partition("<body>")[2]
                _shelve(self._running, file.stem, re.sub("<[^>]+>|&.*?;", " ", body).split())
            for file in sorted(materials.glob("words/*/words.txt")):
                words = file.read_text("utf-8").split()
                _shelve(self._lists, file.parent.name, words[:: len(words) // WORDS_PER_LIST + 1])
        table = javanese_to_balinese()
        self._running["Bali"] = [
            [word.translate(table) for word in text] for text in self._running["Java"]
        ]

    def words(self, script: str, rng: Random, plain: bool = False) -> Iterator[str]:
        """Yield words without end, in one language. `plain` keeps to running text, if any."""
        running = rng.choice(self._running[script] or [[]])
        listed = rng.choice(self._lists[script] or [[]])
        place = rng.randrange(len(running) or 1)
        list_share = 0 if plain else rng.choice((0.1, 0.5, 0.8))
        while True:
            if running and rng.random() >= list_share:
                place = (place + 1) % len(running)
                yield running[place]
                continue
            word = rng.choice(listed) if listed else invent_word(script, rng)
            if word.isupper() and script != "Cher":
                word = word.lower()
            yield word + TIBETAN_DOT if script == "Tibt" else word


def letters(words: Iterator[str], script: str, rng: Random) -> Iterator[str]:
    """Yield single letters: of the words, or from anywhere in the alphabet."""
    first_letters = [*map(chr, PRIMERS.get(script, ()))] or alphabet(script)[0][:60]
    for word in words:
        own = [c for c in word if c.isalpha() and (script != "Jpan" or c < "\u3100")]
        if script not in ("Hans", "Hant") and rng.random() < 0.6:
            yield rng.choice(first_letters)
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


def _shelve(shelf: Shelf, name: str, words: list[str]) -> None:
    scripts_seen = Counter(unicode_script(c) for c in "".join(words[::17]) if c.isalpha())
    if scripts_seen.total() < FEWEST_LETTERS or name == "chr_cased":  # Cherokee is in capitals
        return
    found = scripts_seen.most_common(1)[0][0]
    scripts = [script for script, names in TEXTS_OF.items() if name in names.split()]
    if found not in {"Arab", "Hani", "Hira", "Kana", "Hang"}:
        scripts.append(found)
    for script in scripts:
        own = characters_of(script)
        pieces = [p for word in words for p in _pieces(word, script) if _belongs(p, own)]
        weight = MAJOR_WEIGHTS.get(script, 4) if name in MAJOR else 1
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
        is_long_enough = len(pieces[-1]) >= min(longest, LONGEST_WORD // 2)
        if is_long_enough and character.isalpha() and not stacks_next(pieces[-1]):
            pieces.append("")
        pieces[-1] += character
    return pieces
