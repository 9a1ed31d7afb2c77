"""Find which scripts each font really draws, and hold whole families out of training."""

import logging
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from random import Random

from fontTools.ttLib import TTFont, TTLibError
from fontTools.unicodedata import ot_tags_from_script

from scriptid.scripts import SCRIPTS
from scriptid.training.synthesis.alphabets import UNKNOWN_SCRIPTS
from scriptid.training.synthesis.ink import draw_text, ink_rows
from scriptid.training.synthesis.spelling import without_accents
from scriptid.training.synthesis.texts import Texts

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
    "|dorian|miama|shantell|pangolin|mynerve|solitreo|amatic|femkeklaver|yomogi|kurenaido|gaegu"
    "|dokdo|hi-melody|poor-story|hentaigana|explora|calligraphic|comic-relief"
)
# Weights and widths that add nothing to a family's regular and bold
SPARE = (
    "thin|extralight|black(?!letter)|semi|extra(bold|cond)|medium|display|ui-|looped.*-[^r]|cond.*-"
    "|noto.*(light|condensed.+\\.)|-latin-ext-|-vietnamese-|-math-|-symbols-|-(cyrillic|greek)-ext-"
)
# Fonts that draw something else at a script's code points, or are no text face
FALSE = "initial|setofont-ex|keyboard|math|symbol|dings|music|emoji|hybrid|hamlet|jessen"
FALSE += "|lastresort|biolinum_k|haramain|kacsttitlel|ukijtughra|ukij_?mac"
FALSE += "|ukijelipbe.*chek|busra.*(dot|diag)|d050000l|elipbe_c"
FALSE_FOR = {"Latn": "ukij|bokor|makabi|uralic", "Thai": "monlam", "Kore": "cwtex"}
# East Asian fonts have Greek and Cyrillic as rows of wide symbols.
WIDE = "cwtex|arphic|ipaex|baekmuk|yuji|yozfont|kiloji|klee|seto|yomogi|oradano|nanumgothiccoding"
FALSE_FOR |= {"Cyrl": f"{WIDE}|ukijtug|elipbe", "Grek": f"{WIDE}|nanum|unfonts|ukij|woowa"}
FALSE_FOR |= {"Arab": "ukijtug|myanmar"}
# The faces of books, which count for more than the Latin letters that other fonts throw in
BOOK = "fell|garamond|caslon|baskerv|oldstandard|cmu|liberation|junicode|texgyre|libertine|theano"
BOOK += "|ancient|gotico|gfs|typewriter|special-elite|bodoni|freeserif|paratype|texlive"
BOOK += "|ponomar|monomakh|pochaevsk|triod|shafarik|abyssinica|keter|stam|jaini|amiri|urw-base35"
BOOK_WEIGHT = 4
# Without its layout tables a font draws these as loose, wrong letters.
SHAPED = (
    "Arab", "Aran", "Syrc", "Mong", "Deva", "Beng", "Guru", "Gujr", "Orya", "Taml", "Telu", "Knda",
    "Mlym", "Sinh", "Tibt", "Khmr", "Mymr", "Java", "Bali",
)  # fmt: skip
LEAST_COVERAGE = 0.97
HELD_OUT_SHARE = 0.1
FEWEST_FAMILIES = 3  # to hold one out; with fewer, training cannot spare it
NEEDED = (
    "noto",
    "armtex",
    "avdira",
    "anaktoria",
    "analecta",
    "solitreo",
    "tibetanyigchung",
    "mansalva",
)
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
    features: frozenset[str] = field(default=frozenset(), repr=False, compare=False)  # OpenType's
    held_out: bool = False

    def covers(self, text: str) -> bool:
        return self.characters.issuperset(map(ord, text))


def find_faces(
    folders: Iterable[Path], texts: Texts, scripts: Iterable[str] = (*SCRIPTS, *UNKNOWN_SCRIPTS)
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
    if script == "Grek":  # many fonts have only the accents of modern Greek
        words = (without_accents(word) for word in words)
    if script == "Mong":  # or only its own letters, and not Manchu's
        words = (word for word in words if max(word) < "\u1843")
    return [re.sub(r"[\x00-@\u2000-\u206f]", "", word) for word in words]


def _faces_of(path: Path, name: str, samples: dict[str, list[str]]) -> Iterator[tuple[bytes, Face]]:
    with TTFont(path, fontNumber=0, lazy=True) as font:
        characters = frozenset(font.getBestCmap() or ())
        family = _family(font["name"].getBestFamilyName() or path.stem)
        tags, features = _layout_tables(font)
    barred = {"Latn" if re.search(FRAKTUR, name) else "Latf"}
    barred |= {"Arab" if re.search(NASTALIQ, name) else "Aran"}
    barred |= {script for script, names in FALSE_FOR.items() if re.search(names, name)}
    for script, words in samples.items():
        letters = "".join(words)
        if script in barred or ord(letters[0]) not in characters:
            continue
        # Fonts for Arabic alone lack the letters of Persian and Uyghur.
        least = 0.85 if script in {"Arab", *UNKNOWN_SCRIPTS} else LEAST_COVERAGE
        if sum(ord(c) in characters for c in letters) < least * len(letters):
            continue
        if script in SHAPED and tags.isdisjoint(
            ot_tags_from_script(script.replace("Aran", "Arab"))
        ):
            continue
        covered = [word for word in words if characters.issuperset(map(ord, word))]
        ink, _ = draw_text(path, PROBE_SIZE, " ".join(covered[:8]))
        if ink.size and _draws(path, {c for c in letters[::9] if ord(c) in characters}):
            top, bottom = ink_rows(ink)
            face = Face(
                path=path,
                family=family,
                script=script,
                handwritten=bool(re.search(HANDS, name)),
                bookish=bool(re.search(BOOK, name)),
                height=(bottom - top) / PROBE_SIZE,
                characters=characters,
                features=features,
            )
            yield ink.tobytes(), face


def _draws(path: Path, characters: set[str]) -> bool:
    """Some fonts claim letters, and draw them blank or all as the same box."""
    inks = [draw_text(path, PROBE_SIZE, c)[0].tobytes() for c in characters if c.isalpha()]
    return all(inks) and 2 * len(set(inks)) > len(inks)


def _layout_tables(font: TTFont) -> tuple[set[str], frozenset[str]]:
    """Return the tags of the scripts that a font can shape, and those of its features."""
    table = font["GSUB"].table if "GSUB" in font else None
    if not (table and table.ScriptList and table.FeatureList):
        return set(), frozenset()
    scripts = {record.ScriptTag for record in table.ScriptList.ScriptRecord}
    return scripts, frozenset(record.FeatureTag for record in table.FeatureList.FeatureRecord)


def _family(name: str) -> str:
    """Return the design behind a font's name: "Noto Serif" for "Noto Serif Tamil Bold"."""
    words = re.sub("^yoz.*", "yoz", name.lower()).replace("-", " ").split()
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
            # Training cannot spare the only full, or the only traditional, design of a script.
            ranked = sorted(names, key=lambda n: (n.startswith(NEEDED), zlib.crc32(n.encode())))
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
        self.unknown_scripts = [script for script in self._faces if script not in self.scripts]

    def count_families(self, script: str) -> int:
        return len(self._faces[script])

    def has_letter(self, script: str, letter: str) -> bool:
        return bool(self._families(script, letter))

    def choose(
        self,
        script: str,
        rng: Random,
        handwritten: bool = False,
        letter: str = "",
        bookish: bool = True,
    ) -> Face:
        """Return a face that has `letter`. If `bookish`, the faces of books are likelier."""
        families = self._families(script, letter)
        hands = [family for family in families if family[0].handwritten]
        types = [family for family in families if not family[0].handwritten]
        # Where hands are few, most handwriting is redrawn from type.
        by_hand = handwritten and rng.random() < len(hands) / (len(hands) + 2.5)
        families = hands if by_hand or not types else types
        weights = [BOOK_WEIGHT if bookish and family[0].bookish else 1 for family in families]
        family = rng.choices(families, weights)[0]
        # Italics keep the shapes of handwriting, which in Cyrillic and Armenian are far from type.
        italics = [face for face in family if "ital" in face.path.name.lower()]
        return rng.choice(italics if italics and handwritten and rng.random() < 0.7 else family)

    def _families(self, script: str, letter: str) -> list[list[Face]]:
        families = self._faces[script].values()
        fitting = ([face for face in family if face.covers(letter)] for family in families)
        return [family for family in fitting if family]
