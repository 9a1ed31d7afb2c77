"""Render the clean lines that the classifier's examples are cut from."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from scriptid.scripts import NO_SCRIPT, UNKNOWN
from scriptid.training.synthesis.alphabets import HAN
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.formulas import formula
from scriptid.training.synthesis.ink import LINE_HEIGHT, ink_rows
from scriptid.training.synthesis.styles import Style
from scriptid.training.synthesis.typeset import SetLine, Setter, SetWord

Bank = dict[str, list[SetLine]]  # by kind


def _weights(table: dict[float, str]) -> dict[str, float]:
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
RUNNING = _weights(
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
class Kind:
    share: float  # of the bank
    style: Style
    weights: dict[str, float]  # of the scripts
    other_scripts: float = 1  # the weight of those that are not named
    width: float = 8  # heights


KINDS = {
    "print": Kind(0.43, Style.PRINT, PRINTED),
    "running hand": Kind(0.19, Style.RUNNING_HAND, RUNNING),
    "book hand": Kind(0.12, Style.BOOK_HAND, BOOK_HANDS),
    "palm leaf": Kind(0.04, Style.STYLUS, PALM_LEAVES, other_scripts=0),
    "sign": Kind(0.12, Style.SIGN, SIGNS, width=5),
    "character": Kind(0.06, Style.STYLUS, PRINTED | {"Latf": 0, UNKNOWN: 0}),
    "dots": Kind(0.02, Style.DOT_MATRIX, EUROPEAN),
    "numbers": Kind(0.02, Style.PRINT, EUROPEAN),
}
# Of unknown print. Only many examples tell Tangut from Han.
TANGUT_SHARE = 0.15
COLUMN_SHARES = {"Hans": 0.1, "Hant": 0.45, "Jpan": 0.45, "Kore": 0.25}
# Most characters are the same in both forms of Chinese, and from those nothing is learnt.
TELLING_SHARE = 0.4
USUAL_GUESTS = ("Grek", "Grek", "Hebr", "Cyrl", "Arab", "Deva", "Hant")
LINES_A_FORMULA = 120
LINES_A_SETTER = 3


def render_lines(fonts: FontSet, count: int, rng: Random) -> Bank:
    """Return about `count` lines, in all the scripts of `fonts`."""
    drawn = (formula(rng, rng.randint(36, 44)) for _ in range(count // LINES_A_FORMULA + 1))
    formulas = [SetWord(ink, top, NO_SCRIPT, "") for ink, top in drawn]
    bank: Bank = defaultdict(list)
    shares = [kind.share for kind in KINDS.values()]
    for name in rng.choices([*KINDS], shares, k=count // LINES_A_SETTER):
        if script := _choose_script(fonts, KINDS[name], rng):
            bank[name] += _lines(fonts, script, name, formulas, rng)
    for word in formulas:
        top, bottom = ink_rows(word.ink)
        spans = ((0, word.ink.shape[1], NO_SCRIPT),)
        line = SetLine(word.ink, top, bottom, spans, NO_SCRIPT, handwritten=False, column=False)
        bank["formula"].append(line)
    return dict(bank)


def _choose_script(fonts: FontSet, kind: Kind, rng: Random) -> str | None:
    scripts = [*fonts.scripts, UNKNOWN] if fonts.unknown_scripts else fonts.scripts
    weights = [kind.weights.get(script, kind.other_scripts) for script in scripts]
    if not any(weights):
        return None
    script = rng.choices(scripts, weights)[0]
    if script != UNKNOWN:
        return script
    if (
        kind.style is Style.PRINT
        and "Tang" in fonts.unknown_scripts
        and rng.random() < TANGUT_SHARE
    ):
        return "Tang"
    return rng.choice(fonts.unknown_scripts)


def _lines(
    fonts: FontSet, script: str, name: str, formulas: list[SetWord], rng: Random
) -> Iterator[SetLine]:
    kind = KINDS[name]
    style = Style.RUNNING_HAND if name == "numbers" and rng.random() < 0.25 else kind.style
    is_on_a_page = name in ("print", "running hand", "book hand")
    column = is_on_a_page and rng.random() < COLUMN_SHARES.get(script, 0)
    setter = Setter(fonts, script, rng, style, column=column)
    if script in ("Hans", "Hant") and rng.random() < TELLING_SHARE:
        setter.keep_to_distinctive_characters()
    guest = None
    digits = {"numbers": 0.93, "book hand": 0, "palm leaf": 0}.get(name, 0.03)
    if setter.column:
        digits = 0
    elif name == "print" and rng.random() < 0.3:
        guest = _guest(fonts, setter, rng)
    elif name == "print" and rng.random() < (0.2 if script == "Latn" else 0.02):
        setter.formulas = formulas
        digits = 0.3
    for _ in range(LINES_A_SETTER):
        if name == "character":
            yield setter.character()
        else:
            yield setter.line(kind.width * LINE_HEIGHT, guest=guest, number_share=digits)


def _guest(fonts: FontSet, host: Setter, rng: Random) -> Setter | None:
    """Return a setter of the foreign words that a line in this script might hold."""
    own = host.face.script
    others = rng.choice((USUAL_GUESTS, fonts.scripts))
    script = "Latn" if own != "Latn" and rng.random() < 0.7 else rng.choice(others)
    is_related = {own, script} <= {*HAN, "Tang"} or {own, script} <= {"Arab", "Aran"}
    if is_related or script == "Mong" or script not in fonts.scripts:
        return None
    return host.guest(fonts, script)
