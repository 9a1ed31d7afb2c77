"""Find which scripts each font really draws, and hold whole families out of training."""

import logging
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from random import Random

import cv2
import numpy as np
from fontTools.ttLib import TTFont, TTLibError
from fontTools.unicodedata import ot_tags_from_script
from PIL import Image, ImageDraw, ImageFont

from scriptid.scripts import SCRIPTS
from scriptid.training.synthesis.texts import STRANGERS, Texts

# Styles are told by "package/file", in lower case.
FRAKTUR = "unifraktur|blankenburg|gamaliel|pirata|grenze-gotisch|astloch|germania"
FRAKTUR += "|/y(frak|goth|swab)|missaali|goticoantiqua|texturina|manufacturing|fruktur"
NASTALIQ = "nastaliq|nastaleeq|gulzar"
HANDS = (
    "alex-brush|allura|bad-script|caveat|cedarville|dawning|great-vibes|herr-von|homemade|kalam/"
    "|la-belle|marck|meddon|monsieur|mr-de-hav|neucha|pinyon|playpen|reenie|mansalva|comforter"
    "|breip|dkg|ecolier|joscelyn|kristi|rufscript|dancing|purisa|chilanka|karumbi|ktavyad|kiloji"
    "|seto|yozfont|kouzan|soseki|liu-jian|long-cang|zhi-mang|nanumpen|nanumbrush|pilgi|unpen|^mali/"
    "|sriracha|itim|dekko|tillana|kavivanar|aref-ruqaa|navilu|pacifico|charmonman|qol|elipbe|isabella"
    "|dorian|miama|shantell|pangolin"
)
# Weights and widths that add nothing to a family's regular and bold
SPARE = (
    "thin|extralight|black(?!letter)|semi|extra(bold|cond)|medium|display|ui-|looped.*-[^r]|cond.*-"
    "|noto.*(light|condensed.+\\.)|-latin-ext-|-vietnamese-|-math-|-symbols-|-(cyrillic|greek)-ext-"
)
# Fonts that draw something else at a script's code points, or are no text face
FALSE = "initial|setofont-ex|keyboard|math|symbol|dings|music|emoji|hybrid|hamlet|jessen"
FALSE += "|lastresort|biolinum_k|haramain|kacsttitlel|ukijtughra|ukij_?mac"
FALSE += "|ukijelipbe.*chek|busra.*(dot|diag)"
FALSE_FOR = {"Latn": "ukij|bokor|makabi|uralic", "Thai": "monlam", "Kore": "cwtex"}
FALSE_FOR |= {"Cyrl": "cwtex|arphic|ipaex|baekmuk|yuji|ukijtug", "Arab": "ukijtug|myanmar"}
# The faces of books, which count for more than the Latin letters that other fonts throw in
BOOK = "fell|garamond|caslon|baskerv|oldstandard|cmu|liberation|junicode|texgyre|libertine|theano"
BOOK += "|ancient|gotico|gfs|typewriter|special-elite|bodoni|freeserif|paratype|texlive"
BOOK_WEIGHT = 4
# Without its layout tables a font draws these as loose, wrong letters.
SHAPED = (
    "Arab", "Aran", "Syrc", "Mong", "Deva", "Beng", "Guru", "Gujr", "Orya", "Taml", "Telu", "Knda",
    "Mlym", "Sinh", "Tibt", "Khmr", "Mymr", "Java", "Bali",
)  # fmt: skip
LEAST_COVERAGE = 0.97
HELD_OUT_SHARE = 0.1
FEWEST_FAMILIES = 3  # to hold one out; with fewer, training cannot spare it
PROBE_SIZE = 32


@dataclass(frozen=True)
class Face:
    """One font file, as used for one script."""

    path: Path
    family: str
    script: str
    handwritten: bool
    bookish: bool
    height: float  # of a line's ink, in ems
    characters: frozenset[int] = field(repr=False, compare=False)
    held_out: bool = False

    def covers(self, text: str) -> bool:
        return self.characters.issuperset(map(ord, text))


@lru_cache(1024)
def _font(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)


def draw_text(path: Path, size: int, text: str) -> tuple[np.ndarray, int]:
    """Return the ink of `text`, cropped, and how far its top lies below the baseline."""
    canvas = Image.new("L", (size * (len(text) * 3 // 2 + 2), 4 * size))
    baseline = 5 * size // 2
    ImageDraw.Draw(canvas).text((size // 2, baseline), text, 255, _font(path, size), "ls")
    ink = np.asarray(canvas)
    x, y, width, height = cv2.boundingRect(ink)
    return ink[y : y + height, x : x + width].copy(), y - baseline


def ink_rows(ink: np.ndarray) -> tuple[int, int]:
    """Return the top and bottom of a line's ink, leaving out the tips of rare tall marks."""
    mass = np.cumsum(ink.sum(axis=1, dtype=np.int64))
    top, bottom = np.searchsorted(mass, (0.002 * mass[-1], 0.998 * mass[-1]))
    return int(top), int(bottom) + 1


def find_faces(
    folders: Iterable[Path], texts: Texts, scripts: Iterable[str] = (*SCRIPTS, *STRANGERS)
) -> list[Face]:
    """Return the distinct faces under `folders`. Many fonts copy another's Latin letters."""
    logging.getLogger("fontTools").setLevel(logging.CRITICAL)
    samples = {script: _sample(texts, script) for script in scripts}
    distinct: dict[tuple[str, bytes], Face] = {}
    for path in sorted(file for folder in folders for file in folder.rglob("*")):
        name = f"{path.parent.name}/{path.name}".lower()
        if re.search(r"\.(ttf|otf|ttc|woff)$", name) and not re.search(f"{SPARE}|{FALSE}", name):
            try:
                for look, face in _faces_of(path, name, samples):
                    distinct.setdefault((face.script, look), face)
            except (TTLibError, OSError):
                continue
    return _hold_out(list(distinct.values()))


def _sample(texts: Texts, script: str) -> list[str]:
    streams = (texts.words(script, Random(seed), plain=True) for seed in range(5))
    words = (word for stream in streams for word in islice(stream, 12))
    return [re.sub(r"[\x00-@\u2000-\u206f]", "", word) for word in words]


def _faces_of(path: Path, name: str, samples: dict[str, list[str]]) -> Iterator[tuple[bytes, Face]]:
    with TTFont(path, fontNumber=0, lazy=True) as font:
        characters = frozenset(font.getBestCmap() or ())
        family = _family(font["name"].getBestFamilyName() or path.stem)
        layout = font["GSUB"].table.ScriptList if "GSUB" in font else None
        tags = {record.ScriptTag for record in layout.ScriptRecord} if layout else set()
    barred = {"Latn" if re.search(FRAKTUR, name) else "Latf"}
    barred |= {"Arab" if re.search(NASTALIQ, name) else "Aran"}
    barred |= {script for script, names in FALSE_FOR.items() if re.search(names, name)}
    for script, words in samples.items():
        letters = "".join(words)
        if script in barred or ord(letters[0]) not in characters:
            continue
        # Fonts for Arabic alone lack the letters of Persian and Uyghur.
        least = 0.85 if script in {"Arab", *STRANGERS} else LEAST_COVERAGE
        if sum(ord(c) in characters for c in letters) < least * len(letters):
            continue
        if script in SHAPED and tags.isdisjoint(
            ot_tags_from_script(script.replace("Aran", "Arab"))
        ):
            continue
        covered = [word for word in words if characters.issuperset(map(ord, word))]
        ink, _ = draw_text(path, PROBE_SIZE, " ".join(covered[:8]))
        # Some fonts claim letters and draw them blank.
        drawn = (c for c in letters[::9] if c.isalpha() and ord(c) in characters)
        if ink.size and all(_font(path, PROBE_SIZE).getmask(c).getbbox() for c in drawn):
            top, bottom = ink_rows(ink)
            hand, book = bool(re.search(HANDS, name)), bool(re.search(BOOK, name))
            height = (bottom - top) / PROBE_SIZE
            yield ink.tobytes(), Face(path, family, script, hand, book, height, characters)


def _family(name: str) -> str:
    """Return the design behind a font's name: "Noto Serif" for "Noto Serif Tamil Bold"."""
    words = name.lower().replace("-", " ").split()
    foundries = {"noto", "gfs", "bpg", "ukij", "khmer", "tex", "ar", "im", "ibm", "ethiopic"}
    count = 3 if words[0] in {"khmer", "tex", "ar"} else 2 if words[0] in foundries else 1
    return " ".join(words[:count])


def _hold_out(faces: list[Face]) -> list[Face]:
    families = defaultdict(set)
    for face in faces:
        families[face.script].add(face.family)
    held = set()
    for script, names in families.items():
        if len(names) >= FEWEST_FAMILIES:
            # Noto is the only full design of several rare scripts, so it is the last to go.
            ranked = sorted(names, key=lambda n: (n.startswith("noto"), zlib.crc32(n.encode())))
            held |= {(script, n) for n in ranked[: max(1, int(HELD_OUT_SHARE * len(names)))]}
    return [replace(face, held_out=(face.script, face.family) in held) for face in faces]


class FontSet:
    """Faces to choose from, by family, so that one with many styles does not crowd out the rest."""

    def __init__(self, faces: Iterable[Face], texts: Texts) -> None:
        self.texts = texts
        self._faces: dict[str, dict[str, list[Face]]] = defaultdict(lambda: defaultdict(list))
        for face in faces:
            self._faces[face.script][face.family].append(face)
        self.scripts = [script for script in SCRIPTS if script in self._faces]
        self.strangers = [script for script in self._faces if script not in self.scripts]

    def choose(self, script: str, rng: Random, handwritten: bool = False) -> Face:
        families = list(self._faces[script].values())
        hands = [family for family in families if family[0].handwritten]
        types = [family for family in families if not family[0].handwritten]
        # Where hands are few, most handwriting is redrawn from type.
        by_hand = handwritten and rng.random() < len(hands) / (len(hands) + 2.5)
        families = hands if by_hand or not types else types
        weights = [BOOK_WEIGHT if family[0].bookish else 1 for family in families]
        family = rng.choices(families, weights)[0]
        # Italics keep the shapes of handwriting, which in Cyrillic and Armenian are far from type.
        italics = [face for face in family if "ital" in face.path.name.lower()]
        return rng.choice(italics if italics and handwritten and rng.random() < 0.7 else family)
