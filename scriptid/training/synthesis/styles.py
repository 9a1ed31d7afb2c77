"""The ways in which text is made, and the face and the hand that go with each."""

import re
from enum import Enum, auto
from random import Random

from scriptid.training.synthesis.alphabets import CJK
from scriptid.training.synthesis.cursive import Cursive
from scriptid.training.synthesis.fonts import Face, FontSet
from scriptid.training.synthesis.handwriting import CURSIVE, Hand

BOLD = re.compile("bold|-700-|heavy|hei|gothic|sans", re.IGNORECASE)
# OpenType features that bring out a font's ligatures, old letters and swashes
OLD_FEATURES = ("hlig", "dlig", "hist", "salt", "swsh", "ss01", "ss02", "onum")
# A script with fewer font families has its type redrawn with a pen more often, for variety.
FEW_FAMILIES = 5


class Style(Enum):
    PRINT = auto()
    SIGN = auto()
    DOT_MATRIX = auto()
    RUNNING_HAND = auto()  # everyday handwriting
    BOOK_HAND = auto()  # a scribe's even letters
    STYLUS = auto()  # on a palm leaf or a tablet

    @property
    def is_handwritten(self) -> bool:
        return self in (Style.RUNNING_HAND, Style.BOOK_HAND, Style.STYLUS)

    @classmethod
    def any_hand(cls, rng: Random) -> "Style":
        return rng.choice((cls.RUNNING_HAND, cls.RUNNING_HAND, cls.BOOK_HAND))


HANDS = {Style.RUNNING_HAND: Hand.running, Style.BOOK_HAND: Hand.book, Style.STYLUS: Hand.stylus}
# The share of hands that are written from pen paths, and not traced from a font
CURSIVE_SHARES = {
    Style.RUNNING_HAND: {"Grek": 0.55, "Armn": 0.45, "Cyrl": 0.35, "Latn": 0.45},
    Style.BOOK_HAND: {"Grek": 0.35, "Armn": 0.2, "Latn": 0.15},
}


def choose_face(fonts: FontSet, script: str, style: Style, rng: Random, letter: str) -> Face:
    """Return a face for the style, which has `letter`."""
    if style.is_handwritten:
        # Most book hands are closer to type than to a handwriting font.
        is_informal = style is not Style.BOOK_HAND or rng.random() < 0.15
        return fonts.choose(script, rng, handwritten=is_informal, letter=letter)
    face = fonts.choose(script, rng, letter=letter, bookish=style is Style.PRINT)
    if style is not Style.PRINT:  # signs are mostly bold, so a light face may be chosen again
        for _ in range(rng.choice((0, 1, 3))):
            if not BOLD.search(face.path.name):
                face = fonts.choose(script, rng, bookish=False)
    return face


def choose_hand(fonts: FontSet, face: Face, style: Style, rng: Random) -> Hand | None:
    """Return the hand that redraws the face's letters, if any does."""
    script = face.script
    if style.is_handwritten:
        hand = HANDS[style](rng, script)
        # A handwriting font has joins of its own, which drawing letter by letter would break.
        return hand.keeping_joins() if face.handwritten and script in CURSIVE else hand
    if style is Style.DOT_MATRIX or script in (*CJK, "Aran"):
        return None
    redrawn_share = 0.45 if fonts.count_families(script) < FEW_FAMILIES else 0.1
    return Hand.punchcutter(rng, script) if rng.random() < redrawn_share else None


def choose_cursive(hand: Hand | None, script: str, style: Style, rng: Random) -> Cursive | None:
    """Return a writer who follows pen paths in place of a font, or more often None."""
    if hand and rng.random() < CURSIVE_SHARES.get(style, {}).get(script, 0):
        return Cursive(hand, rng)
    return None


def choose_features(face: Face, style: Style, rng: Random) -> tuple[str, ...]:
    """Return the OpenType features to turn on, which are usually none."""
    # Early Greek type and Greek minuscule are full of ligatures.
    has_ligatures = face.script == "Grek" and "hlig" in face.features
    if face.script not in CURSIVE or rng.random() > (0.7 if has_ligatures else 0.15):
        return ()
    if "smcp" in face.features and style is Style.PRINT and rng.random() < 0.3:
        return ("smcp",)  # small capitals
    return tuple(tag for tag in OLD_FEATURES if tag in face.features and rng.random() < 0.8)
