"""The ways in which text is made, and the face and the hand that go with each."""

import re
from enum import Enum, auto
from random import Random

from scriptid.training.synthesis.alphabets import HAN
from scriptid.training.synthesis.cursive import Cursive
from scriptid.training.synthesis.fonts import Face, FontSet
from scriptid.training.synthesis.handwriting import CURSIVE, Hand

BOLD = re.compile("bold|-700-|heavy|hei|gothic|sans", re.IGNORECASE)
# OpenType features that bring out a font's ligatures, old letters and swashes
OLD_FEATURES = ("hlig", "dlig", "hist", "salt", "swsh", "ss01", "ss02", "onum")
# With so few families, a script's typefaces are mostly recut, to have more of them.
FEW_FAMILIES = 5


class Style(Enum):
    PRINT = auto()
    SIGN = auto()
    DOTS = auto()  # a matrix printer's
    RUNNING_HAND = auto()
    BOOK_HAND = auto()
    STYLUS = auto()  # on a palm leaf or a tablet

    @property
    def is_handwritten(self) -> bool:
        return self in (Style.RUNNING_HAND, Style.BOOK_HAND, Style.STYLUS)

    @classmethod
    def any_hand(cls, rng: Random) -> "Style":
        return rng.choice((cls.RUNNING_HAND, cls.RUNNING_HAND, cls.BOOK_HAND))


CURSIVE_SHARES = {
    Style.RUNNING_HAND: {"Grek": 0.55, "Armn": 0.45, "Cyrl": 0.35, "Latn": 0.45},
    Style.BOOK_HAND: {"Grek": 0.35, "Armn": 0.2, "Latn": 0.15},
}


def choose_face(fonts: FontSet, script: str, style: Style, rng: Random, letter: str) -> Face:
    """Return a face for the style, which has `letter`."""
    if style.is_handwritten:
        is_cursive = style is not Style.BOOK_HAND or rng.random() < 0.15
        return fonts.choose(script, rng, handwritten=is_cursive, letter=letter)
    face = fonts.choose(script, rng, letter=letter, bookish=style is Style.PRINT)
    if style is not Style.PRINT:  # signs are mostly in bold letters
        for _ in range(rng.choice((0, 1, 3))):
            if not BOLD.search(face.path.name):
                face = fonts.choose(script, rng, bookish=False)
    return face


def choose_hand(fonts: FontSet, face: Face, style: Style, rng: Random) -> Hand | None:
    """Return the hand that redraws the face's letters, if any does."""
    script = face.script
    if style.is_handwritten:
        choose = {Style.BOOK_HAND: Hand.book, Style.STYLUS: Hand.stylus}.get(style, Hand.running)
        hand = choose(rng, script)
        # A handwriting font has joins of its own, which drawing letter by letter would break.
        return hand.keeping_joins() if face.handwritten and script in CURSIVE else hand
    recut_share = 0.45 if fonts.count_families(script) < FEW_FAMILIES else 0.1
    if style is not Style.DOTS and script not in (*HAN, "Aran") and rng.random() < recut_share:
        return Hand.punchcutter(rng, script)
    return None


def choose_cursive(hand: Hand | None, script: str, style: Style, rng: Random) -> Cursive | None:
    """Return a writer who needs no font, for some of the hands that have one."""
    if hand and rng.random() < CURSIVE_SHARES.get(style, {}).get(script, 0):
        return Cursive(hand, rng)
    return None


def choose_features(face: Face, style: Style, rng: Random) -> tuple[str, ...]:
    """Early Greek type and Greek minuscule are full of ligatures."""
    has_ligatures = face.script == "Grek" and "hlig" in face.features
    if face.script not in CURSIVE or rng.random() > (0.7 if has_ligatures else 0.15):
        return ()
    if "smcp" in face.features and style is Style.PRINT and rng.random() < 0.3:
        return ("smcp",)
    return tuple(tag for tag in OLD_FEATURES if tag in face.features and rng.random() < 0.8)
