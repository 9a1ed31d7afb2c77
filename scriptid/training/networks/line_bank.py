"""Render the clean lines that the classifier's examples are cut from."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from random import Random

from scriptid.scripts import NO_SCRIPT, UNKNOWN
from scriptid.training.synthesis.fonts import FontSet, ink_rows
from scriptid.training.synthesis.formulas import formula
from scriptid.training.synthesis.texts import HAN
from scriptid.training.synthesis.typeset import LINE_HEIGHT, SetLine, Setter, Word

# The share of each kind of line in the bank
KINDS = {"print": 0.43, "hand": 0.33, "sign": 0.1, "character": 0.09, "dots": 0.02, "numbers": 0.03}
# Kinds that the first bank has too few of, each with the scripts to draw from
HARD_KINDS = {"matrix": 0.35, "tangut": 0.15, "cursive": 0.5}
HARD_SCRIPTS = {"matrix": ("Latn", "Cyrl", "Grek"), "tangut": ("Tang", "Tang", "Tang", "Hant")}
HARD_SCRIPTS |= {"cursive": ("Cyrl", "Cyrl", "Cyrl", "Armn", "Telu")}
STYLES = {"matrix": "dots", "tangut": "print", "cursive": "hand"}
# Scripts with many styles or a close relative get more lines, and those with few fonts fewer.
WEIGHTS = {"Latn": 5, "Cyrl": 5, "Grek": 3.2, "Arab": 2, "Hebr": 1.6, "Armn": 2.2, "Thai": 1.8}
WEIGHTS |= {"Deva": 3, "Guru": 2, "Knda": 2.8, "Telu": 2.8, "Hans": 3, "Hant": 3.6, "Jpan": 2.2}
WEIGHTS |= dict.fromkeys(("Latf", "Beng", "Taml", "Mlym", "Kore", "Ethi", "Aran"), 1.4)
WEIGHTS |= dict.fromkeys(("Olck", "Mtei", "Cher", "Cans", "Thaa", "Mong", "Java", "Bali"), 0.55)
WEIGHTS |= {"Copt": 0.5, UNKNOWN: 2}
TANGUT_SHARE = 0.15  # of unknown print, as only many examples tell it from Han
COLUMN_SHARES = {"Hans": 0.1, "Hant": 0.45, "Jpan": 0.45, "Kore": 0.25}
# Most characters are the same in both forms of Chinese, and from those nothing is learnt.
TELLING_SHARE = 0.5
USUAL_GUESTS = ("Grek", "Grek", "Hebr", "Cyrl", "Arab", "Deva", "Hant")
LINES_A_FORMULA = 90
LINES_A_SETTER = 4
LINE_WIDTH = 8 * LINE_HEIGHT


def render_lines(
    fonts: FontSet, count: int, rng: Random, kinds: Mapping[str, float] = KINDS
) -> dict[str, list[SetLine]]:
    """Return about `count` lines by kind, in all the scripts of `fonts`."""
    drawn = (formula(rng, rng.randint(36, 44)) for _ in range(count // LINES_A_FORMULA + 1))
    formulas = [Word(ink, top, NO_SCRIPT, "") for ink, top in drawn]
    bank = defaultdict[str, list[SetLine]](list)
    for kind in rng.choices([*kinds], [*kinds.values()], k=count // LINES_A_SETTER):
        script = rng.choice(HARD_SCRIPTS[kind]) if kind in STYLES else _script(fonts, kind, rng)
        if script in (*fonts.scripts, *fonts.strangers):
            bank[kind] += _lines(fonts, script, STYLES.get(kind, kind), formulas, rng)
    for word in formulas:
        spans = ((0, word.ink.shape[1], NO_SCRIPT),)
        bank["formula"].append(
            SetLine(word.ink, *ink_rows(word.ink), spans, NO_SCRIPT, False, False)
        )
    return dict(bank)


def _lines(
    fonts: FontSet, script: str, kind: str, formulas: list[Word], rng: Random
) -> Iterator[SetLine]:
    is_page = kind in ("print", "hand")
    handwritten = kind in ("hand", "character") or (kind == "numbers" and rng.random() < 0.2)
    column = is_page and rng.random() < COLUMN_SHARES.get(script, 0)
    setter = Setter(fonts, script, rng, handwritten, column, style=kind)
    if script in ("Hans", "Hant") and rng.random() < TELLING_SHARE:
        setter.keep_to_telling_characters()
    guest, digits = None, 0.93 if kind == "numbers" else 0.04 * (not setter.column)
    if kind == "print" and not setter.column:
        if rng.random() < 0.33 and (other := _guest(fonts, script, rng)):
            guest = setter.guest(fonts, other)
        elif rng.random() < (0.2 if script == "Latn" else 0.02):
            setter.formulas, digits = formulas, 0.3
    for _ in range(LINES_A_SETTER):
        if kind == "character":
            yield setter.character()
        else:
            yield setter.line(LINE_WIDTH * (0.6 if kind == "sign" else 1), guest, digits=digits)


def _script(fonts: FontSet, kind: str, rng: Random) -> str:
    if kind in ("numbers", "dots") and rng.random() < 0.6:
        common = [s for s in ("Latn", "Latn", "Cyrl", "Grek") if s in fonts.scripts]
        return rng.choice(common or fonts.scripts)
    # Much handwriting among the unknown scripts would make all handwriting look unknown.
    unknown = {"print": 1.3, "hand": 0.25, "sign": 0.1}.get(kind, 0) * bool(fonts.strangers)
    weights = [WEIGHTS.get(script, 1) for script in fonts.scripts] + [unknown * WEIGHTS[UNKNOWN]]
    if (script := rng.choices([*fonts.scripts, UNKNOWN], weights)[0]) != UNKNOWN:
        return "Latn" if script == "Latf" and kind != "print" else script
    is_tangut = kind == "print" and "Tang" in fonts.strangers and rng.random() < TANGUT_SHARE
    return "Tang" if is_tangut else rng.choice([s for s in fonts.strangers if s != "Tang"])


def _guest(fonts: FontSet, host: str, rng: Random) -> str | None:
    others = rng.choice((USUAL_GUESTS, fonts.scripts))
    guest = "Latn" if host != "Latn" and rng.random() < 0.7 else rng.choice(others)
    is_related = {host, guest} <= {*HAN, "Tang"} or {host, guest} <= {"Arab", "Aran"}
    return None if is_related or guest == "Mong" or guest not in fonts.scripts else guest
