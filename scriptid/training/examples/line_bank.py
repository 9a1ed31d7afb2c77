"""Render the clean lines that the classifier's examples are cut from."""

from collections import defaultdict
from dataclasses import dataclass
from random import Random

import numpy as np

from scriptid.scripts import NO_SCRIPT, UNKNOWN
from scriptid.training.synthesis.alphabets import CHINESE, CJK
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.formulas import formula
from scriptid.training.synthesis.ink import LINE_HEIGHT, ink_rows
from scriptid.training.synthesis.styles import Style
from scriptid.training.synthesis.typeset import USUAL_NUMBER_SHARE, SetLine, Setter, SetWord

Bank = dict[str, list[SetLine]]  # by kind: one of the `LINE_KINDS`, or "formula"


def _weights(table: dict[float, str]) -> dict[str, float]:
    """Turn lists of scripts by their weight into the weight of each script."""
    return {script: weight for weight, scripts in table.items() for script in scripts.split()}


# A script gets more lines if it has many styles or a close relative. One that is not named has 1.
PRINTED = _weights(
    {
        5: "Latn",
        4: "Cyrl",
        3: "Grek Hant",
        2.5: "Hans Jpan Deva Armn",
        2: "Arab Knda Telu Gujr",
        1.5: "Latf Hebr Thai Guru Beng Taml Mlym Kore Ethi Aran Geor Khmr",
        0.6: "Olck Mtei Cher Cans Thaa Copt Bali",
        2.8: UNKNOWN,
    }
)
# Much unknown handwriting would make all handwriting look unknown.
RUNNING_HANDS = _weights(
    {
        6: "Grek Cyrl",
        4: "Latn",
        3: "Armn",
        2.5: "Arab Jpan",
        2: "Deva Hebr Telu Knda Hant Hans Geor",
        1.5: "Beng Taml Mlym Aran Kore Thai Guru Gujr",
        0.4: f"Olck Cher Cans Java Bali Syrc {UNKNOWN}",
        0: "Latf Copt",
    }
)
BOOK_HANDS = _weights(
    {
        5: "Grek",
        3.5: "Armn Geor",
        2.5: "Deva Ethi Hebr Cyrl",
        2: "Tibt Arab Aran Syrc Hant Latn",
        1.3: "Beng Jpan Mong",
        0.5: f"Taml Telu Knda Mlym Sinh Orya Khmr Laoo Mymr Bali Thaa Mtei {UNKNOWN}",
        0: "Latf Cher Cans Olck Hans",
    }
)
PALM_LEAVES = _weights(
    {3: "Telu Taml Mlym", 2: "Knda Sinh Orya Mymr Khmr Bali", 1: f"Thai Laoo Java {UNKNOWN}"}
)
SIGNS = PRINTED | _weights({2.5: "Beng Guru Thai Kore", 0.3: f"Latf Copt Syrc Aran {UNKNOWN}"})
EUROPEAN = _weights({12: "Latn Cyrl Grek", 0: UNKNOWN})


@dataclass(frozen=True)
class LineKind:
    share: float  # of the bank
    style: Style
    weights: dict[str, float]  # of the scripts
    other_scripts: float = 1  # the weight of those that are not named
    width: float = 8  # in line heights
    number_share: float = USUAL_NUMBER_SHARE  # of the words
    may_be_vertical: bool = False


LINE_KINDS = {
    "print": LineKind(0.43, Style.PRINT, PRINTED, may_be_vertical=True),
    "running hand": LineKind(0.19, Style.RUNNING_HAND, RUNNING_HANDS, may_be_vertical=True),
    "book hand": LineKind(0.12, Style.BOOK_HAND, BOOK_HANDS, number_share=0, may_be_vertical=True),
    "palm leaf": LineKind(0.04, Style.STYLUS, PALM_LEAVES, other_scripts=0, number_share=0),
    "sign": LineKind(0.12, Style.SIGN, SIGNS, width=5),
    "character": LineKind(0.06, Style.STYLUS, PRINTED | {"Latf": 0, UNKNOWN: 0}),
    "dots": LineKind(0.02, Style.DOT_MATRIX, EUROPEAN),
    "numbers": LineKind(0.02, Style.PRINT, EUROPEAN, number_share=0.93),
}
TANGUT_SHARE = 0.15  # of print in unknown scripts. It takes many examples to tell it from Han
COLUMN_SHARES = {"Hans": 0.1, "Hant": 0.45, "Jpan": 0.45, "Kore": 0.25}  # set vertically
# Most characters are the same in both forms of Chinese, and from those nothing is learnt. So this
# share of Chinese lines has only the characters that differ.
DISTINCTIVE_SHARE = 0.4
# A "guest" is the script of the foreign words inside a line. After Latin, these are the usual ones.
USUAL_GUESTS = ("Grek", "Grek", "Hebr", "Cyrl", "Arab", "Deva", "Hant")
LOOKALIKES = ((*CJK, "Tang"), ("Arab", "Aran"))  # too alike to be one another's guests
LINES_A_FORMULA = 120
LINES_A_SETTER = 3


def render_lines(fonts: FontSet, count: int, rng: Random) -> Bank:
    """Return about `count` lines, in all the scripts of `fonts`."""
    formulas = [_formula_word(rng) for _ in range(count // LINES_A_FORMULA + 1)]
    bank: Bank = defaultdict(list)
    shares = [kind.share for kind in LINE_KINDS.values()]
    for kind_name in rng.choices(list(LINE_KINDS), shares, k=count // LINES_A_SETTER):
        if script := _choose_script(fonts, LINE_KINDS[kind_name], rng):
            bank[kind_name] += _lines_of_one_setter(fonts, script, kind_name, formulas, rng)
    bank["formula"] = [_formula_line(word.ink) for word in formulas]
    return dict(bank)


def _formula_word(rng: Random) -> SetWord:
    ink, top = formula(rng, size=rng.randint(36, 44))
    return SetWord(ink, top, script=NO_SCRIPT, text="")


def _formula_line(ink: np.ndarray) -> SetLine:
    """Return a drawn formula as a line, labelled from end to end as being in no script."""
    top, bottom = ink_rows(ink)
    return SetLine(
        ink=ink,
        top=top,
        bottom=bottom,
        spans=((0, ink.shape[1], NO_SCRIPT),),
        script=NO_SCRIPT,
        handwritten=False,
        column=False,
    )


def _choose_script(fonts: FontSet, kind: LineKind, rng: Random) -> str | None:
    """Return a script for this kind of line, or None if there is no font for any."""
    scripts = [*fonts.scripts, UNKNOWN] if fonts.unknown_scripts else fonts.scripts
    weights = [kind.weights.get(script, kind.other_scripts) for script in scripts]
    if not any(weights):
        return None
    script = rng.choices(scripts, weights)[0]
    if script != UNKNOWN:
        return script
    may_be_tangut = kind.style is Style.PRINT and "Tang" in fonts.unknown_scripts
    if may_be_tangut and rng.random() < TANGUT_SHARE:
        return "Tang"
    return rng.choice(fonts.unknown_scripts)


def _lines_of_one_setter(
    fonts: FontSet, script: str, kind_name: str, formulas: list[SetWord], rng: Random
) -> list[SetLine]:
    """Set several lines of one kind in the same face and style."""
    kind = LINE_KINDS[kind_name]
    style = Style.RUNNING_HAND if kind_name == "numbers" and rng.random() < 0.25 else kind.style
    column = kind.may_be_vertical and rng.random() < COLUMN_SHARES.get(script, 0)
    setter = Setter(fonts, script, rng, style, column=column)
    if script in CHINESE and rng.random() < DISTINCTIVE_SHARE:
        setter.keep_to_distinctive_characters()
    if kind_name == "character":
        return [setter.character() for _ in range(LINES_A_SETTER)]

    guest = None
    number_share = 0 if setter.column else kind.number_share
    if kind_name == "print" and not setter.column:
        if rng.random() < 0.3:
            guest = _choose_guest(fonts, setter, rng)
        elif rng.random() < (0.2 if script == "Latn" else 0.02):  # a mathematical text
            setter.formulas = formulas
            number_share = 0.3
    return [
        setter.line(kind.width * LINE_HEIGHT, guest=guest, number_share=number_share)
        for _ in range(LINES_A_SETTER)
    ]


def _choose_guest(fonts: FontSet, host: Setter, rng: Random) -> Setter | None:
    """Return a setter of the foreign words that the host's lines might hold, if one suits."""
    host_script = host.face.script
    candidates = rng.choice((USUAL_GUESTS, fonts.scripts))
    script = "Latn" if host_script != "Latn" and rng.random() < 0.7 else rng.choice(candidates)
    looks_alike = any(host_script in group and script in group for group in LOOKALIKES)
    if looks_alike or script == "Mong" or script not in fonts.scripts:
        return None
    return host.guest(fonts, script)
