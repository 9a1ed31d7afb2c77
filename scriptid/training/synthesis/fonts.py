"""Find which scripts each font really draws, and hold whole families out of training."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
from fontTools.ttLib import TTFont, TTLibError
from fontTools.unicodedata import ot_tags_from_script

from scriptid.scripts import SCRIPTS
from scriptid.training.synthesis import font_names
from scriptid.training.synthesis.alphabets import UNKNOWN_SCRIPTS
from scriptid.training.synthesis.ink import draw_text, ink_rows
from scriptid.training.synthesis.spelling import without_accents
from scriptid.training.synthesis.texts import Texts

# Without its layout tables a font draws these as loose, wrong letters.
NEED_SHAPING = (
    "Arab", "Aran", "Syrc", "Mong", "Deva", "Beng", "Guru", "Gujr", "Orya", "Taml", "Telu", "Knda",
    "Mlym", "Sinh", "Tibt", "Khmr", "Mymr", "Java", "Bali",
)  # fmt: skip
# The share of a sample's letters that a font must have. It is lower for Arabic, whose fonts often
# lack the letters of Persian and Uyghur, and for the unknown scripts.
LEAST_COVERAGE = 0.97
LEAST_COVERAGE_BY_SCRIPT = dict.fromkeys(("Arab", *UNKNOWN_SCRIPTS), 0.85)
PROBE_SIZE = 32  # the font size, in pixels, at which a font is tried out
END_OF_MONGOLIAN = "\u1843"  # from here on, the block has other languages' letters
DIGITS_AND_PUNCTUATION = re.compile(r"[\x00-@\u2000-\u206f]")
BOOK_FACE_WEIGHT = 4  # how much likelier a book's face is to be chosen than another


@dataclass(frozen=True)
class Face:
    """One font file, as used for one script."""

    path: Path
    family: str
    script: str
    handwritten: bool
    bookish: bool  # it is a face that books are set in
    height: float  # of a line's ink, in ems
    characters: frozenset[int] = field(repr=False, compare=False)
    features: frozenset[str] = field(default=frozenset(), repr=False, compare=False)  # OpenType's
    held_out: bool = False

    def covers(self, text: str) -> bool:
        return self.characters.issuperset(map(ord, text))


def find_faces(
    folders: Iterable[Path], texts: Texts, scripts: Iterable[str] = (*SCRIPTS, *UNKNOWN_SCRIPTS)
) -> list[Face]:
    """Return the distinct faces under `folders`. Many fonts copy another's Latin letters."""
    logging.getLogger("fontTools").setLevel(logging.CRITICAL)
    samples = {script: _sample_words(texts, script) for script in scripts}
    distinct: dict[tuple[str, bytes], Face] = {}  # by script, and by how the sample looks
    for path in sorted(file for folder in folders for file in folder.rglob("*")):
        name = f"{path.parent.name}/{path.name}".lower()
        if not font_names.is_usable(name):
            continue
        with suppress(TTLibError, OSError):  # a broken font
            for face, sample_ink in _faces_of(path, name, samples):
                distinct.setdefault((face.script, sample_ink.tobytes()), face)
    return _hold_out(list(distinct.values()))


def _sample_words(texts: Texts, script: str) -> list[str]:
    """Return a few words from each of a few languages, to try fonts on."""
    words: list[str] = []
    for seed in range(5):
        words += islice(texts.words(script, Random(seed), prose_only=True), 12)
    if script == "Grek":  # many fonts have only the accents of modern Greek
        words = [without_accents(word) for word in words]
    if script == "Mong":  # many fonts lack the letters of Manchu
        words = [word for word in words if max(word) < END_OF_MONGOLIAN]
    return [DIGITS_AND_PUNCTUATION.sub("", word) for word in words]


def _faces_of(
    path: Path, name: str, samples: dict[str, list[str]]
) -> Iterator[tuple[Face, np.ndarray]]:
    """Yield a face for each script that a font draws, with the ink of some sample words."""
    with TTFont(path, fontNumber=0, lazy=True) as font:
        characters = frozenset(font.getBestCmap() or ())
        family = font_names.family_of(font["name"].getBestFamilyName() or path.stem)
        script_tags, features = _layout_tables(font)
    excluded = font_names.excluded_scripts(name)
    for script, words in samples.items():
        letters = "".join(words)
        if script in excluded or not _has_enough(characters, letters, script):
            continue
        if not _can_shape(script_tags, script):
            continue
        covered = [word for word in words if characters.issuperset(map(ord, word))]
        ink, _ = draw_text(path, PROBE_SIZE, " ".join(covered[:8]))
        some_letters = {c for c in letters[::9] if ord(c) in characters and c.isalpha()}
        if ink.size and _really_draws(path, some_letters):
            top, bottom = ink_rows(ink)
            face = Face(
                path=path,
                family=family,
                script=script,
                handwritten=font_names.is_handwriting(name),
                bookish=font_names.is_book_face(name),
                height=(bottom - top) / PROBE_SIZE,
                characters=characters,
                features=features,
            )
            yield face, ink


def _has_enough(characters: frozenset[int], letters: str, script: str) -> bool:
    """Say whether a font's code points include the first of `letters`, and nearly all others."""
    if ord(letters[0]) not in characters:
        return False
    least_share = LEAST_COVERAGE_BY_SCRIPT.get(script, LEAST_COVERAGE)
    return sum(ord(c) in characters for c in letters) >= least_share * len(letters)


def _can_shape(script_tags: set[str], script: str) -> bool:
    """Say whether a font has layout tables for the script, if that needs any."""
    if script not in NEED_SHAPING:
        return True
    wanted_tags = ot_tags_from_script("Arab" if script == "Aran" else script)
    return not script_tags.isdisjoint(wanted_tags)


def _really_draws(path: Path, letters: set[str]) -> bool:
    """Some fonts claim letters, and draw them blank or all as the same box."""
    inks = [draw_text(path, PROBE_SIZE, letter)[0].tobytes() for letter in letters]
    are_mostly_different = len(set(inks)) > len(inks) / 2
    return all(inks) and are_mostly_different


def _layout_tables(font: TTFont) -> tuple[set[str], frozenset[str]]:
    """Return the tags of the scripts that a font can shape, and those of its features."""
    table = font["GSUB"].table if "GSUB" in font else None
    if not (table and table.ScriptList and table.FeatureList):
        return set(), frozenset()
    scripts = {record.ScriptTag for record in table.ScriptList.ScriptRecord}
    return scripts, frozenset(record.FeatureTag for record in table.FeatureList.FeatureRecord)


def _hold_out(faces: list[Face]) -> list[Face]:
    """Return the faces, with a few families of each script marked as held out."""
    families = defaultdict(set)
    for face in faces:
        families[face.script].add(face.family)
    held = {script: font_names.families_to_hold_out(names) for script, names in families.items()}
    return [replace(face, held_out=face.family in held[face.script]) for face in faces]


class FontSet:
    """Faces to choose from, by family, so that one with many styles does not crowd out the rest."""

    def __init__(self, faces: Iterable[Face], texts: Texts) -> None:
        self.texts = texts
        self._faces: dict[str, dict[str, list[Face]]] = defaultdict(lambda: defaultdict(list))
        for face in faces:
            self._faces[face.script][face.family].append(face)
        self.scripts = [script for script in SCRIPTS if script in self._faces]
        self.unknown_scripts = [script for script in self._faces if script not in self.scripts]

    def count_families(self, script: str) -> int:
        return len(self._faces[script])

    def has_letter(self, script: str, letter: str) -> bool:
        return bool(self._families(script, letter))

    def choose(
        self,
        script: str,
        rng: Random,
        *,
        handwritten: bool = False,
        letter: str = "",
        bookish: bool = True,
    ) -> Face:
        """Return a face that has `letter`. If `bookish`, the faces of books are likelier.

        If `handwritten`, handwriting fonts and italics are likelier.
        """
        families = self._families(script, letter)
        handwriting = [family for family in families if family[0].handwritten]
        typefaces = [family for family in families if not family[0].handwritten]
        # Where handwriting fonts are few, most handwriting is redrawn from type.
        handwriting_share = len(handwriting) / (len(handwriting) + 2.5)
        wants_handwriting = handwritten and rng.random() < handwriting_share
        families = handwriting if wants_handwriting or not typefaces else typefaces
        weights = [BOOK_FACE_WEIGHT if bookish and family[0].bookish else 1 for family in families]
        family = rng.choices(families, weights)[0]
        # Italics keep the shapes of handwriting, which in Cyrillic and Armenian are far from type.
        italics = [face for face in family if "ital" in face.path.name.lower()]
        if italics and handwritten and rng.random() < 0.7:
            return rng.choice(italics)
        return rng.choice(family)

    def _families(self, script: str, letter: str) -> list[list[Face]]:
        """Return the script's faces that have `letter`, grouped by family."""
        families = self._faces[script].values()
        fitting = ([face for face in family if face.covers(letter)] for family in families)
        return [family for family in fitting if family]
